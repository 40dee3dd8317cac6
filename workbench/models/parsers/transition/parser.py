"""Transition parsers like MaltParser's (Nivre 2008), which pair any system with any classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import State, require, within
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import Parse, Parser
from workbench.models.parsers.transition import lifting
from workbench.models.parsers.transition.completion import completed
from workbench.models.parsers.transition.drivers import ClassifierDriver, LinearDriver
from workbench.models.parsers.transition.settings import LINEAR, LiftingSettings, TransitionSettings
from workbench.models.parsers.transition.systems import SYSTEMS
from workbench.progress import Progress


@dataclass(frozen=True)
class TransitionParser(Parser):
    driver: LinearDriver | ClassifierDriver
    backwards: bool
    marks: lifting.Marks

    @classmethod
    def fit(
        cls,
        batch: Batch,
        settings: TransitionSettings,
        seed: int,
        progress: Progress,
        base: LinearDriver | None = None,
    ) -> Self:
        system, features = SYSTEMS[settings.system], settings.feature_text
        marks: lifting.Marks = []
        if not (system.dynamic and settings.classifier == LINEAR):
            batch = completed(batch, seed, progress)
        if settings.backwards:
            batch = batch.backwards
        if system.projective:
            if isinstance(settings, LiftingSettings) and settings.pseudo_projective:
                batch, marks = lifting.lifted_and_marked(batch)
            else:
                batch = lifting.lifted(batch)
        labels = len(batch.relations) + len(marks)
        driver = (
            LinearDriver.fit(system, batch, features, labels, settings.epochs, seed, progress, base)
            if settings.classifier == LINEAR
            else ClassifierDriver.fit(system, batch, features, settings.classifier, seed, progress)
        )
        return cls(driver, settings.backwards, marks)

    @classmethod
    def resumes(cls, settings: TransitionSettings) -> bool:
        return settings.classifier == LINEAR

    def resume(
        self, batch: Batch, settings: TransitionSettings, seed: int, progress: Progress
    ) -> Self:
        assert isinstance(self.driver, LinearDriver)
        return self.fit(batch, settings, seed, progress, self.driver)

    def parse(self, batch: Batch) -> Parse:
        parse = self.driver.parse(batch.backwards if self.backwards else batch)
        if self.backwards:
            heads, labels, confidence = (column[batch.mirror] for column in parse)
            parse = Parse(batch.mirror_heads(heads), labels, confidence)
        lifting.lower(batch, parse, self.marks)
        return parse

    def state(self) -> State:
        return {"driver": self.driver.state(), "marks": self.marks}

    @classmethod
    def restore(cls, state: State, settings: TransitionSettings, relations: int) -> Self:
        marks = [(int(own), int(above)) for own, above in state["marks"]]
        require(within(np.array(marks), 0, relations))
        kind = LinearDriver if settings.classifier == LINEAR else ClassifierDriver
        driver = kind.restore(state["driver"], SYSTEMS[settings.system], relations + len(marks))
        return cls(driver, settings.backwards, marks)
