"""The Editor panel joins the tree, its commands and the views around it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from workbench.annotation.queue import Queue
from workbench.annotation.resuming import remember_place
from workbench.gui.editor import keys
from workbench.gui.editor.commands.picker import Picker
from workbench.gui.editor.commands.registry import Commands
from workbench.gui.editor.grid.page import FeatureGrid
from workbench.gui.editor.hint import HintLine
from workbench.gui.editor.passes.wording import layer_hint
from workbench.gui.editor.running_text import RunningText
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.timekeeper import Timekeeper
from workbench.gui.editor.tree.canvas import TreeCanvas
from workbench.gui.editor.views import tabs
from workbench.gui.editor.views.context import ContextTab
from workbench.gui.editor.views.ending import QueueEnd
from workbench.gui.editor.views.examples import ExamplesTab
from workbench.gui.editor.views.guidelines import GuidelinesTab
from workbench.gui.editor.views.headers import QueueBar, SentenceBar, tree_tools
from workbench.gui.editor.views.offers import Offers
from workbench.gui.editor.views.progress import ProgressTab
from workbench.gui.editor.views.table import WordTable
from workbench.gui.editor.views.word_card import WordCard
from workbench.gui.jobs import timer
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import Card, column_in, named, row, split_vertically, stacked
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.layers import Layer

_HEIGHTS = [440, 200]
#: The margins are narrower than other panels', since the tree needs all the room of a laptop.
_MARGINS = 10, 6
_KEYS = (
    "1–9 take a fix  ·  Space right as it is  ·  N least sure  ·  H head  ·  R relation  ·  "
    "T tag  ·  F features  ·  L lemma  ·  Enter accept  ·  J jump  ·  right-click for more"
)
_ASKING = (
    "The run asks only about the words marked “?”.  Enter confirms one  ·  1–5, H or R change "
    "its arc  ·  Ctrl+Enter accepts the whole tree"
)
_CHOOSING = "Type the key shown on the word, or click it  ·  ← → scroll  ·  Esc cancels"
_CLICKING = "Now click its head  ·  Esc, or another click on the word, cancels"
#: The user's place is also stored this soon after a turn, in case the window never closes.
_REMEMBER_MS = 5000
_OPENING_MS = 20


class EditorPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        state = self.state = EditorState(session, self)
        # The text comes first, so that it has its height when the tree is laid out under it.
        self.text = RunningText(state)
        self.text.follow_state()
        self.canvas = TreeCanvas(state)
        self.picker = Picker(self)
        self._subject: object = None
        self.grid = FeatureGrid(state)
        self.menu = Commands(self, self.canvas, self.picker, self.grid)
        self.sentence_bar = SentenceBar(state, self.menu)
        self.queue_bar = QueueBar(state, self.menu, self.sentence_bar)
        self.hint = HintLine()
        self.offers = Offers(state, self.menu)
        self.card = WordCard(state)
        self.table = WordTable(state)
        self.examples, self.problems = ExamplesTab(state), tabs.ProblemsTab(state)
        self.comments, self.history = tabs.CommentsTab(state), tabs.HistoryTab(state)
        self.guidelines = GuidelinesTab(state)
        self.context = ContextTab(state)
        self._timekeeper = Timekeeper(self, state)
        self.progress = ProgressTab(state, self._timekeeper)
        self.tabs = self._tabs()
        self.empty = QueueEnd(state)
        self._pages = stacked(self.empty, self._splitters(), self.grid)
        column_in(
            self,
            self.queue_bar,
            self._pages,
            grow=self._pages,
            spacing=SPACING // 2,
            margins=_MARGINS,
        )
        self._connect()
        self._opened()

    def _tabs(self) -> QTabWidget:
        widget = named(QTabWidget(), "More about this sentence")
        pages: list[tuple[str, QWidget, str]] = [
            ("Table", self.table, "Ctrl+T"),
            ("Annotated before", self.examples, "D"),
            ("Context", self.context, "Shift+C"),
            ("Problems", self.problems, ""),
            ("Comments", self.comments, "C"),
            ("History", self.history, "Ctrl+H"),
            ("Progress", self.progress, ""),
            ("Guidelines", self.guidelines, ""),
        ]
        widget.setProperty("role", "dense")
        for title, page, key in pages:
            widget.addTab(page, title)
            name = "How this was annotated before" if page is self.examples else title
            show = partial(self._show_tab, page)
            self.menu.add(self.menu.view, name, show, key or (), anywhere="Ctrl" in key)
        return widget

    def _splitters(self) -> QSplitter:
        tree = Card()
        tree.body.setContentsMargins(8, 3, 8, 1)
        tree.body.setSpacing(0)
        tree.body.add(
            self.text,
            self.canvas,
            row(self.hint, self.offers, tree_tools(self.menu), grow=self.hint),
            grow=self.canvas,
        )
        below = QSplitter()
        below.addWidget(self.card)
        below.addWidget(self.tabs)
        below.setStretchFactor(1, 1)
        below.setSizes([470, 720])
        whole = self._halves = split_vertically(tree, below, _HEIGHTS, collapsible=True)
        whole.setStretchFactor(0, 3)
        whole.setStretchFactor(1, 1)
        return whole

    def _connect(self) -> None:
        state, canvas, corrections = self.state, self.canvas, self.menu.corrections
        self.session.edit_requested.connect(self.open_queue)
        self.session.changed.connect(self._open_if_idle)
        state.opened.connect(self._opened)
        state.validated.connect(self._title_tabs)
        self.tabs.currentChanged.connect(self._title_tabs)
        state.selected.connect(self._drop_stale_choice)
        canvas.mode_changed.connect(self._show_keys)
        state.opened.connect(timer(self, self._remember_place, ms=_REMEMBER_MS).start)
        canvas.head_chosen.connect(corrections.attach)
        canvas.field_clicked.connect(self._change_field)
        self.grid.toggled.connect(self._grid_toggled)
        canvas.node_clicked.connect(self._show_row)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(
            lambda point: self.menu.menu.popup(canvas.mapToGlobal(point))
        )
        canvas.head_typed.connect(corrections.attach_at_once)
        self.card.fix_chosen.connect(self.menu.fixing.take)
        # The connection is queued, since the table takes the focus back as its cell closes.
        self.table.unknown_label.connect(self._question, Qt.ConnectionType.QueuedConnection)
        self.examples.chosen.connect(self._take_analysis)
        self._halves.splitterMoved.connect(self._drop_hidden_focus)
        self.picker.closed.connect(self._picker_closed)

    def _change_field(self, column: str) -> None:
        if column == "FEATS":
            self.menu.features.open_grid()
        else:
            self.menu.corrections.change(column)

    def _grid_toggled(self) -> None:
        self.picker.cancel()
        self._show_page()
        # What a re-parse did to the tree behind the grid needs a look of its own.
        self.state.await_glance()
        self.setFocus()

    def _show_page(self) -> None:
        page: QWidget = self._halves if self.state.is_open else self.empty
        page = self.grid if self.grid.is_open else page
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(self.canvas if page is self._halves else page)

    def _question(self, column: str, value: str, store: Callable[[str], object]) -> None:
        if self.state.is_open:
            self.menu.corrections.question(column, value, store)

    def commands(self) -> list[QAction]:
        return self.menu.menu.actions()

    def open_queue(self, ids: Sequence[int], start: int, word: int | None, title: str) -> None:
        self.setFocus()
        self.state.start(Queue(self.session.project, list(ids), title, start), word)

    def activated(self) -> None:
        # This waits a moment, since the panel may have been brought up in order to be given a
        # queue. The window can also take events between building the panel and setting a tree.
        QTimer.singleShot(_OPENING_MS, self, self._open_if_idle)

    def _open_if_idle(self) -> None:
        state = self.state
        if self.isVisible() and not state.is_open and not state.queue.progress()[1]:
            # The tree is set once only, if its page has its size by then.
            self._pages.setCurrentWidget(self._halves)
            self.empty.resume()
            self._show_page()

    def closing(self) -> None:
        # Moving the focus stores the cell that the user is typing in.
        self.setFocus()
        self.comments.store()
        self._timekeeper.save()
        self._remember_place()

    def _remember_place(self) -> None:
        if self.state.queue.ids:
            remember_place(self.state.queue, self.state.word)

    def showEvent(self, event: QShowEvent) -> None:
        self.state.following = True
        self._timekeeper.look_again()

    def hideEvent(self, event: QHideEvent) -> None:
        self.state.following = False
        self._timekeeper.look_again()
        self.picker.cancel()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if event.key() == Qt.Key.Key_Escape:
            self.setFocus()
        elif not (control and keys.trigger_by_place(event, self._commands_in_reach())):
            event.ignore()

    def _commands_in_reach(self) -> list[QAction]:
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        return [*self.actions(), *self.window().findChildren(QAction, options=direct)]

    def _opened(self) -> None:
        # `hasFocus` would not do here, since it is false while the window is behind a dialog.
        state, had_focus = self.state, self.window().focusWidget() is self._keyboard_target()
        self._show_page()
        if had_focus:
            self.setFocus()
        for command in self.menu.all:
            command.setEnabled(state.is_open)
        self.menu.previous.setEnabled(state.queue.place > 0)
        self._title_tabs()

    def _keyboard_target(self) -> QWidget:
        widget: QWidget = self
        while proxy := widget.focusProxy():
            widget = proxy
        return widget

    def _title_tabs(self) -> None:
        # The tab stays while it is the one on show, so that the user's choice outlasts a turn.
        place = self.tabs.indexOf(self.guidelines)
        self.tabs.setTabVisible(
            place, bool(self.state.guidelines) or self.tabs.currentIndex() == place
        )
        # The titles come last, since Qt forgets to resize the tabs if it is then told to show one.
        self.tabs.setTabText(place, self.guidelines.title)
        self.tabs.setTabText(self.tabs.indexOf(self.problems), self.problems.title)

    def _show_keys(self) -> None:
        self.card.setVisible(self.state.layer is not Layer.WORDS)
        if self.canvas.hints:
            self.hint.setText(_CHOOSING)
        elif self.canvas.awaiting_head:
            self.hint.setText(_CLICKING)
        elif self.state.layer:
            self.hint.setText(layer_hint(self.state, self.state.layer))
        elif self.state.is_asking:
            self.hint.setText(_ASKING)
        else:
            self.hint.setText(_KEYS)

    def _show_tab(self, page: QWidget) -> None:
        if not self._halves.sizes()[1]:
            # The user has dragged the tabs shut, and what takes the keys must be in sight.
            self._halves.setSizes(_HEIGHTS)
        self.tabs.setEnabled(True)
        self.tabs.setCurrentWidget(page)
        if page is not self.context:
            page.setFocus()

    def _drop_hidden_focus(self) -> None:
        if not self._halves.sizes()[1]:
            self.setFocus()
        # Tabs that are shut are disabled, which also keeps the Tab key from reaching them.
        self.tabs.setEnabled(bool(self._halves.sizes()[1]))

    def _take_analysis(self, analysis: WordAnalysis) -> None:
        self.setFocus()
        self.menu.analyses.take(analysis)

    def _show_row(self, name: str) -> None:
        self._show_tab(self.table)
        self.table.show_row(name)

    def _drop_stale_choice(self) -> None:
        """Close the picker if the word or the sentence for which it was opened has changed."""
        state = self.state
        subject = (state.correction, state.sentence.forms, state.word) if state.is_open else None
        if subject != self._subject:
            self._subject = subject
            self.picker.cancel()

    def _picker_closed(self) -> None:
        self.canvas.show_pending(None)
        if self.window().focusWidget() is self.picker.line:
            self.setFocus()
