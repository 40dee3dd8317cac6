"""Planning what the folder's changes will do to the project. Nothing is written here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.errors import FileFaults
from workbench.progress import Progress
from workbench.project.db import journal
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import Conflict, Reason
from workbench.project.exchange.sync.files import LEFT_OUT, Block, TreeFile
from workbench.project.exchange.sync.finding import Unlinked, pair_with_unlinked
from workbench.project.exchange.sync.hiding import revealed
from workbench.project.exchange.sync.layout import FolderLayout
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.ownership import (
    OwnWork,
    brought_by_folder,
    has_unsaved_work,
    own_work,
    unmarked,
)
from workbench.project.exchange.sync.plan import ChangePlan, judge
from workbench.project.exchange.sync.reconciling import as_gold
from workbench.project.exchange.sync.strays import repeated_sentences
from workbench.project.exchange.sync.texts import as_sentence, as_text
from workbench.project.project import Project
from workbench.treebank import gold
from workbench.treebank.anonymise import has_stand_ins
from workbench.treebank.identity import Pairing
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault

#: Losing more sentences than this at once is more likely an accident than a colleague's decision.
_MOST_LOST = 10
#: A file may also have been cut short if it loses at least this many sentences, and they are at
#: least this share of it.
_FEW_LOST, _SHARE_LOST = 3, 0.1


@dataclass
class FolderPlan:
    """The plan for the project's sentences, and for what it remembers of the folder."""

    plan: ChangePlan = field(default_factory=ChangePlan)
    #: The link of each block that has no conflict. Only these blocks may be rewritten.
    linked: dict[Block, Link] = field(default_factory=dict)
    #: The links to store, each with whether the sentence will then be just as the folder has it.
    relinked: list[tuple[Link, bool]] = field(default_factory=list)
    #: These are the sentences that moved to another file, each as its id and its former file.
    moved_from: list[tuple[int, str]] = field(default_factory=list)
    #: These are the sentences that left the folder, in the same form.
    left: list[tuple[int, str]] = field(default_factory=list)
    #: The blocks that cannot be read.
    faulty: list[Block] = field(default_factory=list)
    #: The blocks that only repeat a sentence of another file.
    repeated: list[Block] = field(default_factory=list)
    #: The user's originals, each with the folder's version that has stand-ins.
    hidden: list[tuple[Sentence, Sentence]] = field(default_factory=list)
    #: The sentences that the project had before the folder was found to hold them too.
    adopted: list[int] = field(default_factory=list)
    made_gold: int = 0
    #: How many sentences left the training trees, as the folder has filed them as dev or test.
    held_out: int = 0
    #: The blocks that git had merged wrongly.
    mended: list[Block] = field(default_factory=list)
    #: The blocks whose trees came in with a cycle or several roots.
    broken: list[Block] = field(default_factory=list)


