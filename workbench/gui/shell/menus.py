"""This module makes the window's menus and the commands in them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.extras import bundle
from workbench.gui.corpus import importing
from workbench.gui.dialogs import failure
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.commands import CommandPalette, Groups, ShortcutSheet, flatten
from workbench.gui.dialogs.font import FontDialog
from workbench.gui.dialogs.name import NameDialog
from workbench.gui.panel import PANELS
from workbench.gui.preferences import Preferences
from workbench.gui.session import Session
from workbench.gui.shell import association
from workbench.gui.shell.lifecycle import Lifecycle
from workbench.gui.shell.workspace import Workspace
from workbench.gui.widgets import action, pick_file
from workbench.gui.widgets.basics import Keys
from workbench.gui.widgets.pickers import CONLLU, pick_folder
from workbench.project.exchange.samples import SAMPLES
from workbench.project.file.identity import SUFFIX
from workbench.project.person import own_name, set_own_name
from workbench.project.stored.batches import as_dealt

if TYPE_CHECKING:
    from workbench.learning.catalogue.order import Delivery, Order
    from workbench.project.exchange.starting import NewProject

NAME = "Treebank Workbench"
_FONT_SAMPLE = "The quick brown fox · یہ ایک جملہ ہے۔"
_DOUBLE_CLICK = "double click"
Key = QKeySequence.StandardKey

_THEMES = {"system": "Theme of the system", "light": "Light theme", "dark": "Dark theme"}


def _literal(text: str) -> str:
    return text.replace("&", "&&")


class Menus:
    def __init__(self, window: QMainWindow, files: Lifecycle, preferences: Preferences) -> None:
        self._window, self._files, self._preferences = window, files, preferences
        #: The workspace holds the open project's panels.
        self.workspace: Workspace | None = None
        self._need_project: list[QAction] = []
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._view(bar.addMenu("&View"))
        self.panel = bar.addMenu("")
        self.panel.aboutToShow.connect(self._fill_panel)
        # The commands leave the menu when it closes, so that their keys work only where their panel
        # wants them to.
        self.panel.aboutToHide.connect(lambda: QTimer.singleShot(0, window, self._empty_panel))
        self._help(bar.addMenu("&Help"))

    @property
    def session(self) -> Session:
        """This is the open session, for the commands that are enabled only while there is one."""
        assert self._files.session
        return self._files.session

    def refresh(self) -> None:
        """Bring the commands into step with what is open."""
        session, workspace = self._files.session, self.workspace
        for command in self._need_project:
            command.setEnabled(session is not None)
        self._as_project.setVisible(self._files.document is not None)
        self._send_back.setVisible(bool(session and as_dealt(session.project)))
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
        """Group the current panel's commands, the other panels' if asked, and then the window's."""
        groups: dict[str, list[QAction]] = {}
        if workspace := self.workspace:
            for name in dict.fromkeys([workspace.current, *(PANELS if every_panel else ())]):
                groups[name.title()] = flatten(workspace.panel(name).commands())
        self._fill_recent()
        for entry in self._window.menuBar().actions():
            if entry is not self.panel.menuAction():
                groups[entry.text().replace("&", "")] = flatten([entry])
        return groups

    def save(self) -> None:
        assert self.workspace
        self.workspace.panel(self.workspace.current).closing()
        self._files.save()

    def new_project(self) -> None:
        from workbench.gui.shell.first_steps import begin
        from workbench.gui.shell.new_project import NewProjectDialog

        def made(new: "NewProject", order: "Order", delivery: "Delivery") -> None:
            self._files.take_new(
                new.project,
                lambda: begin(self._window, self.session, new, order, delivery, self.import_file),
            )

        NewProjectDialog(self._window, self._files.jobs, made).open()

    def open_folder(self) -> None:
        if path := pick_folder(self._window, "Open a folder of CoNLL-U files"):
            self._files.open(path)

    def link_folder(self) -> None:
        def link(folder: Path) -> None:
            if self._files.syncer:
                self._files.syncer.link(folder)

        if path := pick_folder(self._window, "Keep the project in step with a folder"):
            self._files.as_project(partial(link, path))

    def settle_conflicts(self) -> None:
        if self._files.syncer:
            self._files.syncer.settle()

    def show_offers(self) -> None:
        from workbench.gui.dialogs.offers import OffersDialog

        dialog = OffersDialog(self._window, self.session)
        if syncer := self._files.syncer:
            dialog.finished.connect(syncer.offers_answered)
        dialog.open()

    def import_file(self, path: Path | None = None, borrow: bool = False) -> None:
        if path := path or pick_file(self._window, "Import trees or raw text", importing.FILTERS):
            if path.suffix.lower() == ".lift":
                from workbench.gui.language import exchange

                exchange.import_file(self._window, self.session, "dictionary", path)
                return
            self._files.as_project(
                lambda: importing.ImportDialog(self._window, self.session, path, borrow).open()
            )

    def offer_treebanks(self) -> None:
        from workbench.gui.corpus.borrowing import BorrowDialog

        self._files.as_project(lambda: BorrowDialog(self._window, self.session, self.borrow).open())

    def borrow(self, folder: bool) -> None:
        window, title = self._window, "Borrow a treebank"
        pick = pick_folder if folder else partial(pick_file, filters=CONLLU)
        if path := pick(window, title, is_others=True):
            self.import_file(path, borrow=True)

    def export(self) -> None:
        from workbench.gui.corpus.exporting import ExportDialog

        assert self.workspace
        corpus = self.workspace.corpus
        listed = corpus.browser.filters.filter
        ExportDialog(
            self._window, self.session, listed, corpus.matched_ids, self._files.path
        ).open()

    def make_release(self) -> None:
        from workbench.gui.analysis.release import ReleaseDialog

        ReleaseDialog(self._window, self.session).open()

    def show_privacy(self) -> None:
        from workbench.gui.dialogs.privacy import PrivacyDialog

        PrivacyDialog(self._window, self.session).open()

    def send_back(self) -> None:
        from workbench.gui.analysis.team.exchanging import send_back

        assert self.workspace
        self.workspace.panel(self.workspace.current).closing()
        send_back(self._window, self.session)

    def ask_name(self) -> None:
        def take(name: str) -> None:
            set_own_name(name)
            if (session := self._files.session) and not as_dealt(session.project):
                session.project.author = name

        text = "The trees that you accept from now on are credited to this name, in every project."
        NameDialog(self._window, "Your name", text, [own_name()], take).open()

    def renew_double_click(self) -> None:
        """Point a double click at this copy of the workbench, which may be new or have moved."""
        if self.double_click.isChecked():
            # She did not ask just now, so a failure is not worth interrupting her for.
            self._register(True, on_error=lambda _: None)

    def _switch_double_click(self) -> None:
        wanted = self.double_click.isChecked()

        def failed(error: Exception) -> None:
            self.double_click.setChecked(not wanted)
            self._files.jobs.failed.emit(error)

        self._register(wanted, lambda _: self._preferences.put(_DOUBLE_CLICK, wanted), failed)

    def _register(
        self,
        wanted: bool,
        on_done: Callable[[None], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        self.double_click.setEnabled(False)
        job = self._files.jobs.start(
            "Setting how projects open",
            lambda _: association.set_registered(wanted),
            on_done,
            on_error,
            quiet=True,
        )
        job.finished.connect(lambda: self.double_click.setEnabled(True))

    def find_sentence(self) -> None:
        assert self.workspace
        self.session.show_panel("corpus")
        self.workspace.corpus.focus_search()

    def show_bin(self) -> None:
        from workbench.gui.dialogs.bin import BinDialog

        BinDialog(self._window, self.session).open()

    def edit_rules(self) -> None:
        from workbench.gui.corpus.problems.rules import RulesDialog

        RulesDialog(self._window, self.session).open()

    def choose_font(self) -> None:
        shown = self.workspace.corpus.browser.preview.sentence if self.workspace else None
        FontDialog(self._window, self._preferences, shown.text if shown else _FONT_SAMPLE).open()

    def show_palette(self) -> None:
        CommandPalette(self._window, self.groups()).open()

    def show_shortcuts(self) -> None:
        ShortcutSheet(self._window, self.groups(every_panel=True)).open()

    def show_manual(self, page: str = "") -> None:
        from workbench.gui.shell.manual import Manual

        page = page or (PANELS[self.workspace.current][1] if self.workspace else "index")
        (self._window.findChild(Manual) or Manual(self._window)).open_page(page)

    def show_about(self) -> None:
        from workbench.version import version

        lines = [
            "Grow a few hundred dependency trees into a treebank.",
            "MIT licence. Uses Qt (LGPL) and Universal Dependencies' udtools (GPL).",
            f"Unexpected errors are logged in {failure.log_path()}.",
        ]
        Notice(self._window, f"{NAME} {version()}", lines).open()

    def _show_panel(self, name: str) -> None:
        self.session.show_panel(name)

    def _add(
        self, menu: QMenu, text: str, run: Callable[[], object], keys: Keys = (), icon: str = ""
    ) -> QAction:
        command = action(self._window, text, run, keys, icon)
        command.setIconVisibleInMenu(False)
        menu.addAction(command)
        return command

    def _file(self, menu: QMenu) -> None:
        window, files, add = self._window, self._files, partial(self._add, menu)
        add("&New project…", self.new_project, Key.New)
        anything = f"Projects and CoNLL-U (*{SUFFIX} *.conllu *.conllup)"
        add("&Open…", partial(files.browse, anything), Key.Open)
        add("Open a &folder…", self.open_folder, "Ctrl+Shift+O")
        self._recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self._fill_recent)
        samples = menu.addMenu("Open a sa&mple")
        for name in SAMPLES:
            self._add(samples, f"{name.title()} sample", partial(files.open_sample, name))
        menu.addSeparator()
        self._need_project += [
            add("&Import…", self.import_file, "Ctrl+I"),
            add("Borrow a &treebank…", self.offer_treebanks),
            add("&Export…", self.export, "Ctrl+E"),
            add("Keep in step wit&h a folder…", self.link_folder),
            add("Make a &UD release…", self.make_release),
            add("Pri&vacy…", self.show_privacy),
            menu.addSeparator(),
            add("&Save", self.save, Key.Save),
            add("Save a co&py…", files.save_copy, "Ctrl+Shift+S"),
        ]
        self._send_back = add("Sen&d the batch back…", self.send_back)
        self._as_project = add("Save as a pro&ject…", files.save_as_project)
        add("Restore a &backup…", files.restore)
        menu.addSeparator()
        self._need_project.append(add("&Close", files.close, "Ctrl+W"))
        add("&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        add = partial(self._add, menu)
        self.undo = add("&Undo", lambda: self.session.undo_or_redo(back=True), "Ctrl+Z")
        again = ["Ctrl+Shift+Z", "Ctrl+Y"]
        self.redo = add("&Redo", lambda: self.session.undo_or_redo(back=False), again)
        menu.addSeparator()
        self._need_project += [
            add("&Settle conflicts…", self.settle_conflicts),
            add("&Offers…", self.show_offers),
            add("&Bin…", self.show_bin),
            add("&Find a sentence", self.find_sentence, "Ctrl+F"),
            add("&Language, tags and relations…", self.edit_rules),
        ]
        add("Your &name…", self.ask_name)
        self.double_click = add("Open projects on a &double click", self._switch_double_click)
        self.double_click.setCheckable(True)
        self.double_click.setChecked(self._preferences.get(_DOUBLE_CLICK, bundle.is_running()))
        self.double_click.setVisible(association.CAN_REGISTER)

    def _view(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        self.panels: dict[str, QAction] = {}
        panels, themes = QActionGroup(window), QActionGroup(window)
        for number, (name, (icon, _)) in enumerate(PANELS.items(), 1):
            command = add(name.title(), partial(self._show_panel, name), f"Ctrl+{number}", icon)
            command.setCheckable(True)
            self.panels[name] = panels.addAction(command)
        self._need_project += self.panels.values()
        menu.addSeparator()
        for name, title in _THEMES.items():
            command = themes.addAction(add(title, partial(self._preferences.set_theme, name)))
            command.setCheckable(True)
            command.setChecked(name == self._preferences.theme)
        menu.addSeparator()
        add("&Font of the sentences…", self.choose_font)
        self.palette = add("&Commands…", self.show_palette, ["Ctrl+K", "Ctrl+Shift+P"], "command")

    def _help(self, menu: QMenu) -> None:
        add = partial(self._add, menu)
        self.manual = add("&Manual", self.show_manual, "F1", "help")
        add("&Tutorial", partial(self.show_manual, "tutorial"))
        add("&Keyboard shortcuts", self.show_shortcuts, "Ctrl+/")
        menu.addSeparator()
        add("&About", self.show_about).setMenuRole(QAction.MenuRole.AboutRole)

    def _fill_recent(self) -> None:
        self._recent.clear()
        for path in self._preferences.recent:
            opening = partial(self._files.open, path)
            self._recent.addAction(action(self._recent, _literal(path.name), opening))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _fill_panel(self) -> None:
        self._empty_panel()
        if workspace := self.workspace:
            self.panel.addActions(workspace.panel(workspace.current).commands())

    def _empty_panel(self) -> None:
        if not self.panel.isVisible():
            for command in self.panel.actions():
                self.panel.removeAction(command)
