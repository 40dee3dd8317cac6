"""A panel is built only when it is first wanted."""

from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.gui.panel import Panel
from workbench.gui.session import Session
from workbench.gui.widgets import column_in


class LazyPanel(QWidget):
    """This keeps a panel's place, and remembers where the user left the panel's splitters."""

    def __init__(self, session: Session, name: str) -> None:
        """`name` is "module:Class"."""
        super().__init__()
        self._session, self._name = session, name
        self.built: Panel | None = None
        self._layout = column_in(self)

    @property
    def panel(self) -> Panel:
        if self.built is None:
            built: Panel = resolve_name(self._name)(self._session)
            for place, splitter in enumerate(built.findChildren(QSplitter)):
                key = f"splitters/{type(built).__name__}-{place}"
                if state := self._session.preferences.get(key, ""):
                    splitter.restoreState(QByteArray.fromHex(state.encode()))
                splitter.splitterMoved.connect(partial(self._remember, key, splitter))
            self._layout.addWidget(built)
            built.show()
            self.built = built
        return self.built

    def closing(self) -> None:
        if self.built:
            self.built.closing()

    def _remember(self, key: str, splitter: QSplitter, *_: int) -> None:
        self._session.preferences.put(key, splitter.saveState().toHex().toStdString())
