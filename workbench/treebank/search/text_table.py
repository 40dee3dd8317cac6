"""A table straight from CoNLL-U bytes, many times quicker than reading them as sentences."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from workbench.treebank.search.table import Table
from workbench.treebank.sentence import COLUMNS, MAX_WORDS

_TAB, _NEWLINE = b"\t\n"


class TextTable(Table):
    """Of sentences as `conllu.dump` writes them in the standard columns.

    Only the columns that a search asks for are decoded. The blank line before each sentence
    serves as its anchor's row.
    """

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._bytes = np.frombuffer(b"\n" + text[:-1], np.uint8)
        self._tabs = np.flatnonzero(self._bytes == _TAB)
        ends = np.flatnonzero(self._bytes == _NEWLINE)
        starts = np.concatenate([[0], ends[:-1] + 1])
        # A word's line is the only kind with nothing but digits before its first tab.
        is_word = np.zeros(len(starts), bool)
        digits = np.ones(len(starts), bool)
        for offset in range(len(str(MAX_WORDS)) + 1):
            byte = self._bytes.take(starts + offset, mode="clip")
            is_word |= digits & (byte == _TAB)
            digits &= (byte >= ord("0")) & (byte <= ord("9"))
        rows = is_word | (starts == ends)
        self._is_word, self._ends = is_word[rows], ends[rows]
        self._first_tabs = np.searchsorted(self._tabs, starts[rows])
        self._cut: dict[str, bytes] = {}
        super().__init__(np.flatnonzero(~self._is_word).tolist(), len(self._ends))

    def _cells(self, name: str) -> bytes:
        """A column's cells, each followed by a tab."""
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

    def _misc_may_have(self, name: str) -> bool:
        item = f"{name}=".encode()
        return self._text.count(item) > self._cells("feats").count(item)

    @cached_property
    def _blocks(self) -> list[bytes]:
        return self._text.split(b"\n\n")

    def _comments(self, sentence: int) -> Iterable[str]:
        lines = self._blocks[sentence].split(b"\n")
        return [line.decode() for line in lines if line.startswith(b"#")]
