"""This dialog borrows treebanks of the catalogue into an open project."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.ordering import OrderDialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import button, column_in, label, row
from workbench.learning.catalogue.offer import learning_time, suggestions_for
from workbench.learning.catalogue.order import Delivery, Order
from workbench.learning.choices import choice_of
from workbench.learning.training import project_recipe
from workbench.project.exchange.importing import Imported

_ABOUT = (
    "These are from Universal Dependencies, the most helpful first. Borrowed trees teach the "
    "model, and never become part of your treebank."
)


class BorrowDialog(OrderDialog):
    def __init__(self, parent: QWidget, session: Session, browse: Callable[[bool], object]) -> None:
        """`browse` borrows a file of the user's instead, or with True a folder."""
        super().__init__(parent, session.jobs, "Borrow a treebank", "Borrow…", rows=9)
        self._session, self._browse = session, browse
        self.time = label(role="hint")
        self.from_file = button("From a file…", partial(self._from_disk, folder=False))
        self.from_folder = button("From a folder…", partial(self._from_disk, folder=True))
        below = row(self.time, self.from_file, self.from_folder, grow=self.time)
        column_in(self.fields, label(_ABOUT, "muted"), self.treebanks, below, spacing=10)
        self.treebanks.ticks_changed.connect(self._show_ticks)
        self._show_ticks()
        looking = Latest(self, session.jobs, "Looking in the catalogue")
        looking.request(
            lambda _: suggestions_for(session.project), self.treebanks.offer, self._failed
        )
        self.finished.connect(looking.cancel)

    def perform(self) -> None:
        if order := self._agreed(Order(self.treebanks.treebanks())):
            self._download(order, self._delivered)

    def _from_disk(self, folder: bool) -> None:
        self.accept()
        self._browse(folder)

    def _show_ticks(self) -> None:
        ticked = self.treebanks.treebanks()
        with_best = choice_of(project_recipe(self._session.project)) == "best"
        self.time.setText(learning_time(ticked, with_best))
        self.go.setEnabled(bool(ticked))

    def _delivered(self, delivery: Delivery) -> None:
        if delivery.folders:
            work = partial(delivery.borrow, self._session.project)
            self._run("Borrowing", work, partial(self._borrowed, delivery))
        else:
            self._show_fault("\n".join(delivery.failures))

    def _borrowed(self, delivery: Delivery, reports: list[Imported]) -> None:
        summary = " ".join(report.summary for report in reports)
        notes = [*delivery.failures, *(note for report in reports for note in report.notes)]
        self._session.status(summary)
        self.accept()
        if notes and (parent := self.parentWidget()):
            Notice(parent, summary.rstrip("."), notes).open()
