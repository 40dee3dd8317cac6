"""The facts about the language that are in the bin, and how they are erased.

Like the rest of the bin they have no table, and are read from the rows of `knowledge`.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from sqlite3 import Connection
from typing import Any

from workbench.errors import WorkbenchError
from workbench.project import knowledge
from workbench.project.binning.listing import Fate, StepRow, steps_by_id
from workbench.project.binning.redaction import Redactions
from workbench.project.exchange.offered import is_stated
from workbench.project.project import Project
from workbench.project.stored.offers import fact_text
from workbench.treebank import identity
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.describing import fact_in_words
from workbench.treebank.knowledge.facts import (
    KINDS,
    Fact,
    Knowledge,
    SavedRule,
    counted_facts,
    kind_of,
    subject_of,
)
from workbench.treebank.knowledge.rules.text import examples_text

_MOST_NAMED = 20
#: A step's label may quote its facts, so one whose facts are erased gets this instead.
_ERASED_LABEL = "Change what is known"


@dataclass(frozen=True)
class BinnedFacts:
    """This item of the bin holds the facts of one kind that one step took away."""

    #: This is the id of the row of `knowledge` that withdrew them.
    number: int
    kind: str
    fate: Fate
    #: Each fact comes with the sentence that had prompted it, if any.
    stated: tuple[tuple[Fact, int | None], ...]
    step: StepRow

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.number}"

    @property
    def facts(self) -> list[Fact]:
        return [fact for fact, _ in self.stated]

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.step.time).astimezone()

    @property
    def text(self) -> str:
        named = [fact_in_words(fact) for fact in self.facts[:_MOST_NAMED]]
        if len(self.stated) > _MOST_NAMED:
            named.append("…")
        return f"{counted_facts(self.kind, len(self.stated))}: {'; '.join(named)}"

    def columns_and_rows(self) -> tuple[list[str], list[list[str]]]:
        """Return the facts as a table, with each cell on one line and without rules' examples."""
        fields = [field for field in KINDS[self.kind]._fields if field != "examples"]
        rows = [[" ".join(getattr(fact, each).split()) for each in fields] for fact in self.facts]
        return fields, rows

    def as_json(self) -> dict[str, Any]:
        return {
            "item": self.name,
            "fate": self.fate,
            "time": self.time.isoformat(timespec="seconds"),
            "step": self.step.label,
            "author": self.step.author,
            "source": self.step.source,
            "text": self.text,
            self.kind: [fact._asdict() for fact in self.facts],
        }


def binned_facts(project: Project) -> list[BinnedFacts]:
    """Return the facts that were removed or replaced and have not come back, the latest first.

    A fact that the user edited is not among them, as a sentence that she edited is not.
    """
    rows = project.knowledge.rows()
    steps = steps_by_id(project, {row.step for row in rows if row.removed})
    subjects: dict[tuple[int, str], set[str]] = defaultdict(set)
    for row in rows:
        if row.step in steps:
            subjects[row.step, row.kind].update(map(subject_of, row.added))
    standing: dict[Fact, int | None] = {}
    gone: dict[Fact, tuple[knowledge.FactRow, int | None]] = {}
    for row in rows:
        for fact in row.removed:
            is_edit = subject_of(fact) in subjects[row.step, row.kind]
            if fact in standing and is_stated(fact) and (steps[row.step].replaces or not is_edit):
                gone[fact] = row, standing[fact]
        knowledge.replay(row, standing)
        for fact in row.added:
            gone.pop(fact, None)
    by_row = defaultdict(list)
    for fact, (row, sentence) in gone.items():
        by_row[row.id].append((fact, sentence))
    return [
        BinnedFacts(
            row.id,
            row.kind,
            _fate(by_row[row.id], subjects[row.step, row.kind]),
            tuple(by_row[row.id]),
            steps[row.step],
        )
        for row in reversed(rows)
        if row.id in by_row
    ]


def _fate(stated: Sequence[tuple[Fact, int | None]], subjects: Collection[str]) -> Fate:
    is_replaced = all(subject_of(fact) in subjects for fact, _ in stated)
    return Fate.REPLACED if is_replaced else Fate.DELETED


