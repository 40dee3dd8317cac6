"""The grid's headers stay in sight: each feature's values with their keys, and the words."""

import math
from collections.abc import Collection

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView

from workbench.annotation.morphology.grid import FeatureKeys
from workbench.gui import theme
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.word_rows import draw_in_row, row_height
from workbench.gui.widgets.table import LEFT

#: A feature with more values than this lists them side by side.
_MOST_LINES = 6
#: These are in pixels: the space before a text, and the space between a key and its value.
_MARGIN, _GAP = 6, 5
#: This is the room for a word's number, and the most room for its form.
_NUMBER, _WIDEST_FORM = 28, 170


class KeysHeader(QHeaderView):
    """The values that the selected word's tag has never had are faint."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        #: This holds each feature's values, each with the name of its key.
        self.values: dict[str, dict[str, str]] = {}
        self._usual: Collection[str] = ()

    def show_keys(self, in_use: FeatureKeys) -> None:
        self.values = {name: {} for name in in_use.names}
        for feature, key in sorted(in_use.keys.items()):
            name, _, value = feature.partition("=")
            self.values[name][value] = f"⇧{key}" if key.isupper() else key.upper() or "+"
        self.updateGeometry()
        self.geometriesChanged.emit()

    def show_usual(self, features: Collection[str]) -> None:
        self._usual = features
        self.viewport().update()

    @property
    def _bold(self) -> QFont:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _widths(self, name: str) -> tuple[int, int]:
        """Return the room for one of this feature's keys, and for a key with its value."""
        values = self.values[name]
        key = _GAP + max(map(QFontMetrics(self._bold).horizontalAdvance, values.values()))
        return key, key + max(map(self.fontMetrics().horizontalAdvance, values)) + _MARGIN

    def width_needed(self, title: str) -> int:
        width = QFontMetrics(self._bold).horizontalAdvance(title)
        if title in self.values:
            lists = math.ceil(len(self.values[title]) / _MOST_LINES)
            width = max(width, lists * self._widths(title)[1] - _MARGIN)
        return width

    def sizeHint(self) -> QSize:
        lines = 1 + min(max(map(len, self.values.values()), default=0), _MOST_LINES)
        return QSize(self.length(), lines * self.fontMetrics().height() + 2 * _MARGIN)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        colors, height = theme.colors(), self.fontMetrics().height()
        title = self.model().headerData(section, self.orientation())

        def write(text: str, line: int, indent: int, colour: str, font: QFont) -> None:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            left, top = rect.left() + _MARGIN + indent, rect.top() + _MARGIN + line * height
            painter.drawText(QRect(left, top, rect.right() - left, height), LEFT, text)

        painter.fillRect(rect, QColor(colors.window))
        painter.setPen(QColor(colors.border))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        write(title, 0, 0, colors.text, self._bold)
        for place, (value, key) in enumerate(self.values.get(title, {}).items()):
            (side, line), (for_key, for_both) = divmod(place, _MOST_LINES), self._widths(title)
            is_usual, indent = f"{title}={value}" in self._usual, side * for_both
            write(key, line + 1, indent, colors.accent if is_usual else colors.muted, self._bold)
            colour = colors.text if is_usual else colors.muted
            write(value, line + 1, indent + for_key, colour, self.font())


class WordsHeader(QHeaderView):
    def __init__(self, state: EditorState) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._state = state
        self._text_font = QFont()
        self._forms: tuple[str, ...] = ()
        self.setMinimumSectionSize(0)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setSectionsClickable(True)

    def show_words(self, text_font: QFont) -> None:
        self._text_font, self._forms = text_font, self._state.sentence.forms
        self.setDefaultSectionSize(row_height(text_font, self.font()))
        widest = max(map(QFontMetrics(text_font).horizontalAdvance, self._forms))
        self.setFixedWidth(_NUMBER + min(widest, _WIDEST_FORM) + 3 * _MARGIN)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        colors, is_selected = theme.colors(), section + 1 in self._state.span
        painter.fillRect(rect, QColor(colors.selection if is_selected else colors.window))
        painter.setFont(self.font())
        painter.setPen(QColor(colors.muted))
        draw_in_row(painter, rect, str(section + 1))
        painter.setFont(self._text_font)
        painter.setPen(QColor(colors.text))
        draw_in_row(painter, rect.adjusted(_NUMBER, 0, 0, 0), self._forms[section])
