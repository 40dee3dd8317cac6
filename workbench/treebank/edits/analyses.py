"""An analysis is a word's lemma, tags and features, taken together."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

from workbench.treebank.edits.fields import set_field
from workbench.treebank.sentence import TAGS, Cell, Sentence, Word


class WordAnalysis(NamedTuple):
    lemma: str
    upos: str
    xpos: str
    feats: str

    @classmethod
    def of(cls, word: Word) -> Self:
        return cls(word.lemma, word.upos, word.xpos, word.feats)

    def cells(self, wanted: Collection[Cell] = TAGS) -> dict[Cell, str]:
        return {cell: value for cell, value in zip(TAGS, self, strict=True) if cell in wanted}


def set_tags(sentence: Sentence, word: int, values: Mapping[Cell, str]) -> Sentence:
    """Give a word some or all of the cells of an analysis."""
    for cell, value in values.items():
        sentence = set_field(sentence, word, cell.name, value)
    return sentence
