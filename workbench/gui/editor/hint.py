"""This is a line of short items, such as the keys that are of use now."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

_BETWEEN = "  ·  "


class HintLine(QLabel):
    """Where the line is short, its last items are left out, and none is cut in the middle."""

    def __init__(self, role: str = "hint") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        items, metrics = self.text().split(_BETWEEN), self.fontMetrics()
        while items[1:] and metrics.horizontalAdvance(_BETWEEN.join(items)) > self.width():
            items.pop()
        text = metrics.elidedText(_BETWEEN.join(items), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)
