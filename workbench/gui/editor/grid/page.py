"""The grid takes the place of the tree while it is open, and turns keys into requests."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from workbench.annotation.morphology.grid import (
    FeatureKeys,
    changed_features,
    doubtful_features,
    feature_keys,
)
from workbench.gui.editor import keys
from workbench.gui.editor.grid.table import FeatureTable
from workbench.gui.editor.hint import HintLine
from workbench.gui.editor.running_text import RunningText
from workbench.gui.editor.state import EditorState
from workbench.gui.jobs import Latest
from workbench.gui.widgets import Card, button, row
from workbench.treebank.sentence import Sentence

_KEYS = (
    "A value's key sets or clears it  ·  Esc back to the tree  ·  ↑ ↓ word, with Shift several  ·  "
    "+ any other value  ·  Enter this column's values  ·  Delete clears  ·  . repeats"
)
_NO_FEATURES = "No feature is in use yet. Press + to choose the first."
_Key = Qt.Key
_ROW_STEPS = {_Key.Key_Up: -1, _Key.Key_Down: 1}
_COLUMN_STEPS = {_Key.Key_Left: -1, _Key.Key_Right: 1}


class FeatureGrid(Card):
    #: The grid was opened or closed.
    toggled = Signal()
    #: The user pressed the key of this value, such as "Case=Nom".
    value_chosen = Signal(str)
    #: She wants a list of this feature's values, or with "" of all values.
    list_wanted = Signal(str)
    #: She wants this feature cleared.
    cleared = Signal(str)
    repeated = Signal()
    finished = Signal()

    def __init__(self, state: EditorState) -> None:
        super().__init__()
        self._state = state
        self.is_open = False
        self.in_use = FeatureKeys({}, {})
        self._shown = Sentence([])
        self.text, self.table = RunningText(state), FeatureTable(state)
        hint = self._hint = HintLine()
        back = button("Back to the tree", self.finished.emit)
        back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.body.setContentsMargins(8, 3, 8, 4)
        self.body.setSpacing(3)
        self.body.add(self.text, self.table, row(hint, back, grow=hint), grow=self.table)
        self.setFocusProxy(self.table)
        self._doubting = Latest(self, state.session.jobs, "Weighing the features", delay=30)
        self.table.cell_chosen.connect(lambda: self.list_wanted.emit(self.table.name))
        state.opened.connect(self.shut)
        state.changed.connect(self._refresh)
        state.selected.connect(self._follow)
        state.session.appearance_changed.connect(self.text.show_afresh)
        state.session.appearance_changed.connect(self._refresh)

    def open(self) -> None:
        self.is_open, self._shown = True, self._state.sentence
        self.table.changed, self.table.doubtful = {}, {}
        self.text.show_afresh()
        self._refresh(afresh=True)
        self.toggled.emit()
        self.table.show_cursor()

    def shut(self) -> None:
        if self.is_open:
            self.is_open = False
            self._doubting.cancel()
            self.toggled.emit()

    def cursor_rect(self, within: QWidget) -> QRect:
        rect = self.table.visualRect(self.table.cursor_cell)
        return QRect(self.table.viewport().mapTo(within, rect.topLeft()), rect.size())

    def _refresh(self, afresh: bool = False) -> None:
        state, table = self._state, self.table
        if not self.is_open:
            return
        sentence, model = state.sentence, state.model
        if changed := changed_features(self._shown, sentence):
            table.changed = changed
        self._shown = sentence
        self.in_use = feature_keys(state.project, state.correction.entry.id, sentence)
        table.show_words(self.in_use, afresh=afresh)
        self._hint.setText(_KEYS if self.in_use.keys else _NO_FEATURES)
        self._follow()
        if model and not state.correction.is_gold:
            self._doubting.request(lambda _: doubtful_features(model, sentence), self._mark)

    def _mark(self, doubtful: dict[int, set[str]]) -> None:
        self.table.doubtful = doubtful
        self.table.viewport().update()

    def _follow(self) -> None:
        if self.is_open:
            self.text.show_word()
            self.table.header.show_usual(self.in_use.usual.get(self._state.row.upos, ()))
            self.table.show_cursor()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        state, key, modifiers = self._state, _Key(event.key()), event.modifiers()
        has_shift = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        letter = keys.latin(event)
        if modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            event.ignore()
        elif key in _ROW_STEPS:
            state.select(state.word + _ROW_STEPS[key], extend=has_shift)
        elif key in (_Key.Key_Home, _Key.Key_End):
            state.select(1 if key == _Key.Key_Home else len(state.sentence.words), has_shift)
        elif key in _COLUMN_STEPS:
            self.table.step_sideways(_COLUMN_STEPS[key])
        elif event.isAutoRepeat():
            return  # A held key would set and clear its value by turns.
        elif key == _Key.Key_Escape:
            self.finished.emit()
        elif key in (_Key.Key_Plus, _Key.Key_Equal):
            self.list_wanted.emit("")
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.list_wanted.emit(self.table.name)
        elif key in (_Key.Key_Delete, _Key.Key_Backspace) and self.table.name:
            self.cleared.emit(self.table.name)
        elif letter == ".":
            self.repeated.emit()
        elif feature := self.in_use.feature_of(letter.upper() if has_shift else letter):
            self.value_chosen.emit(feature)
        elif letter:
            state.session.status("No value has this key. Press + for any other value.")
        else:
            event.ignore()
