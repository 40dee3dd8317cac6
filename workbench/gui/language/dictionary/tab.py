"""The Dictionary tab lists the entries, and beside them the accepted words that disagree."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from workbench.annotation.dictionary.disagreements import Disagreement, disagreements
from workbench.annotation.dictionary.entries import EntryList, remove_entry, state_entry
from workbench.figures.tables import Table
from workbench.gui.jobs import Latest
from workbench.gui.language.dictionary.dialog import EntryDialog
from workbench.gui.language.exchange import export_facts, import_facts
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
from workbench.treebank.knowledge.dictionary import dictionary_of
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, DictionaryEntry

_PURPOSE = (
    "Say once which tags and features a form or a lemma may have. Every proposal then chooses "
    "among them."
)
_HOW_TO_BEGIN = (
    "Correct a word in the Editor and press Shift+D. Or import a table with the columns form, "
    "lemma, upos and feats."
)
_AGAINST = "Accepted words that disagree"


class DictionaryTab(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._entries = EntryList(NO_KNOWLEDGE)
        self.listed: list[DictionaryEntry] = []
        self.disagreeing: list[Disagreement] = []
        self._entries_are_stale = self._trees_are_stale = True
        #: This entry is selected once it is listed.
        self._wanted: DictionaryEntry | None = None
        self._listing = Latest(self, session.jobs, "Listing the dictionary", delay=0)
        self._checking = Latest(self, session.jobs, "Comparing trees with the dictionary", delay=0)

        self.text = named(QLineEdit(placeholderText="Find a word, tag or feature"), "Find entries")
        self.text.setClearButtonEnabled(True)
        self.text.setFixedWidth(240)
        self.remove_button = button("Remove", self.remove)
        self.export_button = button("Export…", partial(export_facts, self, session, "dictionary"))
        top = row(
            self.text,
            None,
            button("Add…", self.add),
            self.remove_button,
            button("Import…", partial(import_facts, self, session, "dictionary")),
            self.export_button,
        )
        self.heading = label("Your entries", "heading")
        self.table = ResultTable("Dictionary", stretch=3)
        self.empty = EmptyState("", icon="language")
        self.pages = stacked(self.empty, self.table)
        self.against_heading = label(_AGAINST, "heading")
        self.against = ResultTable(_AGAINST, stretch=2)
        left, self.right = QWidget(), QWidget()
        column_in(left, self.heading, self.pages, grow=self.pages, spacing=SPACING)
        hint = label("Enter opens the tree in the Editor.", "muted")
        heading = row(self.against_heading, None, hint)
        column_in(self.right, heading, self.against, grow=self.against, spacing=SPACING)
        lists = QSplitter(childrenCollapsible=False, handleWidth=2 * SPACING)
        lists.addWidget(left)
        lists.addWidget(self.right)
        lists.setSizes([5000, 5000])
        self.right.hide()
        purpose = label(_PURPOSE, "muted", wrap=True)
        column_in(self, purpose, top, lists, grow=lists, spacing=SPACING)

        self.setFocusProxy(self.text)
        self.add_command("Add a dictionary entry…", self.add)
        remove = self.add_command("Remove the entry", self.remove, "Delete")
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(remove)
        self.text.textChanged.connect(self._list)
        self.text.returnPressed.connect(self._go_to_table)
        self.table.row_activated.connect(self._edit)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.against.row_activated.connect(self._open)
        session.changed.connect(self._project_changed)
        session.knowledge_changed.connect(self._knowledge_changed)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def add(self) -> None:
        EntryDialog(self, self.session, self._state, DictionaryEntry()).open()

    def remove(self) -> None:
        if (place := self.table.selected_row) is not None:
            shown = self.table.table.rows
            line = self.table.currentIndex().row()
            neighbours = [*shown[line + 1 : line + 2], *shown[line - 1 : line]]
            self._wanted = DictionaryEntry(*map(str, neighbours[0])) if neighbours else None
            remove_entry(self.session.project, self.listed[place])
            self.table.clearSelection()
            self.session.status("The entry is removed. Edit ▸ Undo brings it back.")

    def _edit(self, place: int) -> None:
        entry = self.listed[place]
        EntryDialog(self, self.session, partial(self._state, replacing=entry), entry).open()

    def _state(self, typed: DictionaryEntry, replacing: DictionaryEntry | None = None) -> None:
        self._wanted = state_entry(self.session.project, typed, replacing)
        if not replacing:
            self.text.clear()

    def _go_to_table(self) -> None:
        if self.listed:
            self.table.setFocus()
            self.table.selectRow(0)

    def _open(self, place: int) -> None:
        chosen = self.disagreeing[place]
        ids = list(dict.fromkeys(each.sentence_id for each in self.disagreeing))
        start = ids.index(chosen.sentence_id)
        self.session.edit(ids, start, chosen.word_id, "Against the dictionary")

    def _project_changed(self, change: Change) -> None:
        self._trees_are_stale |= bool(change.ids)
        self._refresh()

    def _knowledge_changed(self) -> None:
        self._entries_are_stale = self._trees_are_stale = True
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        project, knowledge = self.session.project, self.session.knowledge

        def check(progress: Progress) -> list[Disagreement]:
            return list(disagreements(project, dictionary_of(knowledge), progress))

        if self._entries_are_stale:
            self._listing.request(lambda _: EntryList(knowledge), self._show_entries)
        if self._trees_are_stale:
            self._checking.request(check, self._show_disagreements)
        self._entries_are_stale = self._trees_are_stale = False

    def _show_entries(self, entries: EntryList) -> None:
        self._entries = entries
        self._list()
        if self._wanted in self.listed:
            self.table.select(self.listed.index(self._wanted))
        self._wanted = None

    def _list(self) -> None:
        self.listed = self._entries.matching(self.text.text())
        self.table.show_table(Table(["Form", "Lemma", "Tag", "Features"], list(self.listed)))
        count = len(self._entries.entries)
        shown = f"{len(self.listed):,} of {count:,}" if len(self.listed) < count else f"{count:,}"
        self.heading.setText(f"Your entries ({shown})" if count else "Your entries")
        self.pages.setCurrentWidget(self.table if self.listed else self.empty)
        if count:
            self.empty.say("No such entry", "No form, lemma, tag or feature fits.")
        else:
            self.empty.say("No entries yet", _HOW_TO_BEGIN)
        self._enable()

    def _show_disagreements(self, found: list[Disagreement]) -> None:
        self.disagreeing = found
        rows = [(each.found.form, *each.difference) for each in found]
        self.against.show_table(Table(["Word", "The tree has", "The dictionary allows"], rows))
        self.against_heading.setText(f"{_AGAINST} ({len(found):,})")
        self.right.setVisible(bool(found))

    def _enable(self) -> None:
        self.remove_button.setEnabled(self.table.selected_row is not None)
        self.export_button.setEnabled(bool(self._entries.entries))
