"""Many sentences laid end to end as columns, so that a test runs once per distinct value."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress, count
from operator import add, attrgetter

from workbench.treebank.sentence import COLUMNS, EMPTY, MAX_WORDS, Sentence, Word, pairs

#: The fields that are whole columns. Any other name is looked up in FEATS, then in MISC.
PLAIN_FIELDS = ("form", "lemma", "upos", "xpos", "deprel")
ABSENT = ""
SENTENCES_PER_TABLE = 200

_ANCHOR = Word(*[ABSENT] * 5, None, ABSENT, ABSENT, ABSENT)
_ANCHOR_ROW = "0" + "\t" * 9 + "\n"
_NOT_A_WORD = re.compile(r"\n[0-9]+[-.][^\n]*")
# Added to the row of any anchor, this stays negative.
_NO_HEAD = -(10**9)
_HEADS: dict[object, int] = {
    head: number for number in range(MAX_WORDS + 1) for head in (number, str(number))
} | dict.fromkeys((None, EMPTY, ABSENT), _NO_HEAD)


class Table:
    """Each sentence has a row for its anchor, Grew's node 0, and then a row for each word."""

    def __init__(
        self, column: Callable[[str], list[str]], comments: Callable[[int], Iterable[str]]
    ) -> None:
        self._column = column
        self._comments = comments
        self._fields: dict[str, list[str]] = {}
        forms = self.values("form")
        self.size = len(forms)
        #: The row of each sentence's anchor, and then the number of rows.
        self.starts = [0]
        ended = [*forms, ABSENT]
        while self.starts[-1] < self.size:
            self.starts.append(ended.index(ABSENT, self.starts[-1] + 1))

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sentence]) -> "Table":
        rows = [word for sentence in sentences for word in (_ANCHOR, *sentence.words)]
        return cls(lambda name: list(map(attrgetter(name), rows)), lambda n: sentences[n].comments)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Table":
        """From sentences as `conllu.dump` writes them in the standard columns."""
        # Several times quicker than reading them: one split, and no object for a word.
        bodies = [t if t.startswith("1\t") else t[t.index("\n1\t") + 1 :] for t in texts]
        cells = _NOT_A_WORD.sub("", _ANCHOR_ROW.join(["", *bodies])).split("\t")

        def column(name: str) -> list[str]:
            values = cells[COLUMNS.index(name.upper()) :: len(COLUMNS) - 1]
            return [v.partition("\n")[0] for v in values] if name == "misc" else values

        return cls(column, lambda n: [c for c in texts[n].split("\n") if c.startswith("#")])

    def values(self, field: str) -> list[str]:
        """A field of every row. A column keeps its `_`; see `given`."""
        if field not in self._fields:
            self._fields[field] = (
                self._column(field) if field in PLAIN_FIELDS else self._items(field)
            )
        return self._fields[field]

    def _items(self, name: str) -> list[str]:
        features = _lookup(self._column("feats"), name)
        if f"{name}=" not in "".join(misc := self._column("misc")):
            return features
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
        for start, end in zip(self.starts, self.starts[1:], strict=False):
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
    found = {cell: pairs(cell).get(name, ABSENT) for cell in set(column)}
    return list(map(found.__getitem__, column))
