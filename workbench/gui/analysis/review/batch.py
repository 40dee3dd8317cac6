"""Choosing the sentences that a colleague is to annotate."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from workbench.gui.analysis.tab import choice
from workbench.gui.dialogs.base import Dialog
from workbench.gui.session import Session
from workbench.gui.widgets import label, pick_output
from workbench.gui.widgets.pickers import CONLLU
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange import annotators
from workbench.wording import counted

_CHOICES = {
    "Accepted train trees": Filter(Split.TRAIN, Status.ACCEPTED),
    "Accepted dev trees": Filter(Split.DEV, Status.ACCEPTED),
    "Accepted test trees": Filter(Split.TEST, Status.ACCEPTED),
    "Pool sentences not yet begun": Filter(Split.POOL, (Status.RAW, Status.AUTOMATIC)),
    "Flagged sentences": Filter(flagged=True),
}


class BatchDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export a batch for a colleague", "Export…")
        self._session = session
        self.source = choice(
            "Sentences",
            [(f"{name} ({len(session.project.ids(f)):,})", name) for name, f in _CHOICES.items()],
        )
        self.size_box = QSpinBox(minimum=1, maximum=5000, value=50, suffix=" sentences, at random")
        self.with_trees = QCheckBox("Include my accepted trees, for them to check")
        form = QFormLayout()
        form.addRow("From", self.source)
        form.addRow("At most", self.size_box)
        self.body.add(form, self.with_trees)
        text = "To measure agreement, leave your trees out, so that each of you works alone."
        self.body.addWidget(label(text, "muted", wrap=True))

    def perform(self) -> None:
        session, chosen = self._session, _CHOICES[self.source.currentData()]
        size, with_trees = self.size_box.value(), self.with_trees.isChecked()
        if path := pick_output(self, "Export a batch", "batch.conllu", CONLLU):
            session.jobs.start(
                "Exporting the batch",
                lambda _: annotators.export_batch(session.project, chosen, path, size, with_trees),
                lambda count: session.status(f"Wrote {counted(count)} to {path.name}."),
            )
            self.accept()
