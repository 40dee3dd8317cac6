"""This dialog asks for one spelling entry."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog
from workbench.gui.session import Session
from workbench.gui.widgets import label, named


class SpellingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        store: Callable[[str, str], object],
        form: str = "",
        correct: str = "",
    ) -> None:
        """`store` is given the form and its right spelling, and may refuse them."""
        super().__init__(parent, "A spelling", "Save", width=440)
        self._store = store
        self.form = named(QLineEdit(form), "As it is written")
        self.correct = named(QLineEdit(correct), "Right spelling")
        self.fault = label(role="danger", wrap=True)
        self.fault.hide()
        fields = QFormLayout()
        for line in (self.form, self.correct):
            line.setFont(session.preferences.text_font())
            fields.addRow(line.accessibleName(), line)
        self.body.addLayout(fields)
        hint = "Either may hold spaces, so as to split or to join words."
        self.body.addWidget(label(hint, "muted", wrap=True))
        self.body.addWidget(self.fault)
        if form:
            self.correct.setFocus()
            self.correct.selectAll()

    def perform(self) -> None:
        try:
            self._store(self.form.text(), self.correct.text())
        except WorkbenchError as error:
            self.fault.setText(str(error))
            self.fault.show()
        else:
            self.accept()
