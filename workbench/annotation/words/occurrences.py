"""The same word all over a project: finding it, and changing it as one undoable step."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.retagging import Agreement, followed
from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.entry import Change, Filter, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis, set_tags
from workbench.treebank.sentence import Cell, Word
from workbench.treebank.text.folding import fold
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A correction is offered for so many words at a time.
MOST_OFFERED = 500
_WORKED_ON = Filter(status=(Status.ACCEPTED, Status.IN_PROGRESS))
_UNTOUCHED = Filter(status=(Status.AUTOMATIC, Status.RAW))


class Occurrence(NamedTuple):
    id: int
    word: int
    row: Word

    @property
    def analysis(self) -> WordAnalysis:
        return WordAnalysis.of(self.row)


def occurrences(
    project: Project, form: str, wanted: Filter, progress: Progress
) -> Iterator[Occurrence]:
    """The words spelt so, in any letter case and from any keyboard."""
    key = fold(form)
    for stored in project.scan(wanted):
        progress.check()
        if key in fold(stored.text):
            for word, row in enumerate(stored.entry().sentence.words, 1):
                if fold(row.form) == key:
                    yield Occurrence(stored.id, word, row)


def in_trees(project: Project, form: str, progress: Progress) -> Iterator[Occurrence]:
    """Those in the trees that the user has accepted or begun."""
    return occurrences(project, form, _WORKED_ON, progress)


def differing(
    project: Project, form: str, values: Mapping[Cell, str], progress: Progress
) -> list[Occurrence]:
    """The words spelt so that lack these values, those in the user's own trees first."""
    every = chain(
        in_trees(project, form, progress), occurrences(project, form, _UNTOUCHED, progress)
    )
    return list(islice((o for o in every if o.analysis.cells(values) != values), MOST_OFFERED))


def change_all(
    project: Project, places: Sequence[Occurrence], values: Mapping[Cell, str],
    model: "Model | None", progress: Progress,
) -> tuple[Change, int]:  # fmt: skip
    """Give these words the values. Also returns how many accepted trees now need checking."""
    by_id = defaultdict(list)
    for place in places:
        by_id[place.id].append(place)
    entries = list(project.entries(Filter(ids=by_id)))
    agreement, changed, reopened = Agreement(project, model), [], 0
    for done, entry in enumerate(entries):
        progress.step(done / len(entries))
        before = sentence = entry.sentence
        for _, word, row in by_id[entry.id]:
            if before.words[word - 1 : word] != [row]:
                raise _outdated()
            sentence = set_tags(sentence, word, values)
        given = {(place.word - 1, cell) for place in by_id[entry.id] for cell in values}
        changed.append(followed(agreement, model, before, replace(entry, sentence=sentence), given))
        reopened += changed[-1].status != entry.status
    with project.transaction():
        if len(entries) < len(by_id) or list(project.entries(Filter(ids=by_id))) != entries:
            raise _outdated()
        return project.commit(f"Change {counted(len(places), 'word')}", changed), reopened


def _outdated() -> WorkbenchError:
    return WorkbenchError("Some of these words have changed since the preview. Please try again.")
