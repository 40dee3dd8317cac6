"""How sure a model is of each word as a whole, and which few words to point out."""

from workbench.treebank.sentence import TAGS, Author, Cell, Sentence, Word

#: A cell below this confidence is in doubt.
DOUBTFUL = 0.8
#: One word in so many is pointed out, within these bounds.
_ONE_IN, _FEWEST, _MOST = 6, 2, 5


def rated_cells(word: Word) -> dict[Cell, float]:
    """The confidences that still matter. Whoever has worked on a word has seen its split."""
    return {
        cell: confidence
        for cell, author, confidence in zip(Cell, word.authors, word.confidences, strict=True)
        if confidence is not None and author != Author.PERSON
        if cell != Cell.SPLIT or Author.PERSON not in word.authors
    }


def doubtful_cells(word: Word) -> list[Cell]:
    return [cell for cell, confidence in rated_cells(word).items() if confidence < DOUBTFUL]


def sureness(word: Word) -> float:
    """About how likely the word is to be right in every way. An arc with no rating counts as 0."""
    rated = rated_cells(word)
    # The other tags' confidences allow for a wrong UPOS, so they are not multiplied.
    tags = min(rated.get(cell, 1) for cell in TAGS)
    return rated.get(Cell.SPLIT, 1) * tags * (1 if word.checked else word.confidence or 0)


def most_doubtful(sentence: Sentence) -> dict[int, list[Cell]]:
    """The few least sure words, the worst first, each with its cells that are in doubt."""
    words = sorted(enumerate(sentence.words, 1), key=lambda each: sureness(each[1]))
    found = [(id, cells) for id, word in words if (cells := doubtful_cells(word))]
    return dict(found[: min(max(len(words) // _ONE_IN, _FEWEST), _MOST)])


def least_sure(sentence: Sentence) -> list[int]:
    """The words left to check: those with no head, those pointed out, and then the rest."""
    words, marked = dict(enumerate(sentence.words, 1)), most_doubtful(sentence)
    left = [id for id, word in words.items() if not word.checked or doubtful_cells(word)]
    return sorted(
        left, key=lambda id: (words[id].head is not None, id not in marked, sureness(words[id]))
    )
