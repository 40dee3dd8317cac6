"""This tab lists each setting with its source and with examples from the user's text."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.annotation import writing
from workbench.annotation.writing import WritingOverview
from workbench.figures.tables import Table
from workbench.gui.jobs import Latest
from workbench.gui.language.exchange import export_facts, import_facts
from workbench.gui.language.writing.dialog import SettingDialog
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    EmptyState,
    ResultTable,
    button,
    column_in,
    label,
    named,
    row,
    stacked,
)
from workbench.progress import Progress
from workbench.project.entry import Change
from workbench.treebank.knowledge.writing import Source, WritingSetting
from workbench.treebank.knowledge.writing_words import predicate_of, statement_of, subject_of
from workbench.wording import counted

_PURPOSE = (
    "How your language is written. Splitting into words, lemmas and search follow it at once."
)
_COLUMNS = {
    "Mark or letter": "What the setting is about",
    "Setting": "Press Enter or double-click to change it",
    "From": "You overrule your trees, they overrule the language, and it overrules your text",
    "Uses": "How often it occurs in the first sentences of the project",
    "In your text": "The commonest cases, with a space wherever they are split into words",
}
_SOURCES = {
    Source.DEFAULT: "Default",
    Source.TEXT: "Your text",
    Source.LANGUAGE: "The language",
    Source.TREES: "Your trees",
    Source.USER: "You",
}
# This keeps a cell running from the left, though it begins with a letter of a right-to-left script.
_FROM_THE_LEFT = "\u200e"
_BETWEEN_EXAMPLES = "\u2003¦\u2003"


class WritingTab(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._overview: WritingOverview | None = None
        self._listed: list[WritingSetting] = []
        self._reading = Latest(self, session.jobs, "Reading the text")
        self.filter = named(QLineEdit(placeholderText="Filter", clearButtonEnabled=True), "Filter")
        self.filter.setMaximumWidth(280)
        self.add_button = button("Add…", partial(self._ask, None), icon="add")
        self.change_button = button("Change…", self._change, icon="edit")
        self.remove_button = button("Remove", self._remove, icon="delete")
        tools = row(
            self.filter,
            None,
            self.add_button,
            self.change_button,
            self.remove_button,
            button("Import…", partial(import_facts, self, session, "writing"), icon="import"),
            button("Export…", partial(export_facts, self, session, "writing"), icon="export"),
        )
        self.suggestion = label(role="hint", wrap=True)
        self.follow_button = button("Follow that", self._follow, primary=True)
        self._banner = QWidget(visible=False)
        self._banner.setLayout(row(self.suggestion, self.follow_button, grow=self.suggestion))
        self.table = ResultTable("Writing", stretch=len(_COLUMNS) - 1)
        self.empty = EmptyState("Reading your text…", icon="language")
        self._pages = stacked(self.empty, self.table)
        purpose = label(_PURPOSE, "muted", wrap=True)
        parts = purpose, tools, self._banner, self._pages
        column_in(self, *parts, grow=self._pages, spacing=SPACING, margins=(0, SPACING))
        self.setFocusProxy(self.table)
        self.add_command("Add a mark or a letter…", partial(self._ask, None), "Insert")
        self.add_command("Remove the setting", self._remove, QKeySequence.StandardKey.Delete)
        self.filter.textChanged.connect(self._fill)
        self.table.row_activated.connect(self._change)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        session.knowledge_changed.connect(self._read_if_seen)
        self._enable()

    def activated(self) -> None:
        self._reading.request(partial(writing.writing_overview, self.session.project), self._show)

    def _read_if_seen(self) -> None:
        if self.isVisible():
            self.activated()

    def _show(self, overview: WritingOverview) -> None:
        self._overview = overview
        statements = "; ".join(map(statement_of, overview.suggested))
        self.suggestion.setText(f"Your text and trees suggest: {statements}.")
        self._banner.setVisible(bool(overview.suggested))
        self._fill()

    def _fill(self) -> None:
        if self._overview is None:
            return
        selected, wanted = self._selected, self.filter.text().strip().casefold()
        self._listed = []
        rows: list[list[str | int]] = []
        for setting, evidence in self._overview.rows:
            if wanted in f"{statement_of(setting)} {_SOURCES[setting.source]}".casefold():
                self._listed.append(setting)
                rows.append(
                    [
                        _FROM_THE_LEFT + subject_of(setting),
                        predicate_of(setting),
                        _SOURCES[setting.source],
                        evidence.uses,
                        _FROM_THE_LEFT + _BETWEEN_EXAMPLES.join(evidence.examples),
                    ]
                )
        self.table.show_table(Table(list(_COLUMNS), rows), help=list(_COLUMNS.values()))
        self.empty.say("No setting matches", "Clear the filter, or add a mark or a letter.")
        self._pages.setCurrentWidget(self.table if rows else self.empty)
        for place, setting in enumerate(self._listed):
            if selected and (setting.topic, setting.subject) == (selected.topic, selected.subject):
                self.table.select(place)
        self._enable()

    @property
    def _selected(self) -> WritingSetting | None:
        place = self.table.selected_row
        return None if place is None else self._listed[place]

    def _enable(self) -> None:
        selected = self._selected
        self.add_button.setEnabled(self._overview is not None)
        self.change_button.setEnabled(selected is not None)
        self.remove_button.setEnabled(selected is not None and selected.source != Source.DEFAULT)

    def _ask(self, setting: WritingSetting | None) -> None:
        if self._overview:
            SettingDialog(self, self._overview, setting, lambda new: self._state([new])).open()

    def _change(self) -> None:
        if self._selected:
            self._ask(self._selected)

    def _follow(self) -> None:
        if self._overview and self._overview.suggested:
            self._banner.hide()
            self._state(self._overview.suggested)

    def _state(self, settings: Sequence[WritingSetting]) -> None:
        session = self.session
        self._run(partial(writing.state_settings, session.project, session.model, settings))

    def _remove(self) -> None:
        session, setting = self.session, self._selected
        if setting and setting.source is not Source.DEFAULT:
            self._run(partial(writing.take_back, session.project, session.model, setting))

    def _run(self, work: Callable[[Progress], Change]) -> None:
        self.session.jobs.start("Changing the writing", work, self._tell)

    def _tell(self, change: Change) -> None:
        again = f" Split {counted(len(change.ids))} again." if change.ids else ""
        self.session.status(f"{change.label}.{again} Edit ▸ Undo takes it back.")
