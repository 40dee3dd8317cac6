"""The Parsers panel: training, the classifier study, and the five steps behind it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.jobs import Latest
from workbench.gui.panel import MARGINS, Panel
from workbench.gui.parsers.study.five_steps import StepsView
from workbench.gui.parsers.study.tab import StudyView
from workbench.gui.parsers.train import TrainView
from workbench.gui.session import Session
from workbench.gui.widgets import TitledTabs, button, column_in, label
from workbench.learning.training import material_summary
from workbench.models.recipe import Recipe


class ParsersPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._counting = Latest(self, session.jobs, "Counting trees")
        self.material = label(role="muted")
        self.import_button = button("Import trees…", session.import_requested.emit, icon="import")
        self.training = TrainView(session)
        self.study = StudyView(session)
        self.steps = StepsView(session)
        self.tabs = TitledTabs("Parsers", self.material, self.import_button)
        self.tabs.addTab(self.training, "Train")
        self.tabs.addTab(self.study, "Classifier study")
        self.tabs.addTab(self.steps, "Five steps")
        column_in(self, self.tabs, margins=MARGINS)
        self.import_button.hide()
        for text, tab, run, keys in (
            ("Train", self.training, self.training.train, "Ctrl+T"),
            ("Cross-validate", self.training, self.training.validate, ()),
            ("Find the best parser", self.training, self.training.find_best, ()),
            ("Run the classifier study", self.study, self.study.run, ()),
            ("Run the five steps", self.steps, self.steps.run, ()),
        ):
            self.add_command(text, partial(self._run_in, tab, run), keys)
        self.study.adopted.connect(self._adopt)
        session.changed.connect(self._count)
        self.setFocusProxy(self.tabs.bar)

    def commands(self) -> list[QAction]:
        models = self.training.models
        return [
            *self.actions(),
            models.import_action,
            models.export_action,
            self.training.aside.switch,
        ]

    def activated(self) -> None:
        self.training.models.refresh()
        self._count()

    def closing(self) -> None:
        self.training.form.save()

    def _run_in(self, tab: QWidget, run: Callable[[], None]) -> None:
        self.tabs.setCurrentWidget(tab)
        run()

    def _adopt(self, recipe: Recipe) -> None:
        self._run_in(self.training, lambda: self.training.adopt(recipe))

    def _count(self) -> None:
        if self.isVisible():
            project = self.session.project
            self.training.models.refresh()
            self.training.aside.refresh()
            self.training.form.choices.refresh()
            self._counting.request(lambda _: material_summary(project), self._counted)

    def _counted(self, summary: tuple[str, bool]) -> None:
        text, has_trees = summary
        self.material.setText(text)
        self.import_button.setVisible(not has_trees)
