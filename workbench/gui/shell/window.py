"""The main window: the start page, or one open project."""

from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from workbench.assets import asset
from workbench.gui import theme
from workbench.gui.corpus import importing
from workbench.gui.dialogs import failure
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.commands import CommandPalette, ShortcutSheet
from workbench.gui.dialogs.font import FontDialog
from workbench.gui.jobs import Jobs, retire
from workbench.gui.panel import PANELS
from workbench.gui.preferences import APPLICATION, Preferences
from workbench.gui.runner import Runner
from workbench.gui.session import Session
from workbench.gui.shell.lifecycle import Lifecycle
from workbench.gui.shell.menus import Menus
from workbench.gui.shell.start import StartPage, Tile
from workbench.gui.shell.status import StatusBar
from workbench.gui.shell.workspace import Workspace
from workbench.gui.widgets import pick_file
from workbench.gui.widgets.focus import move_focus
from workbench.gui.widgets.pickers import CONLLU, PROJECTS
from workbench.project.file.identity import is_project

_NAME = "Treebank Workbench"
_WARM_UP_DELAY_MS = 700
_FONT_SAMPLE = "The quick brown fox · یہ ایک جملہ ہے۔"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.preferences = Preferences()
        self._restyle()
        self.jobs = Jobs()
        self.files = Lifecycle(self, self.jobs, self.preferences)
        self.workspace: Workspace | None = None
        self.status = StatusBar()
        self.menus = Menus(self)
        self.start_page = StartPage(self._tiles())
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.setWindowIcon(QIcon(str(asset("resources/icons/workbench.svg"))))
        self.resize(self.screen().availableSize().boundedTo(QSize(1400, 860)) * 0.96)
        self.restoreGeometry(QByteArray.fromHex(self.preferences.get("geometry", "").encode()))

        self.jobs.failed.connect(self.report)
        self.status.waiting.clicked.connect(self.menus.panels["iterations"].trigger)
        self.start_page.recent_chosen.connect(self.files.open)
        self.files.opened.connect(self._opened)
        self.files.saved.connect(self._refresh)
        self.files.closing.connect(lambda: self.workspace and self.workspace.closing())
        self.files.closed.connect(self._closed)
        self.preferences.appearance_changed.connect(self._restyle)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.preferences.appearance_changed)
        self._closed()

    @property
    def session(self) -> Session:
        """For the commands that are enabled only while a project is open."""
        assert self.files.session
        return self.files.session

    def begin(self, path: Path | None) -> None:
        """Open `path`, and get the parser ready in the background."""
        if path:
            self.files.open(path)
        QTimer.singleShot(_WARM_UP_DELAY_MS, self, self._warm_up)

    def _warm_up(self) -> None:
        from workbench.annotation.warmup import warm_up

        work = partial(warm_up, partial(self.jobs.post, self.status.show_compiling))
        self.status.warming = self.jobs.start("Warming up", work, quiet=True)

    def report(self, error: BaseException | str) -> None:
        failure.report(QApplication.activeModalWidget() or self, error)

    def show_panel(self, name: str) -> None:
        self.session.show_panel(name)

    def save(self) -> None:
        assert self.workspace
        self.workspace.panel(self.workspace.current).closing()
        self.files.save()

    def import_file(self, path: Path | None = None) -> None:
        if path := path or pick_file(self, "Import trees or raw text", importing.FILTERS):
            self.files.as_project(lambda: importing.ImportDialog(self, self.session, path).open())

    def export(self) -> None:
        from workbench.gui.corpus.exporting import ExportDialog

        assert self.workspace
        corpus = self.workspace.corpus
        listed = corpus.browser.filters.filter
        ExportDialog(self, self.session, listed, corpus.matched_ids, self.files.path).open()

    def make_release(self) -> None:
        from workbench.gui.analysis.release import ReleaseDialog

        ReleaseDialog(self, self.session).open()

    def find_sentence(self) -> None:
        assert self.workspace
        self.show_panel("corpus")
        self.workspace.corpus.focus_search()

    def edit_rules(self) -> None:
        from workbench.gui.corpus.problems.rules import RulesDialog

        RulesDialog(self, self.session).open()

    def choose_font(self) -> None:
        shown = self.workspace.corpus.browser.preview.sentence if self.workspace else None
        FontDialog(self, self.preferences, shown.text if shown else _FONT_SAMPLE).open()

    def show_palette(self) -> None:
        CommandPalette(self, self.menus.groups()).open()

    def show_shortcuts(self) -> None:
        ShortcutSheet(self, self.menus.groups(every_panel=True)).open()

    def show_manual(self, page: str = "") -> None:
        from workbench.gui.shell.manual import Manual

        page = page or (PANELS[self.workspace.current][1] if self.workspace else "index")
        (self.findChild(Manual) or Manual(self)).open_page(page)

    def show_about(self) -> None:
        lines = [
            "Grow a few hundred dependency trees into a treebank.",
            "MIT licence. Uses Qt (LGPL) and Universal Dependencies' udtools (GPL).",
            f"Unexpected errors are logged in {failure.log_path()}.",
        ]
        Notice(self, f"{_NAME} {version(APPLICATION)}", lines).open()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        if self.files.close(retry=self.close):
            self.preferences.put("geometry", self.saveGeometry().toHex().toStdString())
            self.preferences.flush()
            self.jobs.stop()
            event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(event.mimeData().urls()[0].toLocalFile())
        if self.workspace and not self.files.document and not is_project(path):
            self.import_file(path)
        else:
            self.files.open(path)

    def _tiles(self) -> list[Tile]:
        files, sample = self.files, self.files.open_sample
        return [
            Tile(
                "tree", "Urdu sample", "Try the workbench on short posts", partial(sample, "urdu")
            ),
            Tile("tree", "English sample", "The same, but smaller", partial(sample, "english")),
            Tile("add", "New project", "Start from your own trees and text", files.new),
            Tile(
                "open",
                "Open a project",
                "Go on where you left off",
                partial(files.browse, PROJECTS),
            ),
            Tile("file", "Open a CoNLL-U file", "Edit it as it is", partial(files.browse, CONLLU)),
            Tile(
                "help",
                "Tutorial",
                "The whole job in ten minutes",
                partial(self.show_manual, "tutorial"),
            ),
        ]

    def _restyle(self) -> None:
        theme.apply(self.preferences.theme)

    def _opened(self) -> None:
        session, menus = self.session, self.menus
        session.error_raised.connect(self.report)
        session.status_posted.connect(self.status.say)
        session.changed.connect(self._refresh)
        session.import_requested.connect(self.import_file)
        session.export_requested.connect(self.export)
        self.status.watch(self.jobs, session.jobs)
        self.workspace = Workspace(session, [*menus.panels.values()], [menus.palette, menus.manual])
        self.workspace.panel_shown.connect(self._refresh)
        self._pages.addWidget(self.workspace)
        self._pages.setCurrentWidget(self.workspace)
        self.show_panel("corpus")
        Runner.of(session).changed.connect(self._show_waiting)
        self._show_waiting()

    def _show_waiting(self) -> None:
        session = self.files.session
        waiting = Runner.of(session).remaining.values() if session else []
        self.status.show_waiting(sum(map(len, waiting)))

    def _closed(self) -> None:
        if self.workspace:
            self._pages.removeWidget(self.workspace)
            retire(self.workspace)
            self.workspace = None
        self.status.clearMessage()
        self._show_waiting()
        self.status.watch(self.jobs)
        self.start_page.show_recent(self.preferences.recent)
        self._refresh()

    def _refresh(self) -> None:
        path, document = self.files.path, self.files.document
        name = (path.name if document else path.stem) if path else ""
        # The mark keeps a title that starts with an Urdu name reading from the left.
        self.setWindowTitle("\u200e" * (not name.isascii()) + f"{name}[*]" if name else _NAME)
        self.setWindowModified(bool(document and document.modified))
        self.menus.refresh()
