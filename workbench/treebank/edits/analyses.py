"""An analysis is a word's lemma, tags and features, taken together.

Typo=Yes is no part of one: it is about how the word was written in one place.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

from workbench.treebank.edits.fields import set_field
from workbench.treebank.edits.typos import has_typo, without_typo
from workbench.treebank.edits.values import items, joined, word_at
from workbench.treebank.sentence import EMPTY, TAGS, TYPO, Cell, Sentence, Word


class WordAnalysis(NamedTuple):
    lemma: str
    upos: str
    xpos: str
    feats: str

    @classmethod
    def of(cls, word: Word) -> Self:
        return cls(word.lemma, word.upos, word.xpos, without_typo(word.feats))

    def cells(self, wanted: Collection[Cell] = TAGS) -> dict[Cell, str]:
        return {cell: value for cell, value in zip(TAGS, self, strict=True) if cell in wanted}

    def without(self, cells: Collection[Cell]) -> "WordAnalysis":
        """Return the analysis with these cells empty."""
        if not cells:
            return self
        return WordAnalysis(*(EMPTY if c in cells else value for c, value in self.cells().items()))


def set_tags(sentence: Sentence, word: int, values: Mapping[Cell, str]) -> Sentence:
    """Give a word some or all of the cells of an analysis. A misspelt word stays marked."""
    for cell, value in values.items():
        if cell == Cell.FEATS and has_typo(word_at(sentence, word)):
            value = joined([*items(value.strip() or EMPTY), TYPO])
        sentence = set_field(sentence, word, cell.name, value)
    return sentence
