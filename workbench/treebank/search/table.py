"""Many sentences laid end to end as columns, so that a test runs once per distinct value."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, islice, pairwise
from operator import add, attrgetter
from typing import TypeVar

from workbench.treebank.sentence import EMPTY, MAX_WORDS, Sentence, Word, pairs

T = TypeVar("T")

#: The fields that are whole columns. Any other name is looked up in FEATS, then in MISC.
PLAIN_FIELDS = ("form", "lemma", "upos", "xpos", "deprel")
ABSENT = ""

_BATCH = 1000
_ANCHOR = Word(ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, None, ABSENT, ABSENT, ABSENT)
# Added to the row of any anchor, this stays negative.
NO_HEAD = -(10**9)
_HEADS: dict[object, int] = {
    head: number for number in range(MAX_WORDS + 1) for head in (number, str(number))
} | dict.fromkeys((None, EMPTY, ABSENT), NO_HEAD)


class ColumnTable(ABC):
    """Each sentence has a row for its anchor, Grew's node 0, and then a row for each word."""

    def __init__(self, starts: list[int], size: int) -> None:
        self.size = size
        #: The row of each sentence's anchor, and then the number of rows.
        self.starts = [*starts, size]
        self._fields: dict[str, list[str]] = {}

    @abstractmethod
    def _column(self, name: str) -> list[str]:
        """The column that `Word` calls `name`."""

    @abstractmethod
    def _misc_may_have(self, name: str) -> bool: ...

    @abstractmethod
    def _comments(self, sentence: int) -> Iterable[str]: ...

    def values(self, field: str) -> list[str]:
        """A field of every row. A column keeps its `_`; see `given`."""
        if field not in self._fields:
            self._fields[field] = (
                self._column(field) if field in PLAIN_FIELDS else self._items(field)
            )
        return self._fields[field]

    def _items(self, name: str) -> list[str]:
        features = _lookup(self._column("feats"), name)
        if not self._misc_may_have(name):
            return features
        misc = self._column("misc")
        return [a or b for a, b in zip(features, _lookup(misc, name), strict=True)]

    def value(self, field: str, row: int) -> str:
        return given(field, self.values(field)[row])

    def rows_where(self, field: str, accepts: Callable[[str], object]) -> set[int]:
        values = self.values(field)
        accepted = {value for value in set(values) if accepts(given(field, value))}
        return set(compress(count(), map(accepted.__contains__, values))) if accepted else set()

    @cached_property
    def anchors(self) -> list[int]:
        """For each row, the row of its sentence's anchor."""
        anchors: list[int] = []
        for start, end in pairwise(self.starts):
            anchors += [start] * (end - start)
        return anchors

    @cached_property
    def heads(self) -> list[int]:
        """For each row, the row of its head; negative if it has none."""
        return list(map(add, self.anchors, map(_HEADS.__getitem__, self._column("head"))))

    def sentence_heads(self, sentence: int) -> list[int | None]:
        start, end = self.starts[sentence : sentence + 2]
        return [None if head < 0 else head - start for head in self.heads[start + 1 : end]]

    def comment(self, sentence: int, key: str) -> str:
        return Sentence([], list(self._comments(sentence))).comment(key) or ABSENT


class ParsedTable(ColumnTable):
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._rows = [word for sentence in sentences for word in (_ANCHOR, *sentence.words)]
        *starts, size = accumulate((len(s.words) + 1 for s in sentences), initial=0)
        super().__init__(starts, size)

    def _column(self, name: str) -> list[str]:
        return list(map(attrgetter(name), self._rows))

    def _misc_may_have(self, name: str) -> bool:
        return f"{name}=" in "".join(self._column("misc"))

    def _comments(self, sentence: int) -> Iterable[str]:
        return self._sentences[sentence].comments


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """As many at a time as there are sentences in a table."""
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def given(field: str, value: str) -> str:
    """`_` is no value, except as a form."""
    return ABSENT if value == EMPTY and field != "form" else value


def field_named(name: str) -> str:
    """The field that a user means. Grew writes the feature `Number[psor]` as `Number__psor`."""
    if name.lower() in PLAIN_FIELDS:
        return name.lower()
    feature, layered, layer = name.partition("__")
    return f"{feature}[{layer}]" if layered else name


def _lookup(column: list[str], name: str) -> list[str]:
    found = {
        cell: pairs(cell).get(name, ABSENT) if name in cell else ABSENT for cell in set(column)
    }
    return list(map(found.__getitem__, column))
