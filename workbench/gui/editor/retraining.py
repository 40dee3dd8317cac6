"""Starts the retraining when it is due and no other long job is running."""

from PySide6.QtCore import QObject

from workbench.annotation.retraining import Retrained, is_due, retrain
from workbench.gui.jobs import Latest
from workbench.gui.session import Session


class Retrainer(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.enabled: bool = session.preferences.get("editor/retrain", True)
        self._asking = Latest(self, session.jobs, "Counting accepted trees", 500)

    def toggle(self) -> None:
        self.enabled = not self.enabled
        self._session.preferences.put("editor/retrain", self.enabled)

    def consider(self) -> None:
        if self.enabled:
            self._asking.request(lambda _: is_due(self._session.project), self._start)

    def _start(self, due: bool) -> None:
        session = self._session
        if due and not session.jobs.shown:
            session.jobs.start(
                "Retraining", lambda progress: retrain(session.project, progress), self._done
            )

    def _done(self, outcome: Retrained) -> None:
        self._session.status(outcome.message)
        if outcome.adopted:
            self._session.load_model()
