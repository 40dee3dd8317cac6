"""This table is made straight from CoNLL-U bytes, which is much quicker than parsing them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from workbench.treebank.search.table import NO_HEAD, ColumnTable
from workbench.treebank.sentence import COLUMNS, MAX_WORDS

_TAB, _NEWLINE, _DOT, _HYPHEN = b"\t\n.-"


class TextTable(ColumnTable):
    """The text must be sentences as `conllu.dump` writes them, in the standard columns.

    Only the columns that a search asks for are decoded. The blank line before each sentence serves
    as its anchor's row.
    """

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._bytes = np.frombuffer(b"\n" + text, np.uint8)[:-1]
        self._tabs = np.flatnonzero(self._bytes == _TAB)
        ends = np.flatnonzero(self._bytes == _NEWLINE)
        starts = np.concatenate([[0], ends[:-1] + 1])
        # The sign after a line's first digits tells what it is: a tab for a word, a dot for an
        # empty node, and a hyphen for a multiword token.
        _, digits = self._numbers(starts)
        signs = np.where(digits > 0, self._bytes[starts + digits], 0)
        is_word = (signs == _TAB) | (signs == _DOT)
        rows = is_word | (starts == ends)
        # These three arrays have an item for each row: whether it is a word or an empty node, the
        # offset of its line's end, and the index in `_tabs` of its first tab.
        self._is_word, self._ends = is_word[rows], ends[rows]
        self._first_tabs = np.searchsorted(self._tabs, starts[rows])
        self._cut: dict[str, bytes] = {}
        self._lines = signs, starts, ends
        empty_nodes = {row: cells[0] for row, cells in self._lines_with(_DOT)}
        super().__init__(np.flatnonzero(~self._is_word).tolist(), len(self._ends), empty_nodes)

    def _lines_with(self, sign: int) -> Iterator[tuple[int, list[str]]]:
        """Give the row and cells of each line with this sign in its ID.

        A multiword token has no row, and gets that of its first word.
        """
        signs, starts, ends = self._lines
        for line in np.flatnonzero(signs == sign):
            text = self._bytes[starts[line] : ends[line]].tobytes().decode()
            yield int(np.searchsorted(self._ends, ends[line])), text.split("\t")

    def _multiword_tokens(self) -> Iterable[tuple[int, int, int, str]]:
        for row, (id, form, *_) in self._lines_with(_HYPHEN):
            first, last = map(int, id.split("-"))
            yield self.anchors[row], first, last, form

    @cached_property
    def anchors(self) -> list[int]:
        return self._anchors().tolist()

    def _anchors(self) -> np.ndarray:
        return np.repeat(self.starts[:-1], np.diff(self.starts))

    def _unshifted_heads(self) -> list[int]:
        starts = self._tabs.take(self._first_tabs + COLUMNS.index("HEAD") - 1, mode="clip") + 1
        heads, lengths = self._numbers(starts)
        return np.where(self._is_word & (lengths > 0), self._anchors() + heads, NO_HEAD).tolist()

    def _numbers(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the whole number at each of these offsets, and how many digits it has."""
        numbers, lengths = np.zeros_like(starts), np.zeros_like(starts)
        for offset in range(len(str(MAX_WORDS))):
            digits = self._bytes.take(starts + offset, mode="clip") - ord("0")
            going_on = (lengths == offset) & (digits < 10)
            numbers = np.where(going_on, numbers * 10 + digits, numbers)
            lengths += going_on
        return numbers, lengths

    def _cells(self, name: str) -> bytes:
        """Return a column's cells, each followed by a tab."""
        if name not in self._cut:
            tab = self._first_tabs + COLUMNS.index(name.upper())
            starts = np.where(self._is_word, self._tabs.take(tab - 1, mode="clip") + 1, self._ends)
            ends = np.where(self._is_word, self._tabs.take(tab, mode="clip"), self._ends)
            lengths = (self._ends if name == "misc" else ends) - starts + 1
            limits = np.cumsum(lengths)
            cells = self._bytes[
                np.repeat(starts - limits + lengths, lengths) + np.arange(limits[-1])
            ]
            cells[limits - 1] = _TAB
            self._cut[name] = cells.tobytes()
        return self._cut[name]

    def _column(self, name: str) -> list[str]:
        return self._cells(name).decode().split("\t")[:-1]

    def _may_have(self, column: str, text: str) -> bool:
        return text.encode() in self._cells(column)

    @cached_property
    def _blocks(self) -> list[bytes]:
        return self._text.split(b"\n\n")

    def _comments(self, sentence: int) -> Iterable[str]:
        lines = self._blocks[sentence].split(b"\n")
        return [line.decode() for line in lines if line.startswith(b"#")]
