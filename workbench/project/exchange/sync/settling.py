"""Carrying out the user's answers to the changes that waited. What gives way goes to the bin."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import StrEnum
from sqlite3 import Connection

from workbench.errors import WorkbenchError
from workbench.progress import SILENT, Progress
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Entry, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import Conflict, conflicts
from workbench.project.exchange.sync.files import set_named
from workbench.project.exchange.sync.texts import as_sentence
from workbench.project.project import Project
from workbench.treebank.merging import Clash
from workbench.treebank.tree import tree_fault
from workbench.wording import counted


class Keep(StrEnum):
    MINE = "mine"
    THEIRS = "theirs"
    BOTH = "both"


def settle(project: Project, conflict: Conflict, chosen: Collection[Clash]) -> None:
    """Take their side of the `chosen` clashes and the user's of the rest.

    The folder hears of it at the next sync.
    """
    with project.transaction() as db:
        settling = _Settling(project, db, [conflict])
        settling.choose(conflict, chosen)
        settling.finish()


def settle_all(
    project: Project, found: Sequence[Conflict], keep: Keep, progress: Progress = SILENT
) -> None:
    """Settle all of these conflicts in the same way, or none of them."""
    with project.transaction() as db:
        settling = _Settling(project, db, found)
        for place, conflict in enumerate(found):
            progress.step(place / len(found), "Settling")
            if keep == Keep.BOTH:
                settling.keep_both(conflict)
            else:
                settling.choose(conflict, conflict.outcome(project)[1] if keep == "theirs" else ())
        settling.finish()


class _Settling:
    """Applies answers inside a transaction, with one step for each source of the conflicts."""

    def __init__(self, project: Project, db: Connection, found: Sequence[Conflict]) -> None:
        self._project, self._db = project, db
        present = set(conflicts(project))
        for conflict in found:
            if conflict not in present:
                raise WorkbenchError(f"{conflict.title} has changed again in {conflict.file}.")
        self._label = f"Settle {found[0].title if len(found) == 1 else counted(len(found))}"
        self._steps: dict[int | None, int] = {}
        self._ids: list[int] = []
        self._is_structural = False

    def choose(self, conflict: Conflict, chosen: Collection[Clash]) -> None:
        id, step = conflict.sentence, self._step(conflict)
        before, theirs = conflict.entry(self._project), conflict.their_sentence
        entry, _ = conflict.outcome(self._project, chosen)
        if entry and before and theirs:
            fault = tree_fault(entry.sentence.heads)
            if fault and not (tree_fault(before.sentence.heads) or tree_fault(theirs.heads)):
                raise WorkbenchError(f"These choices make no tree of {conflict.title}: {fault}.")
        if entry and before:
            if entry != before:
                journal.replace(self._db, step, id, rows.encode_edited(entry))
        elif before:
            journal.remove(self._db, step, id)
        elif entry:
            id = self._bring_back(step, id, entry)
        self._is_structural |= not (entry and before)
        self._close(conflict, id, has_moved=bool(entry and entry.split == conflict.moved_to))

    def keep_both(self, conflict: Conflict) -> None:
        """Add their version as a separate sentence, and link the file's block to that one."""
        before = conflict.entry(self._project)
        if not (before and conflict.may_keep_both):
            raise WorkbenchError(
                f"The two versions of {conflict.title} are one sentence. Keep mine or theirs."
            )
        split = before.split
        if before.status != Status.ACCEPTED and not conflict.step:
            split = Split(self._place_of(conflict) or Split.POOL)
        row = rows.encode(as_entry(as_sentence(conflict.theirs), split))
        self._is_structural = True
        id = journal.insert(self._db, self._step(conflict), before.id, row)
        self._close(conflict, id, has_moved=False)

    def finish(self) -> None:
        for step in self._steps.values():
            journal.finish_for_good(self._db, step, self._ids)
        self._project.announce(Change(self._label, sorted(set(self._ids)), self._is_structural))

    def _step(self, conflict: Conflict) -> int:
        """Return the step for this conflict's source.

        The step names the folder or file as its source, so that a value taken from there does not
        later count as the user's own work.
        """
        if conflict.step not in self._steps:
            found = self._project.query("SELECT source FROM steps WHERE id = ?", (conflict.step,))
            self._steps[conflict.step] = journal.begin(
                self._db,
                self._label,
                is_import=True,
                author=self._project.author,
                source=found[0][0] if found else journal.FOLDER,
            )
        return self._steps[conflict.step]

    def _bring_back(self, step: int, id: int, entry: Entry) -> int:
        """Return a removed sentence to the corpus, with its history, set and note. Gives its id.

        If it is gone because its import was undone, it is added as a new sentence.
        """
        found = self._project.query(
            "SELECT version FROM sentences CROSS JOIN steps ON steps.id = origin"
            " WHERE sentences.id = ? AND removed AND state IN ('done', 'settled')",
            (id,),
        )
        if not found:
            return journal.append(self._db, step, [rows.encode(entry)])[0]
        (was,) = self._project.fetch([found[0][0]])
        if was.split != Split.POOL and entry.split != Split.POOL:
            entry = replace(entry, split=Split(was.split))
        entry = replace(entry, note=was.note, flagged=bool(was.flagged))
        journal.revive(self._db, step, id, rows.encode(entry))
        return id

    def _place_of(self, conflict: Conflict) -> str:
        """Return the sentence's home at the last sync, or else the set that its file names."""
        found = self._project.query(
            "SELECT split FROM synced WHERE sentence = ? ORDER BY digest = ''", (conflict.sentence,)
        )
        return str(found[0][0]) if found else set_named(conflict.file) or ""

    def _close(self, conflict: Conflict, id: int, has_moved: bool) -> None:
        """Record that the file's version has been dealt with, as the sentence with this id."""
        db = self._db
        self._ids += [conflict.sentence, id]
        db.execute("DELETE FROM conflicts WHERE sentence = ?", (conflict.sentence,))
        if conflict.step:
            step = self._step(conflict)
            db.execute("REPLACE INTO reimported VALUES (?, ?, ?)", (id, step, conflict.theirs))
        elif conflict.digest:
            split = conflict.moved_to if has_moved else self._place_of(conflict)
            db.execute("DELETE FROM synced WHERE sentence = ?", (conflict.sentence,))
            place = (id, conflict.file, conflict.name, conflict.digest, split or "")
            text = conflict.theirs or conflict.base
            links.store(db, [links.Link(self._project, *place, None, text)])
        else:
            links.leave(db, [(id, conflict.file)])
