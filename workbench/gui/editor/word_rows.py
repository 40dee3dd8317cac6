"""These functions fit words of any script into the rows of the Editor's tables."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

#: A row has at most so many pixels for each point of its font, whose own lines may be very tall.
_TALLEST = 2.8


def row_height(text_font: QFont, plain: QFont) -> int:
    tall = min(QFontMetrics(text_font).height(), round(_TALLEST * text_font.pointSizeF()))
    return max(QFontMetrics(plain).height() + 4, tall)


def draw_in_row(painter: QPainter, cell: QRect, text: str) -> None:
    """Draw a cell's text. A word too tall for the usual baseline, as in Nastaliq, is moved in."""
    room, metrics = cell.adjusted(6, 0, -2, 0), painter.fontMetrics()
    if len(text) > 6:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
    ink = metrics.tightBoundingRect(text)
    baseline = (cell.height() + metrics.capHeight()) // 2
    baseline = max(min(baseline, cell.height() - ink.bottom() - 1), -ink.top())
    painter.drawText(room.left(), cell.top() + baseline, text)
