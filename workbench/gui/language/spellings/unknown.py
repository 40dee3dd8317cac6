"""This list has the pool's unknown forms, each of which one key settles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.annotation.spellings.likely import MOST_SUGGESTED
from workbench.annotation.spellings.unknown import UnknownForm
from workbench.figures.tables import Table
from workbench.gui.editor.keys import trigger_by_place
from workbench.gui.language.spellings.dialog import SpellingDialog
from workbench.gui.panel import SPACING
from workbench.gui.session import Session
from workbench.gui.widgets import (
    EmptyState,
    ResultTable,
    action,
    button,
    column_in,
    label,
    row,
    stacked,
)
from workbench.gui.widgets.table import sentence_cell
from workbench.treebank.knowledge.spellings import checked_misspelling
from workbench.treebank.text.direction import isolate

_HEADERS = ["Form", "Likely spelling", "Difference", "Times", "Example"]


class UnknownList(QWidget):
    #: The user gave a form its right spelling, which may be the form itself.
    settled = Signal(str, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._given: list[UnknownForm] = []
        self.listed: list[UnknownForm] = []
        self.table = ResultTable("Unknown forms", stretch=4)
        self.empty = EmptyState("Reading the pool…", icon="search")
        self.only_likely = QCheckBox("Only those with a likely spelling")
        self.only_likely.setChecked(True)
        self.commands: list[QAction] = []
        self.likely_buttons = []
        for rank, name in zip(range(MOST_SUGGESTED), ("first", "second", "third"), strict=True):
            take = partial(self.take_likely, rank)
            self._command(f"Take the {name} likely spelling", take, str(rank + 1))
            self.likely_buttons.append(button("", take))
        self._command("Type the form's right spelling…", self.type_spelling, "Y")
        self._command("The form is right as it is", self.accept_form, "Space")
        self.type_button = button("Other… (Y)", self.type_spelling)
        self.right_button = button("It is right (Space)", self.accept_form)
        buttons = [*self.likely_buttons, self.type_button, self.right_button]
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pages = stacked(self.empty, self.table)
        column_in(
            self,
            row(label("Unknown forms in the pool", "heading"), None, self.only_likely),
            self.pages,
            row(*self.likely_buttons, None, self.type_button, self.right_button),
            grow=self.pages,
            spacing=SPACING,
        )
        self.table.installEventFilter(self)
        self.table.row_selected.connect(self._show_choices)
        self.table.row_activated.connect(self.type_spelling)
        self.only_likely.toggled.connect(self._list)
        self._show_choices()

    def _command(self, text: str, run: Callable[[], None], key: str) -> None:
        command = action(self.table, text, run, key)
        command.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        # A held key must not settle one form after another.
        command.setAutoRepeat(False)
        self.table.addAction(command)
        self.commands.append(command)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return trigger_by_place(event, self.commands)
        return False

    @property
    def selected(self) -> UnknownForm | None:
        place = self.table.selected_row
        return None if place is None else self.listed[place]

    def show_forms(self, forms: list[UnknownForm]) -> None:
        self._given = forms
        self._list()

    def _list(self) -> None:
        """Keep the selected form selected. If it has gone, the one that takes its row is."""
        before, line = self.selected, max(self.table.currentIndex().row(), 0)
        scrolled = self.table.verticalScrollBar().value()
        every = not self.only_likely.isChecked()
        self.table.clearSelection()
        self.listed = [each for each in self._given if every or each.likely]
        rows = [
            (
                each.form,
                "".join(each.likely[:1]),
                each.difference,
                each.times,
                sentence_cell(each.example),
            )
            for each in self.listed
        ]
        self.table.show_table(Table(_HEADERS, rows))
        self.table.verticalScrollBar().setValue(scrolled)
        self.pages.setCurrentWidget(self.table if rows else self.empty)
        forms = [each.form for each in self.listed]
        if before and before.form in forms:
            self.table.select(forms.index(before.form))
        elif rows:
            self.table.selectRow(min(line, len(rows) - 1))
        elif self._given:
            self.empty.say(
                "No likely misspellings",
                "The other unknown forms are like no word of your trees or your dictionary.",
                "Show them",
                self.only_likely.toggle,
            )
        else:
            self.empty.say("No unknown forms", "Words of the pool that no tree has appear here.")
        self._show_choices()

    def _show_choices(self) -> None:
        form = self.selected
        likely = form.likely if form else []
        for rank, each in enumerate(self.likely_buttons):
            each.setVisible(rank < len(likely))
            if rank < len(likely):
                each.setText(f"{isolate(likely[rank])}  ({rank + 1})".replace("&", "&&"))
        for control in (self.type_button, self.right_button):
            control.setEnabled(form is not None)

    def take_likely(self, rank: int) -> None:
        if (form := self.selected) and rank < len(form.likely):
            self.settled.emit(form.form, form.likely[rank])

    def accept_form(self) -> None:
        if form := self.selected:
            self.settled.emit(form.form, form.form)

    def type_spelling(self) -> None:
        def store(form: str, correct: str) -> None:
            self.settled.emit(*checked_misspelling(form, correct))

        if form := self.selected:
            proposed = next(iter(form.likely), form.form)
            SpellingDialog(self, self._session, store, form.form, proposed).open()
