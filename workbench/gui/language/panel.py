"""The Language panel holds what the user knows about the language, a tab for each kind."""

from functools import partial
from typing import cast

from PySide6.QtGui import QAction

from workbench.gui.lazy import LazyPanel
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, column_in

_TABS = {
    "Spellings": "workbench.gui.language.spellings:SpellingsTab",
    "Dictionary": "workbench.gui.language.dictionary:DictionaryTab",
    "Rules": "workbench.gui.language.rules:RulesTab",
    "Writing": "workbench.gui.language.writing:WritingTab",
}


class LanguagePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._places = {title: LazyPanel(session, name) for title, name in _TABS.items()}
        self.tabs = TitledTabs("Language")
        for number, (title, place) in enumerate(self._places.items(), 1):
            self.tabs.addTab(place, title)
            self.add_command(title, partial(self.show_tab, title), f"Alt+{number}")
        self.tabs.currentChanged.connect(self._turned)
        column_in(self, self.tabs, margins=MARGINS)

    @property
    def view(self) -> Panel:
        return cast(LazyPanel, self.tabs.currentWidget()).panel

    def show_tab(self, title: str) -> Panel:
        self.tabs.setCurrentWidget(self._places[title])
        self.session.show_panel("language")
        return self.view

    def commands(self) -> list[QAction]:
        return self.view.commands() + self.actions()

    def activated(self) -> None:
        self.setFocusProxy(self.view)
        self.view.activated()

    def closing(self) -> None:
        for place in self._places.values():
            place.closing()

    def _turned(self) -> None:
        self.activated()
        if not self.tabs.bar.hasFocus():
            self.setFocus()
