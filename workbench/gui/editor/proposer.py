"""A sentence in a run's batch is re-parsed by the model that proposed its tree."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from workbench.annotation.warmup import warmed
from workbench.gui.jobs import Latest
from workbench.gui.runner import Runner
from workbench.gui.session import Session
from workbench.project.stored.runs import Run

if TYPE_CHECKING:
    from workbench.models.model import Model


class Proposer(QObject):
    loaded = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._models, self._runner = session.project.models, Runner.of(session)
        self._loading = Latest(self, session.jobs, "Loading the run's model", delay=0)
        #: This is the run that asks about the open sentence.
        self.run: Run | None = None
        self._requested: int | None = None
        self._ready: dict[int | None, Model] = {}
        self._runner.changed.connect(self._runs_changed)

    @property
    def model(self) -> "Model | None":
        """This is None until the run's model is ready, since another would undo what it learnt."""
        return self._ready.get(self.run.model) if self.run else None

    def follow(self, run: Run | None) -> None:
        self.run = run
        if not run or (wanted := run.model) is None or wanted == self._requested:
            return

        def ready(model: "Model") -> None:
            self._ready = {wanted: model}
            self.loaded.emit()

        self._requested = wanted
        self._loading.request(lambda _: warmed(self._models.load(wanted)), ready)

    def _runs_changed(self) -> None:
        """Look for the model again, since a run that had lost it may have trained it anew."""
        if self.run and self.run.model is None:
            self.follow(self._runner.find(self.run.id))
