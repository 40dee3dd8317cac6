"""These labels, buttons and frames have the roles that the style sheet knows."""

import html
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLabel,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QWidget,
)

from workbench.gui import theme
from workbench.gui.widgets.layout import ColumnLayout

W = TypeVar("W", bound=QWidget)
Keys = str | QKeySequence.StandardKey | Sequence[str]
#: On macOS, Qt's Ctrl is Command, and these keys would hide the window or the Dock.
_TAKEN_BY_MACOS = {"Ctrl+H": "Ctrl+Shift+H", "Ctrl+Alt+D": "Ctrl+Alt+Shift+D"}
#: A line of text hands these keys on to the list under it.
LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def named(widget: W, name: str) -> W:
    """Give a widget the name by which a screen reader calls it, and return it."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Make a label of plain text.

    Its role may be title, heading, figure (a big number), muted, hint, good, warning or danger.
    """
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def tooltip(text: str) -> str:
    """Make text that a tooltip wraps, and never takes for markup."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def button(
    text: str, run: Callable[[], object], *, primary: bool = False, icon: str = ""
) -> QPushButton:
    """Make a push button. A view has one `primary` button at most."""
    widget = QPushButton(text)
    widget.setProperty("role", "primary" if primary else "")
    if icon:
        widget.setIcon(theme.icon(icon, "on_accent" if primary else "muted"))
    widget.clicked.connect(lambda: run())
    return widget


def action(
    parent: QObject, text: str, run: Callable[[], object], keys: Keys = (), icon: str = ""
) -> QAction:
    command = QAction(text, parent)
    if isinstance(keys, QKeySequence.StandardKey):
        command.setShortcuts(keys)
    else:
        moved = _TAKEN_BY_MACOS if sys.platform == "darwin" else {}
        listed = [keys] if isinstance(keys, str) else keys
        command.setShortcuts([QKeySequence(moved.get(key, key)) for key in listed])
    if shortcut := command.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
        command.setToolTip(f"{command.toolTip()} ({shortcut})")
    if icon:
        command.setIcon(theme.icon(icon))
    command.triggered.connect(lambda: run())
    return command


def tool_button(command: QAction, *, text: bool = False) -> QToolButton:
    """Make a flat button for a command, with its icon, and its text if asked."""
    widget = QToolButton()
    widget.setDefaultAction(command)
    widget.setAccessibleName(command.iconText())
    if text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def combo(name: str, choices: Mapping[Any, str]) -> QComboBox:
    """Make a drop-down list of titles, whose `currentData` is the chosen one's key."""
    box = named(QComboBox(maxVisibleItems=20), name)
    for key, title in choices.items():
        box.addItem(title, key)
    return box


def plain_list(name: str, columns: int) -> QTreeWidget:
    """Make a list of several columns, with no header."""
    widget = QTreeWidget(columnCount=columns)
    widget.setHeaderHidden(True)
    widget.setRootIsDecorated(False)
    widget.setAccessibleName(name)
    return widget


class ProgressBar(QProgressBar):
    STEPS = 1000

    def __init__(self, name: str = "Progress") -> None:
        super().__init__(maximum=self.STEPS, textVisible=False)
        self.setAccessibleName(name)

    def show_fraction(self, done: float) -> None:
        self.setValue(round(done * self.STEPS))


class Card(QFrame):
    """A card is a raised surface, with a heading if given. Add its contents to `body`."""

    def __init__(self, heading: str = "") -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.body = ColumnLayout(self)
        self.body.setContentsMargins(14, 12, 14, 12)
        self.body.setSpacing(8)
        if heading:
            self.body.addWidget(label(heading, "heading"))


class Picture(QWidget):
    """This shows an icon on its own."""

    def __init__(self, icon: QIcon, side: int) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def choose(parent: QWidget, question: str, explanation: str, *answers: str) -> str | None:
    """Ask a question, and return the answer that was clicked, or None for Cancel."""
    box = QMessageBox(parent)
    box.setText(question)
    box.setInformativeText(explanation)
    for text in box.findChildren(QLabel):
        text.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {box.addButton(each, QMessageBox.ButtonRole.AcceptRole): each for each in answers}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return next((each for key, each in buttons.items() if key == box.clickedButton()), None)


def confirm(parent: QWidget, question: str, explanation: str, verb: str) -> bool:
    """Ask whether the user agrees to something that cannot be undone."""
    return choose(parent, question, explanation, verb) is not None
