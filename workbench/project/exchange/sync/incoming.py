"""The folder's changes, into the project."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby
from sqlite3 import Connection

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Entry, Filter, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import Conflict, record
from workbench.project.exchange.sync.files import Block, TreeFile, set_for
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.matching import Pairing, as_sentence, as_text, letters
from workbench.project.exchange.sync.reconciling import has_own_work, reconcile
from workbench.project.project import Project
from workbench.treebank.anonymise import anonymise
from workbench.treebank.merging import Clash
from workbench.treebank.sentence import Sentence

_LABEL = "Changes from the folder"
_SENTENCES_PER_WRITE = 200
#: A file that loses more than this many sentences, and most that it had, may have been cut short.
_FEW = 10


@dataclass
class Taken:
    added: Counter[Split] = field(default_factory=Counter)
    changed: int = 0
    removed: int = 0
    #: How many of those added are in train, dev or test but not gold.
    unfinished: int = 0


class Incoming:
    """One pass, inside a transaction. It leaves each block with the id of its sentence."""

    def __init__(self, project: Project, db: Connection, files: dict[str, TreeFile]) -> None:
        self.project, self.db, self.files = project, db, files
        self.taken = Taken()
        #: The link of each block that is in step with the project, or behind it.
        self.linked: dict[Block, Link] = {}
        self.conflicting: set[int] = set()
        self._touched: list[int] = []
        self._added: list[int] = []
        self._steps: list[int] = []

    def take(self, pairing: Pairing[Link, Block], progress: Progress) -> None:
        if self.project.query("SELECT 1 FROM conflicts WHERE step IS NULL LIMIT 1"):
            self.db.execute("DELETE FROM conflicts WHERE step IS NULL")
        for link, block in pairing.pairs:
            block.sentence = link.sentence
            if link.digest == block.digest and link.file == block.file:
                self.linked[block] = link
            else:
                progress.check()
                self._update(link, block)
        self._lose(pairing)
        for block in pairing.new:
            if block.dispute and not (block.dispute.left and block.dispute.right):
                self._find_deleted(block, block.dispute.base)
        if pairing.new:
            self._adopt(pairing)
            self._add(progress)
        for step in self._steps:
            journal.finish_for_good(self.db, step, self._touched)
        if self._steps:
            structural = bool(self._added or self.taken.removed)
            self.project.announce(Change(_LABEL, self._touched + self._added, structural))

    def _step(self, fresh: bool = False) -> int:
        if fresh or not self._steps:
            self._steps.append(journal.begin(self.db, _LABEL, True, source=journal.FOLDER))
        return self._steps[-1]

    def _entry(self, id: int) -> Entry | None:
        return next(self.project.entries(Filter(ids=[id])), None)

    def _conflict(self, conflict: Conflict) -> None:
        record(self.db, conflict)
        self.conflicting.add(conflict.sentence)

    def _update(self, link: Link, block: Block) -> None:
        id, base, entry = link.sentence, link.text, self._entry(link.sentence)
        their_set = block.source.split if block.source.split != link.split else None
        near, far = _sides(block, base)
        conflict = Conflict(id, block.file, block.name, base, near, block.digest, their_set)
        if entry is None:
            if link.digest != block.digest and (far is not None or not _same(base, near)):
                return self._conflict(replace(conflict, theirs=far or near))
        else:
            merged = replace(entry)
            clashes: list[Clash] = []
            if their_set and entry.split == link.split:
                merged.split = their_set
            elif entry.split == Split.POOL and not block.source.split:
                merged.split = set_for(as_sentence(near))
            if link.digest != block.digest:
                old = as_sentence(base) if base else None
                merged, clashes = reconcile(merged, old, as_sentence(near))
            if block.dispute and far is not None and link.digest != block.digest:
                if clashes:  # With a digest that no block has, the other side comes up next.
                    return self._conflict(replace(conflict, digest="-"))
                self._keep(entry, merged)
                return self._conflict(replace(conflict, base=block.dispute.base, theirs=far))
            if clashes or their_set not in (None, merged.split):
                return self._conflict(conflict)
            if entry.split == Split.POOL != merged.split and merged.status != Status.ACCEPTED:
                merged = _promoted(merged, as_sentence(near))
            self._keep(entry, merged)
        links.forget(self.db, id, link.file)
        split = their_set or link.split
        text = base if link.digest == block.digest else near
        link = Link(self.project, id, block.file, block.name, block.digest, split, None, text)
        links.store(self.db, [link])
        self.linked[block] = link
        return None

    def _keep(self, entry: Entry, merged: Entry) -> None:
        if merged != entry:
            journal.replace(self.db, self._step(), entry.id, rows.encode_edited(merged))
            self._touched.append(entry.id)
            self.taken.changed += 1

    def _lose(self, pairing: Pairing[Link, Block]) -> None:
        """Remove what was deleted in the folder, unless that may be a loss to the user."""
        if not pairing.old:
            return
        lost = Counter(link.file for link in pairing.old)
        left = Counter(link.file for link, _ in pairing.pairs)
        elsewhere = {link.sentence for link, _ in pairing.pairs}
        for link in pairing.old:
            if link.sentence not in elsewhere and (entry := self._entry(link.sentence)):
                cut = link.file not in self.files or lost[link.file] > max(_FEW, left[link.file])
                own = entry.note or entry.split != link.split
                if cut or own or has_own_work(entry, as_sentence(link.text)):
                    self._conflict(Conflict(entry.id, link.file, link.name, link.text, ""))
                    continue
                journal.remove(self.db, self._step(), entry.id)
                self._touched.append(entry.id)
                self.taken.removed += 1
            links.forget(self.db, link.sentence, link.file)

    def _find_deleted(self, block: Block, base: str) -> None:
        """One of git's sides lacks it. If that is the user's doing, it is not added again."""
        ((id,),) = self.project.query(
            "SELECT max(id) FROM sentences WHERE removed AND sent_id = ?", (block.name,)
        )
        if id:
            block.sentence = id
            place = (id, block.file, block.name, base, block.text, block.digest)
            self._conflict(Conflict(*place))

    def _adopt(self, pairing: Pairing[Link, Block]) -> None:
        """Find the new blocks that the project has already, by import or in its pool."""
        found = self.project.query(
            """SELECT corpus.id, sent_id, '', first.split, NULL FROM corpus CROSS JOIN versions
            AS first ON first.id = (SELECT min(id) FROM versions WHERE sentence = corpus.id)
            WHERE corpus.split != 'borrowed' AND corpus.id NOT IN (SELECT sentence FROM synced)
            ORDER BY anchor, rank"""
        )
        unlinked = [Link(self.project, id, "", *rest) for id, *rest in found]
        stored = self.project.scan(Filter(ids=[link.sentence for link in unlinked]))
        for link, each in zip(unlinked, stored, strict=True):
            link.base = as_text(each.entry().sentence) if each.layout else each.text
        twins = Pairing(unlinked, [block for block in pairing.new if block.sentence is None])
        twins.by(lambda each: (each.name, letters(each.text)))
        twins.by_name_and_likeness()
        # A pool's ids are only numbers, which differ from one colleague's project to another's.
        twins.by(lambda each: letters(each.text), lambda link, _: link.split == Split.POOL)
        if not pairing.pairs:
            _refuse_anonymised(twins.pairs)
        for link, block in twins.pairs:
            first = links.first_text(self.project, link.sentence)
            # Two different finished trees may each be the newer, so neither is the base.
            usable = _same(first, block.text) or not as_sentence(first).is_complete
            link.base, block.sentence = first if usable else "", link.sentence
            self._update(link, block)
            self._touched.append(link.sentence)
            self._step()

    def _add(self, progress: Progress) -> None:
        total = sum(block.sentence is None for f in self.files.values() for block in f.blocks)
        present = set(self.project.ids())
        for file in self.files.values():
            after = None
            for is_new, run in groupby(file.blocks, lambda block: block.sentence is None):
                blocks = list(run)
                if not is_new:
                    after = next((b.sentence for b in blocks[::-1] if b.sentence in present), after)
                    continue
                # A step of its own, or it would go on with the last file's last document.
                step = self._step(fresh=after is None)
                for start in range(0, len(blocks), _SENTENCES_PER_WRITE):
                    progress.step(len(self._added) / total, f"Reading {file.name}")
                    after = self._write(step, blocks[start : start + _SENTENCES_PER_WRITE], after)

    def _write(self, step: int, blocks: list[Block], after: int | None) -> int | None:
        sentences = [as_sentence(b.text) if b.dispute else b.read() for b in blocks]
        encoded = [
            rows.encode(as_entry(sentence, block.source.split or set_for(sentence)))
            for block, sentence in zip(blocks, sentences, strict=True)
        ]
        if after is None:
            ids = list(journal.append(self.db, step, encoded))
        else:
            ids = [after := journal.insert(self.db, step, after, row) for row in encoded]
        versions = dict(
            self.db.execute("SELECT id, version FROM sentences WHERE id >= ?", (ids[0],))
        )
        made = []
        for id, block, row in zip(ids, blocks, encoded, strict=True):
            block.sentence = id
            self.taken.added[Split(row.split)] += 1
            self.taken.unfinished += row.split != Split.POOL and row.status != Status.ACCEPTED
            digest = "" if block.dispute else block.digest
            link = Link(self.project, id, block.file, block.name, digest, row.split, versions[id])
            made.append(link)
            if block.dispute:
                self._update(link, block)
            else:
                self.linked[block] = link
        links.store(self.db, made)
        self._added += ids
        return after


def _refuse_anonymised(twins: list[tuple[Link, Block]]) -> None:
    """Its stand-ins would come in as edits, and new trees would go out with the real names."""
    for link, block in twins:
        theirs = letters(block.text)
        if letters(link.text) != theirs == "".join(anonymise(as_sentence(link.text)).forms):
            raise WorkbenchError(
                f"{block.source.path} holds this project's sentences anonymised, and syncing would "
                "write user names and links into it. Update it by releasing again, and sync with "
                "another folder."
            )


def _same(first: str, second: str) -> bool:
    return bool(first and second) and as_text(as_sentence(first)) == as_text(as_sentence(second))


def _sides(block: Block, base: str) -> tuple[str, str | None]:
    """The block's text. If git left two, first the one that is more like the project's."""
    if not block.dispute:
        return block.text, None
    known = _cells(base)
    sides = (block.dispute.left, block.dispute.right)
    near, far = sorted(sides, key=lambda side: (not side, len(known ^ _cells(side))))
    return near, far


def _cells(text: str) -> set[tuple[str, int, str]]:
    lines = (line.split("\t") for line in text.split("\n"))
    return {(cells[0], place, cell) for cells in lines for place, cell in enumerate(cells)}


def _promoted(entry: Entry, theirs: Sentence) -> Entry:
    """A tree that somebody moved out of the pool is as gold as its new file makes it."""
    if has_own_work(entry, theirs):
        return entry
    arrived = as_entry(theirs, entry.split)
    return replace(entry, sentence=arrived.sentence, status=arrived.status)
