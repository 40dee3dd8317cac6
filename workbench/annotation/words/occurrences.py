"""The same word all over a project: finding it, and previewing a change to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.words.bulk import Preview, outdated, preview_change
from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.db.rows import Stored
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.search.replace import Assignment, Replacement
from workbench.treebank.sentence import EMPTY, FIELDS, Cell, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A correction is offered for at most this many words at a time.
MOST_OFFERED = 500
_WORKED_ON = Filter(status=(Status.ACCEPTED, Status.IN_PROGRESS))
_UNTOUCHED = Filter(status=(Status.AUTOMATIC, Status.RAW))
_FORM = re.compile(r"\n[0-9]+\t([^\t]*)")


class Occurrence(NamedTuple):
    id: int
    word: int
    row: Word

    @property
    def analysis(self) -> WordAnalysis:
        return WordAnalysis.of(self.row)


def stored_forms(stored: Stored) -> Sequence[str]:
    """Return a sentence's forms, without parsing it if its columns are standard."""
    if stored.layout:
        return stored.entry().sentence.forms
    return _FORM.findall("\n" + stored.text)


def occurrences(
    project: Project, form: str, wanted: Filter, progress: Progress
) -> Iterator[Occurrence]:
    """Yield the words with this form, in any letter case and from any keyboard."""
    key_of = writing_of(project.knowledge.current()).key
    key = key_of(form)
    for stored in project.scan(wanted):
        progress.check()
        if key in map(key_of, stored_forms(stored)):
            for word, row in enumerate(stored.entry().sentence.words, 1):
                if key_of(row.form) == key:
                    yield Occurrence(stored.id, word, row)


def in_trees(project: Project, form: str, progress: Progress) -> Iterator[Occurrence]:
    """Yield the words with this form in the trees that the user has accepted or begun."""
    return occurrences(project, form, _WORKED_ON, progress)


def differing(
    project: Project, form: str, values: Mapping[Cell, str], progress: Progress
) -> list[Occurrence]:
    """Return the words with this form that lack these values, those in her own trees first."""
    every = chain(
        in_trees(project, form, progress), occurrences(project, form, _UNTOUCHED, progress)
    )
    return list(islice((o for o in every if o.analysis.cells(values) != values), MOST_OFFERED))


def preview_tags(
    project: Project,
    places: Sequence[Occurrence],
    values: Mapping[Cell, str],
    model: "Model | None",
    progress: Progress,
) -> Preview:
    """Work out what giving these values to these words would do."""
    if values.get(Cell.UPOS, "kept").strip() in ("", EMPTY):
        raise WorkbenchError("A word needs a tag.")
    revision = project.revision
    entries = project.entries(Filter(ids={place.id for place in places}))
    words = {entry.id: entry.sentence.words for entry in entries}
    for id, word, row in places:
        if words.get(id, [])[word - 1 : word] != [row]:
            raise outdated()
    assignments = [Assignment(0, FIELDS[cell], value) for cell, value in values.items()]
    hits = [(place.id, place.word) for place in places]
    return preview_change(
        project,
        revision,
        hits,
        replacement=Replacement(tuple(assignments)),
        model=model,
        progress=progress,
    )
