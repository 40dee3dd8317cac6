"""Searching a project, and changing every match as one undoable step."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.db import rows
from workbench.project.entry import Change, Entry, Filter
from workbench.project.project import Project
from workbench.treebank.search.query import Key, Match, Query, table_matches
from workbench.treebank.search.replace import Replacement, WordChange
from workbench.treebank.search.table import ColumnTable, ParsedTable, batches
from workbench.treebank.search.text_table import TextTable
from workbench.treebank.sentence import Sentence
from workbench.wording import counted

MAX_MATCHES = 2_000_000

_TEXTS = f"""SELECT json_group_array(corpus.id), max(columns),
        CAST(group_concat({rows.TEXT}, '') AS BLOB)
    FROM json_each(?) AS wanted CROSS JOIN corpus ON corpus.id = wanted.value
    CROSS JOIN versions ON versions.id = corpus.version"""

#: A sentence's id, followed by the IDs of the matched words, as in `Match`.
Hit = tuple[int, ...]


@dataclass
class SearchResults:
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
    every, done = project.ids(wanted), 0
    for batch in batches(every):
        progress.step(done / len(every))
        ids, table = _table(project, batch)
        for place, match in table_matches(query, table, keys, progress):
            yield ids[place], match
        done += len(batch)


def _table(project: Project, ids: list[int]) -> tuple[list[int], ColumnTable]:
    ((listed, other_columns, text),) = project.query(_TEXTS, (json.dumps(ids),))
    if text and not other_columns:
        return json.loads(listed), TextTable(text)
    entries = list(project.entries(Filter(ids=ids)))
    return [entry.id for entry in entries], ParsedTable([entry.sentence for entry in entries])


def search_project(
    project: Project, query: Query, wanted: Filter, keys: Sequence[Key], progress: Progress
) -> SearchResults:
    results = SearchResults(query, project.revision)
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
    change: WordChange


@dataclass
class Preview:
    """What a replacement would do. Nothing is changed until `apply_preview`."""

    replacement: Replacement
    revision: int
    hits: Sequence[Hit]
    rows: list[Planned]


def preview_replacement(
    project: Project,
    results: SearchResults,
    hits: Sequence[Hit],
    change: Replacement,
    progress: Progress,
) -> Preview:
    rows = [
        Planned(entry.id, each)
        for entry, _, changes in _edited(project, results.revision, hits, change, {}, progress)
        for each in changes
    ]
    return Preview(change, results.revision, hits, rows)


def apply_preview(
    project: Project, preview: Preview, left_out: Collection[int], progress: Progress,
    follow: Callable[[Sentence, Entry], Entry] = lambda _, entry: entry,
) -> Change:  # fmt: skip
    """Make the previewed changes, but for the rows at the places `left_out`, as one step.

    `follow` gets each sentence as it was and its changed entry, and gives the entry to store.
    """
    spared: dict[int, set[int]] = {}
    for place, (id, change) in enumerate(preview.rows):
        if place in left_out or change.obstacle:
            spared.setdefault(id, set()).add(change.word)
    changed, words = [], 0
    edited = _edited(project, preview.revision, preview.hits, preview.replacement, spared, progress)
    for entry, sentence, changes in edited:
        if made := sum(not change.obstacle for change in changes):
            changed.append(follow(entry.sentence, replace(entry, sentence=sentence)))
            words += made
    label = f"{preview.replacement.title} {counted(words, 'word')}"
    with project.transaction():
        _check_unchanged(project, preview.revision)
        return project.commit(label, changed)


def _edited(
    project: Project, revision: int, hits: Sequence[Hit], change: Replacement,
    spared: dict[int, set[int]], progress: Progress,
) -> Iterator[tuple[Entry, Sentence, list[WordChange]]]:  # fmt: skip
    found = {id: [hit[1:] for hit in group] for id, group in groupby(hits, lambda hit: hit[0])}
    entries = project.entries(Filter(ids=found))
    _check_unchanged(project, revision)
    for done, entry in enumerate(entries):
        progress.step(done / len(found), "Working out the changes")
        yield entry, *change.apply(entry.sentence, found[entry.id], spared.get(entry.id, ()))


def _check_unchanged(project: Project, revision: int) -> None:
    if project.revision != revision:
        raise WorkbenchError("The corpus has changed since this search. Search again first.")
