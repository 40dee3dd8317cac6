"""The lifecycle opens, saves, backs up and closes the window's project or plain file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.errors import FileFaults, WorkbenchError, WrongEncoding
from workbench.gui.dialogs.backups import BackupsDialog
from workbench.gui.dialogs.encoding import EncodingDialog
from workbench.gui.jobs import Jobs, retire
from workbench.gui.preferences import APPLICATION, Preferences
from workbench.gui.session import Session
from workbench.gui.shell.syncer import Syncer, may_skip_faults
from workbench.gui.shell.watcher import ProjectWatcher
from workbench.gui.widgets import confirm, pick_file, pick_output
from workbench.gui.widgets.basics import choose
from workbench.gui.widgets.pickers import ANY, CONLLU, PROJECTS
from workbench.progress import Progress
from workbench.project import backups
from workbench.project.db.database import DamagedProject, NoSuchProject
from workbench.project.exchange.document import ChangedOnDisk, Document
from workbench.project.exchange.samples import create_sample
from workbench.project.exchange.sync.working import open_folder
from workbench.project.file.identity import SUFFIX
from workbench.project.home import make_folder
from workbench.project.opening import open_for_editing
from workbench.project.project import Project

_AS_PROJECT = "Save as a project…"
_PATIENCE_SECONDS = 3.0


class Lifecycle(QObject):
    opened = Signal()
    #: The session is about to end, and can still be written to.
    closing = Signal()
    closed = Signal()
    #: The file was saved, or has another name.
    saved = Signal()

    def __init__(self, window: QWidget, jobs: Jobs, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self.jobs, self._preferences = window, jobs, preferences
        self.session: Session | None = None
        #: This is the plain CoNLL-U file that the session edits, if it is not a project.
        self.document: Document | None = None
        self.path: Path | None = None
        self._opening = False
        #: This revision of the plain file's working copy is safe in a new project.
        self._carried_over: int | None = None
        #: A plain file has no watcher.
        self._watcher: ProjectWatcher | None = None
        #: A plain file has no syncer.
        self.syncer: Syncer | None = None

    def take_new(self, project: Project, then: Callable[[], object]) -> None:
        """Show a project that has just been made, and call `then`."""
        self._take(project.path, then, project)

    def browse(self, filters: str) -> None:
        if path := pick_file(self._window, "Open", f"{filters};;{ANY}"):
            self.open(path)

    def open(self, path: Path, encoding: str = "utf-8") -> None:
        self._load(path, partial(open_for_editing, path, encoding))

    def open_sample(self, name: str) -> None:
        """Open the user's own copy of a sample, which is made the first time."""
        path = user_data_path(APPLICATION) / "samples" / f"{name.title()} sample{SUFFIX}"
        make_folder(path.parent)
        if path.exists():
            self.open(path)
        else:
            self._load(path, partial(create_sample, path, name))

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        document, session = self.document, self.session
        if not (document and session):
            if session and not self._rescued():
                if self.syncer and self.syncer.folder:
                    self.syncer.save(then)
                else:
                    session.status("A project saves each edit as you make it.")
            return

        def saved(_: object) -> None:
            session.status(f"Saved {document.path.name}.")
            self.saved.emit()
            then()

        def failed(error: Exception) -> None:
            session.status(f"{document.path.name} is not saved.")
            if not isinstance(error, ChangedOnDisk):
                session.show_error(error)
                return
            answer = choose(
                self._window,
                f"The file {document.path.name} was changed by another program.",
                "Saving would overwrite those changes.",
                "Save a copy…",
                "Overwrite",
            )
            if answer == "Overwrite":
                session.jobs.start("Saving", lambda _: document.save(overwrite=True), saved)
            elif answer:
                self.save_copy()

        if not any(job.title == "Saving" for job in session.jobs.running):
            session.jobs.start("Saving", lambda _: document.save(), saved, failed)

    def save_copy(self) -> None:
        document, session, source = self.document, self.session, self.path
        assert session and source
        if self._rescued():
            return
        name = f"{source.stem} copy{source.suffix if document else SUFFIX}"
        filters = CONLLU if document else PROJECTS
        if path := pick_output(self._window, "Save a copy", name, filters, [source]):
            copy = (
                document.save_copy if document else partial(backups.copy_project, session.project)
            )
            done = f"Saved a copy as {path.name}."
            session.jobs.start(
                "Saving a copy", lambda _: copy(path), lambda _: session.status(done)
            )

    def save_as_project(self, then: Callable[[], object] = lambda: None) -> None:
        """Make a project of the plain file, with its edits and models, and open that."""
        session, source = self.session, self.path
        assert session and source
        if path := pick_output(self._window, "Save as a project", source.stem + SUFFIX, PROJECTS):
            revision = session.project.revision

            def made(_: object) -> None:
                if self.document and self.document.holds_imports:
                    self._carried_over = revision
                self._load(path, lambda _: Project.open(path), then)

            session.jobs.start(
                "Making the project", lambda _: backups.copy_project(session.project, path), made
            )

    def as_project(self, then: Callable[[], object]) -> None:
        """Call `then` in a project: a plain file cannot keep other files' sentences."""
        if self.document is None:
            then()
        elif choose(
            self._window,
            f"To import, first make a project of {self.document.path.name}.",
            "A CoNLL-U file has no sets, and holds only its own sentences. "
            "The project gets these sentences and your edits.",
            _AS_PROJECT,
        ):
            self.save_as_project(then)

    def back_up(self) -> None:
        if self._watcher:
            self._watcher.back_up()

    def _rescued(self) -> bool:
        """If the project's file is gone, ask the user where to save the work, and return True."""
        watcher = self._watcher
        if watcher and watcher.is_gone():
            watcher.rescue()
            return True
        return False

    def _moved(self, reopen: bool) -> None:
        assert self.session
        self.path = path = self.session.project.path
        self._preferences.add_recent(path)
        self.saved.emit()
        if reopen and self.close():
            self.open(path)

    def restore(self) -> None:
        path = self.session.project.path if self.session and not self.document else None
        if path := path or pick_file(self._window, "Which project's backups?", PROJECTS):
            self._offer_backups(path)

    def close(self, retry: Callable[[], object] | None = None) -> bool:
        """Try to close the project, and say if it closed. If it is saved first, `retry` follows."""
        session, document = self.session, self.document
        if session is None:
            return True
        if (busy := session.jobs.shown) and not confirm(
            self._window,
            f"Still running: {', '.join(job.title for job in busy)}. Stop and close?",
            "Your edits are safe, and a run, a study or the training of Best can be resumed.",
            "Stop and close",
        ):
            return False
        watcher = self._watcher
        if watcher and watcher.is_gone():
            if not watcher.may_close():
                return False
        else:
            self.closing.emit()
            if self.syncer and not self.syncer.may_close(retry or self.close):
                return False
        if document and document.holds_imports:
            if self._carried_over != session.project.revision:
                answer = choose(
                    self._window,
                    f"The imported sentences are not part of {document.path.name}.",
                    "Only a project can keep them. Discarding also drops any unsaved edits.",
                    _AS_PROJECT,
                    "Discard",
                )
                if answer == _AS_PROJECT:
                    self.save_as_project()
                if answer != "Discard":
                    return False
            document.discard()
        elif document and document.modified:
            answer = choose(
                self._window, f"Save the changes to {document.path.name}?", "", "Save", "Discard"
            )
            if answer == "Save":
                self.save(retry or self.close)
            if answer != "Discard":
                return False
            document.discard()
        session.jobs.stop()
        # A job that cannot be interrupted is left behind, and the closed project refuses its
        # writes.
        session.jobs.wait(_PATIENCE_SECONDS)
        if watcher:
            watcher.catch_up()
        self.session = self.document = self.path = self._watcher = self._carried_over = None
        self.syncer = None
        self.closed.emit()
        session.project.close()
        retire(session)
        return True

    def _load(
        self,
        path: Path,
        load: Callable[[Progress], Project | Document],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """What is open stays open until the other has been read."""
        watcher = self._watcher
        is_open = self.path and self.path.resolve() == path.resolve()
        if self._opening or (is_open and not (watcher and watcher.is_gone())):
            return
        self._opening = True
        job = self.jobs.start(
            f"Opening {path.name}",
            load,
            partial(self._take, path, then),
            partial(self._refused, path),
        )
        job.finished.connect(self._rest)

    def _rest(self) -> None:
        self._opening = False

    def _take(self, path: Path, then: Callable[[], object], loaded: Project | Document) -> None:
        again = partial(self._load, path, partial(open_for_editing, path, "utf-8"), then)
        if not self.close(again):
            loaded.close()
            return
        self.path = path
        self.document = loaded if isinstance(loaded, Document) else None
        project = loaded.project if isinstance(loaded, Document) else loaded
        self.session = Session(project, self._preferences)
        self.syncer = None if self.document else Syncer(self._window, self.session)
        self._preferences.add_recent(path)
        self.opened.emit()
        if self.document is None:
            self._watcher = ProjectWatcher(self._window, self.session)
            self._watcher.moved.connect(self._moved)
            if lost := backups.gone_back(project):
                self._offer_backups(project.path, backups.lost_work(project, lost), lost)
        elif self.document.recovered:
            self.session.status("Edits that were not saved last time have been recovered.")
        then()

    def _refused(self, path: Path, error: Exception) -> None:
        if isinstance(error, DamagedProject) and backups.list_backups(path):
            self._offer_backups(path, f"{path} is damaged. It has been left as it is.")
        elif isinstance(error, NoSuchProject) and backups.list_backups(path):
            self._offer_backups(path, f"{path} is no longer there.")
        elif isinstance(error, WrongEncoding) and not path.is_dir():
            EncodingDialog(self._window, error, partial(self.open, path)).open()
        elif isinstance(error, FileFaults) and path.is_dir():
            if may_skip_faults(self._window, error):
                self._opening = False
                self._load(path, partial(open_folder, path, skip_faults=True))
        elif isinstance(error, FileFaults):
            advice = "Put these right, or import the file's sound sentences into a project."
            self.jobs.failed.emit(WorkbenchError(f"{path.name} has faults. {advice}\n\n{error}"))
        else:
            self.jobs.failed.emit(error)

    def _offer_backups(
        self, path: Path, cause: str = "", offered: backups.Backup | None = None
    ) -> None:
        def restore(backup: backups.Backup) -> None:
            self.jobs.start("Restoring", lambda _: backups.restore(backup, path), self.open)

        BackupsDialog(self._window, path, restore, cause, offered).open()
