"""The main window asks these things of each of its panels."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.session import SESSION, Session
from workbench.gui.widgets.basics import Keys, action

#: These give the space around a panel's contents, and between its parts, in pixels.
MARGINS = 16, 10
SPACING = 10

#: Each panel has an icon and a page in the manual. Its name is also that of its package.
PANELS = {
    "corpus": ("corpus", "corpus"),
    "editor": ("tree", "editor"),
    "parsers": ("parsers", "parsers-panel"),
    "iterations": ("iterations", "iterations"),
    "analysis": ("analysis", "analysis"),
    "language": ("language", "language"),
}


def panel_class(name: str) -> str:
    """Say where a panel's class is, as "module:Class"."""
    return f"workbench.gui.{name}.panel:{name.title()}Panel"


class Panel(QWidget):
    """A panel is built when first shown. A WorkbenchError in one of its slots becomes a message."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setProperty(SESSION, session)

    def add_command(
        self, text: str, run: Callable[[], object], keys: Keys = (), icon: str = ""
    ) -> QAction:
        """Add a command whose keys work while the focus is in this panel."""
        command = action(self, text, run, keys, icon)
        command.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        command.setAutoRepeat(False)  # A held key must not settle one tree after another.
        self.addAction(command)
        return command

    def commands(self) -> list[QAction]:
        """List what goes in the panel's menu, the command palette and the shortcut sheet."""
        return self.actions()

    def activated(self) -> None:
        """This is called each time the panel comes to the front."""

    def closing(self) -> None:
        """Store what is half typed. This is called before the project closes or is saved."""
