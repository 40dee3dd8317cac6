"""The table of sentences holds their ids, and reads only the rows that are on show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.gui import theme
from workbench.gui.corpus.columns import CHANGED, DOCUMENT, SENT_ID, detail
from workbench.gui.session import Session
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.table import (
    ALIGNMENT,
    DISPLAY,
    LEFT,
    RIGHT,
    TOOLTIP,
    TOP,
    Index,
    RowModel,
    RowView,
    sentence_cell,
)
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.metadata import Credit, credits
from workbench.project.reviews import TreeReview, reviews
from workbench.treebank.text.direction import isolate

HEADERS = ("No.", "Set", "Status", "Words", "Sentence")
STATUS = HEADERS.index("Status")

_WIDTHS = (70, 88, 132, 62)
_WIDEST_DETAIL, _NARROWEST_TEXT = 220, 300
_PAGE = 16
_KEPT = 4000
_TEXT_SHOWN = 300
_FONT_SCALE = 0.88
_PADDING = 9
_STATUS_COLORS = {
    Status.ACCEPTED: "good",
    Status.IN_PROGRESS: "warning",
    Status.AUTOMATIC: "warning",
}


def title_of(name: Split | Status) -> str:
    return name.replace("-", " ").capitalize()


class Line(NamedTuple):
    cells: tuple[str, ...]
    status: Status = Status.RAW
    text: str = ""
    flagged: bool = False
    note: str = ""
    document: str = ""

    @classmethod
    def of(
        cls, entry: Entry, credit: Credit, review: TreeReview | None, details: Sequence[str]
    ) -> "Line":
        text, words = entry.sentence.text[:_TEXT_SHOWN], len(entry.sentence.words)
        cells = (
            *(str(entry.id), title_of(entry.split), title_of(entry.status), str(words)),
            *(detail(column, entry.sentence, credit, review)[:_TEXT_SHOWN] for column in details),
            sentence_cell(text),
        )
        if entry.split == Split.BORROWED:
            return cls((*cells[:STATUS], "", *cells[STATUS + 1 :]), text=text)
        return cls(cells, entry.status, text, entry.flagged, entry.note, credit.document)


class SentenceModel(RowModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self.headers = HEADERS
        self.ids: Sequence[int] = []
        self._lines: dict[int, Line] = {}

    @property
    def details(self) -> Sequence[str]:
        """These are the optional columns, which stand just before the sentence."""
        return self.headers[len(HEADERS) - 1 : -1]

    @property
    def text_column(self) -> int:
        return len(self.headers) - 1

    def show(self, ids: Sequence[int], details: Sequence[str]) -> None:
        self.beginResetModel()
        if tuple(details) != self.details:
            self.headers = (*HEADERS[:-1], *details, HEADERS[-1])
            self.forget()
        self.ids = ids
        self.endResetModel()

    def forget(self) -> None:
        self._lines.clear()

    def line(self, row: int) -> Line:
        if self.ids[row] not in self._lines:
            if len(self._lines) > _KEPT:
                self.forget()
            start = row - row % _PAGE
            page = self.ids[start : start + _PAGE]
            # A sentence that has just been removed is blank, until the list of ids catches up.
            self._lines |= dict.fromkeys(page, Line(("",) * len(self.headers)))
            credited = credits(self._project, page)
            reviewed = reviews(self._project, page) if CHANGED in self.details else {}
            for entry in self._project.entries(Filter(ids=credited)):
                credit, review = credited[entry.id], reviewed.get(entry.id)
                self._lines[entry.id] = Line.of(entry, credit, review, self.details)
        return self._lines[self.ids[row]]

    def is_rtl(self, row: int) -> bool:
        return self._session.direction.is_rtl(self.line(row).text)

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.line(index.row()).cells[index.column()]
        if role == TOOLTIP and self.headers[index.column()] in self.details:
            return tooltip(cell) if (cell := self.data(index)) else None
        if role == TOOLTIP and (note := self.line(index.row()).note):
            return tooltip(note)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT and section == self.text_column and self.ids and self.is_rtl(0):
            return RIGHT
        return super().headerData(section, orientation, role)


class _CellPainter(QStyledItemDelegate):
    """This paints sentences in their own font and direction, and statuses in colour."""

    def __init__(self, table: "CorpusTable") -> None:
        super().__init__(table)
        self._table, self._model = table, table.sentences
        self._flag = theme.icon("flag", "danger")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, column, colors = self._model.line(index.row()), index.column(), theme.colors()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colors.selection))
        box = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        text, color = line.cells[column], colors.muted
        painter.save()
        if column == self._model.text_column:
            color = colors.text
            painter.setFont(self._table.text_font)
            if self._model.is_rtl(index.row()):
                painter.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
            else:
                painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        elif column == STATUS:
            color = getattr(colors, _STATUS_COLORS.get(line.status, "muted"))
            if line.flagged:
                self._flag.paint(painter, box.adjusted(box.width() - 15, 0, 0, 0))
        elif column >= len(_WIDTHS):
            # An id is shortened in its middle, because ids differ at their ends.
            is_id = self._model.headers[column] in (SENT_ID, DOCUMENT)
            cut = Qt.TextElideMode.ElideMiddle if is_id else Qt.TextElideMode.ElideRight
            text = isolate(painter.fontMetrics().elidedText(text, cut, box.width()))
        painter.setPen(QColor(color))
        painter.drawText(box, LEFT | Qt.TextFlag.TextSingleLine, text)
        painter.restore()


class SentenceRows(RowView):
    """The rows are as tall as the sentences' font needs. The last column holds the sentence."""

    def __init__(self, session: Session, name: str, model: RowModel, widths: Sequence[int]) -> None:
        super().__init__(name)
        self._session = session
        self.setModel(model)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setSectionResizeMode(len(widths), QHeaderView.ResizeMode.Stretch)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        session.appearance_changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.text_font = self._session.preferences.text_font(_FONT_SCALE)
        height = QFontMetrics(self.text_font).height()
        self.verticalHeader().setDefaultSectionSize(max(height + 6, 30))
        self.viewport().update()


