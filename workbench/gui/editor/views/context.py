"""This tab shows the open sentence among those before and after it in the corpus."""

from functools import partial

from PySide6.QtWidgets import QTextBrowser

from workbench.annotation.context import surroundings
from workbench.gui import theme
from workbench.gui.editor.running_text import running_text
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.views.tabs import EditorTab
from workbench.gui.jobs import Latest
from workbench.gui.widgets import named, row
from workbench.project.entry import Entry

_REACH = 3


class ContextTab(EditorTab):
    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        self._reading = Latest(self, state.session.jobs, "Reading the context", delay=30)
        self.lines = named(QTextBrowser(), "The sentences before and after")
        self.setLayout(row(self.lines))
        self.setFocusProxy(self.lines)
        for signal in (state.opened, state.changed, state.session.appearance_changed):
            signal.connect(self.refresh)

    def fill(self) -> None:
        project, entry = self.state.project, self.state.correction.entry
        self._reading.request(
            lambda _: surroundings(project, entry, _REACH), partial(self._show, entry.id)
        )

    def _show(self, present: int, entries: list[Entry]) -> None:
        session, colors = self.state.session, theme.colors()
        styles = {True: f"background: {colors.selection}", False: f"color: {colors.muted}"}
        self.lines.setFont(session.preferences.text_font(0.85))
        self.lines.setHtml(
            "".join(
                running_text(each.sentence, session.direction, style=styles[each.id == present])
                for each in entries
            )
        )
        if entries:
            document = self.lines.document()
            block = document.findBlockByNumber([each.id for each in entries].index(present))
            middle = document.documentLayout().blockBoundingRect(block).center().y()
            bar = self.lines.verticalScrollBar()
            bar.setValue(round(middle - self.lines.viewport().height() / 2))
