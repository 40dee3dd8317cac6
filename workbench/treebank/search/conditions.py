"""These are the tests that a pattern can make of values, nodes, edges and sentences."""

import functools
import graphlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.treebank.search.names import LABEL_PARTS, label_parts, searchable_field
from workbench.treebank.search.table import ColumnTable, given

ValueTest = Callable[[str], bool]
#: Such a test returns the rows of a table that pass it, or for an edge the numbers of the edges.
NodeTest = Callable[[ColumnTable, Progress], set[int]]
#: A pair is two rows: an edge's head and dependent, or its left and right ends.
Pair = tuple[int, int]

#: A condition on the whole sentence gets the row of its anchor under this name.
SENTENCE = "meta"


class Reach(Enum):
    """A reach says how one name of a link is found from the other without trying every row."""

    #: HEAD and DEPENDENT lead from an edge to that end of it, and NEXT from a node to its
    #: neighbour.
    HEAD = auto()
    DEPENDENT = auto()
    NEXT = auto()


@dataclass(frozen=True)
class Constraint:
    """A constraint is a condition on nodes and edges.

    `holds(table)` gives a test that takes them in the order of `names`.
    """

    names: tuple[str, ...]
    holds: Callable[[ColumnTable], Callable[..., bool]]
    reach: Reach | None = None
    #: This is "<" or "<<" if it only puts two nodes in order.
    sign: str = ""


class Operand(NamedTuple):
    """An operand is something like `X.lemma`, `e.label` or `meta.text`."""

    name: str
    read: Callable[[ColumnTable, int], str]
    #: This is set only for a field of a node, which a table can test in all rows at once.
    field: str | None = None


def node_operand(name: str, field: str) -> Operand:
    """Return the operand for a node's field, or raise ValueError if no node can have it."""
    if field == "__id__":
        return Operand(name, lambda table, row: str(row - table.anchors[row]))
    field = searchable_field(field)
    return Operand(name, lambda table, row: table.value(field, row), field)


def edge_operand(name: str, field: str) -> Operand:
    """Return the operand for an edge's field, or raise ValueError if no edge can have it."""
    fields = ("label", *LABEL_PARTS, "length", "delta")
    if field not in fields:
        raise ValueError(f"an edge has no {field}, only {', '.join(fields)}")

    def read(table: ColumnTable, edge: int) -> str:
        heads, dependents, labels = table.edges
        if field in MEASURES:
            return str(MEASURES[field](dependents[edge] - heads[edge]))
        label = given("deprel", labels[edge])
        return label if field == "label" else label_parts(label)[field]

    return Operand(name, read)


def comment_operand(key: str) -> Operand:
    return Operand(SENTENCE, lambda table, anchor: table.comment(anchor, key))


#: Each measure is a function of the second node's place minus the first's.
MEASURES: dict[str, Callable[[int], int]] = {"delta": int, "length": abs}


@dataclass(frozen=True)
class OneOf:
    """This test lists the values that pass it, so that they can be looked up in an index."""

    values: frozenset[str]

    def __call__(self, value: str) -> bool:
        return value in self.values


def one_of(values: Collection[str], expressions: Sequence[ValueTest]) -> ValueTest:
    if not expressions:
        return OneOf(frozenset(filter(None, values)))
    return lambda value: bool(value) and (value in values or any(e(value) for e in expressions))


def other_than(test: ValueTest) -> ValueTest:
    """Return the test for Grew's `<>`, which a missing field does not pass."""
    return lambda value: bool(value) and not test(value)


def missing(value: str) -> bool:
    return not value


def label_part(part: str, test: ValueTest) -> ValueTest:
    return lambda label: test(label_parts(label)[part])


def all_of(tests: Sequence[ValueTest]) -> ValueTest:
    return lambda value: all(test(value) for test in tests)


@dataclass(frozen=True)
class FieldTest:
    """A node passes if its field passes `test`."""

    field: str
    test: ValueTest

    def __call__(self, table: ColumnTable, progress: Progress) -> set[int]:
        def accepts(value: str) -> bool:
            progress.check()
            return self.test(value)

        return table.rows_where(self.field, accepts)


def passing(tests: Iterable[NodeTest], table: ColumnTable, progress: Progress) -> set[int] | None:
    """Return the rows that pass every test, or None, meaning all rows, if there is no test."""
    rows: set[int] | None = None
    for test in tests:
        if rows is None:
            rows = test(table, progress)
        elif rows:
            rows = rows & test(table, progress)
    return rows


def any_structure(structures: Sequence[Sequence[NodeTest]]) -> NodeTest:
    """Return the test for `[…] | […]`, which a node passes if it passes any one part."""

    def rows(table: ColumnTable, progress: Progress) -> set[int]:
        found = [passing(tests, table, progress) for tests in structures]
        return set().union(*(range(table.size) if each is None else each for each in found))

    return rows


@dataclass(frozen=True)
class LabelTest:
    """An edge passes if its relation passes `test`."""

    test: ValueTest

    def __call__(self, table: ColumnTable, progress: Progress) -> set[int]:
        return table.edges_where(self.test)


