"""Qt's application, through which macOS asks for a project to be opened."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from workbench.project.file.identity import SUFFIX


class Application(QApplication):
    #: A project was double-clicked in the Finder, or dropped on the icon in the Dock.
    project_requested = Signal(Path)

    def event(self, event: QEvent) -> bool:
        # macOS also sends the words of the command line this way, hence the test of the name.
        if isinstance(event, QFileOpenEvent) and event.file().lower().endswith(SUFFIX):
            self.project_requested.emit(Path(event.file()))
            return True
        return super().event(event)
