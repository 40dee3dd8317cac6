"""Watching the folder that an open project is kept in step with, and saving to it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from workbench.errors import FileFaults, WorkbenchError
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.conflicts import ConflictsDialog
from workbench.gui.jobs import timer
from workbench.gui.session import Session
from workbench.gui.widgets.basics import choose
from workbench.progress import Progress
from workbench.project.exchange.sync.conflicts import Conflict, count_conflicts
from workbench.project.exchange.sync.fact_files import fact_files_state
from workbench.project.exchange.sync.folder import folder_of, state_of
from workbench.project.exchange.sync.syncing import Synced, is_behind, sync
from workbench.project.exchange.sync.working import untold_notes
from workbench.wording import counted

_WATCH_MS = 1500
_FAULTS_SHOWN = 5


class Syncer(QObject):
    """Outside changes come in by themselves. The folder is written only on saving."""

    #: `unsaved` or `conflicts` may have changed.
    changed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(session)
        self._window, self._session, self._project = window, session, session.project
        self.folder = folder_of(session.project)
        self.unsaved = False
        self.conflicts = count_conflicts(session.project)
        self._busy = False
        self._queued: Callable[[], object] | None = None
        #: The files at the last look and at the last sync, or why they could not be listed.
        self._seen: object = None
        self._synced: object = None
        #: The project's revision when `unsaved` was last found out.
        self._revision: int | None = None
        #: The notes that she has been shown. A stray file would otherwise be named at every sync.
        self._told: set[str] = set()
        #: What waited at the last save. If she chose Later, the next save does not ask again.
        self._asked: set[Conflict] = set()
        self._offered_repair = False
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
                self._revision, self.unsaved = revision, is_behind(self._project)
            return None

        def failed(error: Exception) -> None:
            if isinstance(error, WorkbenchError):
                self._session.status(f"The folder cannot be read. {str(error).splitlines()[0]}")
            else:
                self._session.show_error(error)

        def done(report: Synced | None) -> None:
            if report and (report.news or report.conflicts or report.facts.waiting):
                self._session.status(report.summary)
            if report:
                self._tell([*untold_notes(self._project), *report.notes])

        self._start("Looking at the folder", work, done, failed, quiet=True)

    def link(self, folder: Path, skip_faults: bool = False) -> None:
        """Begin to keep the project in step with this folder, or with the same in a new place."""

        def done(report: Synced) -> None:
            self.folder, self._seen = folder, None
            notes = [report.news or "Nothing new came in.", *report.notes]
            if report.conflicts:
                notes.append(f"{counted(len(report.conflicts), 'change')} will wait for you.")
            if report.facts.waiting:
                notes.append("Some of its spellings, entries or rules wait under Edit ▸ Offers.")
            if report.unsaved:
                notes.append("Saving writes your accepted trees to the folder.")
            self._told.update(report.notes)
            Notice(self._window, f"In step with {folder.name}", notes).open()

        self._start(
            "Syncing",
            lambda progress: self._sync(folder, progress, write=False, skip_faults=skip_faults),
            done,
            lambda error: self._failed(error, lambda: self.link(folder, skip_faults=True)),
        )

    def save(
        self,
        then: Callable[[], object] = lambda: None,
        skip_faults: bool = False,
        repair: bool = False,
    ) -> None:
        folder = self.folder
        assert folder

        def done(report: Synced) -> None:
            untold = [note for note in report.notes if note not in self._told]
            self._session.status(" ".join([report.summary, *untold]))
            unasked = set(report.conflicts) - self._asked
            self._asked = set(report.conflicts)
            if unasked:
                self.settle()
            elif report.repairable and self._wants_repair(report.repairable):
                self.save(then, repair=True)
            else:
                then()

        self._start(
            "Saving",
            lambda progress: self._sync(
                folder, progress, write=True, skip_faults=skip_faults, repair=repair
            ),
            done,
            lambda error: self._failed(error, lambda: self.save(then, skip_faults=True)),
        )

    def _wants_repair(self, count: int) -> bool:
        """She is asked once for each sitting."""
        if self._offered_repair:
            return False
        self._offered_repair = True
        question = f"The files have empty cells in {counted(count)}. Write _ in them?"
        detail = "CoNLL-U allows no empty cell, so other programs may refuse these files."
        return choose(self._window, question, detail, "Repair the files") is not None

    def _failed(self, error: Exception, without_faults: Callable[[], object]) -> None:
        if not isinstance(error, FileFaults):
            self._session.show_error(error)
        elif may_skip_faults(self._window, error):
            without_faults()

    def _tell(self, notes: list[str]) -> None:
        if untold := [note for note in dict.fromkeys(notes) if note not in self._told]:
            self._told.update(untold)
            assert self.folder
            # She may be typing, so this neither takes the keyboard nor blocks the window.
            notice = Notice(self._window, f"About {self.folder.name}", untold)
            notice.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
            notice.show()

    def settle(self) -> None:
        if not count_conflicts(self._project):
            self._session.status("No change waits for you.")
            return
        ConflictsDialog(QApplication.activeModalWidget() or self._window, self._session).open()

    def may_close(self, retry: Callable[[], object]) -> bool:
        """If the folder is saved to first, `retry` is called after."""
        if self._revision != self._project.revision and self.folder:
            self.unsaved = is_behind(self._project)
        if not (self.folder and self.unsaved):
            return True
        answer = choose(
            self._window,
            f"Save your accepted trees to {self.folder.name}?",
            "Your spellings, dictionary and rules go with them. If not, all stays in the project, "
            "and can be saved the next time.",
            "Save",
            "Not now",
        )
        if answer == "Save":
            self.save(retry)
        return answer == "Not now"

    def _sync(
        self,
        folder: Path,
        progress: Progress,
        write: bool,
        skip_faults: bool = False,
        repair: bool = False,
    ) -> Synced:
        report = sync(self._project, folder, progress, write, skip_faults, repair)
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

    def offers_answered(self) -> None:
        """Look at the folder afresh, since an answer changes what it lacks."""
        self._synced = self._revision = None

    def _count(self) -> None:
        self.conflicts = count_conflicts(self._project)
        self.changed.emit()


def may_skip_faults(window: QWidget, error: FileFaults) -> bool:
    """Ask whether to go on without the sentences of a folder that cannot be read."""
    shown = [
        f"{Path(f.source).name}, line {f.line}: {f.cause}" for f in error.faults[:_FAULTS_SHOWN]
    ]
    if len(error.faults) > _FAULTS_SHOWN:
        shown.append("…")
    advice = "They can stay in their files as they are, and come in once they have been repaired."
    question = f"{counted(len(error.faults))} cannot be read."
    detail = "\n".join([*shown, "", advice])
    return choose(window, question, detail, "Go on without them") is not None


def _state(folder: Path) -> object:
    try:
        return state_of(folder) | fact_files_state(folder)
    except WorkbenchError as error:
        return str(error)
