"""The bin shows what was removed or replaced, and puts it back or erases it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QDialogButtonBox, QTableView, QWidget

from workbench.figures.tables import Table
from workbench.gui.dialogs.base import JobDialog
from workbench.gui.session import Session
from workbench.gui.widgets import (
    EmptyState,
    ResultTable,
    button,
    column_in,
    label,
    split_vertically,
    stacked,
)
from workbench.gui.widgets.basics import choose
from workbench.gui.widgets.table import sentence_cell
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.progress import Progress
from workbench.project import bin
from workbench.project.entry import Change, Filter
from workbench.wording import counted

T = TypeVar("T")

_Listed = tuple[list[bin.Binned], list[bin.BinnedFacts], Table]

_HEADERS = ["What", "sent_id", "Was", "Set", "Status", "When", "By or from"]
_ERASE, _ERASE_ALL, _KEEP_MODELS = "Erase", "Erase and delete the models", "Erase, keep the models"


class SelectableRows(ResultTable):
    """Any number of this table's rows may be selected."""

    def __init__(self, name: str, stretch: int = 0) -> None:
        super().__init__(name, stretch)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)

    @property
    def selected_rows(self) -> list[int]:
        # Asking for the rows one by one takes seconds when thousands are selected.
        selection = self.selectionModel().selection()
        spans = [selection.at(place) for place in range(selection.count())]
        order = self._results.order
        return [order[row] for span in spans for row in range(span.top(), span.bottom() + 1)]


class BinDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Bin", width=760)
        self.resize(1000, 680)
        self._session = session
        self.items: list[bin.Binned] = []
        #: The table lists these first, and then the `items`.
        self.facts: list[bin.BinnedFacts] = []
        self.table, self.preview = SelectableRows("Bin"), TreePreview(session)
        self.caption, self.news = label(role="muted", wrap=True), label(role="good", wrap=True)
        self.news.hide()
        self.empty = EmptyState("Looking in the bin…", icon="delete")
        self.listed_facts = ResultTable("Facts in the bin")
        tree, self._details = QWidget(), stacked(self.preview.in_card(), self.listed_facts)
        column_in(tree, self._details, self.caption, grow=self._details, spacing=6)
        self.pages = stacked(self.empty, split_vertically(self.table, tree, [2400, 3000]))
        self.body.add(self.pages, self.news, grow=self.pages)
        self.erase_button = button("&Erase for good…", self.erase)
        self.restore_button = button("&Put back", self.restore, primary=True)
        self.buttons.addButton(self.erase_button, QDialogButtonBox.ButtonRole.ResetRole)
        self.buttons.addButton(self.restore_button, QDialogButtonBox.ButtonRole.ActionRole)
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.table.model().modelReset.connect(self._show_selection)
        self.table.row_activated.connect(self.restore)
        self._reload()

    @property
    def selected(self) -> list[bin.Binned]:
        first = len(self.facts)
        return [self.items[row - first] for row in self.table.selected_rows if row >= first]

    @property
    def selected_facts(self) -> list[bin.BinnedFacts]:
        return [self.facts[row] for row in self.table.selected_rows if row < len(self.facts)]

    def restore(self) -> None:
        project, items, facts = self._session.project, self.selected, self.selected_facts

        def done(change: Change) -> None:
            self._report([f"{change.label}. Edit ▸ Undo takes that back."])

        if self.restore_button.isEnabled():
            self._start("Putting back", lambda _: bin.restore(project, items, facts), done)

    def erase(self) -> None:
        project, items, facts = self._session.project, self.selected, self.selected_facts
        self._start(
            "Checking the models",
            lambda _: bin.models_that_learnt(project, items, facts),
            lambda models: self._confirm(items, facts, list(models.values())),
        )

    def _confirm(
        self, items: Sequence[bin.Binned], facts: Sequence[bin.BinnedFacts], models: Sequence[str]
    ) -> None:
        explanation = (
            "The text goes from this project, its history and all its backups. This cannot be "
            "undone, and nor can the edits that came before."
        )
        if models:
            explanation += f"\n\nThese models learnt it, and hold words of it: {', '.join(models)}."
        answers = [_ERASE_ALL, _KEEP_MODELS] if models else [_ERASE]
        question = f"Erase {counted(len(items) + len(facts), 'item')} for good?"
        if not (answer := choose(self, question, explanation, *answers)):
            self._show_selection()
            return

        def done(erased: bin.Erased) -> None:
            if erased.models_dropped:
                self._session.load_model()
            self._report(erased.lines)

        erase = partial(bin.erase, self._session.project, items, answer == _ERASE_ALL, facts=facts)
        self._start("Erasing", erase, done)

    def _report(self, lines: Sequence[str]) -> None:
        self.news.setText(" ".join(lines))
        self.news.show()
        self._reload()

    def _start(
        self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]
    ) -> None:
        def failed(error: Exception) -> None:
            self._session.show_error(error)
            if work != self._list:
                self._reload()

        self.restore_button.setEnabled(False)
        self.erase_button.setEnabled(False)
        self._job = self._session.jobs.start(title, work, done, failed)

    def _reload(self) -> None:
        self._start("Looking in the bin", self._list, self._show)

    def _list(self, progress: Progress) -> _Listed:
        items, facts = bin.select(self._session.project, [])
        rows: list[tuple[str, ...]] = [
            (each.text, "", each.fate, "", "", f"{each.time:%Y-%m-%d %H:%M}", each.step.cause)
            for each in facts
        ]
        for item in items:
            progress.check()
            stored, when = item.stored, f"{item.time:%Y-%m-%d %H:%M}"
            what = sentence_cell(item.text), item.sent_id, str(item.fate)
            rows.append((*what, stored.split, stored.status, when, item.cause))
        return items, facts, Table(_HEADERS, rows)

    def _show(self, listed: _Listed) -> None:
        self._job = None
        self.items, self.facts, table = listed
        self.table.show_table(table)
        self.pages.setCurrentIndex(1 if table.rows else 0)
        self.empty.say(
            "The bin is empty",
            "Deleted sentences, spellings, entries and rules come here, and so does whatever a "
            "sync, an import or a colleague's version replaces.",
        )
        if table.rows:
            self.table.selectRow(0)
            self.table.setFocus()

    def _show_selection(self) -> None:
        items, facts = self.selected, self.selected_facts
        count = len(items) + len(facts)
        for each in (self.restore_button, self.erase_button):
            each.setEnabled(count > 0 and not (self._job and self._job.running))
        self._details.setCurrentIndex(1 if facts and count == 1 else 0)
        if facts and count == 1:
            self.listed_facts.show_table(Table(*facts[0].columns_and_rows()))
        if count != 1 or facts:
            self.preview.show_tree(None)
            total = counted(len(self.items) + len(self.facts), "item")
            self.caption.setText(f"{count:,} of {total} selected.")
            return
        entry = items[0].entry
        now = next(self._session.project.entries(Filter(ids=[entry.id])), None)
        remarks = [f"Note: {entry.note}"] if entry.note else []
        if now and now.sentence.forms == entry.sentence.forms:
            self.preview.show_tree(entry.sentence, now.sentence)
            remarks.append(
                "Above the words: the tree in the bin. Below, dashed: where the project differs."
            )
        else:
            self.preview.show_tree(entry.sentence)
        if now:
            remarks.append(f"Putting it back changes {items[0].differences(now)}.")
        self.caption.setText(" ".join(remarks))
