"""Cross-validating the chosen parser, and finding the best one."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox

from workbench.experiments import best_parser, crossval
from workbench.figures.tables import Table
from workbench.gui.parsers.task import TaskBar
from workbench.gui.session import Session
from workbench.gui.widgets import Card, ResultTable, button, label, row
from workbench.learning.evaluation import project_start
from workbench.learning.training import recipe_name, trees_to_learn
from workbench.models.recipe import Recipe
from workbench.progress import Progress

_LAST = "last cross-validation"
_HINT = (
    "Cross-validation splits the training trees into folds, and scores each fold with a model "
    "trained on the others. It needs no dev set. “Find the best parser” does this for every "
    "sensible parser, and ranks them."
)


class CrossValidationCard(Card):
    #: The buttons were pressed; the owner knows the recipe.
    validation_wanted = Signal()
    find_best_wanted = Signal()
    #: The user picked a `Recipe` from the ranking.
    adopted = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project
        self._recipes: list[dict[str, Any]] = []
        self.folds = QSpinBox(minimum=2, maximum=100, value=5, suffix=" folds")
        self.folds.setAccessibleName("Folds")
        self.validate_button = button("Cross-validate", self.validation_wanted.emit)
        self.find_best_button = button("Find the best parser", self.find_best_wanted.emit)
        self.adopt_button = button("Train this parser", self._adopt)
        self.task = TaskBar(session)
        self.verdict = label(_HINT, "muted", wrap=True)
        self.table = ResultTable("Cross-validation")
        self.table.row_activated.connect(self._adopt)
        controls = self.folds, self.validate_button, self.find_best_button
        self.body.addLayout(row(label("Compare", "heading"), None, *controls))
        self.body.addWidget(self.task)
        self.body.addLayout(line := row(self.verdict, self.adopt_button))
        line.setStretch(0, 1)
        self.body.addWidget(self.table, 1)
        self._show(self._project.get(_LAST))

    def allow(self, ready: bool) -> None:
        for control in (self.validate_button, self.find_best_button):
            control.setEnabled(ready and not self.task.job)

    def validate(self, recipe: Recipe) -> None:
        folds = self.folds.value()

        def work(progress: Progress) -> dict[str, Any]:
            trees, start = trees_to_learn(self._project), project_start(self._project)
            (result,) = crossval.validate_each([recipe], trees, folds, None, progress, start)
            verdict = (
                f"{recipe_name(recipe)} on {len(trees):,} trees, from {start}: "
                f"LAS {result.mean('LAS'):.2f} ± {result.spread('LAS'):.2f}."
            )
            return self._keep(verdict, result.table(), [])

        self.task.start("Cross-validating", work, self._show)

    def find_best(self, own: Recipe) -> None:
        folds = self.folds.value()

        def work(progress: Progress) -> dict[str, Any]:
            trees, start = trees_to_learn(self._project), project_start(self._project)
            ranking = best_parser.find_best(
                best_parser.candidates(own), trees, folds, None, progress, start
            )
            recipes = [each.recipe for each in ranking.validations]
            return self._keep(
                f"{ranking.verdict} Scores are from {start}.", ranking.table(), recipes
            )

        self.task.start("Finding the best parser", work, self._show)

    def _keep(self, verdict: str, table: Table, recipes: list[Recipe]) -> dict[str, Any]:
        result = {
            "verdict": verdict,
            "table": [table.headers, table.rows],
            "recipes": [recipe.to_json() for recipe in recipes],
        }
        self._project.put(_LAST, result)
        return result

    def _show(self, result: dict[str, Any] | None) -> None:
        self._recipes = result["recipes"] if result else []
        self.adopt_button.setVisible(bool(self._recipes))
        self.table.setVisible(bool(result))
        if result:
            self.verdict.setText(result["verdict"])
            self.table.show_table(Table(*result["table"]))
        if self._recipes:
            self.table.select(0)

    def _adopt(self) -> None:
        if self._recipes:
            self.adopted.emit(Recipe.from_json(self._recipes[self.table.selected_row or 0]))
