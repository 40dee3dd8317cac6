"""This tab shows who has which batch, and the notes that came back."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.analysis.sheets.agreement import batches_table, notes_table
from workbench.gui.analysis.tab import AnalysisTab
from workbench.gui.analysis.team.dealing import DealDialog
from workbench.gui.analysis.team.exchanging import collect
from workbench.gui.panel import SPACING
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, button, column_in, confirm, label, row
from workbench.project.exchange.team import dealing, returning
from workbench.project.stored import batches

_HELP = (
    "In the order of dealing",
    "Whom it was dealt to",
    "When it was dealt",
    "How many of its sentences are still in the project",
    "How many of them are in another batch too",
    "How many have come back with a finished tree",
    "How many are accepted in this project",
    "How many came back just as the model proposed them, with no word changed",
)


class TeamTab(AnalysisTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._standings: list[dealing.Standing] = []
        self._notes: list[returning.Note] = []
        self.batches = ResultTable("Batches", stretch=1)
        self.notes = ResultTable("Notes", stretch=1)
        self.batches.row_activated.connect(self._open_batch)
        self.notes.row_activated.connect(self._open_note)
        self.notes_heading = label("Their notes", "heading")
        self.take_back_button = button("Take the batch back…", self.take_back)
        self.results = QWidget()
        self.results.setFocusProxy(self.batches)
        hint = label("Double-click a row to open its sentences in the Editor.", "hint")
        parts = self.batches, self.notes_heading, self.notes, hint
        column_in(self.results, *parts, spacing=SPACING // 2)
        self.pages.addWidget(self.results)
        controls = (
            button("Deal batches…", self.deal, icon="export"),
            button("Collect a returned file…", partial(collect, self, session), icon="import"),
        )
        self.column.insertLayout(0, row(*controls, None, self.take_back_button))
        session.changed.connect(self.invalidate)
        session.team_changed.connect(self.invalidate)

    def refresh(self) -> None:
        project = self.session.project
        self.compute(
            "Counting", lambda _: (dealing.standings(project), returning.notes(project)), self._show
        )

    def _show(self, found: tuple[list[dealing.Standing], list[returning.Note]]) -> None:
        self._standings, self._notes = found
        self.take_back_button.setVisible(bool(self._standings))
        if not any(found):
            text = (
                "Deal each colleague a batch, and send them its file. They open it in the "
                "workbench and send one file back. Nothing is gold until you accept or settle it."
            )
            self.say("Annotate with colleagues", text, "Deal batches…", self.deal)
            return
        self.pages.setCurrentWidget(self.results)
        self.batches.show_table(batches_table(self._standings), _HELP)
        self.batches.selectRow(0)
        self.notes.show_table(notes_table(self._notes))
        for each in (self.notes_heading, self.notes):
            each.setVisible(bool(self._notes))

    def deal(self) -> None:
        DealDialog(self, self.session).open()

    def take_back(self) -> None:
        if (place := self.batches.selected_row) is None:
            return
        batch = self._standings[place].batch
        text = "Its sentences can be dealt again. Whatever has been returned of it stays."
        if confirm(self, f"Take batch {batch.id} back?", text, "Take back"):
            batches.take_back(self.session.project, batch.id)
            self.invalidate()

    def _open_batch(self, place: int) -> None:
        standing = self._standings[place]
        if standing.sentences:
            self.session.edit(standing.sentences, title=f"Batch {standing.batch.id}")

    def _open_note(self, place: int) -> None:
        ids = list(dict.fromkeys(note.id for note in self._notes))
        self.session.edit(ids, ids.index(self._notes[place].id), title="Colleagues' notes")
