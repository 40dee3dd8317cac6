"""Which cells a pattern reads, so that changes to others need not be tried."""

from dataclasses import dataclass
from typing import Self

from workbench.treebank.search.conditions import FieldTest, Reach
from workbench.treebank.search.pattern import Pattern
from workbench.treebank.search.query import Query

_ARC_FIELDS = ("deprel", "head")


@dataclass(frozen=True)
class Relevance:
    """It errs on the side of a cell being read."""

    #: For each of the pattern's nodes in order, these say whether its arc and its tags are read.
    arcs: tuple[bool, ...] = ()
    tags: tuple[bool, ...] = ()
    #: Whether a match also depends on words that are not part of it.
    looks_around: bool = True

    @classmethod
    def of(cls, query: Query) -> Self:
        if not isinstance(query, Pattern):
            return cls()
        main = query.main
        if query.filters or any(link.reach is None for link in main.links):
            return cls()
        dependents = {link.names[-1] for link in main.links if link.reach is Reach.DEPENDENT}
        arcs, tags = [], []
        for name in query.names:
            tests = [test for test in main.tests[name] if isinstance(test, FieldTest)]
            if len(tests) < len(main.tests[name]):
                return cls()
            fields = {test.field for test in tests}
            arcs.append(name in dependents or not fields.isdisjoint(_ARC_FIELDS))
            tags.append(bool(fields - {"form", *_ARC_FIELDS}))
        return cls(arcs=tuple(arcs), tags=tuple(tags), looks_around=False)

    def with_arcs_read(self, words: tuple[int, ...]) -> list[int]:
        return _chosen(words, self.arcs)

    def with_tags_read(self, words: tuple[int, ...]) -> list[int]:
        return _chosen(words, self.tags)


def _chosen(words: tuple[int, ...], are_read: tuple[bool, ...]) -> list[int]:
    """A match that does not have one word for each node may depend on any of its words."""
    if len(words) != len(are_read):
        return list(words)
    return [word for word, is_read in zip(words, are_read, strict=True) if is_read]
