"""This table shows the features of every word, and marks the doubtful and the changed ones."""

from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.annotation.morphology.grid import FeatureKeys, column_order
from workbench.figures.trees.drawing import Ink
from workbench.gui import theme
from workbench.gui.editor.grid.header import KeysHeader, WordsHeader
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.word_rows import draw_in_row
from workbench.gui.widgets.table import DISPLAY, TOP, Index, RowModel, RowView
from workbench.gui.widgets.tree.painting import tint
from workbench.treebank.knowledge.dictionary import features_of
from workbench.treebank.sentence import EMPTY, Word

#: These columns stand before those of the features.
_LEADING = ("Lemma", "Tag")
_LEMMA = _LEADING.index("Lemma")
#: This is the space at both sides of a cell's text, and the most room that the text gets.
_PADDING, _WIDEST = 18, 150


class _FeatureRows(RowModel):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[list[str]] = []

    def show(self, words: list[Word], names: list[str]) -> bool:
        """Return whether the table has changed its shape."""
        headers, texts = (*_LEADING, *names), []
        for word in words:
            features = features_of(word.feats)
            tags = [value if value != EMPTY else "" for value in (word.lemma, word.upos)]
            texts.append([*tags, *(features.get(n, "") for n in names)])
        if (len(texts), headers) == (len(self.texts), self.headers):
            self.texts = texts
            self.dataChanged.emit(self.index(0, 0), self.index(len(texts) - 1, len(headers) - 1))
            return False
        self.beginResetModel()
        self.texts, self.headers = texts, headers
        self.endResetModel()
        return True

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.texts)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        return self.texts[index.row()][index.column()] if role == DISPLAY else None


class _FeatureCellDelegate(QStyledItemDelegate):
    def __init__(self, table: "FeatureTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, colors, rect = self._table, theme.colors(), option.rect
        word, name, text = index.row() + 1, table.name_at(index.column()), index.data()
        if word in table.editor.span:
            painter.fillRect(rect, QColor(colors.selection))
        if name in table.changed.get(word, ()):
            painter.fillRect(rect.adjusted(1, 1, -1, -1), QColor(Ink.MOVED.colour(theme.is_dark())))
        elif name in table.doubtful.get(word, ()):
            painter.fillRect(rect.adjusted(1, 1, -1, -1), QColor(colors.surface))
            painter.fillRect(rect.adjusted(1, 1, -1, -1), tint(colors.warning, 45))
            text += "?"
        if (word, name) == (table.editor.word, table.name):
            painter.setPen(QColor(colors.accent))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
        painter.setFont(table.text_font if index.column() == _LEMMA else option.font)
        painter.setPen(QColor(colors.text if name else colors.muted))
        draw_in_row(painter, rect, text)


class FeatureTable(RowView):
    """Its rows follow the Editor's selection. It leaves all keys to the grid that holds it."""

    #: The user double-clicked a cell.
    cell_chosen = Signal()

    def __init__(self, state: EditorState) -> None:
        super().__init__("Features of each word")
        self.editor = state
        self.text_font = QFont()
        #: This is the feature whose column the cursor is in.
        self.name = ""
        #: These name the marked features of each word.
        self.doubtful: dict[int, set[str]] = {}
        self.changed: dict[int, set[str]] = {}
        self._rows = _FeatureRows()
        self.header = KeysHeader()
        self.setHorizontalHeader(self.header)
        self.words = WordsHeader(state)
        self.setVerticalHeader(self.words)
        self.words.show()
        self.words.sectionPressed.connect(lambda place: state.select(place + 1))
        self.setCornerButtonEnabled(False)
        self.setModel(self._rows)
        self.setItemDelegate(_FeatureCellDelegate(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.horizontalHeader().setMinimumSectionSize(_PADDING)

    @property
    def names(self) -> list[str]:
        return list(self._rows.headers[len(_LEADING) :])

    def name_at(self, column: int) -> str:
        return self._rows.headers[column] if column >= len(_LEADING) else ""

    @property
    def cursor_cell(self) -> QModelIndex:
        column = len(_LEADING) + self.names.index(self.name) if self.name else _LEMMA
        return self._rows.index(self.editor.word - 1, column)

    def show_words(self, in_use: FeatureKeys, *, afresh: bool) -> None:
        """Show the open sentence. Unless it is shown `afresh`, no column grows narrower."""
        self.text_font = self.editor.session.preferences.text_font(0.8)
        self.words.show_words(self.text_font)
        names = column_order(in_use, self.editor.sentence, [] if afresh else self.names)
        self.header.show_keys(in_use)
        afresh |= self._rows.show(self.editor.sentence.words, names)
        if self.name not in names:
            self.name = next(iter(names), "")
        for column, title in enumerate(self._rows.headers):
            metrics = QFontMetrics(self.text_font if column == _LEMMA else self.font())
            widths = [metrics.horizontalAdvance(row[column]) for row in self._rows.texts]
            width = _PADDING + max(self.header.width_needed(title), min(max(widths), _WIDEST))
            self.setColumnWidth(column, width if afresh else max(width, self.columnWidth(column)))

    def step_sideways(self, step: int) -> None:
        if names := self.names:
            self.name = names[min(max(names.index(self.name) + step, 0), len(names) - 1)]
            self.show_cursor()

    def show_cursor(self) -> None:
        self.setCurrentIndex(self.cursor_cell)
        self.scrollTo(self.cursor_cell)
        self.words.viewport().update()
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(event, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._point_at(event, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.name_at(self.indexAt(event.position().toPoint()).column()):
            self.cell_chosen.emit()

    def _point_at(self, event: QMouseEvent, *, extend: bool) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.name = self.name_at(index.column()) or self.name
            self.editor.select(index.row() + 1, extend)
