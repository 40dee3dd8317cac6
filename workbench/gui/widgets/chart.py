"""A matplotlib chart is drawn in the background, so that the window never waits for it."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui import theme
from workbench.gui.jobs import Latest
from workbench.gui.widgets.basics import action
from workbench.gui.widgets.pickers import pick_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.gui.session import Session

Draw = Callable[[bool], "Figure"]

_DPI = 96
_FADED = 0.2
# matplotlib shares its font caches between figures, so charts are drawn one at a time.
_DRAWING = threading.Lock()


class ChartView(QWidget):
    """This shows `draw(dark)`. That function runs in a thread, so it must not touch widgets."""

    #: This carries a click inside the chart's first axes, in data coordinates.
    clicked = Signal(float, float)

    def __init__(self, session: "Session", name: str = "Chart") -> None:
        super().__init__()
        self._session = session
        self._draw: Draw | None = None
        self._to_save: Draw | None = None
        self._image = QImage()
        self._stale = False
        #: This is the figure on show, once it has been drawn.
        self.figure: Figure | None = None
        self._drawing = Latest(self, session.jobs, "Drawing a chart", delay=60)
        self._drawing.ended.connect(lambda: self.update())
        self.save_action = action(self, "Save chart as…", self.save_as, icon="export")
        self.save_action.setEnabled(False)
        self.addAction(self.save_action)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setAccessibleName(name)
        self.setMinimumSize(240, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        session.appearance_changed.connect(self._invalidate)

    def show_chart(self, draw: Draw | None, to_save: Draw | None = None) -> None:
        """`to_save` draws it for a file, if that differs from what is shown."""
        self._draw, self._to_save = draw, to_save or draw
        self._drawing.cancel()
        self.save_action.setEnabled(draw is not None)
        self.figure = None
        if draw is None:
            self._image = QImage()
        self._invalidate()

    def save_as(self) -> None:
        draw = self._to_save
        filters = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
        path = pick_output(self, "Save chart", f"{self.accessibleName()}.pdf", filters)
        if not (path and draw):
            return

        def save(_: object) -> None:
            from workbench.figures.save import save_figure

            with _DRAWING:
                is_dark = False
                save_figure(draw(is_dark), path)

        self._session.write_file("Saving the chart", path, save)

    def sizeHint(self) -> QSize:
        return QSize(520, 320)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._invalidate()

    def paintEvent(self, event: QPaintEvent) -> None:
        # Starting from a repaint means that a hidden chart costs nothing.
        if self._stale:
            self._redraw()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            # Until it is replaced, the last chart must not be read as the new one.
            painter.setOpacity(1 if self.figure else _FADED)
            painter.drawImage(self.rect(), self._image)
            painter.setOpacity(1)
            if self._drawing.busy and not self.figure:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.figure and self.figure.axes and event.button() == Qt.MouseButton.LeftButton:
            across, down = event.position().x() / self.width(), event.position().y() / self.height()
            point = self.figure.transFigure.transform((across, 1 - down))
            axes = self.figure.axes[0]
            if axes.bbox.contains(*point):
                self.clicked.emit(*map(float, axes.transData.inverted().transform(point)))

    def _invalidate(self) -> None:
        self._stale = True
        self.update()

    def _redraw(self) -> None:
        self._stale = False
        if draw := self._draw:
            dark, size, scale = theme.is_dark(), self.size(), self.devicePixelRatioF()
            self._drawing.request(lambda _: _render(draw, dark, size, scale), self._show)

    def _show(self, drawn: "tuple[Figure, QImage]") -> None:
        self.figure, self._image = drawn


def _render(draw: Draw, dark: bool, size: QSize, scale: float) -> "tuple[Figure, QImage]":
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with _DRAWING:
        figure = draw(dark)
        figure.set_dpi(_DPI * scale)
        figure.set_size_inches(size.width() / _DPI, size.height() / _DPI)
        figure.set_facecolor("none")
        for axes in figure.axes:
            axes.set_facecolor("none")
        pixels, (width, height) = FigureCanvasAgg(figure).print_to_buffer()
    return figure, QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy()
