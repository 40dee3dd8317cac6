"""This dialog exports a set, a status, the table's sentences or a search's."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.gui.corpus.table import title_of
from workbench.gui.dialogs.base import Dialog, Notice, form
from workbench.gui.session import Session
from workbench.gui.widgets import combo, label, pick_output
from workbench.project import privacy
from workbench.project.entry import EVERYTHING, Filter, Split, Status
from workbench.project.exchange import exporting
from workbench.project.exchange.destination import check_destination
from workbench.project.exchange.exporting import SILVER, Exported, ExportOptions, Format
from workbench.wording import counted

_FORMATS = {
    Format.CONLLU: ("CoNLL-U", ".conllu"),
    Format.CONLLX: ("CoNLL-X, for MaltParser and MaltEval", ".conll"),
    Format.TEXT: ("Plain text, a sentence on each line", ".txt"),
}
_SETS = {
    Split.TRAIN: "The accepted trees of train",
    Split.DEV: "The accepted trees of dev",
    Split.TEST: "The accepted trees of test",
    Split.POOL: "The pool",
}
#: The keys say whether the project is private, and whether this export has stand-ins.
_CONSEQUENCES = {
    (False, False): "",
    (False, True): "The project becomes private: later exports get the same stand-ins.",
    (True, True): "The project is private.",
    (True, False): "The project is private, but this file will hold the originals.",
}


class ExportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        listed: Filter,
        matched: Sequence[int],
        source: Path | None,
    ) -> None:
        """`listed` is the table's filter, `matched` the last search, `source` the open file."""
        super().__init__(parent, "Export", "Export…")
        self._parent, self._session = parent, session
        self._inputs = [source] if source else []
        titles = {str(Status.ACCEPTED): "All accepted trees: train, dev and test"}
        titles |= {str(split): title for split, title in _SETS.items()}
        titles |= {SILVER: "The silver treebank (automatic trees)"}
        self._filters = {str(status): Filter(status=status) for status in Status}
        for status in Status:
            titles.setdefault(str(status), f"Every set: {title_of(status).lower()} sentences")
        titles["all"] = "Every sentence"
        self._filters["all"] = EVERYTHING
        if listed != EVERYTHING and listed.split != Split.BORROWED:
            titles["listed"] = "The sentences that the table's filters show"
            self._filters["listed"] = listed
        if matched:
            titles["matches"] = "The sentences that the search found"
            self._filters["matches"] = Filter(ids=matched)
        self.what = combo("Sentences", titles)
        self.format = combo("Format", {str(key): title for key, (title, _) in _FORMATS.items()})
        self.anonymise = QCheckBox("Replace user names, URLs and phone numbers")
        self._is_private = privacy.is_private(session.project)
        self.anonymise.setChecked(self._is_private)
        self.consequence = label(role="hint", wrap=True)
        self.count = label(role="hint")
        fields = form()
        fields.addRow("Sentences", self.what)
        fields.addRow("", self.count)
        fields.addRow("Format", self.format)
        fields.addRow("", self.anonymise)
        fields.addRow("", self.consequence)
        self.body.addLayout(fields)
        self.anonymise.toggled.connect(self._explain)
        self._explain()
        self.what.currentIndexChanged.connect(self._count)
        self._count()

    def perform(self) -> None:
        name, project = self.what.currentData(), self._session.project
        style = ExportOptions(
            Format(self.format.currentData()), anonymise=self.anonymise.isChecked()
        )
        title, suffix = _FORMATS[style.format]
        filters = f"{title.partition(',')[0]} (*{suffix})"
        path = pick_output(self, "Export", name + suffix, filters, self._inputs)
        if path is None:
            return
        check_destination(project, path, style)
        if name in self._filters:
            work = partial(exporting.export_entries, project, self._filters[name], path)
        else:
            work = partial(exporting.export_set, project, name, path)
        done = partial(tell, self._parent, self._session)
        self._session.jobs.start("Exporting", partial(work, style=style), done)
        self.accept()

    def _explain(self) -> None:
        self.consequence.setText(_CONSEQUENCES[self._is_private, self.anonymise.isChecked()])

    def _count(self) -> None:
        name, project = self.what.currentData(), self._session.project
        if name == SILVER:
            self.count.setText("Made in the Iterations panel. Each tree is marked as not gold.")
            self.go.setEnabled(True)
            return
        count = len(project.ids(self._filters.get(name) or exporting.set_filter(Split(name))))
        self.count.setText(counted(count))
        self.go.setEnabled(count > 0)


def tell(parent: QWidget, session: Session, report: Exported) -> None:
    session.status(report.summary)
    if report.notes:
        Notice(parent, f"Exported {counted(report.count)}", report.notes).open()
