"""Reading word vectors in the text format of word2vec, fastText and GloVe."""

from pathlib import Path

import numpy as np

from workbench.errors import Fault, FileFaults
from workbench.files import read_lines
from workbench.models.arrays import Array
from workbench.models.spelling import normalise

#: These files list the commonest words first, so the rest is not read.
MAX_WORDS = 100_000
MAX_DIMENSIONS = 1024


def read_vectors(path: Path) -> tuple[list[str], Array]:
    """Return the normalised words and their vectors [word, dimension].

    If several spellings normalise to one word, the first is kept.
    """
    vectors: dict[str, Array] = {}
    size = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]
        if not cells:
            continue
        if not size and len(cells) == 2 and all(cell.isdecimal() for cell in cells):
            # The first line may hold the number of words and the size of their vectors.
            size = max(1, int(cells[1][:9]))
            continue
        size = size or max(1, len(cells) - 1)
        try:
            vector = _vector(cells, size)
        except ValueError as error:
            raise FileFaults([Fault(str(path), number, str(error))]) from None
        vectors.setdefault(normalise(cells[0]), vector)
        if len(vectors) == MAX_WORDS:
            break
    if not vectors:
        raise FileFaults([Fault(str(path), 1, "there are no word vectors in this file")])
    return list(vectors), np.array(list(vectors.values()))


def _vector(cells: list[str], size: int) -> Array:
    """Return the numbers that follow a line's word, or raise ValueError with the reason."""
    if size > MAX_DIMENSIONS:
        raise ValueError(f"the vectors have more than the limit of {MAX_DIMENSIONS:,} numbers")
    expected = f"expected a word and {size} numbers, as in a word2vec or fastText text file"
    try:
        vector = np.array(cells[1:], np.float64)
    except ValueError:
        raise ValueError(expected) from None
    if len(vector) != size or not (np.abs(vector) < 1e15).all():
        raise ValueError(expected)
    return vector.astype(np.float32)
