"""The project's model is trained in the background when that is due, whichever panel is open."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.gui.jobs import Job, Latest
from workbench.gui.session import Session

# Training needs numpy, so it is imported only once a project is open, after the window has shown.
if TYPE_CHECKING:
    from workbench.annotation.retraining import Due, Retrained
    from workbench.models.recipe import Recipe


class Retrainer(QObject):
    @classmethod
    def of(cls, session: Session) -> "Retrainer":
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.enabled: bool = session.preferences.get("editor/retrain", True)
        self._job: Job | None = None
        self._asking = Latest(self, session.jobs, "Counting new trees", delay=200)
        #: This says whether to look again once the running jobs have ended.
        self._postponed = False
        #: This is true if the user stopped a training, which the next edit must not start again.
        self._stopped = False
        #: This trains Best while Standard stands in. It is tried once while the project is open.
        self._best: Job | None = None
        self._asking_for_best = Latest(self, session.jobs, "Looking for the encoder", delay=300)
        self._best_recipe: Recipe | None = None
        self._shown_jobs = 0
        session.model_changed.connect(self._consider_best)
        session.changed.connect(self._consider)
        session.jobs.changed.connect(self._resume)
        self._consider()

    def toggle(self) -> None:
        self.enabled, self._stopped = not self.enabled, False
        self._session.preferences.put("editor/retrain", self.enabled)
        self._consider()
        self._consider_best()

    def give_way(self, recipe: "Recipe") -> bool:
        """Stop training Best unasked, since she wants this recipe. Say no if that is Best."""
        if self._best and self._best.running and not self._best.cancelled:
            if recipe == self._best_recipe:
                return False
            self._best.cancel()
        return True

    @property
    def _is_busy(self) -> bool:
        return not all(job.light for job in self._session.jobs.shown)

    @property
    def _must_wait(self) -> bool:
        return self._is_busy or bool(self._job and self._job.running)

    def _consider(self) -> None:
        from workbench.annotation.retraining import what_is_due

        self._postponed = self._must_wait
        if self.enabled and not self._postponed:
            self._asking.request(lambda _: what_is_due(self._session.project), self._start)

    def _resume(self) -> None:
        if self._postponed:
            self._consider()
        # The job that has ended may have been the encoder's download.
        before, self._shown_jobs = self._shown_jobs, len(self._session.jobs.shown)
        if self._shown_jobs < before:
            self._consider_best()

    def _consider_best(self) -> None:
        from workbench.annotation.retraining import is_best_due

        if self.enabled and not (self._best or self._stopped):
            project = self._session.project
            self._asking_for_best.request(lambda _: is_best_due(project), self._start_best)

    def _start_best(self, is_due: bool) -> None:
        from workbench.annotation.retraining import train_best
        from workbench.learning.training import project_recipe

        if is_due and not self._is_busy:
            work = partial(train_best, self._session.project)
            self._best_recipe = project_recipe(self._session.project)
            self._best = self._session.jobs.start("Training Best", work, self._done, light=True)
            self._best.finished.connect(self._best_ended)

    def _best_ended(self) -> None:
        if self._best and self._best.cancelled and not self._is_busy:
            self._session.status(
                "Standard stays in use. Best goes on when you press Train, or reopen the project."
            )

    def _start(self, due: "Due | None") -> None:
        from workbench.annotation.retraining import Due, retrain

        self._postponed = self._must_wait
        if due and not (self._postponed or self._stopped):
            # Routine retraining is quiet, unless it may tune the encoder, which takes minutes.
            work, model = partial(retrain, self._session.project), self._session.model
            quiet = due == Due.ACCEPTED and not (model and model.tuned)
            self._job = self._session.jobs.start("Training", work, self._done, quiet=quiet)
            self._job.finished.connect(self._ended)

    def _ended(self) -> None:
        if self._job and self._job.cancelled:
            self._stopped = True
            self._session.status("No model will be trained unasked until the project is reopened.")

    def _done(self, outcome: "Retrained") -> None:
        self._session.news(outcome.message)
        if outcome.adopted:
            self._session.load_model()
            self._consider()
