"""In this dialog the user accepts or declines facts from a colleague, a model or the folder."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from workbench.figures.tables import Table
from workbench.gui.dialogs.base import JobDialog
from workbench.gui.dialogs.bin import SelectableRows
from workbench.gui.session import Session
from workbench.gui.widgets import EmptyState, button, label, stacked
from workbench.progress import Progress
from workbench.project.exchange import offered
from workbench.project.project import Project
from workbench.project.stored.offers import FactOffer
from workbench.wording import counted

_ABOUT = "These would change what the project knows of the language. Select the ones to answer."


class OffersDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Offers", width=720)
        self.resize(920, 520)
        self._session = session
        self.offers: list[FactOffer] = []
        self.table = SelectableRows("Offers", stretch=2)
        self.about, self.news = label(_ABOUT, "muted", wrap=True), label(role="good", wrap=True)
        self.news.hide()
        self.empty = EmptyState("Looking for offers…", icon="language")
        self.pages = stacked(self.empty, self.table)
        self.body.add(self.about, self.pages, self.news, grow=self.pages)
        self.decline_button = button("&Decline", lambda: self._answer(offered.decline))
        self.accept_button = button("&Accept", lambda: self._answer(offered.accept), primary=True)
        for each in (self.decline_button, self.accept_button):
            self.buttons.addButton(each, QDialogButtonBox.ButtonRole.ActionRole)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self._reload()

    def _answer(self, answer: Callable[[Project, Sequence[FactOffer]], str]) -> None:
        chosen = [self.offers[row] for row in self.table.selected_rows]

        def done(said: str) -> None:
            self.news.setText(said)
            self.news.show()
            self._reload()

        def failed(error: Exception) -> None:
            self._session.show_error(error)
            self._reload()

        self._job = self._session.jobs.start(
            "Answering", lambda _: answer(self._session.project, chosen), done, failed
        )
        self._enable()

    def _reload(self) -> None:
        self._job = self._session.jobs.start("Looking for offers", self._list, self._show)
        self._enable()

    def _list(self, progress: Progress) -> tuple[list[FactOffer], Table]:
        project = self._session.project
        waiting, known = offered.waiting(project), project.knowledge.current()
        rows = [offered.offer_row(known, each) for each in waiting]
        return waiting, Table(list(offered.HEADERS), rows)

    def _show(self, listed: tuple[list[FactOffer], Table]) -> None:
        self._job = None
        self.offers, table = listed
        self.table.show_table(table)
        self.pages.setCurrentIndex(1 if self.offers else 0)
        self.about.setVisible(bool(self.offers))
        self.empty.say(
            "No offer is waiting",
            "Spellings, entries and rules wait here when a colleague or an imported model brings "
            "them, or when the synced folder would change one of yours.",
        )
        if self.offers:
            self.table.selectAll()
            self.table.setFocus()
        self._enable()

    def _enable(self) -> None:
        count = len(self.table.selected_rows)
        for verb, each in (("&Accept", self.accept_button), ("&Decline", self.decline_button)):
            each.setEnabled(count > 0 and self._job is None)
            each.setText(f"{verb} {counted(count, 'offer')}" if count else verb)
