"""This works out, in the background, the fixes and the better ideas that the Editor shows."""

import time
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from workbench.annotation.advice import ArcAdvice
from workbench.annotation.fixes import Fix, Idea, better_ideas, fixes_for
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.treebank.sentence import Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model


class FixFinder(QObject):
    """The views show what this holds and the keys act on it, so that they never disagree."""

    #: The fixes or the ideas came or went.
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._project = session.project
        #: This is the selected word's advice, if it has been worked out yet.
        self.advice: ArcAdvice | None = None
        self.fixes: dict[int, Fix] = {}
        #: The fixes appeared at this time, by `time.monotonic`.
        self.listed_at = 0.0
        self.ideas: list[Idea] = []
        self._ranking = Latest(self, session.jobs, "Ranking fixes", delay=25)
        self._rethinking = Latest(self, session.jobs, "Looking for better ideas", delay=150)

    def rank(self, id: int, advise: Callable[[], ArcAdvice], cells: Collection[Cell]) -> None:
        def work(_: object) -> tuple[ArcAdvice, dict[int, Fix]]:
            advice = advise()
            return advice, fixes_for(self._project, id, advice, cells)

        def show(found: tuple[ArcAdvice, dict[int, Fix]]) -> None:
            (self.advice, self.fixes), self.listed_at = found, time.monotonic()
            self.changed.emit()

        self.advice, self.fixes = None, {}
        self._ranking.request(work, show)
        self.changed.emit()

    def rethink(self, model: "Model", sentence: Sentence, cells: Collection[Cell]) -> None:
        def show(ideas: list[Idea]) -> None:
            self.ideas = ideas
            self.changed.emit()

        self._rethinking.request(
            lambda _: better_ideas(self._project, model, sentence, cells), show
        )

    def forget(self) -> None:
        """Drop everything, since the tree that it was about has changed or gone."""
        self._ranking.cancel()
        self._rethinking.cancel()
        self.advice, self.fixes, self.ideas = None, {}, []
