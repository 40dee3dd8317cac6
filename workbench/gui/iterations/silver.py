"""In this tab the user makes the silver treebank, and chooses how sure its trees must be."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from workbench.errors import WrongEncoding
from workbench.experiments import silver
from workbench.gui.corpus.exporting import tell
from workbench.gui.dialogs.encoding import EncodingDialog
from workbench.gui.panel import SPACING, Panel
from workbench.gui.runner import Runner
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    ChartView,
    EmptyState,
    button,
    column_in,
    label,
    named,
    pick_file,
    pick_output,
    row,
    stacked,
)
from workbench.gui.widgets.pickers import CONLLU
from workbench.project.exchange import exporting
from workbench.project.exchange.destination import check_destination
from workbench.project.exchange.source import InputFile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ABOUT = (
    "A silver treebank is raw posts that the project's model has tagged and parsed. "
    "Nobody has checked its trees, so each is marked with its origin and confidence."
)


def _draw(made: silver.SilverOrigin, every: list[float], chosen: float, dark: bool) -> "Figure":
    from workbench.figures.charts.curves import learning_curves

    curves = silver.trade_off(made, every)
    return learning_curves(curves, "Least confidence (%)", dark, "Per cent", 100 * chosen)


class SilverView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._made: silver.SilverOrigin | None = None
        self._every: list[float] = []
        self.from_pool = button("Make from the pool", lambda: self._build(None))
        self.from_file = button("Make from a file of posts…", self._build_from_file)
        self.export = button("Export…", self._export, primary=True, icon="export")
        self._origin = label(role="muted")
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Least confidence")
        self.slider.setMaximum(100)
        self.slider.valueChanged.connect(self._show_estimate)
        self.slider.valueChanged.connect(self._keep)
        self.slider.sliderReleased.connect(self._keep)
        self._threshold = label()
        self.estimate = label(role="heading", wrap=True)
        self.notes = label(role="warning", wrap=True)
        self._chart = ChartView(session, "Silver trees by confidence")
        self._chart.clicked.connect(lambda x, _: self.slider.setValue(round(x)))
        card = Card()
        sure = row(label("Keep trees at least this sure"), self.slider, self._threshold)
        card.body.add(self.estimate, self.notes, sure, self._chart, grow=self._chart)
        self._pages = stacked(EmptyState("No silver treebank yet", _ABOUT), card)
        top = row(self.from_pool, self.from_file, self._origin, None, self.export)
        column_in(self, top, self._pages, grow=self._pages, spacing=SPACING)
        Runner.of(session).changed.connect(self._renew)

    def activated(self) -> None:
        self._made = made = silver.source(self.session.project)
        self._pages.setCurrentIndex(1 if made else 0)
        self.export.setVisible(bool(made))
        if made:
            self._every = silver.confidences(self.session.project)
            self._origin.setText(f"From {made.posts or 'the pool'}, by {made.model}")
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(100 * made.threshold))
            self._show_estimate()

    def _renew(self) -> None:
        if self.isVisible():
            self.activated()

    @property
    def _chosen(self) -> float:
        return self.slider.value() / 100

    def _show_estimate(self) -> None:
        if self._made:
            self._threshold.setText(f"{self.slider.value()}%")
            estimate = silver.estimate(self._made, self._every, self._chosen)
            self.estimate.setText(str(estimate))
            self.notes.setText(estimate.notes)
            self.notes.setVisible(bool(estimate.notes))
            self._chart.show_chart(partial(_draw, self._made, self._every, self._chosen))

    def _keep(self) -> None:
        if not self.slider.isSliderDown():
            silver.keep_above(self.session.project, self._chosen)

    def _build_from_file(self) -> None:
        if path := pick_file(self, "Raw posts"):
            self._build(path)

    def _build(self, posts: Path | None, encoding: str = "utf-8") -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, WrongEncoding):
                EncodingDialog(self, error, partial(self._build, posts)).open()
            else:
                self.session.show_error(error)

        source = InputFile(posts, encoding) if posts else None
        build = partial(silver.build, self.session.project, source, self._chosen)
        job = self.session.jobs.start("Making the silver treebank", build, on_error=failed)
        self._allow(allowed=False)
        job.finished.connect(partial(self._allow, allowed=True))
        job.finished.connect(self.activated)

    def _allow(self, allowed: bool) -> None:
        for part in (self.from_pool, self.from_file, self.export, self._pages):
            part.setEnabled(allowed)

    def _export(self) -> None:
        if path := pick_output(self, "Export the silver treebank", "silver.conllu", CONLLU):
            check_destination(self.session.project, path, exporting.DEFAULT)
            export = partial(exporting.export_set, self.session.project, exporting.SILVER, path)
            self.session.jobs.start("Exporting", export, partial(tell, self, self.session))
