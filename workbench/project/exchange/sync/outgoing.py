"""The user's accepted trees, deletions and moves, into the folder's files."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from workbench.project import metadata
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Split
from workbench.project.exchange.sync.files import Block, TreeFile, digest_of, sibling
from workbench.project.exchange.sync.incoming import Incoming
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.matching import as_sentence, as_text
from workbench.project.exchange.sync.reconciling import unmarked
from workbench.project.exchange.sync.seams import reopened
from workbench.treebank import gold
from workbench.treebank.sentence import Sentence

_STATES = """SELECT json_group_array(json_array(id, version, split, status = 'accepted'))
    FROM (SELECT id, version, split, status FROM corpus
          WHERE split != 'borrowed' ORDER BY anchor, rank)"""
# A split or a merge adds or removes one sentence and changes another, or also a `newpar` nearby.
_KIN = """SELECT json_group_array(sentence) FROM steps CROSS JOIN versions ON step = steps.id
    WHERE NOT is_import AND state IN ('done', 'settled') GROUP BY step
    HAVING count(*) IN (2, 3) AND sum(removed OR previous IS NULL) = 1"""


class _State(NamedTuple):
    version: int
    split: str
    accepted: bool


@dataclass
class Sent:
    """Sentences, by what happens to them in the folder."""

    changed: int = 0
    added: int = 0
    moved: int = 0
    removed: int = 0
    #: Halves of a split or merge that wait for the other half.
    waiting: int = 0
    #: The new ids of sentences that had none, or one that the folder had already.
    named: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.changed + self.added + self.moved + self.removed


class Outgoing:
    """Changes the files' blocks, and notes in `sending` what that will mean once written."""

    def __init__(self, incoming: Incoming, folder: Path) -> None:
        self.project, self.db, self.files = incoming.project, incoming.db, incoming.files
        self._linked, self._folder = incoming.linked, folder
        self.sent = Sent()
        self._states = {id: _State(*rest) for id, *rest in self.project.query_list(_STATES)}
        self._blocks: dict[int, list[Block]] = defaultdict(list)
        for file in self.files.values():
            for block in file.blocks:
                self._blocks[block.sentence or 0].append(block)
        self._held = self._waiting(incoming.conflicting)
        self._replaced: dict[Block, Block | None] = {}
        self._after: dict[Block | TreeFile, list[Block]] = defaultdict(list)
        self._before: dict[Block, list[Block]] = defaultdict(list)
        self._names: set[str | None] = set()
        #: Each link to be, with the digest that it replaces. One with no digest is to go.
        self.planned: list[tuple[Link, str]] = []
        #: The links whose sentences are as the folder has them, under a new version.
        self.confirmed: list[Link] = []

    def _waiting(self, conflicting: set[int]) -> set[int]:
        """The parts of a split or merge go out together, or words would be lost or doubled."""
        groups: dict[int, set[int]] = {}
        for (listed,) in self.project.query(_KIN):
            ids = json.loads(listed)
            if any((id in self._states) != (id in self._blocks) for id in ids):
                group = {each for id in ids for each in groups.get(id, {id})}
                groups |= dict.fromkeys(group, group)
        held = {
            id
            for id, group in groups.items()
            if any(each in self._blocks for each in group)
            and any(
                each in conflicting or (each in self._states and not self._states[each].accepted)
                for each in group
            )
        }
        self.sent.waiting = sum(id in self._states for id in held)
        return held | conflicting

    def plan(self, may_name: bool) -> None:
        arriving: dict[int, Sentence | None] = {}
        for block, link in self._linked.items():
            if link.sentence not in self._held:
                self._revise(block, link, arriving)
        order = list(self._states)
        placed: dict[int, tuple[TreeFile, Block | TreeFile]] = {}
        for place, id in enumerate(order):
            state = self._states[id]
            is_new = id not in self._blocks and state.accepted and state.split != Split.POOL
            if id in arriving or (is_new and id not in self._held):
                sentence = arriving.get(id) or self._own(id)
                if is_new:
                    self.sent.added += 1
                    sentence = self._named(id, sentence) if may_name else sentence
                self._place(sentence, id, order[max(place - 1, 0) : place + 2], placed)
        for file in self.files.values():
            if file.changed:
                before, file.blocks = file.blocks, self._blocks_of(file)
                self._keep_documents(file, before)

    def _keep_documents(self, file: TreeFile, before: list[Block]) -> None:
        ids = [block.sentence or 0 for block in file.blocks]
        names = {id: each.document for id, each in metadata.credits(self.project, ids).items()}
        planned = {(k.sentence, k.file, k.digest): n for n, (k, _) in enumerate(self.planned)}
        for place, sentence in list(reopened(before, file.blocks, names)):
            id, block = ids[place], file.blocks[place]
            if id in self._held or block.dispute:
                continue
            file.blocks[place] = file.block(sentence, block)
            self._expect(id, file.blocks[place], block.digest)
            if (earlier := planned.get((id, file.name, block.digest))) is not None:
                self.planned[earlier] = self.planned.pop()[0], self.planned[earlier][1]

    def _own(self, id: int) -> Sentence:
        return as_sentence(as_text(unmarked(self.project.entry(id).sentence)))

    def _revise(self, block: Block, link: Link, arriving: dict[int, Sentence | None]) -> None:
        id, file = link.sentence, block.source
        state = self._states.get(id)
        if state is None:
            self.sent.removed += 1
            self._drop(block, link)
        elif state.split != link.split and not _fits(file, state.split):
            # After a kill in the middle of a move, it is in its new file already.
            if not any(_fits(each.source, state.split) for each in self._blocks[id]):
                self.sent.moved += 1
                arriving[id] = None if state.accepted else _unfinished(link)
            self._drop(block, link)
        elif block.dispute or (state.accepted and state.version != link.version):
            own = self._own(id) if state.accepted else as_sentence(link.text)
            new = file.block(own, block)
            if new.digest == block.digest or (not block.dispute and as_text(own) == block.text):
                known = replace(link, version=state.version, split=state.split, base=link.text)
                self.confirmed.append(known)
            else:
                self.sent.changed += 1
                self._replaced[block], file.changed = new, True
                self._expect(id, new, block.digest)

    def _drop(self, block: Block, link: Link) -> None:
        self._replaced[block], block.source.changed = None, True
        self.planned.append((replace(link, digest=""), block.digest))

    def _expect(self, id: int, block: Block, replaces: str) -> None:
        block.sentence = id
        version, split, accepted = self._states[id]
        place = (id, block.file, block.name, block.digest, split)
        link = Link(self.project, *place, version if accepted else None, block.text)
        self.planned.append((link, replaces))

    def _named(self, id: int, sentence: Sentence) -> Sentence:
        """With a sent_id of its own. The project gets it first, so the two never differ."""
        if not self._names:
            self._names = {b.name for file in self.files.values() for b in file.blocks} | {None}
        name = sentence.comment("sent_id") or None
        if name in self._names:
            salt = f"{self.project.database.id} {id}".encode()
            name = f"{name or 's'}-{digest_of(salt)[:6]}"
            entry = self.project.entry(id)
            entry.sentence.set_comment("sent_id", name)
            step = journal.begin(self.db, "Give a sent_id", True)
            journal.replace(self.db, step, id, rows.encode_edited(entry))
            journal.finish_for_good(self.db, step, [id])
            self.project.announce(Change("Give a sent_id", [id], False))
            self.sent.named.append(name)
            sentence = self._own(id)
        self._names.add(name)
        return sentence

    def _place(
        self,
        sentence: Sentence,
        id: int,
        around: list[int],
        placed: dict[int, tuple[TreeFile, Block | TreeFile]],
    ) -> None:
        """Beside its neighbour in the corpus if that is in a file of its set, or else last."""
        split = Split(self._states[id].split)

        def beside(other: int) -> Block | None:
            staying = [b for b in self._blocks.get(other, ()) if self._replaced.get(b, b)]
            return next((b for b in staying if other != id and _fits(b.source, split)), None)

        previous, following = around[0], around[-1]
        earlier, later = beside(previous), beside(following)
        leads = None
        anchor: Block | TreeFile
        if previous in placed and _fits(placed[previous][0], split):
            file, anchor = placed[previous]
        elif earlier:
            file, anchor = earlier.source, earlier
        elif later and later is later.source.blocks[0]:
            file, anchor, leads = later.source, later, later
        else:
            file = anchor = self._file_of(split)
        block = file.block(sentence)
        if leads:
            self._before[leads].append(block)
        else:
            self._after[anchor].append(block)
            placed[id] = file, anchor
        file.changed = True
        self._expect(id, block, "")

    def _file_of(self, split: Split) -> TreeFile:
        files = list(self.files.values())
        if own := [file for file in files if file.split == split]:
            return own[-1]
        model = next((file for file in files if file.split), None)
        name = sibling(model.name, split) if model else f"{split}.conllu"
        self.files[name] = made = TreeFile(self._folder, name, b"")
        if model:
            made.header, made.columns, made.newline = model.header, model.columns, model.newline
        return made

    def _blocks_of(self, file: TreeFile) -> list[Block]:
        blocks: list[Block | None] = []
        for block in file.blocks:
            blocks += self._before.get(block, ())
            blocks.append(self._replaced.get(block, block))
            blocks += self._after.get(block, ())
        return [block for block in (*blocks, *self._after.get(file, ())) if block]


def _unfinished(link: Link) -> Sentence:
    """The folder's version of a tree on the move. Leaving the pool does not make it gold."""
    sentence = as_sentence(link.text)
    if link.split == Split.POOL and gold.usable(sentence, gold.Use.SCORE):
        gold.mark(sentence)
    return sentence


def _fits(file: TreeFile, split: str) -> bool:
    return file.split == split if file.split else split in (Split.TRAIN, Split.POOL)
