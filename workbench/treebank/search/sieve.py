"""This module matches patterns in one sentence at a time, as saved rules must in every proposal.

Planning a search of a table costs far more than one sentence is worth. So a `Sieve` first rules out
most patterns, and finds the matches of simple ones itself. Sets of rows are the bits of an integer.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

from workbench.progress import Progress
from workbench.treebank.search import names
from workbench.treebank.search.conditions import FieldTest, LabelTest, OneOf, Reach, ValueTest
from workbench.treebank.search.pattern import Pattern, Rows
from workbench.treebank.search.table import ABSENT, ParsedTable, given
from workbench.treebank.sentence import EMPTY, Sentence, pairs

_features = functools.lru_cache(20_000)(pairs)


class SentenceIndex:
    """This holds the rows of one sentence that have each value, worked out when first needed."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        #: Without DEPS and empty nodes, a word's row is its ID, and it has one edge at most.
        self.is_basic = not sentence.empty_nodes and {w.deps for w in sentence.words} <= {EMPTY}
        self.size = 1 + len(sentence.words) + len(sentence.empty_nodes)
        self._fields: dict[str, dict[str, int]] = {}

    @functools.cached_property
    def table(self) -> ParsedTable:
        return ParsedTable([self.sentence])

    def rows_where(self, field: str, test: ValueTest) -> int:
        by_value = self._fields.get(field)
        if by_value is None:
            by_value = self._fields[field] = self._rows_by_value(field)
        rows = 0
        for value in test.values if isinstance(test, OneOf) else filter(test, by_value):
            rows |= by_value.get(value, 0)
        return rows

    def _rows_by_value(self, field: str) -> dict[str, int]:
        words = self.sentence.words
        if self.is_basic and field in names.PLAIN_FIELDS:
            values = [names.ANCHOR_FORM if field == "form" else ABSENT]
            values += [getattr(word, field) for word in words]
        elif self.is_basic and names.is_feature(field):
            values = [ABSENT, *[_features(word.feats).get(field, ABSENT) for word in words]]
        else:
            values = self.table.values(field)
        found: dict[str, int] = {}
        row = 1
        for value in values:
            found[value] = found.get(value, 0) | row
            row <<= 1
        if EMPTY in found and given(field, EMPTY) == ABSENT:
            found[ABSENT] = found.get(ABSENT, 0) | found.pop(EMPTY)
        return found

    def dependents_of(self, row: int) -> int:
        return self._dependents[row]

    def head_of(self, row: int) -> int:
        head = self.sentence.words[row - 1].head if row else None
        return 0 if head is None else 1 << head

    @functools.cached_property
    def _dependents(self) -> list[int]:
        found = [0] * self.size
        for id, word in enumerate(self.sentence.words, 1):
            if word.head is not None:
                found[word.head] |= 1 << id
        return found


#: Given the row of one node, this returns the rows that another may then have.
_Reachable = Callable[[SentenceIndex, int], int]
#: For each sign between two nodes, these lead from the first to the second, and back.
_WAYS: dict[str, tuple[_Reachable, _Reachable]] = {
    "->": (SentenceIndex.dependents_of, SentenceIndex.head_of),
    "<": (lambda _, row: 2 << row, lambda _, row: 1 << row >> 1),
    "<<": (lambda _, row: -2 << row, lambda _, row: (1 << row) - 1),
}


class _Tie(NamedTuple):
    """A tie is an edge or an order between two nodes, which are given by their places."""

    first: int
    sign: str
    second: int


class Sieve:
    """It knows a pattern's tests of fields, edges and order, which is all that most have."""

    def __init__(self, pattern: Pattern) -> None:
        main, place = pattern.main, pattern.names.index
        self._tests = [
            [test for test in main.tests[name] if isinstance(test, FieldTest)]
            for name in pattern.names
        ]
        ends = {(link.names[0], link.reach): link.names[-1] for link in main.links}
        #: These give, for each edge in the order of a match, its dependent and its relation's test.
        self._labels = [
            (place(ends[name, Reach.DEPENDENT]), test.test)
            for name in sorted(main.edges)
            for test in main.tests[name]
            if isinstance(test, LabelTest)
        ]
        ties = [
            _Tie(place(ends[name, Reach.HEAD]), "->", place(ends[name, Reach.DEPENDENT]))
            for name in sorted(main.edges)
        ]
        ties += [_Tie(place(n.names[0]), n.sign, place(n.names[1])) for n in main.links if n.sign]
        self._steps = _steps(len(pattern.names), ties)
        self._is_whole = (
            not pattern.filters
            and all(link.reach or link.sign for link in main.links)
            and all(tie.first != tie.second for tie in ties)
            and all("$" not in name for name in pattern.names)
            and [len(main.tests[name]) for name in pattern.names] == list(map(len, self._tests))
        )
        self._pattern = pattern

    def find(self, index: SentenceIndex, progress: Progress) -> list[Rows]:
        """Return the matches that `Pattern.find` gives, in some order."""
        allowed = self._allowed(index)
        if allowed is None:
            return []
        if self._is_whole and index.is_basic:
            return self._matches(index, allowed, progress)
        found = []
        for rows in self._pattern.find(index.table, progress):
            progress.check()
            found.append(rows)
        return found

    def _allowed(self, index: SentenceIndex) -> list[int] | None:
        """Return the rows that each node may have, or None if one of them can have none."""
        allowed = []
        for tests in self._tests:
            rows = (1 << index.size) - 1
            for each in tests:
                rows &= index.rows_where(each.field, each.test)
                if not rows:
                    return None
            allowed.append(rows)
        if index.is_basic:
            for dependent, label in self._labels:
                allowed[dependent] &= index.rows_where("deprel", label)
                if not allowed[dependent]:
                    return None
        return allowed

    def _matches(self, index: SentenceIndex, allowed: list[int], progress: Progress) -> list[Rows]:
        found: list[Rows] = []
        chosen = [0] * len(allowed)

        def fill(depth: int, taken: int) -> None:
            if depth == len(chosen):
                found.append((0, *chosen, *[chosen[dependent] for dependent, _ in self._labels]))
                return
            node, ways = self._steps[depth]
            rows = allowed[node] & ~taken
            for known, reachable in ways:
                rows &= reachable(index, chosen[known])
            while rows:
                progress.check()
                lowest = rows & -rows
                chosen[node] = lowest.bit_length() - 1
                fill(depth + 1, taken | lowest)
                rows ^= lowest

        fill(0, 0)
        return found


def _steps(nodes: int, ties: list[_Tie]) -> list[tuple[int, list[tuple[int, _Reachable]]]]:
    """Put the nodes in an order for filling, each with the ways to it from those before it."""
    steps: dict[int, list[tuple[int, _Reachable]]] = {}

    def narrowness(node: int) -> tuple[int, int]:
        """Prefer a node that an edge or a neighbour leads to, and then one that has a relation."""
        tight = [tie for tie in ties if tie.sign != "<<" and node in (tie.first, tie.second)]
        reached = sum(tie.first in steps or tie.second in steps for tie in tight)
        return reached, sum(tie.second == node for tie in tight)

    while len(steps) < nodes:
        node = max((each for each in range(nodes) if each not in steps), key=narrowness)
        ways = [(a, _WAYS[sign][0]) for a, sign, b in ties if b == node and a in steps]
        ways += [(b, _WAYS[sign][1]) for a, sign, b in ties if a == node and b in steps]
        steps[node] = ways
    return list(steps.items())