def ends(table: ColumnTable, end: Reach) -> list[int]:
    """Return the row at this end of each edge."""
    return table.edges.heads if end is Reach.HEAD else table.edges.dependents


def has_edge(end: Reach, label: ValueTest) -> NodeTest:
    return lambda table, _: set(map(ends(table, end).__getitem__, table.edges_where(label)))


def ends_at(edge: str, end: Reach, node: str) -> Constraint:
    return Constraint((edge, node), lambda t: lambda e, row: ends(t, end)[e] == row, end)


def just_before(first: str, second: str) -> Constraint:
    return Constraint((first, second), lambda _: lambda a, b: a + 1 == b, Reach.NEXT, sign="<")


def before(first: str, second: str) -> Constraint:
    return Constraint((first, second), lambda _: int.__lt__, sign="<<")


def dominates(above: str, below: str) -> Constraint:
    def holds(table: ColumnTable) -> Callable[[int, int], bool]:
        @functools.lru_cache(2000)
        def ancestors(row: int) -> set[int]:
            # As in Grew, a node is above itself, which shows only with a name that ends in $.
            found = {row}
            waiting = [row]
            while waiting:
                new = {table.edges.heads[edge] for edge in table.edges_to(waiting.pop())} - found
                found |= new
                waiting += new
            return found

        return lambda ancestor, row: ancestor in ancestors(row)

    return Constraint((above, below), holds)


def value_is(operand: Operand, test: ValueTest) -> Constraint:
    return Constraint((operand.name,), lambda t: lambda row: test(operand.read(t, row)))


def related(left: Operand, right: Operand, compare: Callable[[str, str], bool]) -> Constraint:
    """Return the constraint for `A.f = B.g`, `A.f <> B.g` and so on. Both fields must be there."""

    def holds(table: ColumnTable, a: int, b: int) -> bool:
        first, second = left.read(table, a), right.read(table, b)
        return bool(first and second) and compare(first, second)

    return Constraint((left.name, right.name), lambda table: functools.partial(holds, table))


def number(value: str) -> float:
    try:
        return float(value)
    except ValueError:
        raise WorkbenchError(f"< and > compare numbers, and {value[:40]!r} is not one.") from None


def distance(first: str, second: str, test: Callable[[int], bool]) -> Constraint:
    return Constraint((first, second), lambda _: lambda a, b: test(b - a))


def _span(table: ColumnTable, edge: int) -> Pair:
    head, dependent = table.edges.heads[edge], table.edges.dependents[edge]
    return (head, dependent) if head < dependent else (dependent, head)


def _position(one: Pair, other: Pair) -> str:
    """Return Grew's sign for how two edges lie. Edges that only share an end do not cross."""
    (a, b), (c, d) = one, other
    if b <= c or d <= a:
        return "<>"
    if a <= c and d <= b:
        return ">>"
    return "<<" if c <= a and b <= d else "><"


def edges_lie(one: str, sign: str, other: str) -> Constraint:
    return Constraint(
        (one, other), lambda t: lambda e, f: _position(_span(t, e), _span(t, f)) == sign
    )


def covered(node: str, edge: str) -> Constraint:
    def holds(table: ColumnTable, row: int, number: int) -> bool:
        left, right = _span(table, number)
        return left < row < right

    return Constraint((node, edge), lambda table: functools.partial(holds, table))


def _is_cyclic(arcs: Sequence[Pair]) -> bool:
    order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for head, dependent in arcs:
        order.add(dependent, head)
    try:
        order.prepare()
    except graphlib.CycleError:
        return True
    return False


def _is_forest(arcs: Sequence[Pair]) -> bool:
    return len({dependent for _, dependent in arcs}) == len(arcs) and not _is_cyclic(arcs)


def _is_projective(arcs: Sequence[Pair]) -> bool:
    """Say whether the arcs nest like brackets."""
    open_ends: list[int] = []
    for left, negated_right in sorted((min(arc), -max(arc)) for arc in arcs):
        while open_ends and open_ends[-1] <= left:
            open_ends.pop()
        if open_ends and open_ends[-1] < -negated_right:
            return False
        open_ends.append(-negated_right)
    return True


#: These are the tests for `is_…` and `is_not_…`. Each takes a sentence's basic edges and its number
#: of nodes.
SHAPES: dict[str, Callable[[Sequence[Pair], int], bool]] = {
    "cyclic": lambda arcs, _: _is_cyclic(arcs),
    "forest": lambda arcs, _: _is_forest(arcs),
    "tree": lambda arcs, nodes: len(arcs) == nodes - 1 and _is_forest(arcs),
    "projective": lambda arcs, _: _is_projective(arcs),
}


def shape_is(shape: str, wanted: bool) -> Constraint:
    def holds(table: ColumnTable, anchor: int) -> bool:
        rows, heads = table.rows_of(anchor), table.edges.heads
        # As in Grew, only basic edges count. Each has the number of its dependent's row.
        arcs = [(heads[row], row) for row in rows if heads[row] >= 0]
        return SHAPES[shape](arcs, len(rows)) == wanted

    return Constraint((SENTENCE,), lambda table: functools.cache(functools.partial(holds, table)))
