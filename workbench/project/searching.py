"""Searching a project, and changing every match as one undoable step."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.entry import Change, Entry, Filter
from workbench.project.rows import Stored
from workbench.project.store import Project
from workbench.treebank import conllu
from workbench.treebank.search.query import Key, Match, Query, batches, table_matches
from workbench.treebank.search.replace import Replacement, WordChange
from workbench.treebank.search.table import Table
from workbench.treebank.sentence import COLUMNS

MAX_MATCHES = 2_000_000

#: A sentence's id, followed by the IDs of the matched words.
Hit = tuple[int, ...]


@dataclass
class Results:
    query: Query
    #: The project's revision when the search began.
    revision: int
    hits: list[Hit] = field(default_factory=list)
    #: The hits by the values of the fields that were asked for, commonest first.
    groups: dict[tuple[str, ...], list[Hit]] = field(default_factory=dict)
    #: The sentences with a match, in corpus order.
    ids: list[int] = field(default_factory=list)


def matches(
    project: Project, query: Query, wanted: Filter, keys: Sequence[Key], progress: Progress
) -> Iterator[tuple[int, Match]]:
    """Each match with the id of its sentence, in corpus order."""
    total, done = len(project.ids(wanted)), 0
    for batch in batches(project.scan(wanted)):
        progress.step(done / max(total, 1), "Searching")
        table = Table.of_texts([_standard_text(stored) for stored in batch])
        for place, match in table_matches(query, table, keys, progress):
            yield batch[place].id, match
        done += len(batch)


def _standard_text(stored: Stored) -> str:
    return conllu.dump(stored.entry().sentence, COLUMNS) if stored.layout else stored.text


def search_project(
    project: Project, query: Query, wanted: Filter, keys: Sequence[Key], progress: Progress
) -> Results:
    results = Results(query, project.revision)
    hits, groups, ids = results.hits, results.groups, results.ids
    for id, (words, values) in matches(project, query, wanted, keys, progress):
        if len(hits) == MAX_MATCHES:
            raise WorkbenchError(f"There are more than {MAX_MATCHES:,} matches. Narrow the search.")
        hits.append(hit := (id, *words))
        if keys:
            groups.setdefault(values, []).append(hit)
        if not ids or ids[-1] != id:
            ids.append(id)
    results.groups = dict(sorted(groups.items(), key=lambda group: -len(group[1])))
    return results


class Planned(NamedTuple):
    id: int
    form: str
    text: str
    change: WordChange


@dataclass
class Preview:
    """What a replacement would do. Nothing is changed until `apply_preview`."""

    replacement: Replacement
    revision: int
    hits: Sequence[Hit]
    rows: list[Planned]


def preview_replacement(
    project: Project, results: Results, hits: Sequence[Hit], change: Replacement, progress: Progress
) -> Preview:
    rows = [
        Planned(entry.id, entry.sentence.words[each.word - 1].form, entry.sentence.text, each)
        for entry, changes in _edited(project, results.revision, hits, change, progress)
        for each in changes
    ]
    return Preview(change, results.revision, hits, rows)


def apply_preview(
    project: Project, preview: Preview, left_out: Collection[int], progress: Progress
) -> Change:
    """Make the previewed changes, but for the rows at the places `left_out`, as one step."""
    spared = {(preview.rows[place].id, preview.rows[place].change.word) for place in left_out}
    node = preview.replacement.node + 1
    hits = [hit for hit in preview.hits if (hit[0], hit[node]) not in spared]
    changed, words = [], 0
    for entry, changes in _edited(project, preview.revision, hits, preview.replacement, progress):
        if made := sum(not change.obstacle for change in changes):
            changed.append(entry)
            words += made
    label = f"Change {preview.replacement.field} of {words:,} word{'s' * (words != 1)}"
    with project.transaction():
        _check_unchanged(project, preview.revision)
        return project.commit(label, changed)


def _edited(
    project: Project, revision: int, hits: Sequence[Hit], change: Replacement, progress: Progress
) -> Iterator[tuple[Entry, list[WordChange]]]:
    found = {id: [hit[1:] for hit in group] for id, group in groupby(hits, lambda hit: hit[0])}
    entries = project.entries(Filter(ids=found))
    _check_unchanged(project, revision)
    for done, entry in enumerate(entries):
        progress.step(done / len(found), "Working out the changes")
        sentence, changes = change.apply(entry.sentence, found[entry.id])
        yield replace(entry, sentence=sentence), changes


def _check_unchanged(project: Project, revision: int) -> None:
    if project.revision != revision:
        raise WorkbenchError("The corpus has changed since this search. Search again first.")
