"""Untouched running text is divided again in the background, whichever panel is open."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.project.entry import Change


class Redivider(QObject):
    @classmethod
    def of(cls, session: Session) -> "Redivider":
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        #: The Editor shows this sentence, so it must not change.
        self.open_id: int | None = None
        self._dividing = Latest(self, session.jobs, "Dividing the text again", delay=100)
        session.model_changed.connect(self._consider)
        session.changed.connect(self._corpus_changed)

    def _corpus_changed(self, change: "Change") -> None:
        if change.structural and not change.redivided:
            self._consider()

    def _consider(self) -> None:
        project, model = self._session.project, self._session.model
        if model is None and project.models.current_id is not None:
            return  # It is still being loaded, and the rules must not undo what it has learnt.

        def divide(progress: Progress) -> str:
            from workbench.annotation.ends.redividing import divide_if_due

            return divide_if_due(project, model, lambda: self.open_id, progress)

        self._dividing.request(divide, self._tell)

    def _tell(self, account: str) -> None:
        if account:
            self._session.news(account)
