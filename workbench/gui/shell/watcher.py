"""The watcher backs up an open project's file, follows it if it moves, and says if it goes."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.jobs import timer
from workbench.gui.session import Session
from workbench.gui.widgets import pick_output
from workbench.gui.widgets.basics import choose
from workbench.gui.widgets.pickers import PROJECTS
from workbench.project.backups import Keeper
from workbench.project.db.database import ProjectGone
from workbench.project.file.identity import SUFFIX
from workbench.project.models import DamagedModel
from workbench.treebank.text.direction import isolate

_WATCH_MS = 250
_FIRST_BACKUP_MS = 5000
_BACKUP_MS = 15 * 60 * 1000
_SAVE = "Save the work as…"
_CLOSE = "Close without saving"


class ProjectWatcher(QObject):
    #: The project has another path. This carries True if it also went back to a backup, and so must
    #: be reopened.
    moved = Signal(bool)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(session)
        self._window, self._session = window, session
        self._keeper = Keeper(session.project)
        self._path = session.project.path
        self._gone: ProjectGone | None = None
        self._told = self._saving = False
        self._watch = timer(self, self._look, once=False)
        self._watch.start(_WATCH_MS)
        self._backups = timer(self, self.back_up, once=False)
        self._backups.start(_FIRST_BACKUP_MS)

    def back_up(self) -> None:
        self._backups.setInterval(_BACKUP_MS)
        self._keep(self._keeper.back_up)

    def catch_up(self) -> None:
        """Back up the edits of the last seconds, as the project closes."""
        if not (self._gone and self._gone.overwritten):
            self._keeper.catch_up()

    def is_gone(self) -> bool:
        self._gone = None
        try:
            self._session.project.database.follow()
        except ProjectGone as gone:
            self._gone = gone
        except WorkbenchError as error:
            # A drive may have stopped answering, for example. The next edit reports that again.
            self._session.status(str(error))
        return self._gone is not None

    def may_close(self) -> bool:
        """Ask whether to close a project whose file is gone, without saving it."""
        return self._ask(_SAVE, _CLOSE) == _CLOSE

    def rescue(self) -> None:
        gone, session = self._gone, self._session
        if self._saving or not gone:
            return
        stem = f"{self._path.stem} (saved)" if self._path.exists() else self._path.stem
        if not (path := pick_output(self._window, "Save the work", stem + SUFFIX, PROJECTS)):
            return

        def saved(_: object) -> None:
            self._saving = False
            self._arrive(path, f"Saved. You are now working in {path}.", reopen=gone.overwritten)

        def failed(error: Exception) -> None:
            self._saving = False
            session.show_error(error)

        self._saving = True
        session.jobs.start("Saving the work", lambda _: self._keeper.rescue(path), saved, failed)

    def _look(self) -> None:
        if self._saving:
            return
        told = self._told
        self._told = self.is_gone()
        if self._keeper.is_due and not (self._gone and self._gone.overwritten):
            self._keep(self._keeper.keep_up)
        if self._gone:
            self._session.status(f"{self._news} Press Ctrl+S to save.")
            if not told:
                self._ask(_SAVE)
        elif (path := self._session.project.path) != self._path or told:
            self._arrive(path, f"The project is now at {path}.", reopen=False)

    @property
    def _news(self) -> str:
        assert self._gone
        # If the sentence began with a right-to-left name, all of it would be laid out that way.
        return f"The file {isolate(self._path.name)} {self._gone.cause}."

    def _arrive(self, path: Path, message: str, reopen: bool) -> None:
        self._path, self._told = path, False
        self._session.status(message)
        self.moved.emit(reopen)

    def _ask(self, *answers: str) -> str | None:
        assert self._gone
        self._told = True
        source = "the latest backup" if self._gone.overwritten else "this window"
        answer = choose(
            QApplication.activeModalWidget() or self._window,
            self._news,
            f"Your work is still in {source}. Save it as a project to go on editing.",
            *answers,
        )
        if answer == _SAVE:
            self.rescue()
        return answer

    def _keep(self, work: Callable[[], None]) -> None:
        session = self._session

        def failed(error: Exception) -> None:
            if isinstance(error, DamagedModel):
                session.status(str(error))
            elif isinstance(error, WorkbenchError):
                session.status(f"No backup was made. {error}")
            else:
                session.show_error(error)

        session.jobs.start("Backing up", lambda _: work(), on_error=failed, quiet=True)
