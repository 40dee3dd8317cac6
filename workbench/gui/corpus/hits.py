"""Hits are places in the corpus, each listed in its sentence with its words highlighted."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QSplitter, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.gui import theme
from workbench.gui.corpus.table import SentenceRows, title_of
from workbench.gui.jobs import timer
from workbench.gui.session import Session
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.table import (
    ALIGNMENT,
    DISPLAY,
    RIGHT,
    TOOLTIP,
    TOP,
    Index,
    RowModel,
    RowView,
)
from workbench.gui.widgets.tree.painting import tint
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.project.entry import Entry, Filter, Split
from workbench.project.searching import Hit
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import isolate

_PAGE = 16
_KEPT = 1000
_WORDS_BEFORE = 6
_WORDS_SHOWN = 60
_PADDING = 9
_HIGHLIGHT_ALPHA = 70


class HitModel(RowModel):
    """Only the sentences on show are read. `cell(row, column, role)` fills the `extra` columns."""

    def __init__(
        self,
        session: Session,
        extra: Sequence[str] = (),
        cell: Callable[[int, int, int], Any] | None = None,
    ) -> None:
        super().__init__()
        self.session = session
        self.headers = (*extra, "No.", "Set", "Sentence")
        self.hits: Sequence[Hit] = []
        self._project, self._extra, self._cell = session.project, len(extra), cell
        self._entries: dict[int, Entry | None] = {}

    def show(self, hits: Sequence[Hit]) -> None:
        self.beginResetModel()
        self.hits, self._entries = hits, {}
        self.endResetModel()

    def entry(self, row: int) -> Entry | None:
        """Return a row's entry, or None if its sentence was removed after the list was made."""
        if (id := self.hits[row][0]) not in self._entries:
            if len(self._entries) > _KEPT:
                self._entries.clear()
            page = {hit[0] for hit in self.hits[row : row + _PAGE]}
            self._entries |= dict.fromkeys(page)
            self._entries |= {entry.id: entry for entry in self._project.entries(Filter(ids=page))}
        return self._entries[id]

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.hits)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT and self.hits and section == len(self.headers) - 1:
            first = self.entry(0)
            return RIGHT if first and self.session.direction.is_rtl(first.sentence) else None
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        row, column = index.row(), index.column() - self._extra
        if column < 0 and self._cell:
            return self._cell(row, index.column(), role)
        if role not in (DISPLAY, TOOLTIP) or not (entry := self.entry(row)):
            return None
        if role == TOOLTIP:
            return tooltip(entry.sentence.text)
        return (str(entry.id), title_of(entry.split), entry.sentence.text)[column]


def _highlighted(sentence: Sentence, words: Collection[int]) -> tuple[str, list[tuple[int, int]]]:
    """Return the text from a little before these words, and their starts and lengths in UTF-16."""
    first = max(1, min((id for id in words if id > 0), default=1) - _WORDS_BEFORE)
    text = "… " if first > 1 else ""
    spans = []
    for id, word in enumerate(sentence.words[first - 1 : first + _WORDS_SHOWN], first):
        # Left alone, a right-to-left line shows "@name" as "name@".
        form = (
            isolate(word.form) if len(word.form) > 1 and not word.form[0].isalnum() else word.form
        )
        if id in words:
            spans.append((len(text.encode("utf-16-le")) // 2, len(form.encode("utf-16-le")) // 2))
        text += f"{form} " if word.space_after else form
    return text, spans


class _SentencePainter(QStyledItemDelegate):
    def __init__(self, table: "HitTable") -> None:
        super().__init__(table)
        self._table, self._model = table, table.rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors = theme.colors()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colors.selection))
        if not (entry := self._model.entry(index.row())):
            return
        text, spans = _highlighted(entry.sentence, self._model.hits[index.row()][1:])
        rtl = self._model.session.direction.is_rtl(entry.sentence)
        options = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        options.setWrapMode(QTextOption.WrapMode.NoWrap)
        options.setTextDirection(
            Qt.LayoutDirection.RightToLeft if rtl else Qt.LayoutDirection.LeftToRight
        )
        layout = QTextLayout(text, self._table.text_font)
        layout.setTextOption(options)
        layout.setFormats([_highlight(*span) for span in spans])
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        box = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        left = box.right() - line.naturalTextWidth() if rtl else box.left()
        painter.save()
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.setPen(QColor(colors.text))
        layout.draw(painter, QPointF(left, box.top() + (box.height() - line.height()) / 2))
        painter.restore()


def _highlight(start: int, length: int) -> QTextLayout.FormatRange:
    mark = QTextLayout.FormatRange()
    mark.start, mark.length = start, length
    mark.format.setBackground(tint(theme.colors().accent, _HIGHLIGHT_ALPHA))
    return mark


class HitTable(SentenceRows):
    def __init__(
        self, session: Session, name: str, rows: HitModel, widths: Sequence[int] = ()
    ) -> None:
        """`widths` are those of the model's extra columns."""
        super().__init__(session, name, rows, (*widths, 70, 88))
        self.rows = rows
        rows.setParent(self)
        self.setSelectionMode(RowView.SelectionMode.SingleSelection)
        self.setItemDelegateForColumn(len(rows.headers) - 1, _SentencePainter(self))


class HitBrowser(QSplitter):
    """The list stands above the current hit's tree. Enter or a double click opens the Editor."""

    #: This carries the current row, or -1 if there is none.
    shown = Signal(int)

    def __init__(self, session: Session, table: HitTable) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._session, self.table = session, table
        self.preview = TreePreview(session)
        self.card = self.preview.in_card()
        self.setFocusProxy(table)
        self.addWidget(table)
        self.addWidget(self.card)
        self.setCollapsible(0, False)
        self.setSizes([2600, 2400])
        # Holding an arrow key down draws only the tree at which it stops.
        pause = timer(self, self._show_current, ms=30)
        table.selectionModel().currentRowChanged.connect(lambda: pause.start())
        table.row_activated.connect(lambda: self.edit())
        self.preview.activated.connect(self.edit)

    def show_hits(self, hits: Sequence[Hit], keep_place: bool = False) -> None:
        row = max(self.table.currentIndex().row(), 0) if keep_place else 0
        self.table.rows.show(hits)
        self.table.setCurrentIndex(self.table.rows.index(min(row, len(hits) - 1), 0))
        self._show_current()

    @property
    def is_borrowed(self) -> bool:
        """Whether the hits are in borrowed trees. No list mixes those with the user's own."""
        first = self.table.rows.entry(0) if self.table.rows.hits else None
        return first is not None and first.split == Split.BORROWED

    def edit(self, word: int | None = None) -> None:
        hits, row = self.table.rows.hits, self.table.currentIndex().row()
        if self.is_borrowed:
            self._session.status("Borrowed trees can be read, but not changed.")
        elif row >= 0:
            ids = list(dict.fromkeys(hit[0] for hit in hits))
            word = word or next((id for id in hits[row][1:] if id > 0), None)
            self._session.edit(ids, ids.index(hits[row][0]), word, self.table.accessibleName())

    def _show_current(self) -> None:
        row = self.table.currentIndex().row()
        if row >= 0 and (entry := self.table.rows.entry(row)):
            words = set(self.table.rows.hits[row][1:]) & {*range(1, len(entry.sentence.words) + 1)}
            self.preview.show_tree(entry.sentence, words=words)
        else:
            self.preview.show_tree(None)
        self.shown.emit(row)
