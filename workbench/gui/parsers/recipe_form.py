"""In this form the user chooses a parser and its settings. The project remembers the choice."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from workbench.errors import WorkbenchError
from workbench.gui.jobs import timer
from workbench.gui.parsers.choices import ChoiceList
from workbench.gui.parsers.encoder import EncoderCard
from workbench.gui.parsers.fields import ClassifierField
from workbench.gui.session import Session
from workbench.gui.widgets import Card, SettingsForm, button, column_in, combo, label, row
from workbench.gui.widgets.form import FormScroll
from workbench.learning.training import choose_recipe, project_recipe
from workbench.models.classifiers import CLASSIFIERS
from workbench.models.encoder.files import Readiness
from workbench.models.recipe import CHOICES, PARSERS, Recipe
from workbench.settings import Setting, Value, describe


class RecipeForm(Card):
    """The form opens on the three choices. `more` turns to every parser and its settings."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project
        self._seed = 0
        self._saving = timer(self, self.save, ms=500)
        self.choices = ChoiceList(session)
        self.choices.chosen.connect(self.choose)
        titles = {name: kind.title for name, kind in PARSERS.items()}
        for choice, name in CHOICES.items():
            titles[name] += f" ({choice})"
        self.parser = combo("Parser", titles)
        self._parser_help = label(role="muted", wrap=True)
        self.classifier = ClassifierField()
        self._scroll, self._simple, self._detailed = FormScroll(), FormScroll(), QWidget()
        self._simple.show_form(self.choices)
        parts = self.parser, self._parser_help, self.classifier, self._scroll
        column_in(self._detailed, *parts, grow=self._scroll, spacing=8)
        self.encoder = EncoderCard(session)
        self.encoder.folder_chosen.connect(lambda path: self.settings.fields["encoder"].set(path))
        self._encoder_shown: Value | None = None
        self.fault = label(role="danger", wrap=True)
        self.reset_button = button("Reset", self._start_afresh)
        self.reset_button.setToolTip("Go back to this parser's default settings")
        self.more = button("", lambda: self.show_details(not self.detailed))
        self.body.add(row(label("Parser", "heading"), None, self.reset_button, self.more))
        self.body.addWidget(self._simple, 1)
        self.body.addWidget(self._detailed, 1)
        self.body.add(self.encoder, self.fault)
        self.detailed = False
        self.show_recipe(project_recipe(session.project))
        self.show_details(detailed=False)
        self.parser.currentIndexChanged.connect(self._start_afresh)
        self.classifier.changed.connect(self._edited)
        self.encoder.changed.connect(self._encoder_changed)

    @property
    def lacks_encoder(self) -> bool:
        """This is true if the recipe is known to need an encoder that is not here."""
        missing = self.encoder.readiness not in (None, Readiness.READY)
        return self._encoder_shown is not None and missing

    def show_details(self, detailed: bool) -> None:
        self.detailed = detailed
        self._simple.setVisible(not detailed)
        self._detailed.setVisible(detailed)
        self.reset_button.setVisible(detailed)
        self.more.setText("Three choices" if detailed else "All parsers and settings")
        self.setFocusProxy(self.parser if detailed else self.choices)
        self._explain()
        self.changed.emit()

    @property
    def recipe(self) -> Recipe:
        """This is the recipe on show. It raises WorkbenchError if the settings contradict."""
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
        # Automatic training follows the project's recipe, so that must be one that can run.
        runs = self._encoder_shown is None or self.encoder.readiness is Readiness.READY
        if runs and not self.fault.text() and self.recipe != project_recipe(self._project):
            choose_recipe(self._project, self.recipe)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._saving.isActive():
            self.save()

    def _classifier_setting(self) -> Setting | None:
        settings = describe(PARSERS[self.parser.currentData()].settings)
        return next((each for each in settings if each.name == "classifier"), None)

    def _start_afresh(self) -> None:
        self.choose(Recipe(self.parser.currentData(), seed=self._seed))

    def _encoder_changed(self) -> None:
        self._edited()
        self.save()
        self.choices.refresh()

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
        if encoder not in (None, self._encoder_shown):
            self.encoder.show_encoder(str(encoder))
        self._encoder_shown = encoder
        wanted = self.lacks_encoder or (self.detailed and encoder is not None)
        self.encoder.setVisible(wanted or self.encoder.task.job is not None)
        try:
            self.reset_button.setEnabled(bool(self.recipe.settings))
            if not self.detailed:
                self.choices.show_recipe(self.recipe)
            self.fault.clear()
        except WorkbenchError as error:
            self.fault.setText(str(error))
        self.fault.setVisible(bool(self.fault.text()))
