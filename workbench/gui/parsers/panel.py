"""The Parsers panel has tabs for training, the classifier study, and its five steps."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from workbench.gui.jobs import Latest
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.parsers.study.five_steps import StepsView
from workbench.gui.parsers.study.tab import StudyView
from workbench.gui.parsers.train import TrainView
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, button, column_in, label
from workbench.learning.from_test import idle_test_trees
from workbench.learning.training import material_summary
from workbench.models.recipe import Recipe

_TRAIN, _STUDY, _STEPS = range(3)


class ParsersPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._counting = Latest(self, session.jobs, "Counting trees")
        self.material = label(role="muted")
        self.material.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.import_button = button("Import trees…", session.import_requested.emit, icon="import")
        self.training = TrainView(session)
        self.from_test_button = button("Learn from the test trees", self.training.train)
        self.tabs = TitledTabs("Parsers", self.material, self.from_test_button, self.import_button)
        self.tabs.addTab(self.training, "Train")
        self._study = self.tabs.add_later(self._make_study, "Classifier study")
        self._steps = self.tabs.add_later(partial(StepsView, session), "Five steps")
        column_in(self, self.tabs, margins=MARGINS)
        self.import_button.hide()
        self.from_test_button.hide()
        for text, tab, run, keys in (
            ("Train", _TRAIN, self.training.train, "Ctrl+T"),
            ("Cross-validate", _TRAIN, self.training.validate, ()),
            ("Find the best parser", _TRAIN, self.training.find_best, ()),
            ("Run the classifier study", _STUDY, lambda: self.study.run(), ()),
            ("Run the five steps", _STEPS, lambda: self.steps.run(), ()),
        ):
            self.add_command(text, partial(self._run_in, tab, run), keys)
        session.changed.connect(self._count)
        session.model_changed.connect(self._count)
        self.setFocusProxy(self.tabs.bar)

    @property
    def study(self) -> StudyView:
        return self._study()

    @property
    def steps(self) -> StepsView:
        return self._steps()

    def commands(self) -> list[QAction]:
        models = self.training.models
        return [
            *self.actions(),
            models.import_action,
            models.export_action,
            self.training.aside.switch,
            self.training.aside.unaided_switch,
        ]

    def activated(self) -> None:
        self._count()

    def closing(self) -> None:
        self.training.form.save()

    def _run_in(self, tab: int, run: Callable[[], None]) -> None:
        self.tabs.bar.setCurrentIndex(tab)
        run()

    def _make_study(self) -> StudyView:
        study = StudyView(self.session)
        study.adopted.connect(self._adopt)
        return study

    def _adopt(self, recipe: Recipe) -> None:
        self._run_in(_TRAIN, lambda: self.training.adopt(recipe))

    def _count(self) -> None:
        if self.isVisible():
            project = self.session.project
            self.training.models.refresh()
            self.training.aside.refresh()
            self.training.form.choices.refresh()
            self._counting.request(
                lambda _: (*material_summary(project), idle_test_trees(project)), self._counted
            )

    def _counted(self, summary: tuple[str, bool, int]) -> None:
        text, has_trees, test_trees = summary
        self.from_test_button.setVisible(not has_trees and test_trees > 0)
        self.material.setText(text)
        self.import_button.setVisible(not has_trees)
