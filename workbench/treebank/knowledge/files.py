"""This module reads and writes a file of one kind of fact."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.treebank.knowledge import lift
from workbench.treebank.knowledge.facts import Fact, WritingChoice
from workbench.treebank.knowledge.fields import checked_entry, misspelling_in_row
from workbench.treebank.knowledge.rules.book import in_order
from workbench.treebank.knowledge.rules.text import read_rules, rules_text
from workbench.treebank.knowledge.tables import TableReader, TableShape, table_bytes
from workbench.treebank.knowledge.writing import setting_of
from workbench.wording import counted

SHAPES = {
    "writing": TableShape(("setting", "value"), required=(("setting", "value"),)),
    "spellings": TableShape(("form", "correct"), required=(("form", "correct"),)),
    "dictionary": TableShape(("form", "lemma", "upos", "feats"), required=(("form",), ("lemma",))),
}
#: A refusal lists no more faults than this.
_FAULTS_SHOWN = 20


class FactFile(NamedTuple):
    facts: list[Fact]
    #: These tell the user what the file holds that was not taken.
    notes: list[str]


def read_facts(
    path: Path, kind: str, encoding: str = "utf-8", own_tags: Collection[str] = ()
) -> FactFile:
    """Read a whole file, or raise with its faults. `own_tags` are allowed beside UD's."""
    if kind == "rules":
        return FactFile(list(dict.fromkeys(read_rules(path, encoding))), [])
    if kind == "dictionary" and lift.is_lift(path):
        reader = lift.LiftReader(path, own_tags)
        return FactFile(list(dict.fromkeys(reader.entries)), reader.notes)
    return _read_table(path, kind, encoding, own_tags)


def facts_bytes(kind: str, facts: Iterable[Any], suffix: str = "") -> bytes:
    """Write what `read_facts` reads. The file's `suffix` chooses the format of a table."""
    if kind == "rules":
        return rules_text(in_order(facts)).encode()
    return table_bytes(SHAPES[kind].columns, facts, suffix)


def _read_table(path: Path, kind: str, encoding: str, own_tags: Collection[str]) -> FactFile:
    table = TableReader(path, SHAPES[kind], encoding)
    facts: dict[Fact, None] = {}
    uncorrected = 0
    for row in table:
        try:
            fact = fact_in_row(kind, row.cells, own_tags)
        except WorkbenchError as error:
            table.faults.append(Fault(str(path), row.line, f"{row.where}{error}"))
            continue
        if fact:
            facts[fact] = None
        else:
            uncorrected += 1
    if table.faults:
        raise FileFaults(_first_faults(table.faults))
    if uncorrected:
        table.notes.append(f"Left out, with no spelling given: {counted(uncorrected, 'form')}.")
    return FactFile(list(facts), table.notes)


def fact_in_row(kind: str, cells: dict[str, str], own_tags: Collection[str]) -> Fact | None:
    """Make a fact of a row's cells, or return None for a form that is given no spelling."""
    if kind == "dictionary":
        return checked_entry(**cells, own_tags=own_tags)
    if kind == "spellings":
        return misspelling_in_row(**cells)
    choice = WritingChoice(cells["setting"].strip(" "), cells["value"].strip(" "))
    if setting_of(choice) is None:
        raise WorkbenchError(
            f"{choice.value!r} for {choice.setting!r} is not a choice about writing"
        )
    return choice


def _first_faults(faults: list[Fault]) -> list[Fault]:
    faults = sorted(faults, key=lambda fault: fault.line)
    if len(faults) <= _FAULTS_SHOWN + 1:
        return faults
    following, rest = faults[_FAULTS_SHOWN], len(faults) - _FAULTS_SHOWN
    summary = Fault(
        following.source, following.line, f"from here on, {rest:,} more rows have faults"
    )
    return [*faults[:_FAULTS_SHOWN], summary]
