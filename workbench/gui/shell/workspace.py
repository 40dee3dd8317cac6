"""The workspace has an open project's six panels, and the rail that switches between them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from workbench.gui.corpus.panel import CorpusPanel
from workbench.gui.editor.passes.questions import Questioner
from workbench.gui.lazy import LazyPanel
from workbench.gui.panel import PANELS, Panel, panel_class
from workbench.gui.session import Session
from workbench.gui.widgets import row, stacked, tool_button

_RAIL_WIDTH = 78


class Workspace(QWidget):
    panel_shown = Signal(str)

    def __init__(self, session: Session, top: Sequence[QAction], foot: Sequence[QAction]) -> None:
        """`top` and `foot` are the commands on the rail."""
        super().__init__()
        self.current = ""
        self._places = {name: LazyPanel(session, panel_class(name)) for name in PANELS}
        self._stack = stacked(*self._places.values())
        self.setLayout(row(_rail(top, foot), self._stack, spacing=0))
        session.panel_requested.connect(self.show_panel)
        session.questions_requested.connect(partial(Questioner.of(session).ask, self))

    def panel(self, name: str) -> Panel:
        return self._places[name].panel

    @property
    def corpus(self) -> CorpusPanel:
        panel = self.panel("corpus")
        assert isinstance(panel, CorpusPanel)
        return panel

    def show_panel(self, name: str) -> None:
        panel = self.panel(name)
        self.current = name
        self._stack.setCurrentWidget(self._places[name])
        panel.setFocus()
        panel.activated()
        self.panel_shown.emit(name)

    def closing(self) -> None:
        for place in self._places.values():
            place.closing()


def _rail(top: Sequence[QAction], foot: Sequence[QAction]) -> QFrame:
    rail = QFrame()
    rail.setObjectName("rail")
    rail.setFixedWidth(_RAIL_WIDTH)
    layout = QVBoxLayout(rail)
    layout.setContentsMargins(5, 10, 5, 8)
    layout.setSpacing(4)
    for command in (*top, *foot):
        button = tool_button(command)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setIconSize(QSize(22, 22))
        button.setFixedWidth(_RAIL_WIDTH - 11)
        layout.addWidget(button)
    layout.insertStretch(len(top))
    return rail
