"""A sieve tells quickly that a pattern cannot match one sentence, so that it need not be tried.

Planning a search costs far more than running it on one sentence, which matters when a hundred
saved patterns meet every proposal. Sets of rows are kept as the bits of an integer.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.treebank.search.conditions import FieldTest, LabelTest, OneOf, Reach, ValueTest
from workbench.treebank.search.pattern import Pattern
from workbench.treebank.search.table import ParsedTable, given
from workbench.treebank.sentence import Sentence


class SentenceIndex:
    """This holds the rows of one sentence that have each value, worked out when first needed."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence, self.table = sentence, ParsedTable([sentence])
        self.every_row = (1 << self.table.size) - 1
        self._fields: dict[str, dict[str, int]] = {}

    def rows_where(self, field: str, test: ValueTest) -> int:
        if field not in self._fields:
            self._fields[field] = _rows_by_value(
                given(field, value) for value in self.table.values(field)
            )
        by_value = self._fields[field]
        rows = 0
        for value in test.values if isinstance(test, OneOf) else filter(test, by_value):
            rows |= by_value.get(value, 0)
        return rows

    def has_edge(self, heads: int, dependents: int) -> bool:
        """Say whether one of these dependents has its basic head among these heads."""
        head_of = self.table.edges.heads
        while dependents:
            row = dependents.bit_length() - 1
            if head_of[row] >= 0 and heads >> head_of[row] & 1:
                return True
            dependents ^= 1 << row
        return False

    @property
    def has_enhanced_edges(self) -> bool:
        return len(self.table.edges.heads) > self.table.size


@dataclass(frozen=True)
class Sieve:
    """It passes every sentence that has a match, and few of the others."""

    nodes: dict[str, list[FieldTest]]
    #: Each is a head's name, a dependent's name and the test of the relation.
    edges: list[tuple[str, str, ValueTest]]
    #: Each is the names of two nodes, of which the first is just before the second.
    neighbours: list[tuple[str, ...]]

    @classmethod
    def of(cls, pattern: Pattern) -> "Sieve":
        main = pattern.main
        nodes = {
            name: [test for test in main.tests[name] if isinstance(test, FieldTest)]
            for name in pattern.names
        }
        ends = {(link.names[0], link.reach): link.names[-1] for link in main.links}
        edges = [
            (ends[name, Reach.HEAD], ends[name, Reach.DEPENDENT], test.test)
            for name in sorted(main.edges)
            for test in main.tests[name]
            if isinstance(test, LabelTest)
        ]
        neighbours = [link.names for link in main.links if link.reach is Reach.NEXT]
        return cls(nodes, edges, neighbours)

    def passes(self, index: SentenceIndex) -> bool:
        rows = {}
        for name, tests in self.nodes.items():
            rows[name] = index.every_row
            for each in tests:
                rows[name] &= index.rows_where(each.field, each.test)
                if not rows[name]:
                    return False
        if not index.has_enhanced_edges:
            for _, dependent, label in self.edges:
                rows[dependent] &= index.rows_where("deprel", label)
            for head, dependent, _ in self.edges:
                if not index.has_edge(rows[head], rows[dependent]):
                    return False
        return all(rows[first] << 1 & rows[second] for first, second in self.neighbours)


def _rows_by_value(values: Iterable[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for row, value in enumerate(values):
        found[value] = found.get(value, 0) | 1 << row
    return found
