"""A project may leave LEMMA, XPOS or FEATS unannotated. Nothing is then guessed for that column.

A value that a person or a file gave stays where it is.
"""

from collections.abc import Collection, Iterable

from workbench.errors import WorkbenchError
from workbench.treebank.sentence import EMPTY, FIELDS, OPEN, TYPO, Author, Cell, Sentence, Word

#: A tree is whole without these columns.
OPTIONAL = (Cell.LEMMA, Cell.XPOS, Cell.FEATS)


def columns_named(names: Iterable[str]) -> frozenset[Cell]:
    """Return the optional columns that have these names, in any letter case."""
    by_name = {cell.name: cell for cell in OPTIONAL}
    try:
        return frozenset(by_name[name.strip().upper()] for name in names)
    except KeyError as error:
        raise WorkbenchError(
            f"Only {', '.join(by_name)} can be left unannotated, and not {error.args[0]!r}."
        ) from None


def column_names(cells: Iterable[Cell]) -> list[str]:
    return [cell.name for cell in sorted(cells)]


def drop_guesses(sentence: Sentence, unannotated: Collection[Cell]) -> None:
    """Empty, in place, the cells of these columns that a model or an edit gave."""
    for word in sentence.words:
        if guessed := [cell for cell in unannotated if _is_guess(word, cell)]:
            keeps_typo = Cell.FEATS in guessed and _is_marked_by_hand(word)
            word.clear(guessed)
            if keeps_typo:
                # The cell stays open, so that it is filled if features are ever annotated again.
                word.feats = TYPO
                word.credit([Cell.FEATS], Author.MODEL)


def without_guesses(sentence: Sentence, unannotated: Collection[Cell]) -> Sentence:
    """Return the sentence with no guess in these columns. It is a copy only if it had any."""
    if not any(_is_guess(word, cell) for cell in unannotated for word in sentence.words):
        return sentence
    bare = sentence.copy()
    drop_guesses(bare, unannotated)
    return sentence if bare == sentence else bare


def filled_columns(sentences: Iterable[Sentence]) -> set[Cell]:
    """Return the optional columns in which any word has a value. Typo=Yes alone is none."""
    return {
        cell
        for sentence in sentences
        for word in sentence.words
        for cell in OPTIONAL
        if getattr(word, FIELDS[cell]) not in (EMPTY, TYPO)
    }


def _is_guess(word: Word, cell: Cell) -> bool:
    if cell == Cell.FEATS and word.marked_by == Author.MODEL and word.feats == TYPO:
        # A spelling entry marks a typo even where no tagger has given any feature.
        return word.authors[cell] != Author.PERSON
    return word.authors[cell] in OPEN


def _is_marked_by_hand(word: Word) -> bool:
    return word.marked_by == Author.PERSON and TYPO in word.feats.split("|")
