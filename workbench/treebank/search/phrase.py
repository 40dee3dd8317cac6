"""This module searches for plain words, which needs no syntax."""

import functools
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import escape

from workbench.progress import Progress
from workbench.treebank.search.table import ColumnTable
from workbench.treebank.text import folding
from workbench.treebank.text.folding import Readings, fold


class Phrase:
    """A phrase is words in a row, each found by its form or lemma, in any letter case.

    `*` stands for any letters. Typed spaces need not be the treebank's: "don't" is found where it
    is split into "do" and "n't", and "sinh viên" where it is one word.
    """

    #: This names the first word of the match, for counting and replacing.
    names = ("word",)

    def __init__(self, text: str, readings: Readings = folding.readings) -> None:
        """`readings` says how words are compared, as a project's `Writing.readings` does."""
        self._terms = [term for term in text.split() if fold(term)]
        self._readings = functools.lru_cache(200_000)(readings)
        self._may_begin = functools.lru_cache(200_000)(self._begins)

    def find(self, table: ColumnTable, progress: Progress) -> Iterator[tuple[int, ...]]:
        """Give each match as its anchor's row and the rows of its words."""
        firsts = table.rows_where("lemma", self._may_begin)
        firsts |= table.rows_where("form", self._may_begin)
        for first in sorted(firsts.difference(table.starts, table.empty_nodes)):
            progress.check()
            anchor = table.anchors[first]
            stop = table.rows_of(anchor).stop
            words = [row for row in range(first, stop) if row not in table.empty_nodes]
            if length := self._length(table, words):
                yield (anchor, *words[:length])

    def _begins(self, value: str) -> bool:
        """Say whether a word with this form or lemma may be the first of a match."""
        if not any(self._readings(value)):
            return False
        return any(self._covered(value, 0)) or any(self._rests(self._terms[0], value))

    def _length(self, table: ColumnTable, words: list[int]) -> int | None:
        """Return how many of these words, from the first on, spell all that was typed."""
        # A state is the place of the next typed word, and what is left of it if a part has been
        # found.
        states: set[tuple[int, str]] = {(0, "")}
        for length, row in enumerate(words, 1):
            form, lemma = table.value("form", row), table.value("lemma", row)
            if not any(self._readings(form)) and length > 1:
                # A word of invisible marks may stand between two typed ones.
                continue
            reached: set[tuple[int, str]] = set()
            for place, rest in states:
                if not rest:
                    for value in (form, lemma):
                        reached.update((place + n, "") for n in self._covered(value, place))
                for left in self._rests(rest or self._terms[place], form):
                    reached.add((place, left) if left else (place + 1, ""))
            if (len(self._terms), "") in reached:
                return length
            if not (states := reached):
                break
        return None

    def _covered(self, value: str, place: int) -> Iterator[int]:
        """Give each number of typed words, from `place` on, that this one form or lemma fits."""
        for spelling in self._readings(value):
            most = min(spelling.count(" ") + 1, len(self._terms) - place)
            for count in range(1, most + 1):
                typed = self._readings(" ".join(self._terms[place : place + count]))
                if any(_fits(spelling, each) for each in typed):
                    yield count

    def _rests(self, typed: str, form: str) -> Iterator[str]:
        """Give what is left of a typed word, if it begins with this form."""
        for whole in self._readings(typed):
            for start in self._readings(form):
                if whole.startswith(start):
                    yield whole.removeprefix(start)


def _fits(value: str, typed: str) -> bool:
    if "*" not in typed or not any(map(str.isalnum, typed)):
        return value == typed
    return fnmatchcase(value, "*".join(map(escape, typed.split("*"))))
