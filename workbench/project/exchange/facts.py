"""These functions bring facts about the language into a project from a file, and write them out."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.project import privacy
from workbench.project.guard import check_input, check_output
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import Fact, Knowledge, SavedRule, counted_facts
from workbench.treebank.knowledge.files import facts_bytes, read_facts


class FactsReport(NamedTuple):
    summary: str
    notes: list[str]


def import_facts(project: Project, path: Path, kind: str, encoding: str = "utf-8") -> FactsReport:
    """Add a file's facts as one undoable step. A file with any fault adds nothing."""
    check_input(path)
    facts, notes = read_facts(path, kind, encoding, project.get("tags", ()))
    if not facts:
        empty = f"{path}: this has {counted_facts(kind, 0).replace('0', 'no')}."
        raise WorkbenchError(" ".join([empty, *notes]))
    new = new_facts(project.knowledge.current(), facts)
    project.commit(f"Import {path.name}", stated=new)
    summary = f"Added {counted_facts(kind, len(new))} from {path.name}."
    if len(new) < len(facts):
        summary += f" The project already had {len(facts) - len(new):,}."
    given = set(facts)
    for rule in new:
        if isinstance(rule, SavedRule) and rule not in given:
            notes.append(f"A different rule had its name, so one is now called “{rule.name}”.")
    return FactsReport(summary, notes)


def new_facts(known: Knowledge, offered: Iterable[Fact]) -> list[Fact]:
    """Return the facts that are not known yet. A rule whose name is taken gets another."""
    rules = {rule.name: rule for rule in known.rules}
    new: list[Fact] = []
    for fact in offered:
        if isinstance(fact, SavedRule):
            fact = _named_apart(fact, rules)
            rules[fact.name] = fact
        if fact not in known:
            new.append(fact)
    return new


def _named_apart(rule: SavedRule, taken: dict[str, SavedRule]) -> SavedRule:
    renamed, numbers = rule, count(2)
    while taken.get(renamed.name, renamed) != renamed:
        renamed = rule._replace(name=f"{rule.name} ({next(numbers)})")
    return renamed


def export_facts(
    project: Project, kind: str, path: Path, anonymise: bool | None = None
) -> FactsReport:
    """Write all the facts of a kind. `anonymise` is as in `ExportOptions`."""
    check_output(path)
    facts = list(project.knowledge.current().of_kind(kind))
    notes = []
    if privacy.uses_stand_ins(project, anonymise):
        facts = privacy.fact_hider(project, facts).hide_all(facts)
        if not privacy.is_private(project):
            privacy.make_private(project)
            notes.append("The project is now private: later exports get the same stand-ins.")
    write_whole(path, [facts_bytes(kind, facts, path.suffix)])
    return FactsReport(f"Wrote {counted_facts(kind, len(facts))} to {path}.", notes)
