"""The command palette and the shortcut sheet are two views of the same commands."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from workbench.gui import theme
from workbench.gui.dialogs.base import Dialog
from workbench.gui.widgets import column_in, named, plain_list
from workbench.gui.widgets.basics import LIST_KEYS
from workbench.gui.widgets.table import RIGHT

#: Commands are grouped under the name of their menu or panel.
Groups = Mapping[str, Sequence[QAction]]


def flatten(actions: Sequence[QAction]) -> list[QAction]:
    """List the commands among a menu's entries, with those of its submenus."""
    commands = []
    for entry in actions:
        # Before PySide6 6.12, calling `entry.menu()` would free the menu.
        if menu := QMenu.menuInAction(entry):
            commands += flatten(menu.actions())
        elif entry.text() and entry.isVisible():
            commands.append(entry)
    return commands


def _name(command: QAction) -> str:
    return command.text().replace("&&", "\0").replace("&", "").replace("\0", "&")


def _keys(command: QAction) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [each.toString(native) for each in command.shortcuts()]
    # Qt's standard shortcuts include rare keys that are named after the command, such as "Open".
    return "  or  ".join([key for key in keys if key not in ("New", "Open", "Save")][:2])


class _CommandList(QWidget):
    """A filter line stands over a list, in which the arrow keys move."""

    def __init__(self, groups: Groups, placeholder: str) -> None:
        super().__init__()
        self._all = [(group, each) for group, commands in groups.items() for each in commands]
        self.shown: list[QAction] = []
        self.filter = named(QLineEdit(placeholderText=placeholder), placeholder)
        self.filter.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.list = plain_list("Commands", 3)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        column_in(self, self.filter, self.list)
        self.filter.textChanged.connect(self._narrow)
        self.filter.installEventFilter(self)
        self._narrow("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _narrow(self, text: str) -> None:
        typed = text.casefold().strip()
        found = [
            (group, each)
            for group, each in self._all
            if all(w in f"{group} {_name(each)} {_keys(each)}".casefold() for w in typed.split())
        ]
        found.sort(key=lambda pair: not _name(pair[1]).casefold().startswith(typed))
        self.shown = [each for _, each in found]
        self.list.clear()
        for group, each in found:
            item = QTreeWidgetItem(self.list, [group, _name(each), _keys(each)])
            item.setForeground(0, self.palette().placeholderText())
            item.setTextAlignment(2, RIGHT)
        self.list.setCurrentIndex(self.list.model().index(0, 0))


class CommandPalette(QDialog):
    """The palette runs any command that is available now, found by typing part of its name."""

    def __init__(self, parent: QWidget, groups: Groups) -> None:
        super().__init__(parent)
        self.setWindowTitle("Commands")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        enabled = {name: [c for c in each if c.isEnabled()] for name, each in groups.items()}
        self.commands = _CommandList(enabled, "Type a command")
        QVBoxLayout(self).addWidget(self.commands)
        self.resize(600, 420)
        self.commands.filter.returnPressed.connect(self._run)
        self.commands.list.clicked.connect(self._run)

    def _run(self) -> None:
        if self.commands.shown:
            command = self.commands.shown[self.commands.list.currentIndex().row()]
            self.accept()
            command.trigger()


class ShortcutSheet(Dialog):
    def __init__(self, parent: QWidget, groups: Groups) -> None:
        super().__init__(parent, "Keyboard shortcuts", width=640)
        keyed = {name: [c for c in each if c.shortcuts()] for name, each in groups.items()}
        self.commands = _CommandList(keyed, "Find a command or a key")
        self.body.addWidget(self.commands, 1)
        self.resize(640, 620)
