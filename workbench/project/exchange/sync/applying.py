"""Applying the plan for a folder's changes, with its new sentences, inside one transaction."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from sqlite3 import Connection

from workbench.errors import FileFaults
from workbench.progress import Progress
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Split, Status
from workbench.project.exchange.arrival import as_entry, set_for
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import Conflict, record
from workbench.project.exchange.sync.files import Block, TreeFile
from workbench.project.exchange.sync.incoming import FolderPlan
from workbench.project.exchange.sync.layout import FolderLayout
from workbench.project.exchange.sync.links import Link
from workbench.project.project import Project
from workbench.treebank.tree import tree_fault

_LABEL = "Changes from the folder"
_SENTENCES_PER_WRITE = 200


@dataclass
class Taken:
    """Counts the sentences that a sync took in, by what happened to them in the project."""

    added: Counter[Split] = field(default_factory=Counter)
    changed: int = 0
    revived: int = 0
    removed: int = 0
    made_gold: int = 0
    #: How many of those added are in train, dev or test but not gold.
    unfinished: int = 0


class Applying:
    """Writes a `FolderPlan` into the project, and adds the folder's new sentences.

    Afterwards every block that could be read has the id of its sentence.
    """

    def __init__(
        self, project: Project, db: Connection, found: FolderPlan, layout: FolderLayout
    ) -> None:
        self._project, self._db, self._found, self._layout = project, db, found, layout
        plan = found.plan
        self.taken = Taken(
            changed=len(plan.changed) - found.made_gold,
            revived=len(plan.revived),
            removed=len(plan.removed),
            made_gold=found.made_gold,
        )
        self._steps: list[int] = []
        self._added: list[int] = []

    def apply(self, files: Mapping[str, TreeFile], progress: Progress) -> None:
        found, db = self._found, self._db
        if self._project.query("SELECT 1 FROM conflicts WHERE step IS NULL LIMIT 1"):
            db.execute("DELETE FROM conflicts WHERE step IS NULL")
        # Adopted sentences count as touched, which puts their import beyond undo. Undoing it would
        # otherwise delete them from the folder at the next save.
        touched = found.plan.ids + found.adopted
        found.plan.apply(db, self._step() if touched else None, for_import=False)
        links.forget(db, found.moved_from)
        links.leave(db, found.left)
        versions = self._versions([link.sentence for link, in_step in found.relinked if in_step])
        for link, _ in found.relinked:
            link.version = versions.get(link.sentence)
        links.store(db, (link for link, _ in found.relinked))
        self._add(files, progress)
        for step in self._steps:
            journal.finish_for_good(db, step, touched)
        if self._steps:
            structural = bool(self._added or found.plan.removed or found.plan.revived)
            self._project.announce(Change(_LABEL, touched + self._added, structural))

    def _step(self, fresh: bool = False) -> int:
        if fresh or not self._steps:
            self._steps.append(
                journal.begin(self._db, _LABEL, is_import=True, source=journal.FOLDER)
            )
        return self._steps[-1]

    def _versions(self, ids: Sequence[int]) -> dict[int, int]:
        listed = "SELECT id, version FROM sentences WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(listed, (json.dumps(list(ids)),)))

    def _add(self, files: Mapping[str, TreeFile], progress: Progress) -> None:
        total = sum(block.sentence is None for file in files.values() for block in file.blocks)
        present = set(self._project.ids()) if total else set()
        for file in files.values():
            after = None
            for is_new, run in groupby(file.blocks, lambda block: block.sentence is None):
                blocks = list(run)
                if not is_new:
                    after = next((b.sentence for b in blocks[::-1] if b.sentence in present), after)
                    continue
                # A run that starts a file gets a step of its own. Sentences of one step share a
                # document, so it would otherwise continue the previous file's last `newdoc`.
                step = self._step(fresh=after is None)
                for start in range(0, len(blocks), _SENTENCES_PER_WRITE):
                    progress.step(len(self._added) / total, f"Reading {file.name}")
                    after = self._write(step, blocks[start : start + _SENTENCES_PER_WRITE], after)

    def _write(self, step: int, blocks: Sequence[Block], after: int | None) -> int | None:
        """Add these sentences after a given one, or else at the end.

        Return the place where the next ones go.
        """
        home = self._layout.use_of(blocks[0].source)
        encoded: dict[Block, rows.Row] = {}
        for block in blocks:
            try:
                sentence = block.read()
            except FileFaults:
                self._found.faulty.append(block)
                continue
            if tree_fault(sentence.heads):
                self._found.broken.append(block)
            split = Split(home) if home else set_for(sentence)
            encoded[block] = rows.encode(as_entry(sentence, split))
        if after is None:
            ids = list(journal.append(self._db, step, list(encoded.values())))
        else:
            ids = [after := journal.insert(self._db, step, after, row) for row in encoded.values()]
        versions, made = self._versions(ids), []
        for id, (block, row) in zip(ids, encoded.items(), strict=True):
            block.sentence = id
            self.taken.added[Split(row.split)] += 1
            self.taken.unfinished += row.split != Split.POOL and row.status != Status.ACCEPTED
            place = home or ("" if row.split == Split.POOL else row.split)
            link = Link(
                self._project, id, block.file, block.name, block.digest, place, versions[id]
            )
            made.append(link)
            if block.dispute:
                self._dispute(link, block)
            else:
                self._found.linked[block] = link
            if block.meant:
                link.version, link.base = None, block.written_text
        links.store(self._db, made)
        self._added += ids
        return after

    def _dispute(self, link: Link, block: Block) -> None:
        """Record a conflict for a new sentence on which git's two sides disagree.

        One side has just been added to the project, and the other waits for the user.
        """
        assert block.dispute
        link.digest = links.UNSEEN
        other = block.dispute.right if block.dispute.left else ""
        conflict = Conflict(
            link.sentence, link.file, link.name, block.dispute.base, other, block.digest
        )
        self._found.plan.waiting.append(conflict)
        record(self._db, [conflict])
