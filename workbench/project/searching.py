"""These functions run a search query over a project's sentences."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.db import rows
from workbench.project.entry import Filter
from workbench.project.project import Project
from workbench.treebank.search.query import Key, Match, Query, table_matches
from workbench.treebank.search.table import ColumnTable, ParsedTable, batches
from workbench.treebank.search.text_table import TextTable

MAX_MATCHES = 2_000_000

_TEXTS = f"""SELECT json_group_array(corpus.id), max(columns),
        CAST(group_concat({rows.TEXT}, '') AS BLOB)
    FROM json_each(?) AS wanted CROSS JOIN corpus ON corpus.id = wanted.value
    CROSS JOIN versions ON versions.id = corpus.version"""

#: A hit is a sentence's id followed by the IDs of the matched words, in the order of `Match`.
Hit = tuple[int, ...]


@dataclass
class SearchResults:
    query: Query
    #: This is the revision that the project had when the search began.
    revision: int
    hits: list[Hit] = field(default_factory=list)
    #: This groups the hits by the values of the fields that were asked for, commonest first.
    groups: dict[tuple[str, ...], list[Hit]] = field(default_factory=dict)
    #: These are the ids of the sentences that have a match, in corpus order.
    ids: list[int] = field(default_factory=list)


def matches(
    project: Project, query: Query, wanted: Filter, keys: Sequence[Key], progress: Progress
) -> Iterator[tuple[int, Match]]:
    """Give each match with the id of its sentence, in corpus order."""
    every, done = project.ids(wanted), 0
    for batch in batches(every):
        progress.step(done / len(every))
        ids, table = _table(project, batch)
        for place, match in table_matches(query, table, keys, progress):
            yield ids[place], match
        done += len(batch)


def _table(project: Project, ids: list[int]) -> tuple[list[int], ColumnTable]:
    """Return the sentences as a table to search, and their ids in the table's order.

    Sentences with the standard columns are searched as text, which is quicker than parsing them.
    """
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
