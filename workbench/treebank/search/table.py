"""A table has many sentences laid end to end as columns, so a test runs once per distinct value."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, islice, pairwise
from operator import add, attrgetter
from typing import NamedTuple, TypeVar

from workbench.treebank.edits.values import edges
from workbench.treebank.search import names
from workbench.treebank.sentence import EMPTY, MAX_WORDS, Sentence, Word, pairs

T = TypeVar("T")

ABSENT = ""

_BATCH = 1000
_ANCHOR = Word(
    form=ABSENT,
    lemma=ABSENT,
    upos=ABSENT,
    xpos=ABSENT,
    feats=ABSENT,
    deprel=ABSENT,
    deps=ABSENT,
    misc=ABSENT,
)
# Added to the row of any anchor, this stays negative.
NO_HEAD = -(10**9)
_HEADS: dict[object, int] = {
    head: number for number in range(MAX_WORDS + 1) for head in (number, str(number))
} | dict.fromkeys((None, EMPTY, ABSENT), NO_HEAD)


class Edges(NamedTuple):
    """These lists are indexed by an edge's number.

    A basic edge has the number of its dependent's row, and the enhanced edges come after all those.
    A row with no head has an edge with a negative head, which no search finds.
    """

    heads: list[int]
    dependents: list[int]
    labels: list[str]


class ColumnTable(ABC):
    """Each sentence has a row for its anchor, and then one for each word and empty node."""

    def __init__(self, starts: list[int], size: int, empty_nodes: dict[int, str]) -> None:
        self.size = size
        #: This has the row of each sentence's anchor, and then the number of rows.
        self.starts = [*starts, size]
        #: This maps the row of each empty node to its ID.
        self.empty_nodes = empty_nodes
        self._fields: dict[str, list[str]] = {}

    @abstractmethod
    def _column(self, name: str) -> list[str]:
        """Return the column that `Word` calls `name`."""

    @abstractmethod
    def _may_have(self, column: str, text: str) -> bool: ...

    @abstractmethod
    def _comments(self, sentence: int) -> Iterable[str]: ...

    @abstractmethod
    def _multiword_tokens(self) -> Iterable[tuple[int, int, int, str]]:
        """Give each token's anchor row, the IDs of its first and last words, and its form."""

    def values(self, field: str) -> list[str]:
        """Return a field of every row. An empty column stays `_`, which `given` turns to ABSENT."""
        if field not in self._fields:
            self._fields[field] = self._read(field)
        return self._fields[field]

    def _read(self, field: str) -> list[str]:
        if field in names.FORMS:
            return self._forms(field)
        if field in names.PLAIN_FIELDS:
            return self._column(field)
        if field.startswith(names.IN_MISC):
            return _lookup(self._column("misc"), field.removeprefix(names.IN_MISC))
        features = _lookup(self._column("feats"), field)
        return features if names.is_feature(field) else self._or_misc(features, field)

    def _or_misc(self, values: list[str], name: str) -> list[str]:
        if not self._may_have("misc", f"{name}="):
            return values
        return [a or b for a, b in zip(values, _lookup(self._column("misc"), name), strict=True)]

    def _forms(self, field: str) -> list[str]:
        forms = self._column("form")
        if field == "form":
            for anchor in self.starts[:-1]:
                forms[anchor] = names.ANCHOR_FORM
            return forms
        explicit = self._or_misc([ABSENT] * self.size, field)
        forms = [a or b for a, b in zip(explicit, forms, strict=True)]
        for row in self.empty_nodes:
            forms[row] = EMPTY if field == "textform" else "__EMPTY__"
        if field == "textform":
            for anchor, first, last, form in self._multiword_tokens():
                for id in range(first, last + 1):
                    forms[self._row(anchor, str(id))] = form if id == first else EMPTY
        return forms

    def value(self, field: str, row: int) -> str:
        return given(field, self.values(field)[row])

    def rows_where(self, field: str, accepts: Callable[[str], object]) -> set[int]:
        return _places(self.values(field), lambda value: accepts(given(field, value)))

    def edges_where(self, accepts: Callable[[str], object]) -> set[int]:
        heads, _, labels = self.edges
        found = _places(labels, lambda label: accepts(given("deprel", label)))
        return {edge for edge in found if heads[edge] >= 0}

    @cached_property
    def anchors(self) -> list[int]:
        """Return, for each row, the row of its sentence's anchor."""
        anchors: list[int] = []
        for start, end in pairwise(self.starts):
            anchors += [start] * (end - start)
        return anchors

    def rows_of(self, anchor: int) -> range:
        """Return the rows of the sentence that has this anchor."""
        return range(anchor, self.starts[bisect_right(self.starts, anchor)])

    @cached_property
    def _shifted(self) -> dict[int, dict[str, int]]:
        """Map each ID to its row, by anchor, for the sentences that have empty nodes.

        In any other sentence, a word's row is simply its anchor's row plus its ID.
        """
        found = {}
        for anchor in {self.anchors[row] for row in self.empty_nodes}:
            ids = map(str, count())
            found[anchor] = {self.empty_nodes.get(r) or next(ids): r for r in self.rows_of(anchor)}
        return found

    def _row(self, anchor: int, id: str) -> int:
        """Return the row of an ID, or a negative number if the sentence has no such ID."""
        if anchor in self._shifted:
            return self._shifted[anchor].get(id, NO_HEAD)
        row = anchor + _HEADS.get(id, NO_HEAD)
        return row if 0 <= row < self.size and self.anchors[row] == anchor else NO_HEAD

    @cached_property
    def shifted_ids(self) -> dict[int, int]:
        """Map rows to IDs in the sentences with empty nodes, which count down from -1."""
        found: dict[int, int] = {}
        for rows in self._shifted.values():
            empty = count(-1, -1)
            found |= {row: next(empty) if "." in id else int(id) for id, row in rows.items()}
        return found

    def _unshifted_heads(self) -> list[int]:
        """Return, for each row, its anchor's row plus its HEAD."""
        return list(map(add, self.anchors, map(_HEADS.__getitem__, self._column("head"))))

    @cached_property
    def edges(self) -> Edges:
        heads, dependents = self._unshifted_heads(), list(range(self.size))
        for anchor, rows in self._shifted.items():
            for row in rows.values():
                heads[row] = self._row(anchor, str(heads[row] - anchor))
        labels = list(self.values("deprel"))
        if self._may_have("deps", ":"):
            for row, cell in enumerate(self._column("deps")):
                for head, relation in edges(cell or EMPTY):
                    heads.append(self._row(self.anchors[row], head))
                    dependents.append(row)
                    labels.append(names.ENHANCED + relation)
        return Edges(heads, dependents, labels)

    @cached_property
    def _enhanced_edges(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for edge, row in enumerate(self.edges.dependents[self.size :], self.size):
            found.setdefault(row, []).append(edge)
        return found

    def edges_to(self, row: int) -> list[int]:
        heads = self.edges.heads
        return [edge for edge in (row, *self._enhanced_edges.get(row, ())) if heads[edge] >= 0]

    def comment(self, anchor: int, key: str) -> str:
        lines = list(self._comments(bisect_right(self.starts, anchor) - 1))
        return Sentence([], lines).comment(key) or ABSENT


class ParsedTable(ColumnTable):
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._rows = [word for sentence in sentences for word in (_ANCHOR, *sentence.words)]
        sizes = (len(s.words) + len(s.empty_nodes) + 1 for s in sentences)
        *starts, size = accumulate(sizes, initial=0)
        empty_nodes = {}
        for start, sentence in zip(starts, sentences, strict=True):
            for place, node in enumerate(sentence.empty_nodes, start + 1):
                self._rows.insert(place + node.after, node.row)
                empty_nodes[place + node.after] = f"{node.after}.{node.number}"
        super().__init__(starts, size, empty_nodes)

    def _column(self, name: str) -> list[str]:
        return list(map(attrgetter(name), self._rows))

    def _may_have(self, column: str, text: str) -> bool:
        return text in "".join(self._column(column))

    def _comments(self, sentence: int) -> Iterable[str]:
        return self._sentences[sentence].comments

    def _multiword_tokens(self) -> Iterable[tuple[int, int, int, str]]:
        for anchor, sentence in zip(self.starts, self._sentences, strict=False):
            for token in sentence.multiword_tokens:
                yield anchor, token.first, token.last, token.row.form


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Give the items in lists, each as long as a table has sentences."""
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def given(field: str, value: str) -> str:
    """Return the value, or ABSENT for `_`, unless the field is a form, which may be `_`."""
    return ABSENT if value == EMPTY and field not in names.FORMS else value


def _places(values: list[str], accepts: Callable[[str], object]) -> set[int]:
    accepted = set(filter(accepts, set(values)))
    return set(compress(count(), map(accepted.__contains__, values))) if accepted else set()


def _lookup(column: list[str], name: str) -> list[str]:
    found = {
        cell: pairs(cell).get(name, ABSENT) if name in cell else ABSENT for cell in set(column)
    }
    return list(map(found.__getitem__, column))
