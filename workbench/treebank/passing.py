"""Words that the user has passed stay as she saw them, though their cells remain the model's.

Passing is not vouching. A passed cell is never learnt, scored against or released.
"""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.typos import GOES_WITH, misc_marks
from workbench.treebank.provenance import origins
from workbench.treebank.sentence import EMPTY, TAGS, Author, Cell, Sentence, Word


class Passing(NamedTuple):
    """The user has gone past these words, with these of their cells on show."""

    words: Collection[int] = ()
    cells: Collection[Cell] = tuple(Cell)

    def mark(self, sentence: Sentence) -> None:
        for id in self.words:
            word = sentence.words[id - 1]
            word.passed = tuple(sorted({*word.passed, *self.cells}))


NOTHING_PASSED = Passing()


def passed_words(sentence: Sentence) -> list[int]:
    return [id for id, word in enumerate(sentence.words, 1) if word.passed]


def can_be_passed(sentence: Sentence) -> bool:
    """Say whether there is a tree to read. While a word lacks a tag, the arcs are guesswork."""
    return all(word.upos != EMPTY and word.head is not None for word in sentence.words)


def _release(sentence: Sentence, words: Iterable[int]) -> None:
    for id in words:
        sentence.words[id - 1].passed = ()


def released(sentence: Sentence) -> Sentence:
    """Return a copy in which no word is passed."""
    free = sentence.copy()
    _release(free, passed_words(free))
    return free


def reworded(before: Sentence, after: Sentence) -> list[int]:
    """Return the words that an edit made into others, by their form, spelling or UPOS."""
    return [
        id
        for id, (old, new) in enumerate(zip(origins(before, after), after.words, strict=True), 1)
        if old is None or _identity(before.words[old]) != _identity(new)
    ]


def open_corrected(before: Sentence, after: Sentence) -> None:
    """Let, in place, the rest of a passed word follow what an edit has changed in it.

    All of it follows a new form or UPOS. Only its other tags follow a new lemma, XPOS or feature.
    """
    _release(after, reworded(before, after))
    for old, word in zip(origins(before, after), after.words, strict=True):
        if old is not None and WordAnalysis.of(before.words[old]) != WordAnalysis.of(word):
            word.credit([cell for cell in held_cells(word) if cell in TAGS], Author.EDIT)


def _identity(word: Word) -> tuple[object, ...]:
    return word.form, word.upos, misc_marks(word)


def as_given(sentence: Sentence) -> Sentence:
    """Return a copy for a model to read, in which the passed cells count as a person's.

    It must never be stored.
    """
    given = sentence.copy()
    for word in given.words:
        if cells := held_cells(word):
            word.credit(cells, Author.PERSON)
    return given


def held_cells(word: Word) -> list[Cell]:
    """Return the model's tags and arc that stay only because the word was passed."""
    # A piece of a word that a spelling entry joined follows that entry, and goes when it does.
    if word.deprel == GOES_WITH:
        return []
    return [c for c in word.passed if c != Cell.SPLIT and word.authors[c] == Author.MODEL]


def with_own_authors(sentence: Sentence, parsed: Sentence) -> Sentence:
    """Give, in place, the held cells in a parse of `as_given(sentence)` back to the model."""
    for old, new in zip(sentence.words, parsed.words, strict=True):
        if cells := held_cells(old):
            new.credit(cells, Author.MODEL)
            new.confidences = tuple(
                (old if cell in cells else new).confidences[cell] for cell in Cell
            )
    return parsed


def around_passed(parse: Callable[[Sentence], Sentence], sentence: Sentence) -> Sentence:
    """Parse the rest of a sentence around its passed words.

    A spelling that the user has entered since makes another word of one, which is then read anew.
    """
    sentence = sentence.copy()
    parsed = with_own_authors(sentence, parse(as_given(sentence)))
    if respelt := [id for id in reworded(sentence, parsed) if sentence.words[id - 1].passed]:
        _release(sentence, respelt)
        return around_passed(parse, sentence)
    return parsed
