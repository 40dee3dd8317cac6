"""The Editor paints the selection, hints and problems on top of a tree."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPainterPath, QPen

from workbench.gui import theme
from workbench.gui.widgets.tree.painting import tint
from workbench.treebank.validation import Problem

_BADGE_HEIGHT = 15.0
#: This is about the width of a digit of a word's number.
_DIGIT = 6.4

Boxes = Mapping[int, QRectF]


def paint_grounds(
    painter: QPainter,
    boxes: Boxes,
    span: Collection[int],
    head: int | None,
    asked: Collection[int],
    focused: bool,
) -> None:
    """The selected words are filled, their head is outlined, and an asked word has a "?"."""
    colors = theme.colors()
    for word in asked:
        painter.setPen(QPen(QColor(colors.warning), 1))
        painter.setBrush(tint(colors.warning, 30))
        painter.drawRoundedRect(boxes[word], 6, 6)
    if head:
        painter.setPen(QPen(tint(colors.accent, 170), 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(boxes[head], 6, 6)
    painter.setPen(QPen(QColor(colors.accent if focused else colors.disabled), 1.5))
    painter.setBrush(QColor(colors.selection))
    for word in span:
        painter.drawRoundedRect(boxes[word], 6, 6)
    for word in asked:
        corner = boxes[word].topLeft()
        _badge(
            painter,
            QRectF(corner.x() - 5, corner.y() - 5, 13, 13),
            "?",
            colors.warning,
            filled=True,
        )


def paint_problems(painter: QPainter, boxes: Boxes, problems: Collection[Problem]) -> None:
    """Put a zigzag under each word with an error, and a straight line under one with a warning."""
    colors, errors = theme.colors(), {problem.word_id for problem in problems if problem.is_error}
    warned = {problem.word_id for problem in problems}
    for word, box in boxes.items():
        if word in errors:
            painter.setPen(QPen(QColor(colors.danger), 1.3))
            teeth = range(int(box.width() // 3))
            painter.drawPolyline(
                [QPointF(box.left() + 1 + 3 * n, box.bottom() + 2.5 * (n % 2)) for n in teeth]
            )
        elif word in warned:
            painter.setPen(QPen(QColor(colors.warning), 2))
            painter.drawLine(box.bottomLeft() + QPointF(3, 2), box.bottomRight() + QPointF(-3, 2))


def paint_passed(
    painter: QPainter, boxes: Boxes, passed: Collection[int], ideas: Collection[int]
) -> None:
    """Put a tick before the number of each passed word, or a dot if there is a better idea."""
    colors = theme.colors()
    for word in passed:
        box = boxes[word]
        left = box.center().x() - _DIGIT * len(str(word)) / 2 - 8
        middle = QPointF(left, box.top() + 2.5 + _BADGE_HEIGHT / 2)
        if word in ideas:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent))
            painter.drawEllipse(middle, 4, 4)
        else:
            painter.setPen(QPen(QColor(colors.muted), 1.3))
            painter.drawPolyline(
                [middle + QPointF(*step) for step in ((-3, 0), (-1, 2.5), (3.5, -3))]
            )


def paint_key(painter: QPainter, left: QPointF, key: str) -> None:
    """Paint a key outside the tree just as it looks inside it."""
    place = QRectF(left.x(), left.y() - _BADGE_HEIGHT / 2, 8 + 6.5 * len(key), _BADGE_HEIGHT)
    _badge(painter, place, key, theme.colors().accent, filled=False)


def paint_badges(painter: QPainter, boxes: Boxes, badges: Mapping[int, str], loud: bool) -> None:
    """Paint the key of each candidate head beside its number, where it hides no text."""
    for word, text in badges.items():
        if word in boxes:
            left = boxes[word].center().x() + _DIGIT * len(str(word)) / 2 + 2
            place = QRectF(left, boxes[word].top() + 2.5, 8 + 6.5 * len(text), _BADGE_HEIGHT)
            _badge(painter, place, text, theme.colors().accent, loud)


def _badge(painter: QPainter, place: QRectF, text: str, colour: str, filled: bool) -> None:
    colors = theme.colors()
    painter.setPen(QPen(QColor(colour), 1))
    painter.setBrush(QColor(colour if filled else colors.surface))
    painter.drawRoundedRect(place, 4, 4)
    font = QGuiApplication.font()
    font.setPixelSize(round(min(place.height(), 18) * 0.72))
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(QColor(colors.on_accent if filled else colour))
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def root_target(view: QRect) -> QRectF:
    """Return where on the view a word is dropped to make it the root."""
    return QRectF(view.left() + 2, 2, view.width() - 4, 22)


def paint_root(painter: QPainter, target: QRectF, chosen: bool) -> None:
    _badge(painter, target, "Drop here to make it the root", theme.colors().accent, chosen)


def paint_new_arc(painter: QPainter, word: QRectF, head: QRectF | QPointF) -> None:
    """Paint the arc that the user is making, from a head or the pointer to the word."""
    end = QPointF(word.center().x(), word.top())
    start = QPointF(head.center().x(), head.top()) if isinstance(head, QRectF) else head
    top = min(start.y(), end.y()) - min(30 + abs(start.x() - end.x()) / 6, 110)
    curve = QPainterPath(start)
    curve.cubicTo(QPointF(start.x(), top), QPointF(end.x(), top), end - QPointF(0, 8))
    colour = QColor(theme.colors().accent)
    painter.strokePath(curve, QPen(colour, 2.5))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([end, end + QPointF(-5, -10), end + QPointF(5, -10)])
