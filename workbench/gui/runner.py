"""The runner drives a project's runs in the background, whether or not their panel is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.gui.jobs import Job, timer
from workbench.gui.session import Session
from workbench.progress import Progress
from workbench.project.entry import Change, Filter
from workbench.project.stored import runs
from workbench.project.stored.runs import Run, State

#: A run waits this long before it goes on. A word counts as checked once it has its head, and the
#: user still needs time to give its relation.
_SETTLE_MS = 2500


class Runner(QObject):
    #: A run began, stopped, stored an iteration, or had part of its batch corrected.
    changed = Signal()

    @classmethod
    def of(cls, session: Session) -> "Runner":
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.jobs: dict[int, Job] = {}
        self.runs: list[Run] = []
        #: For each waiting run, this lists the sentences of its batch that are still to do.
        self.remaining: dict[int, list[int]] = {}
        self._model = session.project.models.current_id
        self._settle = timer(self, self._go_on)
        session.changed.connect(self._corpus_changed)
        self.refresh()
        self._settle.start(0)

    @property
    def waiting(self) -> list[Run]:
        """These are the runs whose batches still have work for the linguist."""
        return [run for run in self.runs if self.remaining.get(run.id) and run.id not in self.jobs]

    def refresh(self) -> None:
        self.runs = runs.list_runs(self._session.project)
        self.remaining = {}
        self._follow_model()
        for run in self.runs:
            if run.state == State.WAITING:
                from workbench.experiments.bootstrap.driving.handover import remaining

                self.remaining[run.id] = remaining(self._session.project, run.batch)
        self.changed.emit()

    def begin(self, create: Callable[[], int], then: Callable[[int], object]) -> Job:
        """Store a new run in the background, call `then` with its id, and drive it."""

        def created(run: int) -> None:
            self.resume(run)
            then(run)

        return self._session.jobs.start("Starting the run", lambda _: create(), created)

    def resume(self, run: int, impatient: bool = False) -> None:
        session = self._session

        def work(progress: Progress) -> Run:
            from workbench.experiments.bootstrap.driving.running import carry_on

            stored = partial(session.jobs.post, self.refresh)
            return carry_on(session.project, run, progress, stored, impatient)

        if run not in self.jobs:
            self.jobs[run] = session.jobs.start(f"Run {run}", work, self._announce)
            self.jobs[run].finished.connect(lambda: self._stopped(run))
            self.refresh()

    def find(self, run: int | None) -> Run | None:
        return next((each for each in self.runs if each.id == run), None)

    def open_batch(self, run: Run) -> None:
        """Show a waiting run's batch in the Editor, at the first sentence that is left to do."""
        ids = self._session.project.ids(Filter(ids=list(run.batch)))
        title = f"Run {run.id}, batch {len(run.iterations)}"
        self._session.edit(ids, ids.index(self.remaining[run.id][0]), title=title)

    def pause(self, run: int) -> None:
        self.jobs[run].cancel()
        self.changed.emit()

    def cancel(self, run: int) -> None:
        if job := self.jobs.get(run):
            job.finished.connect(lambda: self.cancel(run))
            self.pause(run)
        else:
            runs.set_state(self._session.project, run, State.CANCELLED)
            self.refresh()

    def remove(self, run: int) -> None:
        runs.remove_run(self._session.project, run)
        self.refresh()

    def _stopped(self, run: int) -> None:
        del self.jobs[run]
        self.refresh()

    def _follow_model(self) -> None:
        """Load the project's model if a run has replaced it with a better one."""
        before, self._model = self._model, self._session.project.models.current_id
        if self._model != before:
            self._session.load_model()

    def _announce(self, run: Run) -> None:
        if run.outcome:
            self._session.status(f"Run {run.id} has finished. {run.outcome.verdict}")
        elif run.state == State.EMPTIED:
            self._session.status(f"Run {run.id} has stopped, as its pool sentences are gone.")
        else:
            self._session.status(f"Run {run.id} has a batch for you to correct.")

    def _corpus_changed(self, change: Change) -> None:
        waiting = [run for run in self.runs if run.id in self.remaining]
        if waiting and change.structural:
            # A split or a merge changes which sentences the batch has.
            self.refresh()
            self._settle.start(_SETTLE_MS)
            return
        touched = [run for run in waiting if not run.batch.keys().isdisjoint(change.ids)]
        for run in touched:
            from workbench.experiments.bootstrap.driving.handover import remaining

            edited = {entry: run.batch[entry] for entry in change.ids if entry in run.batch}
            left = set(self.remaining[run.id]).difference(edited)
            left.update(remaining(self._session.project, edited))
            self.remaining[run.id] = [entry for entry in run.batch if entry in left]
            self._settle.start(_SETTLE_MS if any(run.batch.values()) else 0)
        if touched:
            self.changed.emit()

    def _go_on(self) -> None:
        """Resume the runs whose batch is done, and those that must train its model again."""
        for run in list(self.runs):
            if run.id in self.remaining and (not self.remaining[run.id] or run.model is None):
                self.resume(run.id)
