"""This table shows the sentence's rows, and lets the user edit them."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QCompleter,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.figures.trees.drawing import Ink
from workbench.gui import theme
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.word_rows import draw_in_row, row_height
from workbench.gui.editor.wording import whose
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.table import DISPLAY, TOOLTIP, TOP, Index, RowModel, RowView
from workbench.treebank import edits
from workbench.treebank.edits.fields import is_editable
from workbench.treebank.features import compact
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, EMPTY, OPEN, Author, Cell, Word

#: This is the space at both sides of a cell's text, and the most that a column but FEATS gets.
_PADDING, _WIDEST = 12, 190
_LAST = 70
_FEATS = COLUMNS.index("FEATS")
_TEXT_COLUMNS = (COLUMNS.index("FORM"), COLUMNS.index("LEMMA"))
_ARC_COLUMNS = (COLUMNS.index("HEAD"), COLUMNS.index("DEPREL"))
_EDIT = Qt.ItemDataRole.EditRole
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


class _WordRows(RowModel):
    #: This carries the column, the unknown label, and the function that stores the answer.
    unknown_label = Signal(str, str, object)

    def __init__(self, state: EditorState) -> None:
        super().__init__()
        self._state = state
        self.headers = COLUMNS
        self.rows: list[tuple[str, Word]] = []

    def refresh(self) -> None:
        """Cells change in place where they can, so that the user keeps their place in the table."""
        state = self._state
        rows = conllu.rows_of(state.shown) if state.is_open else []
        columns = COLUMNS + (state.sentence.extra_columns if state.is_open else ())
        if (rows, columns) == (self.rows, self.headers):
            return
        if rows and (len(rows), columns) == (len(self.rows), self.headers):
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(columns) - 1))
        else:
            self.beginResetModel()
            self.rows, self.headers = rows, columns
            self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.rows)

    def text(self, index: Index) -> str:
        (name, row), column = self.rows[index.row()], index.column()
        if column >= len(COLUMNS):
            return row.extra[column - len(COLUMNS)]
        value = getattr(row, COLUMNS[column].lower()) if column else name
        return EMPTY if value is None else str(value)

    def cell(self, index: Index) -> tuple[Word, Cell] | None:
        """Return the word and its cell, if the cell is one that has an author."""
        name, row = self.rows[index.row()]
        has_author = name.isdecimal() and 1 <= index.column() <= len(Cell)
        return (row, Cell(index.column() - 1)) if has_author else None

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, _EDIT):
            return self.text(index)
        if role != TOOLTIP:
            return None
        text = self.text(index)
        if text != EMPTY and (cell := self.cell(index)):
            return tooltip(f"{text}\n{whose(*cell).capitalize()}")
        return tooltip(text) if len(text) > 12 else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        name, column = self.rows[index.row()][0], index.column()
        editable = column >= len(COLUMNS) or is_editable(name, COLUMNS[column])
        return _EDITABLE if editable else _READ_ONLY

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        state, column = self._state, self.headers[index.column()]
        if value == self.text(index) or not state.is_open:
            return False
        name, row = self.rows[index.row()]
        is_label = column in ("UPOS", "DEPREL") and value not in ("", EMPTY)
        if is_label and value not in state.known_values(column, row):
            self.unknown_label.emit(column, value, partial(self._store, name, column))
            return False
        return self._store(name, column, value)

    def _store(self, name: str, column: str, value: str) -> bool:
        state = self._state
        try:
            edited = edits.set_field(state.sentence, name, column, value)
            state.apply(f"Change {column}", edited)
        except WorkbenchError as error:
            state.session.show_error(error)
            return False
        return True


class _WordCellDelegate(QStyledItemDelegate):
    def __init__(self, state: EditorState, rows: _WordRows) -> None:
        super().__init__(rows)
        self._state, self._rows = state, rows
        #: This is the font of forms and lemmas.
        self.font = QFont()
        #: This is true if features are shown in their short form.
        self.is_compact = False

    def shown(self, index: Index) -> str:
        text = self._rows.text(index)
        if self.is_compact and index.column() == _FEATS:
            return " ".join(compact(text)) or EMPTY
        return text

    def width(self, column: int, plain: QFont) -> int:
        """Return the width that a column's texts and its title need."""
        rows = self._rows
        texts = {self.shown(rows.index(row, column)) for row in range(rows.rowCount())}
        metrics = QFontMetrics(self.font if column in _TEXT_COLUMNS else plain)
        widths = [metrics.horizontalAdvance(text) for text in sorted(texts, key=len)[-8:]]
        width = max([*widths, QFontMetrics(plain).horizontalAdvance(rows.headers[column])])
        return _PADDING + (width if column == _FEATS else min(width, _WIDEST))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Paint by hand, since the style sheet would hide the current cell and the moved arcs."""
        colors, rect, column = theme.colors(), option.rect, index.column()
        name = self._rows.rows[index.row()][0]
        has_moved = name.isdecimal() and int(name) in self._state.correction.moved
        if column in _ARC_COLUMNS and has_moved:
            painter.fillRect(rect, QColor(Ink.MOVED.colour(theme.is_dark())))
        elif option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colors.selection))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(colors.accent))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
        cell = self._rows.cell(index)
        author = cell[0].authors[cell[1]] if cell else Author.PERSON
        font = QFont(self.font if column in _TEXT_COLUMNS else option.font)
        # Slanting would spoil most scripts but Latin.
        font.setItalic(author in OPEN and column not in _TEXT_COLUMNS)
        painter.setFont(font)
        colour = colors.text if name.isdecimal() and author != Author.MODEL else colors.muted
        painter.setPen(QColor(colors.warning if author == Author.EDIT else colour))
        draw_in_row(painter, rect, self.shown(index))

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        line = QLineEdit(parent)
        column = self._rows.headers[index.column()]
        line.setAccessibleName(column)
        if column in ("FORM", "LEMMA"):
            line.setFont(self.font)
        if column in ("UPOS", "XPOS", "DEPREL"):
            known = list(self._state.known_values(column, self._rows.rows[index.row()][1]))
            completer = QCompleter(known, line)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
            line.setCompleter(completer)
        return line


class WordTable(RowView):
    """The table's current row and the tree's selected word follow each other."""

    def __init__(self, state: EditorState) -> None:
        super().__init__("Words")
        self._state = state
        self._fitted_to, self._layer = 0, state.layer
        self._rows = _WordRows(state)
        self.unknown_label = self._rows.unknown_label
        self.setModel(self._rows)
        self._cells = _WordCellDelegate(state, self._rows)
        self.setItemDelegate(self._cells)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setMinimumSectionSize(_PADDING)
        self.verticalHeader().setMinimumSectionSize(0)
        self.selectionModel().currentChanged.connect(self._choose)
        state.opened.connect(self.reset)
        for signal in (state.opened, state.changed):
            signal.connect(self._rows.refresh)
        for signal in (state.opened, state.session.knowledge_changed):
            signal.connect(self._fit_columns)
        state.changed.connect(self._widen_columns)
        state.selected.connect(self._follow)
        state.session.appearance_changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        font = self._cells.font = self._state.session.preferences.text_font(0.8)
        self.verticalHeader().setDefaultSectionSize(row_height(font, self.font()))
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_to:
            self._fit_columns()

    def _fit_columns(self) -> None:
        """Show every text whole. Features take their short form if the columns would not fit."""
        self._fitted_to = self.width()
        self._layer = self._state.layer
        hidden = {cell.name for cell in Cell if cell not in self._state.cells_to_show}
        for column, name in enumerate(self._rows.headers):
            self.setColumnHidden(column, name in hidden)
        self._cells.is_compact = False
        self._cells.is_compact = not self._fits(self._needed_widths())
        self._set_widths(self._needed_widths())

    def _widen_columns(self) -> None:
        """After an edit no column grows narrower, unless the table would outgrow its room."""
        widths = self._needed_widths()
        widths |= {n: max(widths[n], self.columnWidth(n)) for n in list(widths)[:-1]}
        if self._fits(widths) and self._layer is self._state.layer:
            self._set_widths(widths)
        else:
            self._fit_columns()

    def _fits(self, widths: dict[int, int]) -> bool:
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        return sum(widths.values()) <= room

    def _set_widths(self, widths: dict[int, int]) -> None:
        for column, width in widths.items():
            self.setColumnWidth(column, width)
        self.viewport().update()

    def _needed_widths(self) -> dict[int, int]:
        shown = [n for n in range(self._rows.columnCount()) if not self.isColumnHidden(n)]
        widths = {column: self._cells.width(column, self.font()) for column in shown}
        # The last column takes what is left, and its tooltip has the rest.
        return widths | {shown[-1]: min(widths[shown[-1]], _LAST)}

    @property
    def _current_name(self) -> str:
        """This is the ID of the current row, or "" if there is none."""
        index = self.currentIndex()
        return self._rows.rows[index.row()][0] if index.isValid() else ""

    def show_row(self, name: str) -> None:
        names = [name for name, _ in self._rows.rows]
        if name in names:
            column = max(self.currentIndex().column(), 1)
            self.setCurrentIndex(self._rows.index(names.index(name), column))

    def _choose(self, index: QModelIndex) -> None:
        name = self._rows.rows[index.row()][0] if index.isValid() else ""
        if name.isdecimal() and int(name) != self._state.word:
            self._state.select(int(name))

    def _follow(self) -> None:
        """While the user works in the row of a token or an empty node, the table stays there."""
        if not self.hasFocus() or self._current_name.isdecimal() or not self._current_name:
            self.show_row(str(self._state.word))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not editing and self._rows.flags(self.currentIndex()) == _EDITABLE:
            self.edit(self.currentIndex())
