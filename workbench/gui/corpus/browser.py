"""The Sentences tab has the filters, the table, and the current sentence's tree."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QMenu

from workbench.annotation.moving import move_sentences
from workbench.annotation.resuming import recall, remember
from workbench.gui import theme
from workbench.gui.corpus.columns import ColumnMenu
from workbench.gui.corpus.filters import FilterBar
from workbench.gui.corpus.table import CorpusTable
from workbench.gui.jobs import Latest, timer
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    EmptyState,
    column_in,
    label,
    row,
    split_vertically,
    stacked,
    tool_button,
)
from workbench.gui.widgets.focus import focus_on_page
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.progress import Progress
from workbench.project.entry import OWN_SETS, Change, Counts, Filter, Split, total_of
from workbench.project.metadata import Metadata, metadata
from workbench.wording import counted


class Browser(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._stale = True
        self._resumed: int | None = recall(session.project, "corpus row")
        self._listing = Latest(self, session.jobs, "Listing the sentences")
        self.filters = FilterBar()
        self.table = CorpusTable(session)
        self.preview = TreePreview(session)
        self.empty = EmptyState("", icon="corpus")
        self.summary = label(role="muted")
        self._add_commands()

        self.splitter = split_vertically(
            self.table, self.preview.in_card(), [3000, 2400], collapsible=True
        )
        self.pages = stacked(self.splitter, self.empty)
        self._move_button = tool_button(self._move_menu.menuAction(), text=True)
        self._move_button.setPopupMode(self._move_button.ToolButtonPopupMode.InstantPopup)
        edit, delete = (
            tool_button(self.edit_action, text=True),
            tool_button(self.delete_action, text=True),
        )
        self.columns = ColumnMenu(self, session)
        columns = tool_button(self.columns.menuAction(), text=True)
        columns.setPopupMode(columns.ToolButtonPopupMode.InstantPopup)
        to_bin = tool_button(self.bin_action, text=True)
        foot = row(self.summary, None, columns, edit, self._move_button, delete, to_bin)
        column_in(self, self.filters, self.pages, foot, grow=self.pages, spacing=SPACING)
        self.splitter.setFocusProxy(self.table)
        focus_on_page(self, self.pages)

        # Holding an arrow key down draws only the tree at which it stops.
        self._pause = timer(self, self._show_current, ms=30)
        self.filters.changed.connect(self._reload)
        self.columns.changed.connect(lambda: self.table.show_ids(self.ids, self.columns.shown))
        self.table.selectionModel().selectionChanged.connect(lambda: self._pause.start())
        self.table.row_activated.connect(lambda: self.edit())
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.preview.activated.connect(self.edit)
        session.changed.connect(self._changed)

    def _add_commands(self) -> None:
        self.edit_action = self.add_command("Open in the Editor", self.edit, icon="edit")
        self.document_action = self.add_command(
            "Show its whole document", lambda: self.filters.show_document(self._document)
        )
        self._move_menu = QMenu("Move to", self, icon=theme.icon("move"))
        self.move_actions = {
            split: self.add_command(f"Move to {split}", partial(self.move_to, split))
            for split in OWN_SETS
        }
        self._move_menu.addActions(list(self.move_actions.values()))
        self.delete_action = self.add_command(
            "Delete", self.delete, QKeySequence.StandardKey.Delete, "delete"
        )
        self.bin_action = self.add_command("Bin…", self.show_bin)

    @property
    def ids(self) -> Sequence[int]:
        return self.table.sentences.ids

    @property
    def _borrowed(self) -> Split | None:
        return Split.BORROWED if self.filters.filter.split == Split.BORROWED else None

    @property
    def _document(self) -> str:
        row = self.table.currentIndex().row()
        return self.table.sentences.line(row).document if row >= 0 else ""

    def edit(self, word: int | None = None) -> None:
        """Open the selected sentences if there are several, or else the whole list."""
        selected = self.table.selected_ids
        if self._borrowed:
            self.session.status("Borrowed trees are only for the model to learn from.")
        elif len(selected) > 1 and word is None:
            self.session.edit(selected, title="Selected sentences")
        elif self.table.current_id is not None:
            self.session.edit(self.ids, self.table.currentIndex().row(), word, "Corpus")

    def move_to(self, split: Split) -> None:
        project, ids = self.session.project, self.table.selected_ids
        self._change("Moving", partial(move_sentences, project, ids, split))

    def delete(self) -> None:
        project, ids = self.session.project, self.table.selected_ids
        self._change(
            "Deleting", lambda _: project.commit(f"Delete {counted(len(ids))}", removed=ids)
        )

    def show_bin(self) -> None:
        from workbench.gui.dialogs.bin import BinDialog

        BinDialog(self.window(), self.session).open()

    def closing(self) -> None:
        if self.table.current_id is not None:
            remember(self.session.project, "corpus row", self.table.current_id)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._reload()

    def _change(self, title: str, work: Callable[[Progress], Change]) -> None:
        self.session.jobs.start(title, work, self.session.report_change)

    def _changed(self) -> None:
        self.table.sentences.forget()
        self.table.viewport().update()
        self._reload()

    def _reload(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            project, wanted = self.session.project, self.filters.filter
            self._listing.request(
                lambda _: (
                    project.ids(wanted),
                    project.counts(),
                    project.counts(words=True),
                    metadata(project),
                ),
                lambda found: self._show(*found),
            )

    def _show(self, ids: list[int], counts: Counts, words: Counts, found: Metadata) -> None:
        self.columns.suit(found)
        self.filters.offer_annotators(found.annotators)
        self.table.show_ids(ids, self.columns.shown, self._resumed)
        self._resumed = None
        self.filters.show_counts(counts)
        count = total_of(counts, self._borrowed)
        everything = f"{counted(count)}, {total_of(words, self._borrowed):,} words"
        self.summary.setText(
            everything if len(ids) == count else f"{len(ids):,} shown of {everything}"
        )
        self.filters.setVisible(bool(counts))
        if not counts:
            self.empty.say(
                "This project has no sentences yet",
                "Import your corrected trees as CoNLL-U, then the raw text that you want to "
                "annotate. You can also drop a file on this window.",
                "Import…",
                self.session.import_requested.emit,
            )
        elif not ids:
            self.empty.say("No sentence matches", "", "Clear the filters", self.filters.clear)
        self.pages.setCurrentWidget(self.splitter if ids else self.empty)
        self._show_current()

    def _show_current(self) -> None:
        current = self.table.current_id
        found = self.session.project.entries(Filter(ids=[] if current is None else [current]))
        sentence = next((entry.sentence for entry in found), None)
        if sentence != self.preview.sentence:
            self.preview.show_tree(sentence)
        for command in (*self.actions(), self._move_menu.menuAction()):
            allowed = command is self.delete_action or not self._borrowed
            command.setEnabled(allowed and self.table.selectionModel().hasSelection())
        self.document_action.setEnabled(bool(self._document))
        self.bin_action.setEnabled(True)  # The bin needs no selection.

    def _show_menu(self, point: QPoint) -> None:
        self._show_current()
        QMenu.exec(self.actions(), self.table.viewport().mapToGlobal(point), None, self)
