"""These functions bring facts about the language into a project, and send them out of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.project import datasets, knowledge, privacy
from workbench.project.db import journal
from workbench.project.entry import Change
from workbench.project.guard import check_input, check_output
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import (
    Fact,
    Knowledge,
    SavedRule,
    counted_facts,
    subject_of,
)
from workbench.treebank.knowledge.files import facts_bytes, read_facts
from workbench.treebank.knowledge.rules.text import examples_text
from workbench.treebank.repeats import unseen
from workbench.treebank.sentence import Sentence

_MOST_NAMED = 5


class FactsReport(NamedTuple):
    summary: str
    notes: list[str]


def import_facts(project: Project, path: Path, kind: str, encoding: str = "utf-8") -> FactsReport:
    """Add a file's facts as one undoable step. A file with any fault adds nothing.

    A spelling of the same form or a rule of the same name is replaced, and goes to the bin.
    """
    check_input(path)
    facts, notes = read_facts(path, kind, encoding, project.get("tags", ()))
    if not facts:
        empty = f"{path}: this holds {counted_facts(kind, 0)}."
        raise WorkbenchError(" ".join([empty, *notes]))
    with project.transaction() as db:
        known = project.knowledge.current()
        new = [fact for fact in facts if fact not in known]
        replaced = rivals(known, new, sparing=set(facts))
        if new:
            stated = [(fact, None) for fact in new]
            take_in(project, db, f"Import {path.name}", str(path), stated, replaced)
    summary = f"Added {counted_facts(kind, len(new))} from {path.name}."
    if len(new) < len(facts):
        summary += f" The project already had {len(facts) - len(new):,}."
    if replaced:
        named = [subject_of(fact) for fact in replaced[:_MOST_NAMED]]
        if len(replaced) > _MOST_NAMED:
            named.append("…")
        count = counted_facts(kind, len(replaced))
        notes.append(f"Replaced, and kept in the bin: {count} ({', '.join(named)}).")
    return FactsReport(summary, notes)


def rivals(known: Knowledge, facts: Iterable[Fact], sparing: Collection[Fact] = ()) -> list[Fact]:
    """Return the known facts whose place these would take."""
    found = (rival for fact in facts for rival in known.rivals_of(fact))
    return [rival for rival in dict.fromkeys(found) if rival not in sparing]


def take_in(
    project: Project,
    db: Connection,
    label: str,
    source: str,
    stated: Sequence[tuple[Fact, int | None]],
    withdrawn: Sequence[Fact] = (),
    *,
    undoable: bool = True,
) -> None:
    """Make one step of facts from outside. Each comes with its prompting sentence, if any."""
    step = journal.begin(db, label, is_import=False, author=project.author, source=source)
    record_each(db, step, stated, withdrawn)
    if undoable:
        journal.finish(db, step)
    else:
        journal.finish_aside(db, step)
    project.announce(Change(label, [], structural=False))


def record_each(
    db: Connection, step: int, stated: Sequence[tuple[Fact, int | None]], withdrawn: Sequence[Fact]
) -> None:
    """Write a step's facts, where they were not all prompted by the same sentence."""
    by_sentence: dict[int | None, list[Fact]] = defaultdict(list)
    for fact, sentence in stated:
        by_sentence[sentence].append(fact)
    knowledge.record(db, step, by_sentence.pop(None, []), withdrawn)
    for sentence, facts in by_sentence.items():
        knowledge.record(db, step, facts, (), sentence)


def export_facts(
    project: Project, kind: str, path: Path, anonymise: bool | None = None
) -> FactsReport:
    """Write all the facts of a kind. `anonymise` is as in `ExportOptions`."""
    check_output(path)
    facts = list(project.knowledge.current().of_kind(kind))
    total, notes = len(facts), []
    if privacy.uses_stand_ins(project, anonymise):
        facts = privacy.fact_hider(project, facts).hide_all(facts)
        if not privacy.is_private(project):
            privacy.make_private(project)
            notes.append("The project is now private: later exports get the same stand-ins.")
    write_whole(path, [facts_bytes(kind, facts, path.suffix)])
    if len(facts) < total:
        count = counted_facts(kind, total - len(facts))
        notes.append(f"Left out, being only about private words: {count}.")
    return FactsReport(f"Wrote {counted_facts(kind, len(facts))} to {path}.", notes)


def facts_to_share(
    project: Project, known: Knowledge, blind: Sequence[Sentence] = ()
) -> list[Fact]:
    """Return the facts without any example that shows a dev or test tree, or one of `blind`."""
    is_held_out = datasets.held_out(project)
    shared: list[Fact] = []
    for fact in known:
        if isinstance(fact, SavedRule) and fact.examples:
            examples = conllu.loads(fact.examples)
            kept = [each for each in unseen(examples, blind) if not is_held_out(each)]
            if len(kept) < len(examples):
                fact = fact._replace(examples=examples_text(kept))
        shared.append(fact)
    return shared
