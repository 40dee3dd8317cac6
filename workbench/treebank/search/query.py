"""What the user typed, as a pattern or a phrase, and its matches."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.treebank.search.pattern import Pattern
from workbench.treebank.search.phrase import Phrase
from workbench.treebank.search.syntax import parse_pattern
from workbench.treebank.search.table import ColumnTable, ParsedTable, batches, field_named
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text.folding import fold

Query = Pattern | Phrase
#: A node's place among the query's names, and one of its fields.
Key = tuple[int, str]

MAX_LENGTH = 4000

# Also catches an attempt at a pattern, which deserves a syntax error and not "no matches".
_SYNTAX = re.compile(r"\w\s*(\{|\[.*[=\]]|-\[|->>?\s*\w)|^\s*(pattern|global)\s.*[\[<=}]", re.S)


class Match(NamedTuple):
    #: The IDs of the query's nodes, in the order of its names; 0 is the anchor above the root.
    #: A phrase gives the IDs of all its words.
    words: tuple[int, ...]
    #: The value of each field that was asked for.
    values: tuple[str, ...]


def compile_query(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise WorkbenchError(f"The pattern is longer than the limit of {MAX_LENGTH:,} characters.")
    if not fold(text).strip():
        raise WorkbenchError("Type a word or a pattern to search for.")
    return parse_pattern(text) if _SYNTAX.search(text) else Phrase(text)


def node_place(query: Query, name: str) -> int:
    if name not in query.names:
        known = ", ".join(query.names) or "none"
        raise WorkbenchError(f"No node of the search is called {name!r}. Its nodes: {known}.")
    return query.names.index(name)


def read_keys(query: Query, text: str) -> list[Key]:
    """Read fields to count by, like "V.lemma, S.Case". A bare field is the first node's."""
    keys = []
    for key in text.replace(",", " ").split():
        node, dot, field = key.rpartition(".")
        if not field:
            raise WorkbenchError(f"Name a field after {key}, as in {key}lemma.")
        place = node_place(query, node if dot or not query.names else query.names[0])
        keys.append((place, field_named(field)))
    return keys


def table_matches(
    query: Query, table: ColumnTable, keys: Sequence[Key], progress: Progress
) -> Iterator[tuple[int, Match]]:
    """Each match with the place of its sentence in the table."""
    places = {start: place for place, start in enumerate(table.starts)}
    for anchor, *rows in query.find(table, progress):
        values = tuple([table.value(f, rows[node]) or EMPTY for node, f in keys]) if keys else ()
        yield places[anchor], Match(tuple([row - anchor for row in rows]), values)


def search(
    query: Query, sentences: Iterable[Sentence], keys: Sequence[Key], progress: Progress
) -> Iterator[tuple[Sentence, Match]]:
    """Every match, in the order of the sentences."""
    for batch in batches(sentences):
        progress.check()
        for place, match in table_matches(query, ParsedTable(batch), keys, progress):
            yield batch[place], match
