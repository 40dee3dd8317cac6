"""The grid's header names each feature, and lists its values with their keys."""

import math
from collections.abc import Collection

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView

from workbench.annotation.morphology.grid import FeatureKeys
from workbench.gui import theme
from workbench.gui.widgets.table import LEFT

#: A feature with more values than this lists them side by side.
_MOST_LINES = 6
#: These are in pixels: the space before a text, and the space between a key and its value.
_MARGIN, _GAP = 6, 5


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
