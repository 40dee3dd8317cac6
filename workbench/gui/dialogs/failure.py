"""Errors are shown as messages. Unexpected ones also go to a log, and the window stays up."""

import contextlib
import traceback
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog
from workbench.gui.preferences import APPLICATION
from workbench.gui.widgets import label, named

_LOG_BYTES = 1_000_000
_SHORT_LINES = 4


def log_path() -> Path:
    return user_log_path(APPLICATION) / "workbench.log"


def report(parent: QWidget, error: BaseException | str) -> None:
    """Show an error without blocking. An open report takes the errors that follow it."""
    if isinstance(error, WorkbenchError | str):
        title, message, details = "That could not be done", str(error), ""
        if message.count("\n") >= _SHORT_LINES:
            message, details = "", message
    else:
        title, details = "Something went wrong", "".join(traceback.format_exception(error))
        message = "This is a fault in the workbench. The edits that you have made are saved."
        # With a full disk there is no log, but the message still shows.
        with contextlib.suppress(OSError):
            _log(details)
            message += f" To report it, send the file {log_path()}."
    shown = [each for each in parent.window().findChildren(FailureDialog) if each.isVisible()]
    if shown:
        shown[0].add(details or message)
    else:
        FailureDialog(parent, title, message, details).open()


def _log(text: str) -> None:
    path = log_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > _LOG_BYTES:
        path.replace(path.with_suffix(".old.log"))
    with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{text}\n")


class FailureDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, message: str, details: str) -> None:
        super().__init__(parent, title, width=560)
        self.message = label(message, wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = named(QPlainTextEdit(details, readOnly=True), "Details")
        self.body.add(self.message, self.details, grow=self.details)
        self.message.setVisible(bool(message))
        self.details.setVisible(bool(details))

    def add(self, text: str) -> None:
        if text != self.message.text() and text not in self.details.toPlainText():
            self.details.appendPlainText(text)
            self.details.show()
