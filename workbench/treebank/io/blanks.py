"""Tagged sentences with blanks for their arcs, read and written without an object for each word.

Only plain text can be: in the standard columns and layout, sound, tagged throughout, and with no
mark or enhanced graph. Anything else is neither read nor judged here, but left to `conllu`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from workbench.errors import FileFaults
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, EMPTY, MAX_WORDS, comment_in

_ID, _FORM, _LEMMA, _UPOS, _, _, _HEAD, _, _DEPS, _ = range(len(COLUMNS))
_TAB, _NEWLINE, _HASH, _EMPTY = f"\t\n#{EMPTY}".encode()
#: In every mark, whether a comment or in MISC, and in an origin that a mark replaces.
_MARKED = ("workbench_", "automatic, ")
#: Of the lines' first letters: comments, rows and one blank line.
_LAYOUT = re.compile(rb"(?:#*[0-9]+\n)+")
#: The numbers up to the limit of words, each read as one integer from its bytes, in order.
_CODES, _NUMBERS = np.array(
    sorted((int.from_bytes(b"%d" % n, "little"), n) for n in range(MAX_WORDS + 1))
).T
_CODE_BYTES = 7
#: A parser's tables grow with the squares of the lengths. Longer sentences go a few at a time.
_MOST_ARCS = 1_000_000


class Wording(NamedTuple):
    text: str
    forms: tuple[str, ...]


class Blanks(NamedTuple):
    #: The distinct words, a line each: the cells from FORM to FEATS.
    types: str
    #: For each word, its line in `types`.
    words: np.ndarray
    #: Each sentence's number of words.
    lengths: list[int]
    #: The text, as a format that takes each sentence's new comments and each word's arc.
    template: bytes

    def filled(
        self, comments: list[bytes], heads: np.ndarray, labels: np.ndarray, relations: Sequence[str]
    ) -> bytes:
        names = np.array([name.encode() for name in relations], object)
        numbers = np.array([b"%d" % head for head in range(max(self.lengths) + 1)], object)
        arcs = np.column_stack([numbers[heads], names[labels]]).ravel()
        firsts = 2 * (np.cumsum(self.lengths) - self.lengths)
        return self.template % tuple(np.insert(arcs, firsts, np.array(comments, object)).tolist())

    def unfilled(self) -> bytes:
        """The text with no arcs and no new comments."""
        empty = EMPTY.encode()
        return self.template % tuple(cell for n in self.lengths for cell in (b"", *[empty] * 2 * n))


def read(text: str) -> tuple[Blanks, list[Wording]] | None:
    """Whole sentences of a file that declares no columns. None unless all are plain."""
    if any(sign in text for sign in _MARKED):
        return None
    data = (text.strip("\n") + "\n\n").encode()
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == _NEWLINE)
    starts = np.concatenate([[0], ends[:-1] + 1])
    if not _LAYOUT.fullmatch(codes[starts].tobytes()):
        return None
    is_blank = starts == ends
    rows = np.flatnonzero(~is_blank & (codes[starts] != _HASH))
    cells = _cells(codes, starts[rows], ends[rows])
    if cells is None:
        return None
    owners = np.cumsum(is_blank)[rows]
    ids = _numbers(data, cells, _ID)
    words, lengths = cells[ids > 0], np.bincount(owners[ids > 0], minlength=owners[-1] + 1)
    firsts = np.concatenate([[0], np.cumsum(lengths)])
    heads = _numbers(data, words, _HEAD)
    if not (
        (ids[ids > 0] == np.arange(1, len(words) + 1) - np.repeat(firsts[:-1], lengths)).all()
        and ((heads >= 0) | _is_empty(codes, words, _HEAD)).all()
        and (heads <= np.repeat(lengths, lengths)).all()
        and _is_empty(codes, words, _DEPS).all()
        and lengths @ lengths <= _MOST_ARCS
        and not _is_empty(codes, words, _UPOS).any()
    ):
        return None

    limits = [0, *(ends[is_blank] + 1).tolist()]
    first_rows = starts[rows[np.diff(owners, prepend=-1) > 0]]
    types: defaultdict[str, int] = defaultdict(count().__next__)
    each = _between(codes, words[:, _FORM], words[:, _HEAD])
    places = np.fromiter(map(types.__getitem__, each), np.int32, len(each))
    forms = tuple(np.array([cells.partition("\t")[0] for cells in types], object)[places].tolist())
    # Multiword tokens and empty nodes are copied as they are, once the reader has accepted them.
    unjudged = set(owners[ids <= 0].tolist())
    wordings = []
    spans = zip(pairwise(limits), first_rows.tolist(), pairwise(firsts.tolist()), strict=True)
    for place, ((start, end), first_row, (first, last)) in enumerate(spans):
        said = comment_in(data[start:first_row].decode().split("\n"), "text")
        if not said or place in unjudged:
            try:
                (sentence,) = conllu.loads(data[start:end].decode())
            except (FileFaults, ValueError):
                return None
            said = sentence.text
        wordings.append(Wording(said, forms[first:last]))

    template = _template(codes, first_rows, words[:, _HEAD] + 1, words[:, _DEPS])
    return Blanks("\n".join(types), places, lengths.tolist(), template), wordings


def _cells(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray | None:
    """[row, column]: the place before each cell, and the row's end. None if a cell is amiss."""
    tabs = np.flatnonzero(codes == _TAB)
    first = np.searchsorted(tabs, starts)
    if (np.searchsorted(tabs, ends) - first != len(COLUMNS) - 1).any():
        return None
    cells = np.column_stack([starts - 1, tabs[first[:, None] + np.arange(len(COLUMNS) - 1)], ends])
    return cells if (np.diff(cells) > 1).all() else None


def _is_empty(codes: np.ndarray, cells: np.ndarray, column: int) -> np.ndarray:
    before = cells[:, column]
    return (cells[:, column + 1] == before + 2) & (codes[before + 1] == _EMPTY)


def _numbers(data: bytes, cells: np.ndarray, column: int) -> np.ndarray:
    """Each row's number in this column, or -1 if that is not how a number is written."""
    eights = np.ndarray(len(data) - _CODE_BYTES, "<i8", data, strides=1)
    starts = cells[:, column] + 1
    widths = np.minimum(cells[:, column + 1] - starts, _CODE_BYTES)
    codes = eights[starts] & ((1 << 8 * widths) - 1)
    places = np.searchsorted(_CODES[:-1], codes)
    return np.where(_CODES[places] == codes, _NUMBERS[places], -1)


def _between(codes: np.ndarray, before: np.ndarray, after: np.ndarray) -> list[str]:
    """The text between each pair of tabs."""
    cut = codes.copy()
    cut[before] = cut[after] = 0
    return str(cut.data, "utf-8").split("\0")[1::2]


def _template(
    codes: np.ndarray, first_rows: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> bytes:
    """With a blank before each first row, and two in place of each span of HEAD and DEPREL."""
    # No UTF-8 holds these bytes.
    dropped, arc, comments = 0xFD, 0xFE, 0xFF
    marked, widths = codes.copy(), ends - starts
    marked[np.repeat(ends - np.cumsum(widths), widths) + np.arange(widths.sum())] = dropped
    marked[starts] = arc
    text = np.insert(marked, first_rows, comments).tobytes().translate(None, bytes([dropped]))
    text = text.replace(b"%", b"%%").replace(bytes([comments]), b"%b")
    return text.replace(bytes([arc]), b"%b\t%b")
