"""The Train tab has the recipe on the left, and the models and comparisons on the right."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.panel import SPACING
from workbench.gui.parsers.aside import AsideOffer
from workbench.gui.parsers.crossval import CrossValidationCard
from workbench.gui.parsers.models import ModelList
from workbench.gui.parsers.recipe_form import RecipeForm
from workbench.gui.parsers.task import TaskBar
from workbench.gui.retrainer import Retrainer
from workbench.gui.session import Session
from workbench.gui.widgets import button, confirm, row
from workbench.learning.adoption import Decision
from workbench.learning.from_test import idle_test_trees, learn_from_test
from workbench.learning.training import train_for_use
from workbench.models.recipe import Recipe
from workbench.project.entry import Split, Status
from workbench.wording import counted


class TrainView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = RecipeForm(session)
        self.form.setFixedWidth(370)
        self.task = TaskBar(session)
        self.train_button = button("Train", self.train, primary=True, icon="play")
        self.form.body.add(self.task, self.train_button)
        self.models = ModelList(session)
        self.crossval = CrossValidationCard(session)
        self._right = right = QVBoxLayout()
        self.aside = AsideOffer(session)
        right.addWidget(self.aside)
        right.addWidget(self.models, 2)
        right.addWidget(self.crossval)
        self.setLayout(row(self.form, right, grow=right, spacing=SPACING))
        self.models.recipe_wanted.connect(self.form.choose)
        self.crossval.validation_wanted.connect(self.validate)
        self.crossval.find_best_wanted.connect(self.find_best)
        self.crossval.adopted.connect(self.adopt)
        for signal in (self.form.changed, self.task.changed, self.crossval.task.changed):
            signal.connect(self._enable)
        self._enable()
        self.setFocusProxy(self.form)

    def train(self) -> None:
        """Where all the trees are in test, first offer to move them to train."""
        project = self._session.project
        count = idle_test_trees(project)
        if not count or project.counts()[Split.BORROWED, Status.ACCEPTED]:
            self._fetch_and_train()
            return
        offer = (
            f"Test trees are never learnt, and you have no others. The {counted(count, 'tree')} "
            "of test can move to train. Undo moves them back."
        )
        if confirm(self, "Learn from the test trees?", offer, "Move and train"):
            self._session.jobs.start("Moving", lambda _: learn_from_test(project), self._moved)

    def _moved(self, said: str) -> None:
        self._session.status(said)
        self._fetch_and_train()

    def _fetch_and_train(self) -> None:
        recipe = self.form.recipe
        if self.form.lacks_encoder:
            self.form.encoder.fetch(then=lambda: self._train(recipe))
        else:
            self._train(recipe)

    def _train(self, recipe: Recipe) -> None:
        project = self._session.project
        self.form.save()
        if not Retrainer.of(self._session).give_way(recipe):
            self._session.status("Best is being trained already. Standard serves until then.")
            return
        self.task.start(
            "Training", lambda progress: train_for_use(project, recipe, progress), self._trained
        )

    def adopt(self, recipe: Recipe) -> None:
        """Make a recipe the project's own, and train it."""
        if self.task.job:
            raise WorkbenchError("A model is being trained. Wait for it, or cancel it first.")
        self.form.choose(recipe)
        self.train()

    def validate(self) -> None:
        self.form.show_details(detailed=True)
        self.crossval.validate(self.form.recipe)

    def find_best(self) -> None:
        self.form.show_details(detailed=True)
        self.crossval.find_best(self.form.recipe)

    def _trained(self, outcome: tuple[int, Decision]) -> None:
        model_id, decision = outcome
        self._session.load_model()
        self.models.refresh(model_id)
        if decision.takes_over:
            self._session.status("The model is trained, and the Editor now uses it.")
        else:
            said = f"The model is trained, but the Editor keeps a stronger one. {decision.reason}"
            self._session.status(said)
            self.models.explain(model_id, said)

    def _enable(self) -> None:
        sound = not self.form.fault.text()
        fetching = self.form.lacks_encoder and self.form.encoder.task.job
        self.train_button.setEnabled(sound and not self.task.job and not fetching)
        self.crossval.setVisible(self.form.detailed or self.crossval.task.job is not None)
        self.crossval.allow(sound)
        self._right.setStretch(2, 0 if self.crossval.table.isHidden() else 3)
