"""These functions read and copy the marks that UD gives to a misspelt word and to its pieces.

`Word.marked_by` says whose the marks are. Those of a spelling entry are the model's, and go when
the entry does. Those that a person or a file gave stay.
"""

from collections.abc import Iterable

from workbench.treebank import provenance
from workbench.treebank.edits.values import (
    items,
    joined,
    misc_value,
    set_misc,
    sorted_features,
    take_misc,
)
from workbench.treebank.sentence import (
    CORRECT_FORM,
    CORRECT_SPACE,
    EMPTY,
    FIELDS,
    SPELLING_MARKS,
    TYPO,
    Author,
    Cell,
    Sentence,
    Word,
)

GOES_WITH = "goeswith"
#: Beside a right spelling, these features say why the word was written otherwise.
_REASONS = ("Abbr=", "Style=")


def set_typo(row: Word, typo: bool) -> None:
    kept = [item for item in items(row.feats) if item != TYPO]
    if typo:
        kept.append(TYPO)
    row.feats = sorted_features(joined(kept))


def add_features(row: Word, features: list[str]) -> None:
    if features:
        row.feats = sorted_features(joined([*items(row.feats), *features]))


def without_typo(feats: str) -> str:
    if TYPO not in feats:
        return feats
    return joined(item for item in items(feats) if item != TYPO)


def has_typo(row: Word) -> bool:
    return TYPO in items(row.feats)


def spelling_features(row: Word) -> list[str]:
    """Return the features that are about how the word was written, and not about the word."""
    reasons = _REASONS if correct_form(row) else ()
    return [item for item in items(row.feats) if item == TYPO or item.startswith(reasons)]


def correct_form(row: Word) -> str | None:
    return misc_value(row, CORRECT_FORM) or None


def lacks_space(row: Word) -> bool:
    return f"{CORRECT_SPACE}=Yes" in row.misc


def misc_marks(row: Word) -> list[str]:
    """Return the items of MISC that correct the word's spelling or the space after it."""
    if "Correct" not in row.misc:
        return []
    return [item for item in items(row.misc) if item.partition("=")[0] in SPELLING_MARKS]


def has_marks(sentence: Sentence) -> bool:
    """Say, quickly, whether any word is marked as misspelt or as a piece."""
    for word in sentence.words:
        if "Correct" in word.misc or word.deprel == GOES_WITH or TYPO in word.feats:
            return True
        if word.marked_by == Author.MODEL:
            return True
    return False


def is_piece(row: Word) -> bool:
    """Say whether a person or another tool has made it a later piece of a word."""
    return row.deprel == GOES_WITH and provenance.is_held(row)


def whole_words(sentence: Sentence) -> list[range]:
    """Return the places, counted from 0, of each word's pieces. Most words have one.

    A `goeswith` that a parser merely guessed joins nothing.
    """
    wholes: list[range] = []
    for place, word in enumerate(sentence.words):
        is_joined = is_piece(word) or (word.deprel == GOES_WITH and word.marked_by != Author.TOOL)
        if is_joined and wholes and word.head == wholes[-1].start + 1:
            wholes[-1] = range(wholes[-1].start, place + 1)
        else:
            wholes.append(range(place, place + 1))
    return wholes


def blank_piece(row: Word, cells: Iterable[Cell]) -> None:
    for cell in cells:
        setattr(row, FIELDS[cell], "X" if cell == Cell.UPOS else EMPTY)


def adopt_marks(row: Word) -> None:
    """Make it the user's own word on whether this one is misspelt, so that no entry changes it."""
    row.marked_by = Author.PERSON
    row.credit([Cell.SPLIT], Author.PERSON)


def forget_spelling(row: Word) -> None:
    """Take a right spelling away from a word that is no longer the one it was given for."""
    row.drop_proposed_marks()
    if correct_form(row):
        set_misc(row, CORRECT_FORM, None)
        set_typo(row, typo=False)


def take_tags(guess: Word, word: Word) -> None:
    """Copy a model's tags into the cells that it may change, with the marks that it proposes."""
    cells = provenance.open_tags(word)
    word.drop_proposed_marks()
    keeps_typo = bool(correct_form(word)) and has_typo(word)
    provenance.copy_cells(guess, word, cells)
    if guess.marked_by != Author.TOOL:
        for item in misc_marks(guess):
            set_misc(word, *item.split("=", 1))
        keeps_typo = keeps_typo or has_typo(guess)
        word.marked_by = guess.marked_by
    if keeps_typo:
        set_typo(word, typo=True)
    elif is_piece(word):
        blank_piece(word, cells)


def without_right_spellings(sentence: Sentence) -> Sentence:
    """Take out, in place, the right spellings of a gold tree, which a scored model must not see."""
    for word in sentence.words:
        if "Correct" in word.misc:
            take_misc(word, SPELLING_MARKS)
    return sentence
