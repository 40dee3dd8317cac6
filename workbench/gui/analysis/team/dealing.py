"""In this dialog the user chooses who is to annotate which sentences."""

import re
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.analysis.tab import choice
from workbench.gui.dialogs.base import Dialog, Notice, form
from workbench.gui.session import Session
from workbench.gui.widgets import label, pick_folder
from workbench.learning.sharing import model_to_send
from workbench.progress import Progress
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.team import dealing

_CHOICES = {
    "Unfinished pool sentences": dealing.POOL,
    "Accepted train trees": Filter(Split.TRAIN, Status.ACCEPTED),
    "Accepted dev trees": Filter(Split.DEV, Status.ACCEPTED),
    "Accepted test trees": Filter(Split.TEST, Status.ACCEPTED),
    "Flagged sentences": Filter(flagged=True),
}
_COMMAS = re.compile("[,;،؛，、]")


class DealDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Deal batches to colleagues", "Choose a folder…")
        self._owner, self._session, project = parent, session, session.project
        known = ", ".join(dealing.colleagues(project))
        self.names = QLineEdit(known, placeholderText="Their names, with commas between")
        free = {name: len(dealing.undealt(project, each)) for name, each in _CHOICES.items()}
        self.source = choice("Sentences", [(f"{n} ({free[n]:,} not yet dealt)", n) for n in free])
        self.size_box = QSpinBox(
            minimum=1, maximum=5000, value=dealing.Deal.size, suffix=" sentences, at random"
        )
        self.overlap = QSpinBox(
            maximum=5000, value=dealing.Deal.overlap, suffix=" of those go to everyone"
        )
        self.with_model = QCheckBox("Send my model, to propose trees")
        self.with_model.setChecked(True)
        self.with_trees = QCheckBox("Include my accepted trees, for them to check")
        self.plain = QCheckBox("Write plain CoNLL-U, for another editor")
        self.plain.toggled.connect(self.with_model.setDisabled)
        self.fault = label(role="danger", wrap=True)
        fields = form()
        fields.addRow("Colleagues", self.names)
        fields.addRow("From", self.source)
        fields.addRow("Each gets", self.size_box)
        fields.addRow("Overlap", self.overlap)
        text = "Each colleague gets one file. Agreement is measured on the overlap."
        self.body.add(label(text, "muted", wrap=True), fields)
        self.body.add(self.with_model, self.with_trees, self.plain, self.fault)

    def perform(self) -> None:
        owner, session = self._owner, self._session
        names = [name for name in _COMMAS.split(self.names.text()) if name.strip()]
        source, with_model = _CHOICES[self.source.currentData()], self.with_model.isChecked()
        try:
            plan = dealing.Deal(
                names,
                source,
                size=self.size_box.value(),
                overlap=self.overlap.value(),
                with_trees=self.with_trees.isChecked(),
                plain=self.plain.isChecked(),
            )
        except WorkbenchError as error:
            self.fault.setText(str(error))
            return
        if not (folder := pick_folder(self, "Put the batches in")):
            return

        def work(progress: Progress) -> list[str]:
            model_for = partial(model_to_send, session.project, progress) if with_model else None
            return dealing.deal(session.project, plan, folder, model_for)[1]

        def dealt(notes: list[str]) -> None:
            session.team_changed.emit()
            Notice(owner, "The batches are ready to send", ["\n".join(notes)]).open()

        session.jobs.start("Dealing", work, dealt)
        self.accept()