class CorpusTable(SentenceRows):
    def __init__(self, session: Session) -> None:
        self.sentences = SentenceModel(session)
        super().__init__(session, "Sentences", self.sentences, _WIDTHS)
        self.setItemDelegate(_CellPainter(self))
        # If the header shared the table's selection, it would ask at each repaint whether every row
        # is selected.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.sentences, self))

    @property
    def current_id(self) -> int | None:
        row = self.currentIndex().row()
        return self.sentences.ids[row] if row >= 0 else None

    @property
    def selected_ids(self) -> list[int]:
        ids = self.sentences.ids
        # The selection is read by ranges, because `selectedRows` takes seconds when a large corpus
        # is selected whole.
        selection = self.selectionModel().selection()
        spans = sorted((s.top(), s.bottom()) for s in map(selection.at, range(selection.count())))
        return list(dict.fromkeys(id for top, bottom in spans for id in ids[top : bottom + 1]))

    def _fit_details(self) -> None:
        """Fit the optional columns to the first rows and the last."""
        header, model = self.horizontalHeader(), self.sentences
        rows = range(len(model.ids))
        lines = [model.line(row) for row in (*rows[:_PAGE], *rows[-1:])]
        for column, name in enumerate(model.details, len(_WIDTHS)):
            texts = [name, *(line.cells[column] for line in lines)]
            width = max(map(self.fontMetrics().horizontalAdvance, texts)) + 3 * _PADDING
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Interactive)
            self.setColumnWidth(column, min(width, _WIDEST_DETAIL))
        self._fit_text()

    def _fit_text(self) -> None:
        """The sentence has the rest of the width. If that is too little, the table scrolls."""
        header, last = self.horizontalHeader(), self.sentences.text_column
        rest = self.viewport().width() - sum(map(self.columnWidth, range(last)))
        if rest < _NARROWEST_TEXT:
            header.setSectionResizeMode(last, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(last, _NARROWEST_TEXT)
        else:
            header.setSectionResizeMode(last, QHeaderView.ResizeMode.Stretch)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def show_ids(
        self, ids: Sequence[int], details: Sequence[str], wanted: int | None = None
    ) -> None:
        """Go to `wanted`; or keep the current sentence, or else the current place."""
        same_columns = tuple(details) == self.sentences.details
        if same_columns and ids == self.sentences.ids:
            return
        current, row = wanted or self.current_id, max(0, self.currentIndex().row())
        scrolled = self.verticalScrollBar().value()
        self.sentences.show(ids, details)
        if not same_columns:
            self._fit_details()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if ids:
            row = ids.index(current) if current in ids else min(row, len(ids) - 1)
            self.setCurrentIndex(self.sentences.index(row, 0))
