"""This dialog sets whether the project is private, and lists what its stand-ins miss."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.figures.tables import Table
from workbench.gui.dialogs.base import Dialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, label
from workbench.project import privacy
from workbench.treebank.leftovers import PrivacyReview
from workbench.treebank.text.direction import isolate


class PrivacyDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Privacy", width=680)
        self._session = session
        self._sentences: list[list[int]] = []
        self.private = QCheckBox("Keep this project private")
        self.private.setChecked(privacy.is_private(session.project))
        self.state = label(role="hint", wrap=True)
        self.originals = QCheckBox(
            "Save pictures and tables with the originals, until it is closed"
        )
        self.originals.setChecked(session.saves_originals)
        self.summary = label("Looking through the sentences…", wrap=True)
        self.table = ResultTable("Left for review", stretch=1)
        self.table.setMinimumHeight(240)
        self.hint = label("Press Enter on a row to open its sentences in the Editor.", "hint")
        self.body.add(
            self.private,
            self.state,
            self.originals,
            label("Left for review", "heading"),
            self.summary,
            self.table,
            self.hint,
            grow=self.table,
        )
        self.private.toggled.connect(self._set_private)
        self.originals.toggled.connect(partial(setattr, session, "saves_originals"))
        self.table.row_activated.connect(self._open)
        self._show_state()
        self._reviewing = Latest(self, session.jobs, "Looking for what is private")
        self._reviewing.request(partial(privacy.review, session.project), self._show_review)
        self.finished.connect(self._reviewing.cancel)

    def _set_private(self, private: bool) -> None:
        privacy.set_private(self._session.project, private)
        self._show_state()

    def _show_state(self) -> None:
        self.state.setText(privacy.describe(self.private.isChecked()))
        self.originals.setEnabled(self.private.isChecked())

    def _show_review(self, review: PrivacyReview) -> None:
        self._sentences = list(review.left.values())
        self.summary.setText(review.summary)
        rows = [(kind, isolate(text), count, id) for kind, text, count, id in review.rows]
        self.table.show_table(Table(review.HEADERS, rows))
        self.hint.setVisible(bool(rows))

    def _open(self, row: int) -> None:
        self._session.edit(self._sentences[row], title="Left for review")
        self.accept()
