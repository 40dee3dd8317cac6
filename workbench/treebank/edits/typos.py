"""These functions tag misspelt words and their pieces, and keep those tags from the model."""

from collections.abc import Iterable

from workbench.treebank import provenance
from workbench.treebank.edits.values import items, joined, sorted_features
from workbench.treebank.sentence import EMPTY, FIELDS, Author, Cell, Word

GOES_WITH = "goeswith"
_TYPO = "Typo=Yes"


def set_typo(row: Word, typo: bool) -> None:
    kept = [item for item in items(row.feats) if item != _TYPO]
    if typo:
        kept.append(_TYPO)
    row.feats = sorted_features(joined(kept))


def is_misspelt(row: Word) -> bool:
    """Say whether a person has marked the word as a typo."""
    return row.authors[Cell.SPLIT] == Author.PERSON and _TYPO in items(row.feats)


def is_piece(row: Word) -> bool:
    """Say whether a person or another tool has made it a later piece of a word."""
    return row.deprel == GOES_WITH and provenance.is_held(row)


def blank_piece(row: Word, cells: Iterable[Cell]) -> None:
    for cell in cells:
        setattr(row, FIELDS[cell], "X" if cell == Cell.UPOS else EMPTY)


def take_tags(guess: Word, word: Word) -> None:
    """Copy a model's tags into the cells that it may change.

    A misspelt word keeps its mark, and what was predicted from its right spelling.
    """
    cells, misspelt = provenance.open_tags(word), is_misspelt(word)
    if misspelt:
        cells = [cell for cell in cells if word.authors[cell] != Author.MODEL]
    provenance.copy_cells(guess, word, cells)
    if misspelt:
        set_typo(word, typo=True)
    elif is_piece(word):
        blank_piece(word, cells)
