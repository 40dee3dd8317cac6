"""A viewport scrolls and zooms a tree's drawing."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from workbench.figures.trees.drawing import Box, Dependency, Drawing
from workbench.figures.trees.page import READABLE, ROOMY
from workbench.gui import theme
from workbench.gui.session import Session
from workbench.gui.widgets.tree.painting import Typesetter, paint_drawing

SMALLEST, _LARGEST = 0.1, 4.0
#: What is scrolled into view keeps this many pixels from the edge.
_EDGE = 24
ZOOM_STEP = 1.15


class TreeViewport(QAbstractScrollArea):
    """A subclass gives the drawing in `lay_out`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.drawing = Drawing()
        self.rtl = False
        #: This is true if the drawing starts at its top, and false if at the words under its arcs.
        self.reads_downwards = False
        self.scale = 1.0
        #: This is the zoom that the user has fixed, if any.
        self.zoom: float | None = None
        #: This is true if she wants each tree whole, however small that makes it.
        self.whole = False
        self.typesetter = Typesetter(session.preferences.text_font())
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.horizontalScrollBar().setSingleStep(40)
        self.verticalScrollBar().setSingleStep(24)
        session.appearance_changed.connect(self._restyle)

    def lay_out(self) -> Drawing:
        raise NotImplementedError

    def room(self) -> tuple[float, float]:
        """Return the view's width and height, which stay the same when a scroll bar comes."""
        size = self.maximumViewportSize()
        width = size.width() - self.verticalScrollBar().sizeHint().width()
        return max(width, 1), max(size.height(), 1)

    def redraw(self) -> None:
        """Lay the tree out again, keeping its start where it is on the screen."""
        self.drawing = self.lay_out()
        self._rescale()

    def _restyle(self) -> None:
        self.typesetter = Typesetter(self.session.preferences.text_font())
        self.redraw()

    def set_zoom(self, zoom: float | None) -> None:
        """Set a fixed zoom, or with None let the zoom suit each tree."""
        middle = self.to_drawing(QRectF(self.viewport().rect()).center())
        self.zoom = zoom and min(max(zoom, SMALLEST), _LARGEST)
        self.redraw()
        self.horizontalScrollBar().setValue(
            round(middle.x() * self.scale - self.viewport().width() / 2)
        )

    def toggle_fit(self) -> None:
        """Show trees whole however small that makes them, or go back to the automatic zoom."""
        self.whole = not self.whole and self.zoom is None and self._fitting() < 0.99 * self.scale
        self.set_zoom(None)

    def _fitting(self) -> float:
        width, height = self.room()
        return min(width / (self.drawing.width + 1), height / (self.drawing.height + 1))

    def automatic_scale(self) -> float:
        """A tree shrinks by itself to fit, but only as far as it stays easy to read."""
        return min(max(self._fitting(), 0.001 if self.whole else READABLE), ROOMY)

    def _rescale(self) -> None:
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        from_right, from_bottom = across.maximum() - across.value(), down.maximum() - down.value()
        self.scale = self.zoom or self.automatic_scale()
        room = self.viewport().size()
        across.setRange(0, max(0, int(self.drawing.width * self.scale) - room.width()))
        down.setRange(0, max(0, int(self.drawing.height * self.scale) - room.height()))
        across.setPageStep(room.width())
        down.setPageStep(room.height())
        if self.rtl:
            across.setValue(across.maximum() - from_right)
        if not self.reads_downwards:
            down.setValue(down.maximum() - from_bottom)
        self.viewport().update()

    def scroll_to_start(self) -> None:
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        across.setValue(across.maximum() if self.rtl else 0)
        down.setValue(0 if self.reads_downwards else down.maximum())

    def reveal(self, name: str) -> None:
        """Scroll as little as brings a word, and some of its neighbours, into view."""
        if name in self.drawing.words:
            box, bar = self.drawing.words[name], self.horizontalScrollBar()
            room = self.viewport().width()
            x = box.centre[0] * self.scale
            bar.setValue(round(min(max(bar.value(), x - 0.7 * room), x - 0.3 * room)))
            if self.reads_downwards:
                bar, room = self.verticalScrollBar(), self.viewport().height()
                top, bottom = box.y * self.scale, (box.y + box.height) * self.scale
                bar.setValue(round(min(max(bar.value(), bottom + 8 - room), top - 0.3 * room)))
                self.scroll_into_view(box)

    def turn_to(self, box: Box) -> None:
        """Scroll so that the view starts at this part of the drawing, and shows what follows it."""
        across, scale = self.horizontalScrollBar(), self.scale
        if self.rtl:
            across.setValue(round((box.x + box.width) * scale) + _EDGE - self.viewport().width())
        else:
            across.setValue(round(box.x * scale) - _EDGE)
        # Other arcs of the same line may stand higher than this one.
        self.verticalScrollBar().setValue(round(box.y * scale - self.viewport().height() / 4))
        self.scroll_into_view(box)

    def scroll_into_view(self, box: Box) -> None:
        """Scroll as little as brings all of this part of the drawing into view."""
        for bar, start, size in (
            (self.horizontalScrollBar(), box.x, box.width),
            (self.verticalScrollBar(), box.y, box.height),
        ):
            least = (start + size) * self.scale - bar.pageStep()
            bar.setValue(round(min(max(bar.value(), least), start * self.scale)))

    def to_screen(self) -> QTransform:
        """Map the drawing to the view. A tree smaller than the view stands in its middle."""
        width, height = self.room()
        x = max(0, width - self.drawing.width * self.scale) // 2
        y = max(0, height - self.drawing.height * self.scale) // 2
        x, y = x - self.horizontalScrollBar().value(), y - self.verticalScrollBar().value()
        return QTransform(self.scale, 0, 0, self.scale, x, y)

    def to_drawing(self, point: QPointF) -> QPointF:
        return self.to_screen().inverted()[0].map(point)

    def word_at(self, point: QPointF) -> str:
        """Return the ID of the row under a point of the view, or "" if there is none."""
        at = self.to_drawing(point)
        boxes = self.drawing.words.items()
        return next((n for n, box in boxes if QRectF(*box).adjusted(-4, 0, 4, 0).contains(at)), "")

    def link_at(self, point: QPointF) -> Dependency | None:
        """Return the dependency whose label is under a point of the view."""
        at = self.to_drawing(point)
        return next((arc.link for arc in self.drawing.arcs if QRectF(*arc.box).contains(at)), None)

    def row_at(self, point: QPointF) -> str:
        """Return the ID of the row whose word or label is under a point of the view, or ""."""
        link = self.link_at(point)
        return link.dependent if link else self.word_at(point)

    def paint(self, painter: QPainter, visible: QRectF) -> None:
        paint_drawing(painter, self.drawing, self.typesetter, visible)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.colors().surface))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            painter.setTransform(transform := self.to_screen())
            self.paint(painter, transform.inverted()[0].mapRect(QRectF(event.rect())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rescale()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.set_zoom(self.scale * ZOOM_STEP ** (turn.y() / 120))
        elif not turn.x() and not self.verticalScrollBar().maximum():
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() + (turn.y() if self.rtl else -turn.y()))
        else:
            super().wheelEvent(event)
