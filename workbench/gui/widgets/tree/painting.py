"""This module measures and paints a tree's drawing with Qt."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPainter, QPen

from workbench.figures.trees.drawing import (
    SIZES,
    Arc,
    Drawing,
    Extent,
    Ink,
    PlacedText,
    Point,
    Style,
)
from workbench.gui import theme
from workbench.treebank.text.direction import is_rtl

_REMEMBERED = 20_000
#: These are words of the language, and so take the font of the sentences.
_WORDS = (Style.FORM, Style.SPELLING, Style.LEMMA)
#: A text whose middle is this far outside the view may still reach into it.
_OVERHANG = 180


def tint(colour: str, alpha: int) -> QColor:
    tinted = QColor(colour)
    tinted.setAlpha(alpha)
    return tinted


def _points(line: list[Point]) -> list[QPointF]:
    return [QPointF(x, y) for x, y in line]


class Typesetter:
    """The typesetter holds the fonts of a tree, for one choice of the sentences' font."""

    def __init__(self, text_font: QFont) -> None:
        self.fonts = {}
        growth = text_font.pointSizeF() * 1.45 / SIZES[Style.FORM]
        for style, size in SIZES.items():
            if style in _WORDS:
                font = self.fonts[style] = QFont(text_font)
                font.setPixelSize(round(size * growth))
            else:
                font = self.fonts[style] = QGuiApplication.font()
                font.setFamilies([font.family(), *text_font.families()[1:]])
                font.setPixelSize(round(size))
        self.fonts[Style.TAG].setWeight(QFont.Weight.DemiBold)
        for font in self.fonts.values():
            # Hinted letters change their width with the zoom, and would outgrow their places.
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._metrics = {style: QFontMetricsF(font) for style, font in self.fonts.items()}
        self._measured: dict[tuple[str, Style], tuple[str, Extent]] = {}

    def measure(self, text: str, style: Style) -> Extent:
        return self._set(text, style)[1]

    def _set(self, text: str, style: Style) -> tuple[str, Extent]:
        """Return the text marked with its direction, and the room that its ink takes.

        The ink is measured because scripts such as Nastaliq are much taller than their font's size.
        """
        if (text, style) not in self._measured:
            if len(self._measured) > _REMEMBERED:
                self._measured.clear()
            shown = f"\u2067{text}\u2069" if not text.isascii() and is_rtl(text) else text
            metrics, size = self._metrics[style], self.fonts[style].pixelSize()
            ink = metrics.tightBoundingRect(shown)
            ascent, descent = max(-ink.top(), 0.95 * size), max(ink.bottom(), 0.3 * size)
            extent = Extent(metrics.horizontalAdvance(shown), ascent, descent)
            self._measured[text, style] = shown, extent
        return self._measured[text, style]

    def write(self, painter: QPainter, texts: Iterable[PlacedText], dark: bool) -> None:
        """Texts that look alike are written together: changing the font is slow."""
        alike = defaultdict(list)
        for text in texts:
            alike[text.style, text.ink].append(text)
        for (style, ink), group in alike.items():
            painter.setFont(self.fonts[style])
            painter.setPen(QColor((Ink.TEXT if ink is Ink.ARC else ink).colour(dark)))
            for text in group:
                shown, extent = self._set(text.text, style)
                if text.squeeze < 1:
                    painter.save()
                    painter.translate(text.x, text.y)
                    painter.scale(text.squeeze, 1)
                    painter.drawText(QPointF(-extent.width / 2, 0), shown)
                    painter.restore()
                else:
                    painter.drawText(QPointF(text.x - extent.width / 2, text.y), shown)


def paint_drawing(
    painter: QPainter,
    drawing: Drawing,
    typesetter: Typesetter,
    visible: QRectF,
    selected: str = "",
    moved: Collection[str] = (),
) -> None:
    """Paint what lies in `visible`. The arcs of the `selected` and `moved` words stand out."""
    dark, colors = theme.is_dark(), theme.colors()
    left, right = visible.left() - _OVERHANG, visible.right() + _OVERHANG
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(Ink.MOVED.colour(dark)))
    for box in drawing.highlights:
        painter.drawRoundedRect(QRectF(*box), 3, 3)
    painter.setPen(QPen(tint(colors.muted, 150), 1))
    for rule in drawing.rules:
        painter.drawPolyline(_points(rule))
    arcs = [arc for arc in drawing.arcs if _reaches(arc, left, right)]
    glows = {selected: tint(colors.accent, 70)} | dict.fromkeys(
        moved, QColor(Ink.MOVED.colour(dark))
    )
    for arc in arcs:
        _paint_line(painter, arc, arc.link.ink.colour(dark), glows.get(arc.link.dependent))
    labelled = [arc for arc in arcs if left < arc.label.x < right]
    paper = QColor(colors.surface)
    for arc in labelled:
        ground = [paper, *filter(None, [glows.get(arc.link.dependent)])]
        _paint_label_ground(painter, arc, arc.link.ink.colour(dark), ground)
    texts = [text for text in drawing.texts if left < text.x < right]
    typesetter.write(painter, [*texts, *(arc.label for arc in labelled)], dark)


def _reaches(arc: Arc, left: float, right: float) -> bool:
    ends = (arc.line[0][0], arc.line[-1][0]) if arc.line else (arc.label.x,)
    return max(ends) > left and min(ends) < right


def _paint_line(painter: QPainter, arc: Arc, colour: str, glow: QColor | None) -> None:
    line = _points(arc.line)
    if glow:
        painter.setPen(QPen(glow, 6, c=Qt.PenCapStyle.FlatCap))
        painter.drawPolyline(line)
    pen = QPen(QColor(colour), arc.link.width, c=Qt.PenCapStyle.FlatCap)
    if arc.link.dashes:
        pen.setDashPattern(list(arc.link.dashes))
    painter.setPen(pen)
    painter.drawPolyline(line)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(_points(arc.arrow))


def _paint_label_ground(painter: QPainter, arc: Arc, colour: str, ground: list[QColor]) -> None:
    box = QRectF(*arc.box)
    painter.setPen(QPen(QColor(colour), 1) if arc.link.strong else QPen(Qt.PenStyle.NoPen))
    for coat in ground:
        painter.setBrush(coat)
        painter.drawRoundedRect(box, 4, 4)
    if bar := _points(arc.bar):
        painter.setPen(QPen(tint(colour, 45), 2, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(bar[0], QPointF(box.right() - 3, bar[0].y()))
        painter.setPen(QPen(tint(colour, 190), 2, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(bar[0], bar[1])