class Incoming:
    """Compares the folder with the project, and makes a `FolderPlan`.

    It also gives each block that the project knows the id of its sentence.
    """

    def __init__(
        self, project: Project, files: Mapping[str, TreeFile], pairing: Pairing[Link, Block]
    ) -> None:
        self._project, self._files, self._pairing = project, files, pairing
        self._found = FolderPlan(repeated=repeated_sentences(files, pairing.new))
        for block in self._found.repeated:
            block.sentence = LEFT_OUT
        new = [block for block in pairing.new if block.sentence is None]
        self._adopted = pair_with_unlinked(project, new)
        self.layout = FolderLayout(files, pairing.pairs, self._may_teach())
        self._entries: dict[int, Entry] = {}
        self._own: dict[int, OwnWork] = {}

    def _may_teach(self) -> bool:
        """Return whether the project has no test set, and no training trees but the folder's.

        If so, a folder whose trees are all filed as test may supply the training trees.
        """
        if self._project.ids(Filter(Split.TEST)):
            return False
        if any(link.split == Split.TRAIN for link, _ in self._pairing.pairs):
            return True
        in_folder = {each.stored.id for each, _ in self._adopted}
        return in_folder.issuperset(self._project.ids(Filter(Split.TRAIN, Status.ACCEPTED)))

    def plan(self, progress: Progress) -> FolderPlan:
        changed = []
        for link, block in self._pairing.pairs:
            block.sentence = link.sentence
            if link.digest == block.digest and link.file == block.file:
                self._found.linked[block] = link
            else:
                changed.append((link, block))
        changed += self._adoptions()
        self._read([link for link, _ in changed] + self._pairing.old)
        for place, (link, block) in enumerate(changed):
            progress.step(place / len(changed), "Comparing")
            try:
                self._update(link, block)
            except FileFaults:
                self._found.faulty.append(block)
        self._lose()
        return self._found

    def _read(self, wanted: Sequence[Link]) -> None:
        ids = [link.sentence for link in wanted]
        links.read_texts(self._project, wanted)
        self._entries |= {entry.id: entry for entry in self._project.entries(Filter(ids=ids))}
        self._own = own_work(self._project, ids, for_import=False)

    def _adoptions(self) -> list[tuple[Link, Block]]:
        """Make links for the sentences that the project had before the folder did.

        With these, they can be compared in the same way as sentences that were synced before.
        """
        firsts = links.first_texts(self._project, [each.stored.id for each, _ in self._adopted])
        found = []
        for each, block in self._adopted:
            id = each.stored.id
            if each.remover is not None and not self._comes_back(each, block):
                continue
            if each.remover is None:
                base = _common_base(firsts[id], block)
            else:
                base = as_text(self._entries[id].sentence)
            block.sentence = id
            self._found.adopted.append(id)
            link = Link(
                self._project, id, "", block.name, links.UNSEEN, each.first_split, None, base
            )
            found.append((link, block))
        return found

    def _comes_back(self, each: Unlinked, block: Block) -> bool:
        """Decide whether a removed sentence that is in the folder again returns to the project.

        It does if a sync had removed it. If the user deleted it, she is asked.
        """
        entry = each.stored.entry()
        if block.fault:
            return False
        if each.remover == journal.FOLDER:
            self._entries[entry.id] = entry
            self._found.plan.revived.append(entry)
            return True
        was_never_begun = entry.split == Split.POOL and entry.status != Status.ACCEPTED
        if not (was_never_begun and gold.usable(block.read(), gold.Use.IMPORT)):
            block.sentence = entry.id
            base = block.dispute.base if block.dispute else ""
            home = self.layout.use_of(block.source) or None
            place = (entry.id, block.file, block.name, base, block.text, block.digest, home)
            self._wait(Conflict(*place), Reason.RETURNS)
        return False

    def _wait(self, conflict: Conflict, reason: Reason) -> None:
        self._found.plan.waiting.append(replace(conflict, reason=reason))

    def _update(self, link: Link, block: Block) -> None:
        """Plan for one sentence whose text or file is not what it was."""
        if link.digest == block.digest:
            text, other_side = link.text, None
        else:
            text, other_side = _sides(block, link.text)
        conflict = Conflict(link.sentence, block.file, block.name, link.text, text, block.digest)
        home = self.layout.home_of(link, block) if link.file else self._first_home(link, block)
        entry = self._entries.get(link.sentence)
        if entry is None:
            # The user has deleted it. That stands, unless the folder has changed it meanwhile.
            if other_side is None and _same(link.text, text):
                self._relink(link, block, home, text, in_step=False)
            else:
                self._wait(replace(conflict, theirs=other_side or text), Reason.RETURNS)
            return
        base, theirs = as_sentence(link.text) if link.text else None, as_sentence(text)
        shown = revealed(entry.sentence, theirs)
        if has_stand_ins(theirs) and shown != theirs:
            self._found.hidden.append((entry.sentence, theirs))
        merged, reason = judge(entry, base, theirs, self._own.get(entry.id, OwnWork()))
        if base and block.is_cut_off and _is_start_of(theirs, base):
            reason = Reason.CUT_OFF
        if block.dispute and other_side is not None:
            if reason is None:
                self._keep(entry, merged)
                disputed = replace(conflict, base=block.dispute.base, theirs=other_side)
                if other_side and _same(other_side, as_text(unmarked(merged.sentence))):
                    # She has chosen that side already, so nothing is left to ask.
                    self._relink(link, block, home, other_side, in_step=False)
                else:
                    self._wait(disputed, Reason.CLASHES)
            else:
                # Even the nearer of git's sides has to wait. The block is recorded as unseen, so
                # that the other side comes up at the sync after this one is settled.
                self._wait(replace(conflict, digest=links.UNSEEN), reason)
            return
        is_theirs = as_text(unmarked(merged.sentence)) == as_text(shown)
        gold_set = _gold_set(entry, link, home, base, theirs)
        if gold_set and (reason is not None or is_theirs):
            conflict = replace(conflict, moved_to=gold_set)
            if reason is None and (not home or _is_unchecked(entry, base, theirs)):
                reason = Reason.MAKES_GOLD
            elif reason is None:
                # A colleague has finished a sentence that had no tree.
                merged = as_gold(merged, gold_set)
                self._found.made_gold += 1
        elif self._is_refiled(entry, link, home):
            conflict = replace(conflict, moved_to=home)
            if reason is None and (entry.split != Split.TRAIN or home == Split.POOL):
                reason = Reason.MOVES
            elif reason is None:
                # The folder has moved a training tree to dev or test. Following that loses
                # nothing, and keeps the tree from being learnt.
                merged = replace(merged, split=Split(home))
                self._found.held_out += 1
        if reason is None:
            self._keep(entry, merged)
            self._relink(link, block, home, text, in_step=is_theirs and not block.meant)
            if tree_fault(merged.sentence.heads) and not tree_fault(entry.sentence.heads):
                self._found.broken.append(block)
        else:
            self._wait(conflict, reason)

    def _first_home(self, link: Link, block: Block) -> str:
        home = self.layout.use_of(block.source)
        return home or ("" if link.split == Split.POOL else link.split)

    def _is_refiled(self, entry: Entry, link: Link, home: str) -> bool:
        """Return whether the folder has moved the sentence to another set, and the user has not."""
        if home in ("", link.split, entry.split) or entry.split == Split.POOL:
            return False
        if home == Split.POOL:
            return entry.status == Status.ACCEPTED
        return entry.split == link.split and self.layout.has_training_part

    def _keep(self, entry: Entry, merged: Entry) -> None:
        if merged != entry:
            self._found.plan.changed.append(merged)

    def _relink(self, link: Link, block: Block, home: str, text: str, in_step: bool) -> None:
        if link.file not in ("", block.file):
            self._found.moved_from.append((link.sentence, link.file))
        if block.meant:
            # The link remembers git's wrong text, so the corrected tree looks like a change made in
            # the project, and the next save writes it.
            text = block.written_text or text
            self._found.mended.append(block)
        new = Link(
            self._project, link.sentence, block.file, block.name, block.digest, home, None, text
        )
        self._found.relinked.append((new, in_step))
        self._found.linked[block] = new

    def _lose(self) -> None:
        """Remove what was deleted in the folder, unless that may be a loss to the user."""
        if not self._pairing.old:
            return
        elsewhere = {link.sentence for link, _ in self._pairing.pairs}
        lost = [
            link
            for link in self._pairing.old
            if link.sentence in self._entries and link.sentence not in elsewhere
        ]
        harmed, foreign = self._harmed_files(lost), brought_by_folder(self._project)
        waiting = set()
        for link in lost:
            entry = self._entries[link.sentence]
            if link.file in harmed or entry.id not in foreign or self._has_own_work(entry, link):
                self._wait(Conflict(entry.id, link.file, link.name, link.text, ""), Reason.REMOVES)
                waiting.add(link)
            elif entry.id not in self._found.plan.removed:
                self._found.plan.removed.append(entry.id)
        self._found.left = [(k.sentence, k.file) for k in self._pairing.old if k not in waiting]

    def _harmed_files(self, lost: Sequence[Link]) -> set[str]:
        """Return the names of the files that may have lost their sentences by accident.

        Such a file is gone, damaged or cut short, or has lost a large share of its sentences. If
        very many sentences are lost at once, every file that lost one counts.
        """
        counts = Counter(link.file for link in lost)
        if len(lost) > _MOST_LOST:
            return set(counts)
        kept = Counter(link.file for link, _ in self._pairing.pairs)
        unread = [*self._found.faulty, *(b for b in self._pairing.new if b.file in counts)]
        damaged = {block.file for block in unread if block.fault}
        return {
            name
            for name, count in counts.items()
            if name not in self._files
            or name in damaged
            or not self._files[name].blocks
            or self._files[name].blocks[-1].is_cut_off
            or count >= max(_FEW_LOST, _SHARE_LOST * (count + kept[name]))
        }

    def _has_own_work(self, entry: Entry, link: Link) -> bool:
        own = self._own.get(entry.id, OwnWork())
        if entry.note or entry.flagged or own or own.is_wanted:
            return True
        return has_unsaved_work(entry, revealed(entry.sentence, as_sentence(link.text)))


