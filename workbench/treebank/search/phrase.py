"""Plain word search, which needs no syntax."""

import functools
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from glob import escape

from workbench.progress import Progress
from workbench.treebank.search.table import ColumnTable
from workbench.treebank.text.folding import fold, fold_loosely


class Phrase:
    """Words in a row, each found by its form or lemma, in any letter case. `*` is any letters.

    A typed word is also found where the treebank splits it, as "don't" is into "do" and "n't".
    """

    #: The first word of the match, for counting and replacing.
    names = ("word",)

    def __init__(self, text: str) -> None:
        self._terms = [fold_loosely(term) for term in fold(text).split()]
        self._fold = functools.lru_cache(200_000)(fold_loosely)
        self._fits = [self._fitting(term) for term in self._terms]

    def _fitting(self, term: str) -> Callable[[str], bool]:
        if "*" not in term or not any(map(str.isalnum, term)):
            return lambda value: self._fold(value) == term
        wildcard = "*".join(map(escape, term.split("*")))
        return lambda value: fnmatchcase(self._fold(value), wildcard)

    def find(self, table: ColumnTable, progress: Progress) -> Iterator[tuple[int, ...]]:
        """Each match as its anchor's row and the rows of its words."""
        term, fits = self._terms[0], self._fits[0]
        firsts = table.rows_where("lemma", fits) | table.rows_where(
            "form", lambda form: form and (fits(form) or term.startswith(self._fold(form) or " "))
        )
        for first in sorted(firsts.difference(table.starts, table.empty_nodes)):
            progress.check()
            end: int | None = first
            for place in range(len(self._terms)):
                end = end and self._pass(table, end, place)
            if end:
                words = (row for row in range(first, end) if row not in table.empty_nodes)
                yield (table.anchors[first], *words)

    def _pass(self, table: ColumnTable, row: int, place: int) -> int | None:
        """The row after the typed word at `place`, if it stands at `row`."""
        forms, term, fits = table.values("form"), self._terms[place], self._fits[place]
        rest = term
        for at in range(row, table.rows_of(table.anchors[row - 1]).stop):
            if at in table.empty_nodes:
                continue
            if rest == term and (fits(forms[at]) or fits(table.value("lemma", at))):
                return at + 1
            if not rest.startswith(form := self._fold(forms[at])):
                return None
            if not (rest := rest[len(form) :]):
                return at + 1
        return None
