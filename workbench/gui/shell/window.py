"""The main window shows the start page, or one open project."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from workbench.annotation.resuming import recall, remember
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.dialogs import failure
from workbench.gui.font_files import load_added_fonts
from workbench.gui.jobs import Jobs, Latest, retire
from workbench.gui.panel import PANELS, panel_class
from workbench.gui.preferences import Preferences
from workbench.gui.redivider import Redivider
from workbench.gui.retrainer import Retrainer
from workbench.gui.runner import Runner
from workbench.gui.session import SESSION, Session
from workbench.gui.shell.held_keys import HeldKeys
from workbench.gui.shell.lifecycle import Lifecycle
from workbench.gui.shell.menus import NAME, Menus
from workbench.gui.shell.start import StartPage, Tile
from workbench.gui.shell.status import StatusBar
from workbench.gui.shell.workspace import Workspace
from workbench.gui.widgets import stacked
from workbench.gui.widgets.focus import move_focus
from workbench.gui.widgets.pickers import CONLLU, PROJECTS
from workbench.progress import Progress
from workbench.project import privacy
from workbench.project.exchange import offered
from workbench.project.file.identity import is_project
from workbench.project.stored.batches import as_dealt

_WARM_UP_DELAY_MS = 700


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        load_added_fonts()
        self.preferences = Preferences()
        self._restyle()
        self.jobs = Jobs()
        self.files = Lifecycle(self, self.jobs, self.preferences)
        self.status = StatusBar()
        self.menus = Menus(self, self.files, self.preferences)
        self.start_page = StartPage(self._tiles())
        self._pages = stacked(self.start_page)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.setWindowIcon(QIcon(str(asset("resources/icons/workbench.svg"))))
        self.resize(self.screen().availableSize().boundedTo(QSize(1400, 860)) * 0.96)
        self.restoreGeometry(QByteArray.fromHex(self.preferences.get("geometry", "").encode()))

        self.create()  # Keys reach the native window first, so it must exist to be watched.
        HeldKeys(self.windowHandle())
        self.jobs.failed.connect(self.report)
        self.status.waiting.clicked.connect(self.menus.panels["iterations"].trigger)
        self.status.conflicts.clicked.connect(self.menus.settle_conflicts)
        self.status.offers.clicked.connect(self.menus.show_offers)
        self.start_page.recent_chosen.connect(self.files.open)
        self.files.opened.connect(self._opened)
        self.files.saved.connect(self._refresh)
        self.files.closing.connect(self._closing)
        self.files.closed.connect(self._closed)
        self.preferences.appearance_changed.connect(self._restyle)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.preferences.appearance_changed)
        self._closed()

    @property
    def session(self) -> Session:
        return self.menus.session

    @property
    def workspace(self) -> Workspace | None:
        return self.menus.workspace

    def begin(self, path: Path | None) -> None:
        """Open `path`, and get the parser ready in the background."""
        if path:
            self.files.open(path)
        # The panels are imported one at a time, so that neither this nor a panel's first showing
        # holds up the window.
        for place, name in enumerate(PANELS):
            load = partial(resolve_name, panel_class(name))
            QTimer.singleShot(place * _WARM_UP_DELAY_MS // len(PANELS), self, load)
        QTimer.singleShot(_WARM_UP_DELAY_MS, self, self._warm_up)

    def _warm_up(self) -> None:
        def work(progress: Progress) -> None:
            from workbench.annotation.warmup import warm_up

            warm_up(partial(self.jobs.post, self.status.show_compiling), progress)

        self.status.warming = self.jobs.start("Warming up", work, quiet=True)

    def report(self, error: BaseException | str) -> None:
        failure.report(QApplication.activeModalWidget() or self, error)

    def show_panel(self, name: str) -> None:
        self.session.show_panel(name)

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
            self.menus.import_file(path)
        else:
            self.files.open(path)

    def _tiles(self) -> list[Tile]:
        files, sample = self.files, self.files.open_sample
        return [
            Tile(
                "tree", "Urdu sample", "Try the workbench on short posts", partial(sample, "urdu")
            ),
            Tile("tree", "English sample", "The same, but smaller", partial(sample, "english")),
            Tile("add", "New project", "Start from your own text", self.menus.new_project),
            Tile(
                "open",
                "Open a project",
                "Go on where you left off",
                partial(files.browse, PROJECTS),
            ),
            Tile("file", "Open a CoNLL-U file", "Edit it as it is", partial(files.browse, CONLLU)),
            Tile("open", "Open a folder", "A treebank's files, as in git", self.menus.open_folder),
            Tile(
                "help",
                "Tutorial",
                "The whole job in ten minutes",
                partial(self.menus.show_manual, "tutorial"),
            ),
        ]

    def _restyle(self) -> None:
        theme.apply(self.preferences.theme)

    def _opened(self) -> None:
        session, menus = self.session, self.menus
        self.setProperty(SESSION, session)
        session.error_raised.connect(self.report)
        session.status_posted.connect(self.status.say)
        session.changed.connect(self._refresh)
        session.import_requested.connect(self.menus.import_file)
        session.export_requested.connect(self.menus.export)
        session.send_back_requested.connect(self.menus.send_back)
        self.status.watch(self.jobs, session.jobs)
        workspace = Workspace(session, [*menus.panels.values()], [menus.palette, menus.manual])
        workspace.panel_shown.connect(self._refresh)
        menus.workspace = workspace
        self._pages.addWidget(workspace)
        self._pages.setCurrentWidget(workspace)
        dealt = as_dealt(session.project)
        self.show_panel(recall(session.project, "panel", "editor" if dealt else "corpus"))
        if dealt:
            session.status(f"{dealt.annotator}'s batch. When done: File ▸ Send the batch back.")
        Retrainer.of(session)
        Redivider.of(session)
        Runner.of(session).changed.connect(self._show_waiting)
        self._show_waiting()
        self._watch_offers(session)
        if syncer := self.files.syncer:
            syncer.changed.connect(self._refresh)
            session.folder_save_requested.connect(syncer.save)

    def _watch_offers(self, session: Session) -> None:
        counting = Latest(session, session.jobs, "Counting offers", delay=200)

        def count() -> None:
            counting.request(
                lambda _: len(offered.waiting(session.project)), self.status.show_offers
            )

        session.changed.connect(count)
        session.team_changed.connect(count)
        count()

    def _show_waiting(self) -> None:
        session = self.files.session
        waiting = Runner.of(session).remaining.values() if session else []
        self.status.show_waiting(sum(map(len, waiting)))

    def _closing(self) -> None:
        if self.workspace:
            self.workspace.closing()
            remember(self.session.project, "panel", self.workspace.current)
            # Commands leave the stand-ins that they gave out in a note, which is moved into the
            # project here. If the project can no longer be written, the note waits until it can.
            with suppress(WorkbenchError):
                privacy.store_note(self.session.project)

    def _closed(self) -> None:
        self.setProperty(SESSION, None)
        if self.workspace:
            self._pages.removeWidget(self.workspace)
            retire(self.workspace)
            self.menus.workspace = None
        self.status.clearMessage()
        self.status.show_offers(0)
        self._show_waiting()
        self.status.watch(self.jobs)
        self.start_page.show_recent(self.preferences.recent)
        self._refresh()

    def _refresh(self) -> None:
        path, document = self.files.path, self.files.document
        name = ""
        if path:
            name = path.name if document or path.is_dir() else path.stem
        # The mark keeps a title that starts with an Urdu name reading from the left.
        mark = "" if name.isascii() else "\u200e"
        self.setWindowTitle(f"{mark}{name}[*]" if name else NAME)
        syncer = self.files.syncer
        self.setWindowModified(
            bool((document and document.modified) or (syncer and syncer.unsaved))
        )
        self.status.show_conflicts(syncer.conflicts if syncer else 0)
        self.menus.refresh()
