"""This module turns what the user typed into a pattern or a phrase, and finds its matches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.treebank.search.pattern import Pattern, Rows
from workbench.treebank.search.phrase import Phrase
from workbench.treebank.search.syntax import parse_pattern
from workbench.treebank.search.table import ColumnTable, ParsedTable, batches
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text import folding
from workbench.treebank.text.folding import Readings, fold

Query = Pattern | Phrase

MAX_LENGTH = 4000

# This tells a pattern from plain words. It also matches a mistyped pattern, which deserves a syntax
# error and not "no matches".
_SYNTAX = re.compile(r"\w\s*(\{|\[.*[=\]]|-\[|->>?\s*\w)|^\s*(pattern|global)\s.*[\[<=}]", re.S)


class Key(NamedTuple):
    """A key is something to count matches by."""

    title: str
    #: Given a table, this returns the function that gives the key's value for a match in it.
    reader: Callable[[ColumnTable, Progress], Callable[[Rows], str]]


class Match(NamedTuple):
    #: These are the IDs of the query's nodes, in the order of its names. The anchor above the root
    #: is 0, and a sentence's empty nodes count down from -1. A phrase gives the IDs of all its
    #: words.
    words: tuple[int, ...]
    #: These are the values of the keys that were asked for.
    values: tuple[str, ...]


def is_pattern(text: str) -> bool:
    """Say whether the text is meant as a pattern, and not as plain words."""
    return bool(_SYNTAX.search(text))


def compile_query(text: str, readings: Readings = folding.readings) -> Query:
    if len(text) > MAX_LENGTH:
        raise WorkbenchError(f"The pattern is longer than the limit of {MAX_LENGTH:,} characters.")
    if not fold(text).strip():
        raise WorkbenchError("Type a word or a pattern to search for.")
    return parse_pattern(text) if is_pattern(text) else Phrase(text, readings)


def node_place(query: Query, name: str) -> int:
    if name not in query.names:
        known = ", ".join(query.names) or "none"
        raise WorkbenchError(f"No node of the search is called {name!r}. Its nodes: {known}.")
    return query.names.index(name)


def table_matches(
    query: Query, table: ColumnTable, keys: Sequence[Key], progress: Progress
) -> Iterator[tuple[int, Match]]:
    """Give each match with the place of its sentence in the table."""
    places = {start: place for place, start in enumerate(table.starts)}
    readers = [key.reader(table, progress) for key in keys]
    # A pattern's match goes on after its nodes with its edges, which are left off.
    end = len(query.names) + 1 if isinstance(query, Pattern) else None
    shifted = table.shifted_ids
    for rows in query.find(table, progress):
        anchor = rows[0]
        values = tuple([read(rows) or EMPTY for read in readers]) if keys else ()
        words = [shifted[row] if anchor in shifted else row - anchor for row in rows[1:end]]
        yield places[anchor], Match(tuple(words), values)


def node_title(sentence: Sentence, node: int) -> str:
    """Return the ID and form of one of a match's `words`."""
    if node < 0:
        empty = sentence.empty_nodes[-node - 1]
        return f"{empty.after}.{empty.number}:{empty.row.form}"
    return f"{node}:{sentence.words[node - 1].form if node else '(root)'}"


def search(
    query: Query, sentences: Iterable[Sentence], keys: Sequence[Key], progress: Progress
) -> Iterator[tuple[Sentence, Match]]:
    """Give every match, in the order of the sentences."""
    for batch in batches(sentences):
        progress.check()
        for place, match in table_matches(query, ParsedTable(batch), keys, progress):
            yield batch[place], match