def check_facts_in_bin(project: Project, items: Sequence[BinnedFacts]) -> list[BinnedFacts]:
    """Refuse items that have changed since they were listed, and return all that the bin holds."""
    held = binned_facts(project)
    if not set(items) <= set(held):
        raise WorkbenchError("The bin has changed meanwhile. Look at it again.")
    return held


def latest_of(items: Sequence[BinnedFacts]) -> list[tuple[Fact, int | None]]:
    """Return the facts to put back. Of rivals from different steps, the last to have left wins."""
    chosen: list[tuple[Fact, int | None]] = []
    later = Knowledge()
    for item in sorted(items, key=lambda item: -item.number):
        free = [(fact, sentence) for fact, sentence in item.stated if not later.rivals_of(fact)]
        chosen += free
        later = later.with_facts(fact for fact, _ in free)
    return chosen


class FactErasure:
    """It takes out of a project or a backup the erased facts, and examples of erased sentences."""

    def __init__(self, project: Project, items: Sequence[BinnedFacts]) -> None:
        erased = [fact for item in items for fact in item.facts]
        others = [item for item in check_facts_in_bin(project, items) if item not in items]
        self._staying = {*project.knowledge.current(), *(f for item in others for f in item.facts)}
        # Earlier versions of an erased fact go too, and those have the same subject.
        self._subjects = {(kind_of(fact), subject_of(fact)) for fact in erased}
        worded = [fact for fact in erased if kind_of(fact) in ("spellings", "dictionary")]
        staying = {word for fact in self._staying for word in fact[:2]}
        #: These are the forms and lemmas that no fact will have any longer.
        self.words = {word for fact in worded for word in fact[:2] if word} - staying

    def scrub(self, db: Connection, redactions: Redactions) -> None:
        left_of = partial(self._left_of, redactions)
        for id, step, kind, sentence, *texts in db.execute(
            "SELECT id, step, kind, sentence, added, removed FROM knowledge"
        ).fetchall():
            before = [knowledge.facts_in(kind, text) for text in texts]
            added, removed = (list(filter(None, map(left_of, each))) for each in before)
            if [added, removed] != before:
                knowledge.write(db, id, step, kind, sentence, added, removed)
            if len(added) + len(removed) < sum(map(len, before)):
                db.execute("UPDATE steps SET label = ? WHERE id = ?", (_ERASED_LABEL, step))
                _settle_if_empty(db, step)
        for id, kind, text in db.execute("SELECT id, kind, fact FROM fact_offers").fetchall():
            fact = KINDS[kind](*json.loads(text))
            if (left := left_of(fact)) is None:
                db.execute("DELETE FROM fact_offers WHERE id = ?", (id,))
            elif left != fact:
                db.execute("UPDATE fact_offers SET fact = ? WHERE id = ?", (fact_text(left), id))

    def _left_of(self, redactions: Redactions, fact: Fact) -> Fact | None:
        if (kind_of(fact), subject_of(fact)) in self._subjects and fact not in self._staying:
            return None
        if not (isinstance(fact, SavedRule) and redactions.by_wording):
            return fact
        examples, kept = conllu.loads(fact.examples), []
        for example in examples:
            text = conllu.dumps([example])
            redaction = redactions.by_wording.get(identity.letters_of(example))
            if redaction is None:
                kept.append(example)
            elif not redaction.reveals_words(text):
                kept += conllu.loads(redaction.cleaned(text))
        return fact if kept == examples else fact._replace(examples=examples_text(kept))


def _settle_if_empty(db: Connection, step: int) -> None:
    """Let undo pass over a step of which erasing has left nothing."""
    db.execute(
        """UPDATE steps SET state = 'settled', place = NULL WHERE id = :step
        AND state IN ('done', 'undone') AND NOT EXISTS (SELECT 1 FROM versions WHERE step = :step)
        AND NOT EXISTS (
            SELECT 1 FROM knowledge WHERE step = :step AND (added != '[]' OR removed != '[]'))""",
        {"step": step},
    )
