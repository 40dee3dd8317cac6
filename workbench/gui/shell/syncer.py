"""Watching the folder that an open project is kept in step with, and saving to it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.conflicts import ConflictsDialog
from workbench.gui.jobs import timer
from workbench.gui.session import Session
from workbench.gui.widgets.basics import choose
from workbench.progress import Progress
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import conflicts
from workbench.project.exchange.sync.folder import folder_of, state_of
from workbench.project.exchange.sync.syncing import Synced, sync

_WATCH_MS = 1500


class Syncer(QObject):
    """Outside changes come in by themselves. The folder is written only on saving."""

    #: `unsaved` or `conflicts` may have changed.
    changed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(session)
        self._window, self._session, self._project = window, session, session.project
        self.folder = folder_of(session.project)
        self.unsaved = False
        self.conflicts = len(conflicts(session.project))
        self._busy = False
        self._queued: Callable[[], object] | None = None
        #: The files at the last look and at the last sync, or why they could not be listed.
        self._seen: object = None
        self._synced: object = None
        #: The project's revision when `unsaved` was last found out.
        self._revision: int | None = None
        session.changed.connect(self._count)
        self._watch = timer(self, self.look, _WATCH_MS, once=False)
        self._watch.start()
        self.look()

    def look(self) -> None:
        """Take in what has changed, once the files have stood still since the last look."""
        if self._busy or not (folder := self.folder):
            return

        def work(progress: Progress) -> Synced | None:
            last, self._seen = self._seen, _state(folder)
            if self._seen != self._synced and last in (None, self._seen):
                self._synced = self._seen
                return self._sync(folder, progress, write=False)
            if self._revision != (revision := self._project.revision):
                self._revision, self.unsaved = revision, links.is_behind(self._project)
            return None

        def failed(error: Exception) -> None:
            if isinstance(error, WorkbenchError):
                self._session.status(f"The folder cannot be read. {str(error).splitlines()[0]}")
            else:
                self._session.show_error(error)

        def done(report: Synced | None) -> None:
            if report and report.news:
                self._session.status(report.summary)

        self._start("Looking at the folder", work, done, failed, quiet=True)

    def link(self, folder: Path) -> None:
        """Begin to keep the project in step with this folder, or with the same in a new place."""

        def done(report: Synced) -> None:
            self.folder, self._seen = folder, None
            pending = ["Saving writes your accepted trees to the folder."] * report.unsaved
            notes = [report.news or "Nothing new came in.", *report.notes, *pending]
            Notice(self._window, f"In step with {folder.name}", notes).open()

        self._start("Syncing", lambda progress: self._sync(folder, progress, write=False), done)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        folder = self.folder
        assert folder

        def done(report: Synced) -> None:
            self._session.status(" ".join([report.summary, *report.notes]))
            if report.conflicts:
                self.settle()
            else:
                then()

        self._start("Saving", lambda progress: self._sync(folder, progress, write=True), done)

    def settle(self) -> None:
        if not conflicts(self._project):
            self._session.status("There are no conflicts.")
            return
        ConflictsDialog(QApplication.activeModalWidget() or self._window, self._session).open()

    def may_close(self, retry: Callable[[], object]) -> bool:
        """If the folder is saved to first, `retry` is called after."""
        if self._revision != self._project.revision and self.folder:
            self.unsaved = links.is_behind(self._project)
        if not (self.folder and self.unsaved):
            return True
        answer = choose(
            self._window,
            f"Save your accepted trees to {self.folder.name}?",
            "If not, they stay in the project, and can be saved the next time.",
            "Save",
            "Not now",
        )
        if answer == "Save":
            self.save(retry)
        return answer == "Not now"

    def _sync(self, folder: Path, progress: Progress, write: bool) -> Synced:
        report = sync(self._project, folder, progress, write)
        self._revision, self.unsaved = report.revision, report.unsaved
        return report

    def _start(
        self,
        title: str,
        work: Callable[[Progress], Synced | None],
        done: Callable[[Synced], object],
        failed: Callable[[Exception], object] | None = None,
        quiet: bool = False,
    ) -> None:
        """One at a time, for two syncs would each write what they had read before."""
        if self._busy:
            self._queued = lambda: self._start(title, work, done, failed, quiet)
            return

        def ended(report: Synced | None) -> None:
            self._count()
            if report:
                done(report)

        self._busy = True
        self._session.jobs.start(title, work, ended, failed, quiet).finished.connect(self._rest)

    def _rest(self) -> None:
        queued, self._queued, self._busy = self._queued, None, False
        if queued:
            queued()

    def _count(self) -> None:
        self.conflicts = len(conflicts(self._project))
        self.changed.emit()


def _state(folder: Path) -> object:
    try:
        return state_of(folder)
    except WorkbenchError as error:
        return str(error)
