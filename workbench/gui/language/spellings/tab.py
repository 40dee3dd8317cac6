"""The Spellings tab lists the entries, and beside them the forms that may need one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from workbench.annotation.spellings import entries
from workbench.annotation.spellings.entries import ListedSpelling
from workbench.annotation.spellings.unknown import UnknownForm, unknown_forms
from workbench.figures.tables import Table
from workbench.gui.jobs import Latest
from workbench.gui.language.exchange import export_facts, import_facts
from workbench.gui.language.spellings.dialog import SpellingDialog
from workbench.gui.language.spellings.unknown import UnknownList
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
from workbench.project.entry import Change
from workbench.treebank.text.direction import isolate
from workbench.treebank.text.folding import fold

_PURPOSE = (
    "Say once what a misspelling stands for. Every proposal then reads the right word and marks "
    "the typo, and the post keeps its own spelling."
)
_HOW_TO_BEGIN = (
    "Choose a spelling for an unknown form in the list beside this one. Or correct a word in the "
    "Editor with Y, and press Shift+Y."
)


class SpellingsTab(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.listed: list[ListedSpelling] = []
        self._unknown: list[UnknownForm] | None = None
        #: The lists show this knowledge. It is ahead of the session's just after a change here.
        self._knowledge = session.knowledge
        self._stale = True
        self._reading = Latest(self, session.jobs, "Looking for unknown forms", delay=0)
        self.text = named(QLineEdit(placeholderText="Find a form"), "Find a form")
        self.text.setClearButtonEnabled(True)
        self.text.setFixedWidth(240)
        self.table = ResultTable("Spellings", stretch=1)
        self.empty = EmptyState("No spellings yet", _HOW_TO_BEGIN, icon="language")
        self.pages = stacked(self.empty, self.table)
        self.unknown = UnknownList(session)
        self.remove_button = button("Remove", self.remove)
        self.export_button = button("Export…", partial(export_facts, self, session, "spellings"))
        top = row(
            self.text,
            None,
            button("Add…", self.add),
            self.remove_button,
            button("Import…", partial(import_facts, self, session, "spellings")),
            self.export_button,
        )
        self.heading = label("Your spellings", "heading")
        self.heading.setMinimumHeight(self.unknown.only_likely.sizeHint().height())
        left = QWidget()
        column_in(left, self.heading, self.pages, grow=self.pages, spacing=SPACING)
        lists = QSplitter(childrenCollapsible=False, handleWidth=2 * SPACING)
        lists.addWidget(left)
        lists.addWidget(self.unknown)
        lists.setSizes([2800, 7200])
        column_in(
            self, label(_PURPOSE, "muted", wrap=True), top, lists, grow=lists, spacing=SPACING
        )
        self.setFocusProxy(self.text)
        self.add_command("Add a spelling…", self.add)
        remove = self.add_command("Remove the spelling", self.remove, "Delete")
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(remove)
        self.text.textChanged.connect(self._list)
        self.text.returnPressed.connect(self.unknown.table.setFocus)
        self.table.row_activated.connect(self._edit)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.unknown.settled.connect(self._state)
        session.changed.connect(self._project_changed)
        session.model_changed.connect(self._list)
        self._list()

    def commands(self) -> list[QAction]:
        return [*self.actions(), *self.unknown.commands]

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def add(self) -> None:
        SpellingDialog(self, self.session, self._state).open()

    def remove(self) -> None:
        if (place := self.table.selected_row) is not None:
            listed, line = self.listed[place], self.table.currentIndex().row()
            entries.remove_spelling(self.session.project, listed, self.session.model)
            self.session.status(f"Removed the spelling of “{isolate(listed.form)}”.")
            self._outdate()
            self.table.selectRow(min(line, len(self.listed) - 1))

    def _edit(self, place: int) -> None:
        form, correct, _ = self.listed[place]
        store = partial(self._state, replacing=form)
        SpellingDialog(self, self.session, store, form, correct).open()

    def _state(self, form: str, correct: str, replacing: str = "") -> None:
        """Store an entry. The unknown forms are not read again, so that none moves meanwhile."""
        entries.state_spelling(self.session.project, form, correct, replacing)
        meaning = "right as it is" if form == correct else f"read as “{isolate(correct)}”"
        self.session.status(f"“{isolate(form)}” is {meaning}. Edit ▸ Undo takes it back.")
        self._knowledge = self.session.project.knowledge.current()
        self._list()
        if replacing or not self.unknown.listed:
            self._outdate()

    def _project_changed(self, change: Change) -> None:
        if change.ids or self.session.knowledge != self._knowledge:
            self._outdate()

    def _outdate(self) -> None:
        self._stale = True
        self._refresh()

    def _refresh(self) -> None:
        def show(found: list[UnknownForm]) -> None:
            is_first, self._unknown = self._unknown is None, found
            self._list()
            if is_first and self.unknown.listed:
                self.setFocusProxy(self.unknown.table)
                if self.text.hasFocus() and not self.text.text():
                    self.unknown.table.setFocus()

        if self._stale and self.isVisible():
            project = self.session.project
            self._stale, self._knowledge = False, project.knowledge.current()
            self._list()
            spellings = entries.spellings_in_force(self._knowledge, self.session.model)
            self._reading.request(partial(unknown_forms, project, self._knowledge, spellings), show)

    def _list(self) -> None:
        wanted, model = fold(self.text.text().strip()), self.session.model
        every = entries.listed_spellings(self._knowledge, model)
        self.listed = [
            each for each in every if not wanted or wanted in fold(f"{each.form}\n{each.correct}")
        ]
        headers = ["Written", "Right spelling"]
        rows: list[tuple[str, ...]] = [
            (each.form, "as written" if each.form == each.correct else each.correct)
            for each in self.listed
        ]
        if any(each.is_learnt for each in every):
            headers.append("From")
            sources = ("trees" if each.is_learnt else "you" for each in self.listed)
            rows = [(*cells, source) for cells, source in zip(rows, sources, strict=True)]
        self.table.show_table(Table(headers, rows))
        self.heading.setText(f"Your spellings ({len(every):,})" if every else "Your spellings")
        self.pages.setCurrentWidget(self.table if rows else self.empty)
        if every:
            self.empty.say("No such spelling", "No entry has a form that fits.")
        else:
            self.empty.say("No spellings yet", _HOW_TO_BEGIN)
        if self._unknown is not None:
            spellings = entries.spellings_in_force(self._knowledge, model)
            left = [each for each in self._unknown if not spellings.of(each.form)]
            self.unknown.show_forms([each for each in left if wanted in fold(each.form)])
        self._enable()

    def _enable(self) -> None:
        self.remove_button.setEnabled(self.table.selected_row is not None)
        self.export_button.setEnabled(len(self._knowledge.spellings) > 0)
