"""The window's dialogs share this frame."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QVBoxLayout, QWidget

from workbench.gui.jobs import Job
from workbench.gui.widgets import button, label, lines
from workbench.gui.widgets.focus import move_focus, tab_stops


class Dialog(QDialog):
    """A dialog has a title, a `body`, and the buttons `verb` and Cancel, or else only Close.

    It is deleted once it is closed.
    """

    def __init__(self, parent: QWidget, title: str, verb: str = "", width: int = 520) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = lines(label(title, "title", wrap=True), spacing=10)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Cancel if verb else standard.Close)
        self.buttons.rejected.connect(self.reject)
        self._frame = layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(16)
        layout.addLayout(self.body, 1)
        layout.addWidget(self.buttons)
        if verb:
            self.go = button(verb, self.perform, primary=True)
            self.buttons.addButton(self.go, QDialogButtonBox.ButtonRole.AcceptRole)
            # Qt makes a button the default only once it is inside the dialog.
            self.go.setDefault(True)

    def perform(self) -> None:
        """Do what the verb's button says, and call `accept` when the dialog should close."""
        self.accept()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            # Qt does not make room when a label wraps onto more lines.
            needed = self._frame.minimumHeightForWidth(self.width())
            self.resize(self.width(), max(self.height(), needed))
        return super().event(event)

    def open(self) -> None:
        if self.hasHeightForWidth() and not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            # Qt would leave room for the lines that its labels take in a much narrower dialog.
            width = max(self.minimumWidth(), self.sizeHint().width())
            self.resize(width, self.heightForWidth(width))
        if not self.focusWidget():
            # The focus is set before the dialog shows, or else Qt would give it to Cancel, and with
            # it the Enter key.
            self._frame.activate()
            tab_stops(self)[0].setFocus()
        super().open()


class JobDialog(Dialog):
    """Closing this dialog cancels its job, and waits for the job to end."""

    _job: Job | None = None

    def done(self, result: int) -> None:
        if self._job and self._job.running:
            self._job.cancel()
            self._job.finished.connect(self.reject)
        else:
            super().done(result)


class Notice(Dialog):
    """A notice tells the user what a finished job has to say."""

    def __init__(self, parent: QWidget, title: str, notes: Sequence[str]) -> None:
        super().__init__(parent, title)
        self.text = label("\n\n".join(notes), wrap=True)
        self.body.addWidget(self.text)


def form() -> QFormLayout:
    layout = QFormLayout(verticalSpacing=8, horizontalSpacing=14)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout
