"""This dialog has the settings of each parser of a new run."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.plan import ROLES, RunPlan
from workbench.gui.dialogs.base import Dialog
from workbench.gui.widgets import SettingsForm, label
from workbench.gui.widgets.form import FormScroll
from workbench.models.recipe import PARSERS, Recipe


class ParserSettingsDialog(Dialog):
    #: This carries the recipes, by role.
    chosen = Signal(object)

    def __init__(self, parent: QWidget, plan: RunPlan) -> None:
        super().__init__(parent, "Settings of the run's parsers", "Use these settings")
        self._recipes = plan.recipes
        self.forms: dict[str, SettingsForm] = {}
        tabs = QTabWidget()
        tabs.setMinimumHeight(420)
        for role, recipe in self._recipes.items():
            kind, scroll = PARSERS[recipe.parser], FormScroll()
            self.forms[role] = SettingsForm(kind.settings, recipe.settings)
            scroll.show_form(self.forms[role])
            tabs.addTab(scroll, f"{ROLES[role]}: {kind.title}")
        self.fault = label(role="danger", wrap=True)
        self.body.add(tabs, self.fault, grow=tabs)

    def perform(self) -> None:
        try:
            recipes = {
                role: Recipe(self._recipes[role].parser, form.changed_values())
                for role, form in self.forms.items()
            }
        except WorkbenchError as error:
            self.fault.setText(str(error))
            return
        self.chosen.emit(recipes)
        self.accept()
