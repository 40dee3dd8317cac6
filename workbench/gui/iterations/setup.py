"""This form starts a run."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.annotation.resuming import recall, remember
from workbench.experiments.bootstrap.advice import Recommendation, recommend
from workbench.experiments.bootstrap.plan import Method, RunPlan
from workbench.experiments.bootstrap.strategies import STRATEGIES, Strategy
from workbench.gui.iterations.parsers import ParserSettingsDialog
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import Card, SettingsForm, button, column_in, combo, label, row
from workbench.gui.widgets.form import FIELD_WIDTH, FormScroll
from workbench.models.recipe import PARSERS, Recipe
from workbench.settings import make, setting

_BASIC = ("iterations", "batch", "correct")


@dataclass(frozen=True)
class Experiment:
    answers: str = setting(
        "", "Answer from a gold file", "Its trees stand in for your corrections.", kind="file"
    )
    seeds: int = setting(
        1,
        "Seeds to try",
        "Several seeds show how much is luck, and change nothing.",
        low=1,
        high=100,
    )


class RunSetup(Card):
    start_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("New run")
        self._session = session
        self.setFixedWidth(330)
        self.strategy = combo("Strategy", {name: each.title for name, each in STRATEGIES.items()})
        self._help = label(role="muted", wrap=True)
        self.advice = label(wrap=True)
        self.advice.hide()
        self._advising = Latest(self, session.jobs, "Choosing a strategy")
        #: This strategy was last recommended. The list follows it until the user chooses.
        self._recommended = self.strategy.currentData()
        titles = {name: kind.title for name, kind in PARSERS.items()}
        self.parser = combo("Parser that learns", {"": "The project's"} | titles)
        self.parser.setMinimumWidth(FIELD_WIDTH)
        self.form, self.experiment = SettingsForm(Method), SettingsForm(Experiment)
        self.more = QCheckBox("More settings")
        self.more.toggled.connect(self._show_fields)
        self._recipes: dict[str, Recipe] = {}
        self.parser_settings = button("The parsers' settings…", self._ask_parser_settings)
        forms = QWidget()
        column_in(forms, self.parser_settings, self.form, self.experiment, grow=self.experiment)
        scroll = FormScroll()
        scroll.show_form(forms)
        self.start = button("Start", self.start_requested.emit, primary=True)
        self.body.add(
            self.advice, self.strategy, self._help, row(label("Parser"), None, self.parser)
        )
        self.body.add(scroll, self.more, self.start, grow=scroll)
        self.strategy.currentIndexChanged.connect(self._show_preset)
        self._show_preset()

    def remember(self) -> None:
        """Store the form for next time.

        The answers and seeds are left out, since they would make the next run a simulation without
        the user noticing.
        """
        chosen = self.strategy.currentData(), self.parser.currentData(), self.more.isChecked()
        recipes = {role: recipe.to_json() for role, recipe in self._recipes.items()}
        is_own = not self._follows_advice or self.parser.currentData()
        settings = [*chosen, self.form.values(), recipes] if is_own else None
        remember(self._session.project, "run settings", settings)

    def restore(self) -> None:
        if stored := recall(self._session.project, "run settings"):
            strategy, parser, more, values, recipes = stored
            self.strategy.setCurrentIndex(max(self.strategy.findData(strategy), 0))
            self.parser.setCurrentIndex(max(self.parser.findData(parser), 0))
            self.more.setChecked(more)
            self.form.set_values(values)
            self._recipes = {role: Recipe.from_json(recipe) for role, recipe in recipes.items()}
            self._recommended = None

    @property
    def _follows_advice(self) -> bool:
        untouched = self.form.values() == vars(make(Method, self._chosen.preset))
        return untouched and not self._recipes and self.strategy.currentData() == self._recommended

    @property
    def _chosen(self) -> Strategy:
        return STRATEGIES[self.strategy.currentData()]

    @property
    def seeds(self) -> int:
        return int(self.experiment.values()["seeds"])

    def plan(self) -> RunPlan:
        from workbench.experiments.bootstrap.driving.launching import plan_for
        from workbench.learning.training import project_recipe

        project, parser = self._session.project, self.parser.currentData()
        # Naming the project's own parser keeps the settings that the project has for it.
        is_own = parser in ("", project_recipe(project).parser)
        answers = str(self.experiment.values()["answers"]).strip()
        plan = plan_for(
            project,
            self.strategy.currentData(),
            parser=None if is_own else parser,
            values=self.form.values(),
            answers=Path(answers) if answers else None,
        )
        return plan.with_recipes(self._recipes)

    def advise(self) -> None:
        project = self._session.project
        self._advising.request(lambda _: recommend(project), self._show_advice)

    def _show_advice(self, advice: Recommendation) -> None:
        if self._follows_advice:
            self.strategy.setCurrentIndex(self.strategy.findData(advice.strategy))
        self._recommended = advice.strategy
        self.advice.setText(f"Recommended: {STRATEGIES[advice.strategy].title}. {advice.reason}")
        self.advice.show()

    def _ask_parser_settings(self) -> None:
        dialog = ParserSettingsDialog(self, self.plan())
        dialog.chosen.connect(self._keep_recipes)
        dialog.open()

    def _keep_recipes(self, recipes: dict[str, Recipe]) -> None:
        self._recipes = recipes

    def _show_preset(self) -> None:
        self._recipes = {}
        chosen = self._chosen
        self._help.setText(chosen.help)
        self.form.set_values(chosen.preset)
        self._show_fields()

    def _show_fields(self) -> None:
        used, more = self._chosen.settings, self.more.isChecked()
        self.parser_settings.setVisible(more)
        self.form.show_only([name for name in used if more or name in _BASIC])
        if not more:
            self.experiment.show_only([])
        elif "correct" in used:
            self.experiment.show_only(["seeds", "answers"])
        else:
            self.experiment.show_only(["seeds"])

    def stand_back(self, back: bool) -> None:
        """Make Start less prominent while a batch waits, since correcting that comes first."""
        self.start.setProperty("role", "" if back else "primary")
        self.start.style().polish(self.start)
