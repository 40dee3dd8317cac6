"""What the window does once a new project is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Notice
from workbench.gui.session import Session
from workbench.learning.catalogue.order import Delivery, Order
from workbench.models.encoder import files
from workbench.project.exchange.starting import NewProject

_BORROW_LATER = "You can work meanwhile. To try again, choose File ▸ Borrow a treebank."
_BEST_LATER = "Standard proposes the trees until you download Best in the Parsers panel."


def begin(
    window: QWidget,
    session: Session,
    new: NewProject,
    order: Order,
    delivery: Delivery,
    import_file: Callable[[Path], object],
) -> None:
    """Open the Editor on the first sentence, which may have to be imported first."""
    session.show_panel("editor")
    session.status(" ".join(line for each in new.reports for line in (each.summary, *each.notes)))
    if new.unread:
        import_file(new.unread)
    notes = [*delivery.failures, _BORROW_LATER] if delivery.failures else []
    if order.needs_encoder and delivery.is_offline:
        notes.append(_BEST_LATER)
    elif order.needs_encoder:
        _fetch_encoder(window, session)
    if notes:
        Notice(window, "The project is made, but a download failed", notes).open()


def _fetch_encoder(window: QWidget, session: Session) -> None:
    def failed(error: Exception) -> None:
        if isinstance(error, WorkbenchError):
            Notice(window, "Best could not be downloaded", [str(error), _BEST_LATER]).open()
        else:
            session.show_error(error)

    session.jobs.start(
        "Getting Best",
        partial(files.fetch, files.DEFAULT_ENCODER),
        lambda _: session.news("Best is downloaded."),
        failed,
        light=True,
    )
