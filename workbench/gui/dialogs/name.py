"""This dialog asks for a person's name."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog
from workbench.gui.widgets import label, named
from workbench.project.person import name_of


class NameDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        offered: Sequence[str],
        then: Callable[[str], object],
    ) -> None:
        super().__init__(parent, title, "OK", width=440)
        self._then = then
        self.name = named(QComboBox(editable=True), "Name")
        self.name.addItems(list(dict.fromkeys(offered)))
        self.fault = label(role="danger", wrap=True)
        self.body.add(label(text, "muted", wrap=True), self.name, self.fault)

    def perform(self) -> None:
        try:
            self._then(name_of(self.name.currentText()))
        except WorkbenchError as error:
            self.fault.setText(str(error))
        else:
            self.accept()
