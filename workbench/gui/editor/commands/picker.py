"""The picker is a small box over the tree, in which the user types a value or picks one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QHeaderView, QLineEdit, QTreeWidgetItem, QWidget

from workbench.annotation import picking
from workbench.annotation.picking import PickerRow as PickerRow
from workbench.gui.editor.keys import latin
from workbench.gui.editor.word_rows import row_height
from workbench.gui.widgets import column_in, label, plain_list
from workbench.gui.widgets.basics import LIST_KEYS

_WIDTH, _WIDE = 430, 820
_FEWEST_ROWS = 4
#: Completions are a little smaller than the typed text, so that nine fit beside the word.
_COMPLETION_SCALE, _KEY_WIDTH = 0.8, 24
_CURSOR_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)
_SELECT_ALL = QKeySequence.StandardKey.SelectAll
_PASSING = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


class Picker(QFrame):
    """Enter or a row's digit chooses; Esc or a click elsewhere changes nothing."""

    closed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "banner")
        self.title = label(wrap=True)
        self.line = QLineEdit()
        self.list = plain_list("Choices", 4)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setUniformRowHeights(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.header().setStretchLastSection(False)
        self.list.header().setMinimumSectionSize(0)
        column_in(self, self.title, self.line, self.list, spacing=5).setContentsMargins(8, 7, 8, 8)
        self.shown: list[PickerRow] = []
        #: This says whether a typed value that is none of the choices is questioned first.
        self.asks_if_new = True
        self._near = QRect()
        self._choices: Sequence[PickerRow] = ()
        self._listed_only = False
        self._suggestions: Callable[[str], Sequence[PickerRow]] | None = None
        self._completes = False
        self._then: Callable[[str], object] | None = None
        self.line.installEventFilter(self)
        self.line.textEdited.connect(self._narrow)
        self.list.clicked.connect(lambda index: self._finish(self.shown[index.row()].value))
        self.hide()

    def ask(
        self,
        title: str,
        near: QRect,
        then: Callable[[str], object],
        choices: Sequence[PickerRow] = (),
        text: str = "",
        font: QFont | None = None,
        listed_only: bool = False,
    ) -> None:
        """Open under `near`. With no choices, it is a line of `text` to edit.

        `listed_only` is for long choices, which are shown wide, and cannot be typed.
        """
        self._choices, self._suggestions, self._completes = choices, None, False
        self._then = then
        self._near = near
        self.asks_if_new = True
        self._listed_only = listed_only
        header = self.list.header()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1 if listed_only else 3, QHeaderView.ResizeMode.Stretch)
        self.title.setText(title)
        self.line.setAccessibleName(title)
        self.line.setFont(font or self.font())
        self.line.setText(text)
        self.line.setPlaceholderText("Enter or a digit picks; type to narrow" if choices else "")
        self._narrow("")
        self._place(picking.rows_in_sight(len(choices), listed_only=listed_only))
        self.show()
        self.raise_()
        self.line.setFocus()

    def suggest(self, suggestions: Callable[[str], Sequence[PickerRow]]) -> None:
        """List values under the open line of text, which follow from what it holds.

        While there are any, a digit takes one. Enter takes the text, unless an arrow chose a row.
        """
        self._suggestions = suggestions
        self._narrow(self.line.text())

    def complete(self, completions: Callable[[str], Sequence[str]]) -> None:
        """List values that begin with what is typed in place of the selected text.

        The list goes if the user edits that text or selects it again, so that digits can be typed.
        """
        self._completes = True
        is_typed = self.line.isModified
        self.suggest(lambda text: list(map(PickerRow, completions(text if is_typed() else ""))))

    def _drop_completions(self) -> None:
        self._completes, self._suggestions = False, None
        self._narrow("")
        self._place(0)

    def _place(self, rows: int) -> None:
        """Make room for so many rows, under the word if that can be done."""
        near, parent = self._near, self.parentWidget()
        assert parent
        self.list.setVisible(bool(self.shown))
        self.list.setFixedHeight(rows * max(self.list.sizeHintForRow(0), 0) + 4)
        needed = self.list.sizeHintForColumn(1) + 220 if self._listed_only else 0
        width = max(min(needed, _WIDE, parent.width() - 8), _WIDTH)
        self.setFixedWidth(width)
        self.resize(width, self.heightForWidth(width))
        over = near.bottom() + 10 + self.height() - parent.height()
        if over > 0 and self._listed_only:
            # The list is shortened and scrolls, so that it does not hide the word.
            cut = min(over, max(rows - _FEWEST_ROWS, 0) * self.list.sizeHintForRow(0))
            self.list.setFixedHeight(self.list.height() - cut)
            self.resize(width, self.heightForWidth(width))
        x = min(max(near.center().x() - width // 2, 4), parent.width() - width - 4)
        y = min(near.bottom() + 6, parent.height() - self.height() - 4)
        if over > 0 and self._suggestions and near.top() > self.height() + 6:
            y = near.top() - self.height() - 6
        self.move(x, y)

    def question(self, value: str) -> None:
        """Ask whether a value that is none of the choices was meant, with the nearest first."""
        assert self._then
        near = picking.nearest(self._choices, value)
        title = f"“{value}” is not a known label. " + ("Did you mean" if near else "Use it?")
        self.ask(title, self._near, self._then, [*near, PickerRow(value, "", "use as a new label")])

    def cancel(self) -> None:
        if self._then:
            self._then = None
            self.closed.emit()
            self.hide()

    def _finish(self, value: str) -> None:
        then = self._then
        if then and self.asks_if_new and PickerRow(value, "", picking.AS_TYPED) in self.shown:
            self.question(value)
            return
        self.cancel()
        if then:
            then(value)

    def _narrow(self, typed: str) -> None:
        self.shown = picking.matching(self._choices, typed) if self._choices else []
        if self._suggestions:
            self.shown = list(self._suggestions(typed))
        if self._listed_only:
            self.shown = [choice for choice in self.shown if choice in self._choices]
        self.list.clear()
        muted = self.palette().placeholderText()
        for number, choice in enumerate(self.shown, 1):
            key = str(number) if number < 10 and self._digits_pick else ""
            item = QTreeWidgetItem(self.list, [key, *choice])
            for column in (0, 2, 3):
                item.setForeground(column, muted)
            if self._completes:
                font = self.line.font()
                font.setPointSizeF(_COMPLETION_SCALE * font.pointSizeF())
                item.setFont(1, font)
                item.setSizeHint(0, QSize(_KEY_WIDTH, row_height(font, self.font())))
                item.setSizeHint(1, QSize(_WIDTH, row_height(font, self.font())))
        if self._suggestions:
            self._place(len(self.shown))
        else:
            self.list.setCurrentIndex(self.list.model().index(0, 0))

    @property
    def _digits_pick(self) -> bool:
        return bool(self._suggestions) or picking.digits_pick(self._choices, self.line.text())

    def _takes_row(self, digit: int) -> bool:
        """A digit that is typed over selected text replaces it, unless completions are listed."""
        is_typed_over = self.line.hasSelectedText() and not self._completes
        return self._digits_pick and not is_typed_over and 0 < digit <= len(self.shown)

    @property
    def _has_latin_choices(self) -> bool:
        return bool(self._choices) and all(choice.value.isascii() for choice in self._choices)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() not in _PASSING:
            self.cancel()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press(event)
        elif isinstance(event, QKeyEvent) and event.key() in LIST_KEYS:
            event.accept()  # Page Down is for the list now, and does not turn the sentence.
        return False

    def _press(self, event: QKeyEvent) -> bool:
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        key = latin(event) if plain and (self._choices or self.shown) else ""
        if self._completes and (event.key() in _CURSOR_KEYS or event.matches(_SELECT_ALL)):
            self._drop_completions()
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            row = self.list.currentIndex().row()
            if self.shown or not self._listed_only:
                self._finish(self.shown[row].value if row >= 0 else self.line.text())
        elif event.key() in LIST_KEYS:
            QApplication.sendEvent(self.list, event)
        elif key.isdigit() and self._takes_row(int(key)):
            self._finish(self.shown[int(key) - 1].value)
        elif key and key != event.text().lower() and self._has_latin_choices:
            # The user need not leave an Urdu layout to type "nsubj".
            self.line.insert(key)
        else:
            return False
        return True
