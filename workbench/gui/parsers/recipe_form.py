"""Choosing a parser, its classifier and its settings. The project remembers the choice."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QHideEvent

from workbench.errors import WorkbenchError
from workbench.gui.jobs import timer
from workbench.gui.parsers.encoder import EncoderCard
from workbench.gui.parsers.fields import ClassifierField
from workbench.gui.session import Session
from workbench.gui.widgets import Card, SettingsForm, button, combo, label, row
from workbench.gui.widgets.form import FormScroll
from workbench.learning.training import choose_recipe, project_recipe
from workbench.models.classifiers import CLASSIFIERS
from workbench.models.recipe import DEFAULT_PARSER, PARSERS, Recipe
from workbench.settings import Setting, Value, describe


class RecipeForm(Card):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project
        self._seed = 0
        self._saving = timer(self, self.save, 500)
        titles = {name: kind.title for name, kind in PARSERS.items()}
        titles[DEFAULT_PARSER] += " (recommended)"
        self.parser = combo("Parser", titles)
        self._parser_help = label(role="muted", wrap=True)
        self.classifier = ClassifierField()
        self._scroll = FormScroll()
        self.encoder = EncoderCard(session)
        self.encoder.folder_chosen.connect(lambda path: self.settings.fields["encoder"].set(path))
        self._encoder_shown: Value | None = None
        self.fault = label(role="danger", wrap=True)
        self.reset_button = button("Reset", self._start_afresh)
        self.reset_button.setToolTip("Go back to this parser's default settings")
        self.body.addLayout(row(label("Parser", "heading"), None, self.reset_button))
        self.body.add(self.parser, self._parser_help, self.classifier, self.encoder)
        self.body.add(self._scroll, self.fault, grow=self._scroll)
        self.show_recipe(project_recipe(session.project))
        self.parser.currentIndexChanged.connect(self._start_afresh)
        self.classifier.changed.connect(self._edited)

    @property
    def recipe(self) -> Recipe:
        """Raises WorkbenchError while the settings contradict each other."""
        settings = self.settings.changed_values()
        if (own := self._classifier_setting()) and self.classifier.name != own.default:
            settings[own.name] = self.classifier.name
        return Recipe(self.parser.currentData(), settings, self._seed)

    def show_recipe(self, recipe: Recipe) -> None:
        kind, self._seed = PARSERS[recipe.parser], recipe.seed
        with QSignalBlocker(self.parser):
            self.parser.setCurrentIndex(self.parser.findData(recipe.parser))
        own = self._classifier_setting()
        self.classifier.offer(own.choices if own else (), getattr(recipe.options, "classifier", ""))
        self.classifier.setVisible(own is not None)
        self._parser_help.setText(kind.help)
        self.settings = SettingsForm(kind.settings, recipe.settings, skip=["classifier"])
        self.settings.changed.connect(self._edited)
        self._scroll.show_form(self.settings)
        self._explain()

    def choose(self, recipe: Recipe) -> None:
        """Make this the project's recipe."""
        self.show_recipe(recipe)
        self._edited()
        self.save()

    def save(self) -> None:
        self._saving.stop()
        if not self.fault.text() and self.recipe != project_recipe(self._project):
            choose_recipe(self._project, self.recipe)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._saving.isActive():
            self.save()

    def _classifier_setting(self) -> Setting | None:
        settings = describe(PARSERS[self.parser.currentData()].settings)
        return next((each for each in settings if each.name == "classifier"), None)

    def _start_afresh(self) -> None:
        self.choose(Recipe(self.parser.currentData(), seed=self._seed))

    def _edited(self) -> None:
        self._explain()
        self._saving.start()
        self.changed.emit()

    def _explain(self) -> None:
        """Show the settings that apply, and what is wrong with them, if anything."""
        values = self.settings.values()
        idle = {"epochs"} if self.classifier.name in CLASSIFIERS else set()
        if (
            values.get("features") != "custom"
            and "feature_list" not in self.settings.changed_values()
        ):
            idle.add("feature_list")
        self.settings.show_only(values.keys() - idle)
        encoder = values.get("encoder")
        self.encoder.setVisible(encoder is not None)
        if encoder not in (None, self._encoder_shown):
            self.encoder.show_encoder(str(encoder))
        self._encoder_shown = encoder
        try:
            self.reset_button.setEnabled(bool(self.recipe.settings))
            self.fault.clear()
        except WorkbenchError as error:
            self.fault.setText(str(error))
        self.fault.setVisible(bool(self.fault.text()))
