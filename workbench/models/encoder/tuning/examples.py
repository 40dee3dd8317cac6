"""What the tuned network learns from, and the labels among which it chooses."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored_rows, stored_texts
from workbench.treebank.sentence import EMPTY, Sentence

UNKNOWN = -1
UPOS, XPOS, LEMMA = "UPOS", "XPOS", "LEMMA"
#: A lemma rule with fewer examples than this is left to the lemmatiser.
_LEAST_RULE = 3
_MOST_TAGS = 1000

#: A tag is a column and its value. A column is UPOS, XPOS, LEMMA, or a feature's name and "=".
Tag = tuple[str, str]
#: This gives a word's value in each column. None is unknown, and a missing column is empty.
Tags = Mapping[str, str | None]


class TuningExample(NamedTuple):
    tree: Sentence
    tags: list[Tags]
    #: For each word, whether a feature that its tags lack is known to be absent.
    whole: list[bool]
    weight: float


class SplittingExample(NamedTuple):
    text: str
    #: For each character, whether a word ends before the next: 1, 0 or UNKNOWN.
    cuts: Array


@dataclass(frozen=True)
class Labels:
    #: The tags are sorted. Each column has EMPTY, which also stands for its rare values.
    tags: tuple[Tag, ...]
    relations: tuple[str, ...]

    @classmethod
    def of(cls, examples: Sequence[TuningExample], earlier: "Labels | None") -> Self:
        """The examples' labels, and the `earlier` ones in the columns that the examples use."""
        counts = Counter(
            (column, value)
            for example in examples
            for tags in example.tags
            for column, value in tags.items()
            if value not in (None, EMPTY)
        )
        tags = {
            (column, str(value))
            for (column, value), count in counts.most_common(_MOST_TAGS)
            if column != LEMMA or count >= _LEAST_RULE
        }
        columns = {UPOS, *(column for column, _ in tags)}
        tags |= {(column, EMPTY) for column in columns}
        relations = {word.deprel for example in examples for word in example.tree.words}
        if earlier:
            tags |= {tag for tag in earlier.tags if tag[0] in columns}
            relations |= set(earlier.relations)
        return cls(tuple(sorted(tags)), tuple(sorted(relations - {EMPTY})) or ("dep",))

    def state(self) -> State:
        return {"tags": [list(tag) for tag in self.tags], "relations": list(self.relations)}

    @classmethod
    def restore(cls, state: State) -> Self:
        tags, relations = stored_rows(state, "tags", str, str), stored_texts(state, "relations")
        require(tags and relations)
        require(tags == sorted({*tags, *((column, EMPTY) for column, _ in tags)}))
        return cls(tuple(tags), tuple(relations))

    @cached_property
    def tag_numbers(self) -> dict[Tag, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    @cached_property
    def relation_numbers(self) -> dict[str, int]:
        return {relation: number for number, relation in enumerate(self.relations)}

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        """The numbers of each column's tags."""
        columns = defaultdict(list)
        for number, (column, _) in enumerate(self.tags):
            columns[column].append(number)
        return dict(columns)

    def number(self, column: str, value: str) -> int:
        return self.tag_numbers.get((column, value), self.tag_numbers[column, EMPTY])

    def targets(self, example: TuningExample) -> Array:
        """The right answers [word, 2 + column], any of which may be UNKNOWN.

        A row has the word's head, its relation's number, and then its tag's number in each column.
        """
        rows = []
        for word, tags, whole in zip(example.tree.words, example.tags, example.whole, strict=True):
            row = [UNKNOWN, UNKNOWN]
            if word.head is not None:
                row = [word.head, self.relation_numbers.get(word.deprel, UNKNOWN)]
            for column in self.columns:
                value = tags.get(column, EMPTY if whole else None)
                row.append(UNKNOWN if value is None else self.number(column, value))
            rows.append(row)
        return np.array(rows, np.int64)
