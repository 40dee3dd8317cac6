"""What a sync or an import will do to the sentences that the project has, before it does any.

Safe changes go in by themselves. A change that would remove or replace work done in this project,
or make gold of what nobody accepted, waits for the user.
"""

from dataclasses import dataclass, field, replace
from sqlite3 import Connection

from workbench.project.db import journal, rows
from workbench.project.entry import Entry
from workbench.project.exchange.sync.conflicts import Conflict, Reason, record
from workbench.project.exchange.sync.hiding import revealed
from workbench.project.exchange.sync.ownership import OwnWork, has_unsaved_work
from workbench.project.exchange.sync.reconciling import reconcile
from workbench.treebank.lineup import Lineup
from workbench.treebank.sentence import Sentence


@dataclass
class ChangePlan:
    changed: list[Entry] = field(default_factory=list)
    #: Sentences that come back from the bin.
    revived: list[Entry] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    waiting: list[Conflict] = field(default_factory=list)

    @property
    def ids(self) -> list[int]:
        """Return the ids of the sentences that the plan changes, brings back or removes."""
        return [entry.id for entry in self.changed + self.revived] + self.removed

    def apply(self, db: Connection, step: int | None, for_import: bool) -> None:
        """Make the changes as part of `step`, and record the conflicts. Call it in a transaction.

        `step` may be None only if the plan changes no sentence.
        """
        if step:
            for entry in self.revived:
                journal.revive(db, step, entry.id, rows.encode(entry))
            for entry in self.changed:
                journal.replace(db, step, entry.id, rows.encode(entry))
            for id in self.removed:
                journal.remove(db, step, id)
        record(db, (replace(each, step=step) if for_import else each for each in self.waiting))


def judge(
    entry: Entry, base: Sentence | None, theirs: Sentence, own: OwnWork
) -> tuple[Entry, Reason | None]:
    """Return the entry with their changes merged in, and the reason why that must wait, if any."""
    merged, clashes = reconcile(entry, base, theirs, own)
    if base and (entry.note or own) and replaces_a_word(entry, base, theirs):
        # Their version may be another sentence under the same id. The user's edits and her note
        # must not be carried over to it unasked.
        is_unsaved = has_unsaved_work(entry, revealed(entry.sentence, base))
        if entry.note or is_unsaved or clashes:
            return merged, Reason.UNSURE
    if not clashes:
        return merged, None
    is_hers_alone = not reconcile(entry, base, theirs, OwnWork())[1]
    return merged, Reason.REPLACES if is_hers_alone else Reason.CLASHES


def replaces_a_word(entry: Entry, base: Sentence, theirs: Sentence) -> bool:
    """Return whether they put a different word, not a respelling, where we kept the base's."""
    if base.forms == theirs.forms:
        return False
    base, theirs = revealed(entry.sentence, base), revealed(entry.sentence, theirs)
    return bool(Lineup(base, theirs).replaced and Lineup(entry.sentence, theirs).replaced)