def _gold_set(
    entry: Entry, link: Link, home: str, base: Sentence | None, theirs: Sentence
) -> Split | None:
    """Return the set in which the entry would become gold if the folder were believed.

    It is None if the entry is gold already, or if the folder does not present it as gold.
    """
    if entry.status in (Status.ACCEPTED, Status.SKIPPED) or home == Split.POOL:
        return None
    if not gold.usable(theirs, gold.Use.IMPORT):
        return None
    if base and gold.usable(base, gold.Use.IMPORT) and link.split not in (Split.POOL, ""):
        # It was gold in the folder before, and the user has since reopened it.
        return None
    return Split(home or Split.TRAIN) if entry.split == Split.POOL else entry.split


def _is_unchecked(entry: Entry, base: Sentence | None, theirs: Sentence) -> bool:
    """Return whether their tree may be one that nobody checked, though it now looks finished.

    That happens when the pool's file is renamed, or a model's mark is deleted.
    """
    if base is None or base.is_complete:
        return True
    ours, other = ([(w.head, w.deprel) for w in each.words] for each in (entry.sentence, theirs))
    return ours == other


def _common_base(first: str, block: Block) -> str:
    """Choose the base for merging a sentence that the project had before the folder did.

    Its `first` version serves if that was unfinished, or is what the folder has. Of two different
    finished trees either may be the newer, so there is then no base.
    """
    if not first or block.fault:
        return ""
    sentence = as_sentence(first)
    is_same = _same(first, as_text(revealed(sentence, block.read())))
    return first if is_same or not sentence.is_complete else ""


def _is_start_of(part: Sentence, whole: Sentence) -> bool:
    return len(part.words) < len(whole.words) and whole.forms[: len(part.words)] == part.forms


def _same(first: str, second: str) -> bool:
    if first == second or not (first and second):
        return first == second
    return as_text(as_sentence(first)) == as_text(as_sentence(second))


def _sides(block: Block, base: str) -> tuple[str, str | None]:
    """Return the block's text, and a second text if git left two sides in dispute.

    The side that is more like `base`, and so probably the user's own, comes first.
    """
    if not block.dispute:
        return block.text, None
    known = _cells(base)
    sides = (block.dispute.left, block.dispute.right)
    near, far = sorted(sides, key=lambda side: (not side, len(known ^ _cells(side))))
    return near, far


def _cells(text: str) -> set[tuple[str, int, str]]:
    lines = (line.split("\t") for line in text.split("\n"))
    return {(cells[0], place, cell) for cells in lines for place, cell in enumerate(cells)}
