"""The window's menus and the commands in them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from workbench.gui.dialogs.commands import Groups, flatten
from workbench.gui.panel import PANELS
from workbench.gui.widgets import action
from workbench.gui.widgets.basics import Keys
from workbench.project.exchange.samples import SAMPLES
from workbench.project.file.identity import SUFFIX

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow

Key = QKeySequence.StandardKey

_THEMES = {"system": "Theme of the system", "light": "Light theme", "dark": "Dark theme"}


def _literal(text: str) -> str:
    return text.replace("&", "&&")


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._need_project: list[QAction] = []
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._view(bar.addMenu("&View"))
        self.panel = bar.addMenu("")
        self.panel.aboutToShow.connect(self._fill_panel)
        # Out of the menu again, each command's keys work only where its panel wants them to.
        self.panel.aboutToHide.connect(lambda: QTimer.singleShot(0, window, self._empty_panel))
        self._help(bar.addMenu("&Help"))

    def refresh(self) -> None:
        """Bring the commands into step with what is open."""
        session, workspace = self._window.files.session, self._window.workspace
        for command in self._need_project:
            command.setEnabled(session is not None)
        self._as_project.setVisible(self._window.files.document is not None)
        undone = (session.project.undo_label, session.project.redo_label) if session else ("", "")
        for command, verb, step in zip(
            (self.undo, self.redo), ("Undo", "Redo"), undone, strict=True
        ):
            command.setEnabled(bool(step))
            command.setText(f"&{verb}: {_literal(step[:60])}" if step else f"&{verb}")
        current = workspace.current if workspace else ""
        self.panel.menuAction().setVisible(bool(current))
        self.panel.setTitle(current.title())
        if current:
            self.panels[current].setChecked(True)

    def groups(self, every_panel: bool = False) -> Groups:
        """The current panel's commands, then the other panels' if asked, then the window's."""
        groups: dict[str, list[QAction]] = {}
        if workspace := self._window.workspace:
            for name in dict.fromkeys([workspace.current, *(PANELS if every_panel else ())]):
                groups[name.title()] = flatten(workspace.panel(name).commands())
        self._fill_recent()
        for entry in self._window.menuBar().actions():
            if entry is not self.panel.menuAction():
                groups[entry.text().replace("&", "")] = flatten([entry])
        return groups

    def _add(
        self, menu: QMenu, text: str, run: Callable[[], object], keys: Keys = (), icon: str = ""
    ) -> QAction:
        command = action(self._window, text, run, keys, icon)
        command.setIconVisibleInMenu(False)
        menu.addAction(command)
        return command

    def _file(self, menu: QMenu) -> None:
        window, files, add = self._window, self._window.files, partial(self._add, menu)
        add("&New project…", files.new, Key.New)
        anything = f"Projects and CoNLL-U (*{SUFFIX} *.conllu *.conllup)"
        add("&Open…", partial(files.browse, anything), Key.Open)
        self._recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self._fill_recent)
        samples = menu.addMenu("Open a sa&mple")
        for name in SAMPLES:
            self._add(samples, f"{name.title()} sample", partial(files.open_sample, name))
        menu.addSeparator()
        self._need_project += [
            add("&Import…", window.import_file, "Ctrl+I"),
            add("&Export…", window.export, "Ctrl+E"),
            add("Make a &UD release…", window.make_release),
            menu.addSeparator(),
            add("&Save", window.save, Key.Save),
            add("Save a co&py…", files.save_copy, "Ctrl+Shift+S"),
        ]
        self._as_project = add("Save as a pro&ject…", files.save_as_project)
        add("Restore a &backup…", files.restore)
        menu.addSeparator()
        self._need_project.append(add("&Close", files.close, "Ctrl+W"))
        add("&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        self.undo = add("&Undo", lambda: window.session.undo_or_redo(back=True), "Ctrl+Z")
        again = ["Ctrl+Shift+Z", "Ctrl+Y"]
        self.redo = add("&Redo", lambda: window.session.undo_or_redo(back=False), again)
        menu.addSeparator()
        self._need_project += [
            add("&Find a sentence", window.find_sentence, "Ctrl+F"),
            add("&Language, tags and relations…", window.edit_rules),
        ]

    def _view(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        self.panels: dict[str, QAction] = {}
        panels, themes = QActionGroup(window), QActionGroup(window)
        for number, (name, (icon, _)) in enumerate(PANELS.items(), 1):
            command = add(name.title(), partial(window.show_panel, name), f"Ctrl+{number}", icon)
            command.setCheckable(True)
            self.panels[name] = panels.addAction(command)
        self._need_project += self.panels.values()
        menu.addSeparator()
        for name, title in _THEMES.items():
            command = themes.addAction(add(title, partial(window.preferences.set_theme, name)))
            command.setCheckable(True)
            command.setChecked(name == window.preferences.theme)
        menu.addSeparator()
        add("&Font of the sentences…", window.choose_font)
        self.palette = add("&Commands…", window.show_palette, ["Ctrl+K", "Ctrl+Shift+P"], "command")

    def _help(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        self.manual = add("&Manual", window.show_manual, "F1", "help")
        add("&Tutorial", partial(window.show_manual, "tutorial"))
        add("&Keyboard shortcuts", window.show_shortcuts, "Ctrl+/")
        menu.addSeparator()
        add("&About", window.show_about).setMenuRole(QAction.MenuRole.AboutRole)

    def _fill_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent:
            opening = partial(self._window.files.open, path)
            self._recent.addAction(action(self._recent, _literal(path.name), opening))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _fill_panel(self) -> None:
        self._empty_panel()
        if workspace := self._window.workspace:
            self.panel.addActions(workspace.panel(workspace.current).commands())

    def _empty_panel(self) -> None:
        if not self.panel.isVisible():
            for command in self.panel.actions():
                self.panel.removeAction(command)
