"""Sentences that the user and somebody else changed in ways that cannot both hold."""

from collections.abc import Collection
from dataclasses import astuple, dataclass, replace
from sqlite3 import Connection

from workbench.errors import WorkbenchError
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Entry, Filter, Split
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.files import set_for, set_named
from workbench.project.exchange.sync.matching import as_sentence
from workbench.project.exchange.sync.reconciling import reconcile
from workbench.project.project import Project
from workbench.treebank.merging import Clash
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault

_DELETED_HERE = Clash("", "the sentence", "deleted", "changed")
_DELETED_THERE = Clash("", "the sentence", "kept", "deleted")


@dataclass(frozen=True)
class Conflict:
    """A row of the table `conflicts`."""

    sentence: int
    file: str
    name: str | None
    base: str
    theirs: str
    digest: str = ""
    moved_to: str | None = None
    step: int | None = None
    reason: str = ""

    @property
    def title(self) -> str:
        return self.name or f"sentence {self.sentence} (no sent_id)"

    @property
    def their_sentence(self) -> Sentence | None:
        return as_sentence(self.theirs) if self.theirs else None

    def entry(self, project: Project) -> Entry | None:
        return next(project.entries(Filter(ids=[self.sentence])), None)

    def outcome(
        self, project: Project, chosen: Collection[Clash] = ()
    ) -> tuple[Entry | None, list[Clash]]:
        """The entry, with their side of the `chosen` clashes; and all the clashes."""
        entry, theirs = self.entry(project), self.their_sentence
        if entry is None:
            if theirs and _DELETED_HERE in chosen:
                entry = as_entry(theirs, set_named(self.file) or set_for(theirs))
            return entry, [_DELETED_HERE] * bool(theirs)
        if theirs is None:
            return (None if _DELETED_THERE in chosen else entry), [_DELETED_THERE]
        base = as_sentence(self.base) if self.base else None
        merged, clashes = reconcile(entry, base, theirs, chosen)
        if self.moved_to and self.moved_to != entry.split:
            clashes = [*clashes, Clash("", "the set", entry.split, self.moved_to)]
            if clashes[-1] in chosen:
                merged = replace(merged, split=Split(self.moved_to))
        return merged, clashes

    def describe(self, project: Project) -> str:
        cells = [
            f"{clash.place}: {clash.ours or 'nothing'} here, {clash.theirs or 'nothing'} there"
            for clash in self.outcome(project)[1]
        ]
        return f"{self.title}\t{self.file}\t{'; '.join(cells)}"


def record(db: Connection, conflict: Conflict) -> None:
    db.execute("REPLACE INTO conflicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(conflict))


def conflicts(project: Project) -> list[Conflict]:
    """Those of the last sync, and those of imports that have not been undone."""
    found = project.query(
        "SELECT * FROM conflicts WHERE step IS NULL OR (sentence IN (SELECT id FROM corpus)"
        " AND step IN (SELECT id FROM steps WHERE state IN ('done', 'settled')))"
    )
    return [Conflict(*row) for row in found]


def settle(project: Project, conflict: Conflict, chosen: Collection[Clash]) -> None:
    """Take their side of the `chosen` clashes and the user's of the rest.

    The folder hears of it at the next sync.
    """
    id, label = conflict.sentence, f"Settle {conflict.title}"
    with project.transaction() as db:
        if project.query("SELECT * FROM conflicts WHERE sentence = ?", (id,)) != [
            astuple(conflict)
        ]:
            raise WorkbenchError(f"{conflict.title} has changed again in {conflict.file}.")
        before, theirs = conflict.entry(project), conflict.their_sentence
        entry, _ = conflict.outcome(project, chosen)
        fault = entry and tree_fault(entry.sentence.heads)
        if fault and before and theirs and not any(map(tree_fault, _heads(before, theirs))):
            raise WorkbenchError(f"These choices make no tree of {conflict.title}: {fault}.")
        step = journal.begin(db, label, True, author=project.author)
        db.execute("DELETE FROM conflicts WHERE sentence = ?", (id,))
        if not conflict.step:
            db.execute("DELETE FROM synced WHERE sentence = ?", (id,))
        if entry and before:
            journal.replace(db, step, id, rows.encode_edited(entry))
        elif before:
            journal.remove(db, step, id)
        elif entry and project.query("SELECT 1 FROM sentences WHERE id = ?", (id,)):
            id = journal.insert(db, step, id, rows.encode(entry))
        elif entry:
            (id,) = journal.append(db, step, [rows.encode(entry)])
        ids = sorted({conflict.sentence, id})
        journal.finish_for_good(db, step, ids)
        if conflict.step:
            db.execute("REPLACE INTO reimported VALUES (?, ?, ?)", (id, step, conflict.theirs))
        elif conflict.digest:
            split = set_named(conflict.file) or (entry.split if entry else Split.TRAIN)
            place = (id, conflict.file, conflict.name, conflict.digest, split)
            links.store(db, [links.Link(project, *place, None, conflict.theirs or conflict.base)])
        project.announce(Change(label, ids, not (entry and before)))


def _heads(entry: Entry, theirs: Sentence) -> list[list[int | None]]:
    return [entry.sentence.heads, theirs.heads]


def settle_all(project: Project, found: Collection[Conflict], theirs: bool) -> None:
    """Settle every clash of these conflicts for one side."""
    with project.transaction():
        for conflict in found:
            settle(project, conflict, conflict.outcome(project)[1] if theirs else ())
