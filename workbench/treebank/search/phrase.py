"""Plain word search, which needs no syntax."""

import functools
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from glob import escape

from workbench.progress import Progress
from workbench.treebank.search.table import ColumnTable
from workbench.treebank.text.folding import fold


class Phrase:
    """Words in a row, each found by its form or lemma, in any letter case. `*` is any letters.

    A typed word is also found where the treebank splits it, as "don't" is into "do" and "n't".
    """

    #: The first word of the match, for counting and replacing.
    names = ("word",)

    def __init__(self, text: str) -> None:
        self._terms = fold(text).split()
        self._fold = functools.lru_cache(200_000)(fold)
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
        for first in sorted(firsts):
            progress.check()
            end: int | None = first
            for place in range(len(self._terms)):
                end = end and self._pass(table, end, place)
            if end:
                yield (table.anchors[first], *range(first, end))

    def _pass(self, table: ColumnTable, row: int, place: int) -> int | None:
        """The row after the typed word at `place`, if it stands at `row`."""
        forms, rest, fits = table.values("form"), self._terms[place], self._fits[place]
        if (
            row < table.size
            and forms[row]
            and (fits(forms[row]) or fits(table.value("lemma", row)))
        ):
            return row + 1
        while rest and row < table.size and forms[row]:
            if not rest.startswith(form := self._fold(forms[row])):
                return None
            rest, row = rest[len(form) :], row + 1
        return None if rest else row
