"""This card cross-validates the chosen parser, and finds the best one."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox

from workbench.experiments import parser_choice
from workbench.figures.tables import Table
from workbench.gui.parsers.task import TaskBar
from workbench.gui.session import Session
from workbench.gui.widgets import Card, ResultTable, button, label, named, row
from workbench.models.recipe import Recipe

_HINT = (
    "Cross-validation splits the training trees into folds, and scores each fold with a model "
    "trained on the others. It needs no dev set. “Find the best parser” does this for every "
    "sensible parser, and ranks them."
)


class CrossValidationCard(Card):
    #: These report the two buttons to the card's owner, which knows the recipe.
    validation_wanted = Signal()
    find_best_wanted = Signal()
    #: The user picked a `Recipe` from the ranking.
    adopted = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project
        self._recipes: list[dict[str, Any]] = []
        self.folds = named(QSpinBox(minimum=2, maximum=100, value=5, suffix=" folds"), "Folds")
        self.validate_button = button("Cross-validate", self.validation_wanted.emit)
        self.find_best_button = button("Find the best parser", self.find_best_wanted.emit)
        self.adopt_button = button("Train this parser", self._adopt)
        self.task = TaskBar(session)
        self.verdict = label(_HINT, "muted", wrap=True)
        self.table = ResultTable("Cross-validation")
        self.table.row_activated.connect(self._adopt)
        controls = self.folds, self.validate_button, self.find_best_button
        self.body.add(row(label("Compare", "heading"), None, *controls), self.task)
        self.body.addLayout(row(self.verdict, self.adopt_button, grow=self.verdict))
        self.body.addWidget(self.table, 1)
        self._show(parser_choice.last_result(self._project))

    def allow(self, ready: bool) -> None:
        for control in (self.validate_button, self.find_best_button):
            control.setEnabled(ready and not self.task.job)

    def validate(self, recipe: Recipe) -> None:
        work = partial(parser_choice.validate, self._project, recipe, self.folds.value())
        self.task.start("Cross-validating", work, self._show)

    def find_best(self, own: Recipe) -> None:
        work = partial(parser_choice.find_best, self._project, own, self.folds.value())
        self.task.start("Finding the best parser", work, self._show)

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
