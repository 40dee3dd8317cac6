"""This module holds a Grew pattern, and finds its matches in a table by backtracking."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from workbench.progress import Progress
from workbench.treebank.search.conditions import (
    SENTENCE,
    Constraint,
    NodeTest,
    Reach,
    ends,
    passing,
)
from workbench.treebank.search.table import ColumnTable, batches

#: A match, or the start of one, is the row of its anchor followed by the rows given to nodes and
#: the numbers given to edges.
Rows = tuple[int, ...]
#: An operation takes partial matches, and either drops some or extends each by one name.
Operation = Callable[[Iterable[Rows]], Iterator[Rows]]


@dataclass
class Clauses:
    """This is one block of clauses, between the braces of `pattern`, `with` or `without`."""

    #: These are the tests of each node and edge, by name. Even an unnamed edge is given a name,
    #: since it is part of the match: two words may be joined by both a basic and an enhanced edge.
    tests: dict[str, list[NodeTest]] = field(default_factory=dict)
    edges: set[str] = field(default_factory=set)
    links: list[Constraint] = field(default_factory=list)


@dataclass
class Pattern:
    main: Clauses = field(default_factory=Clauses)
    #: Each filter comes with True for `with`, or False for `without`.
    filters: list[tuple[Clauses, bool]] = field(default_factory=list)

    @property
    def names(self) -> tuple[str, ...]:
        """Return the names of the nodes."""
        return tuple(name for name in self.main.tests if name not in self.main.edges)

    @property
    def places(self) -> list[str]:
        """Return the name of what stands at each place of a match."""
        return [SENTENCE, *self.names, *sorted(self.main.edges)]

    def find(self, table: ColumnTable, progress: Progress) -> Iterator[Rows]:
        """Give each match, laid out as `places`, sentence by sentence."""
        edges = self.main.edges
        main = _Plan(self.main, [SENTENCE], edges, table, progress)
        found = main.extend((start,) for start in table.starts[:-1])
        for block, wanted in self.filters:
            found = _Plan(block, main.order, edges, table, progress).sift(found, wanted=wanted)
        if main.order == self.places:
            return found
        return map(itemgetter(*map(main.order.index, self.places)), found)

    def whether(
        self, block: Clauses, table: ColumnTable, progress: Progress
    ) -> Callable[[Rows], bool]:
        """Return a test of whether a match would pass `with` and this block."""
        plan = _Plan(block, self.places, self.main.edges, table, progress)
        return lambda match: any(plan.extend([match]))


class _Plan:
    """A plan fills in a block's new nodes and edges one by one, the most selective first."""

    def __init__(
        self,
        block: Clauses,
        known: Sequence[str],
        known_edges: set[str],
        table: ColumnTable,
        progress: Progress,
    ) -> None:
        self.order = list(known)
        self._known, self._edges = len(known), known_edges | block.edges
        self._table, self._progress = table, progress
        self._links = list(block.links)
        self._operations: list[Operation] = []
        allowed = {name: passing(tests, table, progress) for name, tests in block.tests.items()}
        for name in known:
            if (rows := allowed.pop(name, None)) is not None:
                self._require(rows.__contains__, [name])
        self._require_links()

        def cost(name: str) -> tuple[bool, int]:
            rows = allowed[name]
            return not self._way_to(name), table.size if rows is None else len(rows)

        while allowed:
            name = min(allowed, key=cost)
            self._add(name, allowed.pop(name))
            self._require_links()

    def extend(self, partials: Iterable[Rows]) -> Iterator[Rows]:
        for operation in self._operations:
            partials = operation(partials)
        return iter(partials)

    def sift(self, matches: Iterable[Rows], wanted: bool) -> Iterator[Rows]:
        """Give the matches that can be extended if `wanted`, and otherwise those that cannot."""
        if len(set(self.order[self._known :]) - self._edges) > 1:
            # The matches are tried one at a time, so as to stop at the first of what may be very
            # many extensions.
            yield from (match for match in matches if any(self.extend([match])) == wanted)
            return
        for batch in batches(matches):
            extended = {rows[: self._known] for rows in self.extend(batch)}
            yield from [match for match in batch if (match in extended) == wanted]

    def _way_to(self, name: str) -> Constraint | None:
        for link in self._links:
            if link.reach and name in link.names and any(n in self.order for n in link.names):
                return link
        return None

    def _require(self, holds: Callable[..., bool], names: Sequence[str]) -> None:
        places = [self.order.index(name) for name in names]
        check = self._progress.check

        def operation(partials: Iterable[Rows]) -> Iterator[Rows]:
            for partial in partials:
                check()
                if holds(*[partial[place] for place in places]):
                    yield partial

        self._operations.append(operation)

    def _require_links(self) -> None:
        for link in [link for link in self._links if set(link.names) <= set(self.order)]:
            self._links.remove(link)
            self._require(link.holds(self._table), link.names)

    def _add(self, name: str, allowed: set[int] | None) -> None:
        source, candidates = self._candidates(name, allowed)
        check = self._progress.check
        # Distinct names take distinct nodes, except those that end in $.
        rivals = [
            place
            for place, other in enumerate(self.order)
            if place and "$" not in other + name and self._edges.isdisjoint((other, name))
        ]
        # This gives the rows of the rivals as a tuple. One is repeated, since `itemgetter` returns
        # no tuple for a single place.
        taken = itemgetter(*rivals, rivals[0]) if rivals else itemgetter(slice(0))

        def operation(partials: Iterable[Rows]) -> Iterator[Rows]:
            for partial in partials:
                if found := candidates(partial[source]):
                    # Cancelling is looked for only where the search branches, since only that can
                    # make it long.
                    if len(found) > 1:
                        check()
                    used = taken(partial)
                    for row in found:
                        if row not in used:
                            yield partial + (row,)  # noqa: RUF005 (twice as quick as unpacking)

        self._operations.append(operation)
        self.order.append(name)

    def _candidates(
        self, name: str, allowed: set[int] | None
    ) -> tuple[int, Callable[[int], Sequence[int] | None]]:
        """Return the place of a known row, and a function from it to this name's candidates."""
        table, link = self._table, self._way_to(name)
        rows = range(table.size) if allowed is None else allowed
        if link is None and name in self._edges:
            anchors, dependents = table.anchors, table.edges.dependents
            return 0, _grouped(sorted(rows), lambda edge: anchors[dependents[edge]]).get
        if link is None:
            return 0, _grouped(sorted(rows), table.anchors.__getitem__).get
        self._links.remove(link)
        first, second = link.names
        forward = second == name
        source = self.order.index(first if forward else second)
        if link.reach is Reach.NEXT:
            anchors, offset = table.anchors, 1 if forward else -1
            return (
                source,
                lambda row: (
                    [near]
                    if (near := row + offset) in rows and anchors[near] == anchors[row]
                    else None
                ),
            )
        nodes = ends(table, link.reach or Reach.HEAD)
        if forward:
            return source, lambda edge: [node] if (node := nodes[edge]) in rows else None
        return source, _grouped(sorted(rows), nodes.__getitem__).get


def _grouped(rows: Iterable[int], key: Callable[[int], int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
