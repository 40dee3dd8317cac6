"""A Grew pattern, and the search for its matches by backtracking over a table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from workbench.progress import Progress
from workbench.treebank.search.conditions import Constraint, NodeTest, Reach, SentenceTest, passing
from workbench.treebank.search.table import ColumnTable, batches

#: The rows given to the nodes so far, after the row of their sentence's anchor.
Rows = tuple[int, ...]
Stage = Callable[[Iterable[Rows]], Iterator[Rows]]


@dataclass
class Block:
    """What is between the braces of `pattern`, `with` or `without`."""

    nodes: dict[str, list[NodeTest]] = field(default_factory=dict)
    links: list[Constraint] = field(default_factory=list)


@dataclass
class Pattern:
    main: Block = field(default_factory=Block)
    #: Each with True for `with` and False for `without`.
    filters: list[tuple[Block, bool]] = field(default_factory=list)
    sentence_tests: list[SentenceTest] = field(default_factory=list)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.main.nodes)

    def find(self, table: ColumnTable, progress: Progress) -> Iterator[Rows]:
        """Each match as its anchor's row and a row for each of `names`, sentence by sentence."""
        found: Iterable[Rows] = [
            (start,)
            for sentence, start in enumerate(table.starts[:-1])
            if not self.sentence_tests or self._admits(table, sentence, progress)
        ]
        main = _Plan(self.main, [], table, progress)
        found = main.extend(found)
        for block, wanted in self.filters:
            found = _Plan(block, main.order, table, progress).sift(found, wanted)
        if main.order == list(self.names):
            return iter(found)
        return map(itemgetter(0, *(main.place(name) for name in self.names)), found)

    def _admits(self, table: ColumnTable, sentence: int, progress: Progress) -> bool:
        progress.check()
        return all(test(table, sentence) for test in self.sentence_tests)


class _Plan:
    """The stages that give rows to a block's new nodes, one node each, the most selective first."""

    def __init__(
        self, block: Block, known: Sequence[str], table: ColumnTable, progress: Progress
    ) -> None:
        self.order = list(known)
        self._known = len(known)
        self._table, self._progress = table, progress
        self._links = list(block.links)
        self._stages: list[Stage] = []
        allowed = {name: passing(tests, table, progress) for name, tests in block.nodes.items()}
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

    def place(self, name: str) -> int:
        return self.order.index(name) + 1

    def extend(self, partials: Iterable[Rows]) -> Iterator[Rows]:
        for stage in self._stages:
            partials = stage(partials)
        return iter(partials)

    def sift(self, matches: Iterable[Rows], wanted: bool) -> Iterator[Rows]:
        """The matches that can be extended, or those that cannot."""
        if len(self.order) > self._known + 1:
            # One at a time, to stop at the first of what may be very many extensions.
            yield from (match for match in matches if any(self.extend([match])) == wanted)
            return
        for batch in batches(matches):
            extended = {rows[: self._known + 1] for rows in self.extend(batch)}
            yield from [match for match in batch if (match in extended) == wanted]

    def _way_to(self, name: str) -> Constraint | None:
        for link in self._links:
            if link.reach and name in link.names and any(n in self.order for n in link.names):
                return link
        return None

    def _require(self, holds: Callable[..., bool], names: Sequence[str]) -> None:
        places = [self.place(name) for name in names]
        self._stages.append(
            lambda partials: (p for p in partials if holds(*[p[i] for i in places]))
        )

    def _require_links(self) -> None:
        for link in [link for link in self._links if set(link.names) <= set(self.order)]:
            self._links.remove(link)
            self._require(link.holds(self._table), link.names)

    def _add(self, name: str, allowed: set[int] | None) -> None:
        source, candidates = self._candidates(name, allowed)
        check = self._progress.check
        # Distinct names take distinct nodes, except those that end in $.
        rivals = [self.place(n) for n in self.order if "$" not in n + name]
        taken = itemgetter(*rivals, rivals[0]) if rivals else itemgetter(slice(0))

        def stage(partials: Iterable[Rows]) -> Iterator[Rows]:
            for partial in partials:
                if found := candidates(partial[source]):
                    # Only a choice can make the work outgrow the table.
                    if len(found) > 1:
                        check()
                    used = taken(partial)
                    for row in found:
                        if row not in used:
                            yield partial + (row,)  # noqa: RUF005 (twice as quick as unpacking)

        self._stages.append(stage)
        self.order.append(name)

    def _candidates(
        self, name: str, allowed: set[int] | None
    ) -> tuple[int, Callable[[int], Sequence[int] | None]]:
        """The place of a known row, and the function from that row to this node's candidates."""
        table, link = self._table, self._way_to(name)
        rows = range(table.size) if allowed is None else allowed
        if link is None:
            return 0, _grouped(sorted(rows), table.anchors).get
        self._links.remove(link)
        first, second = link.names
        forward = second == name
        source = self.place(first if forward else second)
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
        heads = table.heads
        if forward:
            return source, _grouped(sorted(rows), heads).get
        return source, lambda row: [head] if (head := heads[row]) in rows else None


def _grouped(rows: Iterable[int], keys: Sequence[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[keys[row]].append(row)
    return groups
