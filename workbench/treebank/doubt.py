"""These functions say how sure a model is of each word, and which few words to point out."""

from workbench.treebank.sentence import TAGS, Author, Cell, Sentence, Word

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


def sureness(word: Word) -> float:
    """Estimate how likely the word is to be right in every way. An unrated arc counts as 0."""
    rated = rated_cells(word)
    # Each tag's confidence already allows for a wrong UPOS, so the lowest is taken, not their
    # product.
    tags = min(rated.get(cell, 1) for cell in TAGS)
    return rated.get(Cell.SPLIT, 1) * tags * (1 if word.checked else word.confidence or 0)


def most_doubtful(sentence: Sentence) -> dict[int, list[Cell]]:
    """Return the few least sure words, the worst first, each with its doubtful cells."""
    words = sorted(enumerate(sentence.words, 1), key=lambda each: sureness(each[1]))
    found = [(id, cells) for id, word in words if (cells := doubtful_cells(word))]
    return dict(found[: min(max(len(words) // _ONE_IN, _FEWEST), _MOST)])


def least_sure(sentence: Sentence) -> list[int]:
    """Return the words left to check: those with no head, those pointed out, then the rest."""
    words, marked = dict(enumerate(sentence.words, 1)), most_doubtful(sentence)
    left = [id for id, word in words.items() if not word.checked or doubtful_cells(word)]
    return sorted(
        left, key=lambda id: (words[id].head is not None, id not in marked, sureness(words[id]))
    )
