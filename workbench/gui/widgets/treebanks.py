"""In this list the user ticks treebanks to borrow: the catalogue's, and files of her own."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from workbench.gui.widgets.basics import tooltip
from workbench.learning.catalogue.ranking import Suggestion
from workbench.learning.catalogue.treebanks import ListedTreebank
from workbench.wording import sized

#: Each column has a title and a width in characters. The first takes the spare room.
_COLUMNS = {"Treebank": 0, "Kinship": 31, "Genre": 19, "Words": 9, "Size": 9, "Licence": 18}
_FIGURES = (3, 4)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _TreebankRow(QTreeWidgetItem):
    def __init__(self, source: ListedTreebank | Path, cells: list[str], tip: str) -> None:
        super().__init__(cells)
        self.source = source
        for column in range(len(_COLUMNS)):
            self.setToolTip(column, tooltip(tip))
        for column in _FIGURES:
            self.setTextAlignment(column, _RIGHT)

    @property
    def is_ticked(self) -> bool:
        return self.checkState(0) == Qt.CheckState.Checked

    def tick(self, ticked: bool) -> None:
        self.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


class TreebankList(QTreeWidget):
    ticks_changed = Signal()

    def __init__(self, rows_shown: int) -> None:
        super().__init__()
        self._rows: list[_TreebankRow] = []
        #: The advice on what to tick is followed until she ticks or unticks a listed treebank.
        self.follows_advice = True
        self.setAccessibleName("Treebanks to borrow")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderLabels(list(_COLUMNS))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, width in enumerate(_COLUMNS.values()):
            self.setColumnWidth(column, width * self.fontMetrics().averageCharWidth())
        for column in _FIGURES:
            self.headerItem().setTextAlignment(column, _RIGHT)
        self.setFixedHeight((rows_shown + 1) * (self.fontMetrics().height() + 9) + 8)
        self.itemChanged.connect(self._changed)

    def treebanks(self) -> list[ListedTreebank]:
        return [each for each in self._ticked() if isinstance(each, ListedTreebank)]

    def paths(self) -> list[Path]:
        return [each for each in self._ticked() if isinstance(each, Path)]

    def offer(self, suggestions: Sequence[Suggestion]) -> None:
        """List these under her own files. What is ticked comes first, so that she sees it."""
        wanted = self.treebanks()
        if self.follows_advice:
            wanted = [each.treebank for each in suggestions if each.is_advised]
        rows = [_listed_row(each, ticked=each.treebank in wanted) for each in suggestions]
        own = [row for row in self._rows if isinstance(row.source, Path)]
        self._show(own + sorted(rows, key=lambda row: not row.is_ticked))

    def add_path(self, path: Path) -> None:
        row = _TreebankRow(path, [path.name, "On this computer"], str(path))
        row.tick(True)
        self._show([row, *(each for each in self._rows if each.source != path)])

    def _show(self, rows: list[_TreebankRow]) -> None:
        with QSignalBlocker(self):
            self.invisibleRootItem().takeChildren()
            self._rows = rows
            self.addTopLevelItems(rows)
        self.scrollToTop()
        self.ticks_changed.emit()

    def _ticked(self) -> list[ListedTreebank | Path]:
        return [row.source for row in self._rows if row.is_ticked]

    def _changed(self, row: _TreebankRow) -> None:
        if isinstance(row.source, ListedTreebank):
            self.follows_advice = False
        self.ticks_changed.emit()


def _listed_row(suggestion: Suggestion, ticked: bool) -> _TreebankRow:
    treebank = suggestion.treebank
    genres, words = ", ".join(treebank.genres), f"{treebank.words:,}"
    cells = [treebank.title, suggestion.relation, genres, words, sized(treebank.size)]
    if treebank.words < treebank.all_words:
        words += f" of its {treebank.all_words:,}"
    tip = [f"{treebank.title}, from UD {treebank.release}", suggestion.relation, genres]
    tip += [f"{words} words", treebank.licence]
    row = _TreebankRow(treebank, [*cells, treebank.licence], "\n".join(filter(None, tip)))
    row.tick(ticked)
    return row
