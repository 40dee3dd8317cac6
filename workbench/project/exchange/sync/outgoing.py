"""The user's accepted trees and deletions, into the folder's files."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from workbench.project import metadata, privacy
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Split, Status
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.files import Block, TreeFile, digest_of, set_named
from workbench.project.exchange.sync.hiding import revealed
from workbench.project.exchange.sync.incoming import FolderPlan
from workbench.project.exchange.sync.layout import FolderLayout
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.ownership import brought_by_folder, has_unsaved_work, unmarked
from workbench.project.exchange.sync.seams import reopened
from workbench.project.exchange.sync.texts import as_sentence, as_text
from workbench.project.project import Project
from workbench.treebank.anonymise import Anonymiser, with_stand_ins_of
from workbench.treebank.sentence import Sentence

_STATES = """SELECT json_group_array(json_array(id, version, split, status, anchor))
    FROM (SELECT id, version, split, status, anchor FROM corpus
          WHERE split != 'borrowed' ORDER BY anchor, rank)"""
# This finds the steps that split or joined sentences. Such a step adds or removes one sentence and
# changes another, and may also move a `newpar` on a third.
_KIN = """SELECT json_group_array(sentence) FROM steps CROSS JOIN versions ON step = steps.id
    WHERE NOT is_import AND state IN ('done', 'settled') GROUP BY step
    HAVING count(*) IN (2, 3) AND sum(removed OR previous IS NULL) = 1"""

#: A file, and the block after which a new one goes. The file itself stands for its end.
_Spot = tuple[TreeFile, Block | TreeFile]


class _State(NamedTuple):
    version: int
    split: str
    status: str
    #: Its place in corpus order, which the parts of a split sentence share.
    anchor: int

    @property
    def accepted(self) -> bool:
        return self.status == Status.ACCEPTED


@dataclass
class Sent:
    """This counts the sentences that a sync sends, by what happens to them in the folder."""

    changed: int = 0
    added: int = 0
    moved: int = 0
    removed: int = 0
    repaired: int = 0
    #: Halves of a split or merge that wait for the other half.
    waiting: int = 0
    #: Gold trees of the folder whose changes are not accepted yet, and so are not written.
    unfinished: int = 0
    #: The new ids of sentences that had none, or one that the folder had already.
    named: list[str] = field(default_factory=list)


class Outgoing:
    """Changes the files' blocks, and notes what that will mean for the links once written."""

    def __init__(
        self,
        project: Project,
        db: Connection,
        folder: Path,
        files: dict[str, TreeFile],
        found: FolderPlan,
        layout: FolderLayout,
    ) -> None:
        self._project, self._db, self._folder, self._files = project, db, folder, files
        self._linked, self._layout = found.linked, layout
        self.sent = Sent()
        self._states = {id: _State(*rest) for id, *rest in project.query_list(_STATES)}
        self._blocks: dict[int, list[Block]] = defaultdict(list)
        for file in files.values():
            for block in file.blocks:
                self._blocks[block.sentence or 0].append(block)
        undecided = {each.sentence for each in found.plan.waiting}
        self._held = self._waiting(undecided | {block.sentence or 0 for block in found.faulty})
        self._replaced: dict[Block, Block | None] = {}
        self._after: dict[Block | TreeFile, list[Block]] = defaultdict(list)
        self._before: dict[Block, list[Block]] = defaultdict(list)
        self._placed: dict[int, _Spot] = {}
        #: Each link that will hold once its file is written, with the digest of the block that it
        #: replaces. A link with an empty digest stands for a sentence that leaves its file.
        self.planned: list[tuple[Link, str]] = []
        #: The links whose sentences have a new version, for a note say, but the same text as
        #: before.
        self.confirmed: list[Link] = []

    def _waiting(self, undecided: set[int]) -> set[int]:
        """Return the ids of the sentences that must not be written yet.

        Those are the `undecided` ones, and all parts of a split or join of which any part is not
        accepted. Writing only some parts would lose or double words.
        """
        groups: dict[int, set[int]] = {}
        for (listed,) in self._project.query(_KIN):
            ids = json.loads(listed)
            if any((id in self._states) != (id in self._blocks) for id in ids):
                group = {each for id in ids for each in groups.get(id, {id})}
                groups |= dict.fromkeys(group, group)
        held = {
            id
            for id, group in groups.items()
            if any(each in self._blocks for each in group)
            and any(
                each in undecided or (each in self._states and not self._states[each].accepted)
                for each in group
            )
        }
        self.sent.waiting = sum(id in self._states for id in held - undecided)
        return held | undecided

    def plan(self, may_name: bool, repair: bool) -> None:
        """Change the files' blocks in memory. With `repair`, every empty cell also gets its `_`.

        `may_name` allows giving new ids to sentences, which is done only if the files will be
        written.
        """
        if may_name:
            self._part_shared_ids()
        leaving_the_pool = set()
        for block, link in self._linked.items():
            state = self._states.get(link.sentence)
            if link.sentence in self._held:
                continue
            if state is None:
                self.sent.removed += 1
                self._drop(block, link)
            elif state.accepted and block.source.split == Split.POOL != state.split:
                self._drop(block, link)
                # After a kill in the middle of a move, it is in its new file already.
                if all(each.source.split == Split.POOL for each in self._blocks[link.sentence]):
                    leaving_the_pool.add(link.sentence)
            else:
                self._revise(block, link, state, repair)
        order = list(self._states)
        for place, id in enumerate(order):
            state = self._states[id]
            if id in leaving_the_pool:
                self.sent.moved += 1
                sentence = self._own(id, self._blocks[id][0])
            elif self._is_new(id, state):
                self.sent.added += 1
                sentence = self._named(id) if may_name else self._own(id)
            else:
                continue
            self._place(
                sentence, id, order[max(place - 1, 0)], order[min(place + 1, len(order) - 1)]
            )
        for file in self._files.values():
            if file.changed:
                before, file.blocks = file.blocks, self._blocks_of(file)
                self._keep_documents(file, before)

    def _is_new(self, id: int, state: _State) -> bool:
        is_gold = state.accepted and state.split != Split.POOL
        return is_gold and id not in self._blocks and id not in self._held

    def _revise(self, block: Block, link: Link, state: _State, repair: bool) -> None:
        id, new = link.sentence, None
        if block.dispute or (state.accepted and state.version != link.version):
            own = self._own(id, block) if state.accepted else as_sentence(link.text)
            if block.dispute or as_text(own) != block.written_text:
                new = block.source.block(own, block)
            if new is None or new.digest == block.digest:
                new = None
                self.confirmed.append(replace(link, version=state.version, base=link.text))
            else:
                self.sent.changed += 1
        elif state.status == Status.IN_PROGRESS and state.version != link.version:
            self.sent.unfinished += self._is_reopened(link)
        if new is None and repair and (data := block.filled()) != block.data:
            new = Block(block.source, data, digest_of(data), block.line)
            self.sent.repaired += 1
        if new:
            self._replaced[block], block.source.changed = new, True
            self._expect(id, new, link.split, block.digest)

    def _is_reopened(self, link: Link) -> bool:
        entry = self._project.entry(link.sentence)
        base = revealed(entry.sentence, as_sentence(link.text))
        is_gold = base.is_complete and link.split not in (Split.POOL, "")
        return is_gold and has_unsaved_work(entry, base)

    def _keep_documents(self, file: TreeFile, before: list[Block]) -> None:
        ids = [block.sentence or 0 for block in file.blocks]
        names = {id: each.document for id, each in metadata.credits(self._project, ids).items()}
        planned = {(k.sentence, k.file, k.digest): n for n, (k, _) in enumerate(self.planned)}
        for place, sentence in list(reopened(before, file.blocks, names)):
            id, block = ids[place], file.blocks[place]
            if id in self._held or block.dispute:
                continue
            file.blocks[place] = file.block(self._hidden(sentence, block), block)
            earlier = planned.get((id, file.name, block.digest))
            link = self._linked[block] if earlier is None else self.planned[earlier][0]
            self._expect(id, file.blocks[place], link.split, block.digest)
            if earlier is not None:
                self.planned[earlier] = self.planned.pop()[0], self.planned[earlier][1]

    @cached_property
    def _hider(self) -> Anonymiser | None:
        return privacy.hider(self._project) if privacy.is_private(self._project) else None

    def _own(self, id: int, block: Block | None = None) -> Sentence:
        """Return the project's tree as the folder should get it, with any stand-ins in place."""
        own = as_sentence(as_text(unmarked(self._project.entry(id).sentence)))
        return self._hidden(own, block)

    def _hidden(self, sentence: Sentence, block: Block | None) -> Sentence:
        """Put stand-ins into a sentence, if the project is private.

        Where it replaces a block, the stand-ins that the block has are kept, and nothing is hidden
        that the block already shows.
        """
        if self._hider is None:
            return sentence
        if block is None or block.fault:
            return self._hider(sentence)
        there = block.read()
        return revealed(there, self._hider(with_stand_ins_of(sentence, there) or sentence))

    def _drop(self, block: Block, link: Link) -> None:
        self._replaced[block], block.source.changed = None, True
        self.planned.append((replace(link, digest=""), block.digest))

    def _expect(self, id: int, block: Block, home: str, replaces: str) -> None:
        block.sentence = id
        state = self._states[id]
        version = state.version if state.accepted else None
        place = (id, block.file, block.name, block.digest, home)
        self.planned.append((Link(self._project, *place, version, block.text), replaces))

    @cached_property
    def _names(self) -> set[str | None]:
        return {block.name for file in self._files.values() for block in file.blocks} | {None}

    def _named(self, id: int) -> Sentence:
        """Return a new tree with a sent_id that no sentence of the folder has.

        A new id is stored in the project before it is written, so that the two never differ.
        """
        sentence = self._own(id)
        if (sentence.comment("sent_id") or None) in self._names:
            self._rename(id)
            sentence = self._own(id)
        self._names.add(sentence.comment("sent_id"))
        return sentence

    def _rename(self, id: int) -> None:
        entry = self._project.entry(id)
        ending = digest_of(f"{self._project.database.id} {id}".encode())[:6]
        name = f"{entry.sentence.comment('sent_id') or 's'}-{ending}"
        entry.sentence.set_comment("sent_id", name)
        step = journal.begin(self._db, "Give a sent_id", is_import=False)
        journal.replace(self._db, step, id, rows.encode_edited(entry))
        journal.finish_for_good(self._db, step, [id])
        self._project.announce(Change("Give a sent_id", [id], structural=False))
        self.sent.named.append(name)
        ((version,),) = self._project.query("SELECT version FROM sentences WHERE id = ?", (id,))
        self._states[id] = self._states[id]._replace(version=version)

    def _part_shared_ids(self) -> None:
        """Rename the user's own tree where a colleague has added another under the same id."""
        foreign = brought_by_folder(self._project)
        own = [b for b, link in self._linked.items() if link.sentence not in foreign and b.name]
        files = {block.source for block in own}
        taken = {(b.file, b.name) for file in files for b in file.blocks if b.sentence in foreign}
        for block in own:
            id = self._linked[block].sentence
            is_free = id in self._states and self._states[id].accepted and id not in self._held
            is_shared = is_free and (block.file, block.name) in taken
            if is_shared and self._own(id, block).comment("sent_id") == block.name:
                self._rename(id)

    @cached_property
    def _former_files(self) -> dict[int, str]:
        return links.formerly_filed(self._project)

    def _place(self, sentence: Sentence, id: int, previous: int, following: int) -> None:
        """Put a new tree beside its neighbour in the corpus, if that one's file suits it.

        Otherwise it goes at the end of its former file, or of the file for its set.
        """
        state = self._states[id]
        former = self._former_files.get(id)

        def suits(file: TreeFile, neighbour: int) -> bool:
            if file.split == Split.POOL or neighbour == id:
                return False
            if former and set_named(former) != Split.POOL:
                return file.name == former
            is_other_half = self._states[neighbour].anchor == state.anchor
            return is_other_half or self._layout.takes(file, Split(state.split))

        def beside(other: int) -> Block | None:
            staying = [b for b in self._blocks.get(other, ()) if self._replaced.get(b, b)]
            return next((block for block in staying if suits(block.source, other)), None)

        earlier, later = beside(previous), beside(following)
        spot: _Spot
        if previous in self._placed and suits(self._placed[previous][0], previous):
            spot = self._placed[previous]
        elif earlier:
            spot = earlier.source, earlier
        elif later and (former or later is later.source.blocks[0]):
            self._insert(later.source, id, sentence, self._before[later])
            return
        else:
            goes_back = former and set_named(former) != Split.POOL
            file = self._file(former if goes_back else self._layout.name_for(Split(state.split)))
            spot = file, file
        self._placed[id] = spot
        self._insert(spot[0], id, sentence, self._after[spot[1]])

    def _insert(self, file: TreeFile, id: int, sentence: Sentence, among: list[Block]) -> None:
        among.append(file.block(sentence))
        file.changed = True
        self._expect(id, among[-1], self._layout.use_of(file) or Split.TRAIN, "")

    def _file(self, name: str | None) -> TreeFile:
        assert name
        if name not in self._files:
            model = next(iter(self._files.values()), None)
            self._files[name] = made = TreeFile(self._folder, name, b"")
            if model:
                made.header, made.columns, made.newline = model.header, model.columns, model.newline
        return self._files[name]

    def _blocks_of(self, file: TreeFile) -> list[Block]:
        blocks: list[Block | None] = []
        for block in file.blocks:
            blocks += self._before.get(block, ())
            blocks.append(self._replaced.get(block, block))
            blocks += self._after.get(block, ())
        return [block for block in (*blocks, *self._after.get(file, ())) if block]
