"""Changes from outside that wait for the user, and what each of her answers would give."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, replace
from enum import StrEnum
from sqlite3 import Connection

from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.arrival import as_entry, set_for
from workbench.project.exchange.sync.files import set_named
from workbench.project.exchange.sync.ownership import OwnWork, own_work
from workbench.project.exchange.sync.reconciling import as_gold, reconcile
from workbench.project.exchange.sync.texts import as_sentence
from workbench.project.project import Project
from workbench.treebank import gold
from workbench.treebank.merging import Clash, cell_changes, differing_places, differing_words
from workbench.treebank.sentence import Sentence
from workbench.wording import counted

_DELETED_HERE = Clash("", "the sentence", "deleted", "in the file")
_DELETED_THERE = Clash("", "the sentence", "kept", "deleted")
_GOLD = Clash("", "the tree", "not accepted", "gold")


class Reason(StrEnum):
    """Why a change waits. Projects store these values."""

    CLASHES = ""
    REPLACES = "replaces"
    REMOVES = "removes"
    RETURNS = "returns"
    MAKES_GOLD = "makes gold"
    MOVES = "moves"
    UNSURE = "unsure"
    CUT_OFF = "cut off"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Reason.CLASHES: "Changed on both sides",
    Reason.REPLACES: "Would replace your work",
    Reason.REMOVES: "Would be removed",
    Reason.RETURNS: "Deleted here, but in the file",
    Reason.MAKES_GOLD: "Would become gold",
    Reason.MOVES: "Filed under another set",
    Reason.UNSURE: "May be another sentence",
    Reason.CUT_OFF: "Cut off where the file ends",
}


@dataclass(frozen=True)
class Conflict:
    """One sentence whose change waits for the user. It is a row of the table `conflicts`.

    `base` is the CoNLL-U from which both sides began, and `theirs` what the file has now. Either is
    empty if there is none. `step` is the import that found it, or None for a sync.
    """

    sentence: int
    file: str
    name: str | None
    base: str
    theirs: str
    digest: str = ""
    #: The set that the sentence would move to, or become gold in, if the user takes their side.
    moved_to: str | None = None
    step: int | None = None
    reason: Reason = Reason.CLASHES

    @property
    def title(self) -> str:
        return self.name or f"sentence {self.sentence} (no sent_id)"

    @property
    def their_sentence(self) -> Sentence | None:
        return as_sentence(self.theirs) if self.theirs else None

    @property
    def arrival(self) -> Entry:
        """Return their version as a new entry, for when the project no longer has the sentence."""
        theirs = as_sentence(self.theirs)
        return as_entry(theirs, Split(self.moved_to or set_named(self.file) or set_for(theirs)))

    def entry(self, project: Project) -> Entry | None:
        return next(project.entries(Filter(ids=[self.sentence])), None)

    def outcome(
        self, project: Project, chosen: Collection[Clash] = ()
    ) -> tuple[Entry | None, list[Clash]]:
        """Return the entry as it would be if the user took their side of the `chosen` clashes.

        The entry is None if the sentence would then be deleted. The second result lists every clash
        that she has to decide.
        """
        entry, theirs = self.entry(project), self.their_sentence
        if entry is None:
            if theirs is None:
                return None, []
            return (self.arrival if _DELETED_HERE in chosen else None), [_DELETED_HERE]
        if theirs is None:
            return (None if _DELETED_THERE in chosen else entry), [_DELETED_THERE]
        base = as_sentence(self.base) if self.base else None
        own = own_work(project, [entry.id], bool(self.step)).get(entry.id, OwnWork())
        merged, clashes = reconcile(entry, base, theirs, own, chosen)
        if self.reason in (Reason.UNSURE, Reason.CUT_OFF):
            whole = Clash("", "the sentence", *differing_words(entry.sentence, theirs))
            merged = reconcile(entry, base, theirs, own, clashes)[0] if whole in chosen else entry
            clashes = [whole]
        if not self.moved_to:
            return merged, clashes
        split = Split(self.moved_to)
        is_finished = gold.usable(theirs, gold.Use.IMPORT)
        if entry.status != Status.ACCEPTED and is_finished and split != Split.POOL:
            return (as_gold(merged, split) if _GOLD in chosen else merged), [*clashes, _GOLD]
        if split == entry.split:
            return merged, clashes
        move = Clash("", "the set", entry.split, split)
        return (replace(merged, split=split) if move in chosen else merged), [*clashes, move]

    @property
    def may_keep_both(self) -> bool:
        """Return whether the two versions may really be two different sentences."""
        return self.reason == Reason.UNSURE

    def words_in_question(
        self, own: Sentence | None, clashes: Collection[Clash]
    ) -> tuple[set[int], set[int]]:
        """Return the IDs of the words to highlight, in the user's version and in theirs."""
        theirs = self.their_sentence
        if own is None or theirs is None:
            return set(), set()
        rows = [clash.row for clash in clashes if clash.row.isdecimal()]
        if not rows:
            return differing_places(own, theirs)
        ids = cell_changes(own, theirs).ids
        return {int(row) for row in rows}, {int(ids[row]) for row in rows if row in ids}

    def describe(self, project: Project) -> str:
        cells = [
            f"{clash.place}: {clash.ours or 'nothing'} here, {clash.theirs or 'nothing'} there"
            for clash in self.outcome(project)[1]
        ]
        return f"{self.title}\t{self.file}\t{'; '.join(cells)}"


def record(db: Connection, waiting: Iterable[Conflict]) -> None:
    db.executemany(
        "REPLACE INTO conflicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, waiting)
    )


_OPEN = """FROM conflicts WHERE step IS NULL OR (sentence IN (SELECT id FROM corpus)
    AND step IN (SELECT id FROM steps WHERE state IN ('done', 'settled')))"""


def conflicts(project: Project) -> list[Conflict]:
    """Return the conflicts of the last sync, and those of imports that have not been undone."""
    found = (Conflict(*row) for row in project.query(f"SELECT * {_OPEN}"))
    return [replace(each, reason=Reason(each.reason)) for each in found]


def count_conflicts(project: Project) -> int:
    return int(project.query(f"SELECT count(*) {_OPEN}")[0][0])


def by_reason(waiting: Iterable[Conflict]) -> list[str]:
    """Return a line of text for each kind of conflict, with the number of them."""
    counts = Counter(each.reason for each in waiting)
    return [f"{reason.label}: {counted(counts[reason])}." for reason in Reason if counts[reason]]
