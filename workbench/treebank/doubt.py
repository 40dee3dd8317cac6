"""These functions say how sure a model is of each word, and which few words to point out."""

from collections.abc import Collection

from workbench.treebank.sentence import EMPTY, TAGS, Author, Cell, Sentence, Word

#: A cell below this confidence is in doubt.
DOUBTFUL = 0.8
#: One word in `_ONE_IN` is pointed out, but no fewer than `_FEWEST` and no more than `_MOST`.
_ONE_IN, _FEWEST, _MOST = 6, 2, 5


def rated_cells(word: Word) -> dict[Cell, float]:
    """Return the model's confidences in the cells that no person has given.

    Whoever has given any cell of a word has seen how it is split, so that confidence goes too.
    """
    return {
        cell: confidence
        for cell, author, confidence in zip(Cell, word.authors, word.confidences, strict=True)
        if confidence is not None and author != Author.PERSON
        if cell != Cell.SPLIT or Author.PERSON not in word.authors
    }


def doubtful_cells(word: Word) -> list[Cell]:
    return [cell for cell, confidence in rated_cells(word).items() if confidence < DOUBTFUL]


def sureness(word: Word, cells: Collection[Cell] = tuple(Cell)) -> float:
    """Estimate how likely these cells are all to be right. An unrated arc or no tag counts as 0."""
    rated = {cell: sure for cell, sure in rated_cells(word).items() if cell in cells}
    if word.upos == EMPTY and Cell.UPOS in cells:
        return 0
    arc = 1 if word.checked or Cell.DEPREL not in cells else word.confidence or 0
    # Each tag's confidence already allows for a wrong UPOS, so the lowest is taken, not their
    # product.
    tags = min(rated.get(cell, 1) for cell in TAGS)
    return rated.get(Cell.SPLIT, 1) * tags * arc


def most_doubtful(sentence: Sentence) -> dict[int, list[Cell]]:
    """Return the few least sure words, the worst first, each with its doubtful cells.

    What the user has passed is no longer pointed out.
    """
    words = sorted(enumerate(sentence.words, 1), key=lambda each: sureness(each[1]))
    found = [
        (id, cells)
        for id, word in words
        if (cells := [cell for cell in doubtful_cells(word) if cell not in word.passed])
    ]
    return dict(found[: min(max(len(words) // _ONE_IN, _FEWEST), _MOST)])


def least_sure(sentence: Sentence, cells: Collection[Cell] = tuple(Cell)) -> list[int]:
    """Return the words left to check in these cells, the least sure first.

    Before them come those with no head, and after them those that the user has passed.
    """
    words, has_arcs = dict(enumerate(sentence.words, 1)), Cell.HEAD in cells

    def order(id: int) -> tuple[bool, bool, float]:
        word = words[id]
        return word.head is not None, is_passed(word, cells), sureness(word, cells)

    left = [
        id
        for id, word in words.items()
        if (has_arcs and not word.checked) or sureness(word, cells) < DOUBTFUL
    ]
    return sorted(left, key=order)


def is_passed(word: Word, cells: Collection[Cell]) -> bool:
    return all(cell in word.passed for cell in cells)
