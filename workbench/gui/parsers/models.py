"""This card lists the stored models with their scores, to be used, exported or deleted."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog

from workbench.annotation.retraining import AUTOMATIC
from workbench.figures.tables import Table
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    EmptyState,
    ResultTable,
    action,
    button,
    confirm,
    label,
    pick_file,
    pick_output,
    row,
    stacked,
    tool_button,
)
from workbench.learning import training
from workbench.learning.comparable import ScoresByModel, are_comparable, comparable_scores
from workbench.learning.evaluation import describe_basis
from workbench.progress import Progress
from workbench.project.models import StoredModel

_FILTER = "Workbench model (*.model);;All files (*)"
_SAME_TREES = "Every score in the table is of these same trees."
_FIGURES = ("to_fix_per_100", "LAS", "UAS", "LA")
_COLUMNS = {
    "Model": "The parser, with the settings that are not its defaults.",
    "In use": "The model that suggests trees in the Editor.",
    "Trees": "How many trees you had, partly corrected ones included, when it was trained.",
    "To fix": "Dev words in 100 that are wrong in splitting, lemma, tags, head or relation.",
    "LAS": "The share of dev words with the right head and relation.",
    "UAS": "The share of dev words with the right head.",
    "LA": "The share of dev words with the right relation.",
    "Left out": "Dev trees that it has learnt, on which no model here is scored.",
    "Stored": "When it was trained or imported.",
}


class ModelList(Card):
    #: The user wants a model's `Recipe` back in the form.
    recipe_wanted = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._models: list[StoredModel] = []
        #: `_own` has each model's scores on the dev trees that it has not learnt, and `_shared`
        #: those on the trees that no model has learnt.
        self._own: ScoresByModel = {}
        self._shared: ScoresByModel = {}
        self._explained: dict[int, str] = {}
        self._scoring = Latest(self, session.jobs, "Scoring the models", delay=0)
        self.table = ResultTable("Stored models")
        self.table.row_selected.connect(self._enable)
        self.table.row_activated.connect(self.use)
        self.use_button = button("Use in the Editor", self.use)
        self.import_action = action(self, "Import a model…", self._import, icon="import")
        self.export_action = action(self, "Export the model…", self._export, icon="export")
        self.rename_action = action(self, "Rename the model…", self._rename, icon="edit")
        self.delete_action = action(self, "Delete the model…", self._delete, icon="delete")
        self.recipe_action = action(self, "Take up the model's settings", self._take_up)
        self._tools = [self.export_action, self.rename_action, self.delete_action]
        self.table.addActions([self.recipe_action, *self._tools])
        tools = map(tool_button, [self.import_action, *self._tools])
        self.basis = label(role="muted", wrap=True)
        self.notes = label(role="warning", wrap=True)
        hint = (
            "Choose a parser on the left and press Train. Each model is kept here with its scores."
        )
        self._pages = stacked(EmptyState("No models yet", hint, icon="parsers"), self.table)
        self.body.addLayout(row(label("Stored models", "heading"), None, self.use_button, *tools))
        self.body.add(self._pages, self.basis, self.notes, grow=self._pages)
        session.model_changed.connect(self.refresh)

    @property
    def chosen(self) -> StoredModel | None:
        place = self.table.selected_row
        return None if place is None else self._models[place]

    def refresh(self, select: int | None = None) -> None:
        """Show the models, newest first, with the one whose id is `select` selected."""
        project = self._session.project

        def score(progress: Progress) -> tuple[ScoresByModel, ScoresByModel]:
            own = training.rescore(project, progress)
            return own, comparable_scores(project, own, progress)

        own = training.current_scores(project)
        shared: ScoresByModel = {}
        if are_comparable(own):
            shared = own
        elif own == self._own:
            shared = self._shared
        self._scoring.cancel()
        self._show(own, shared, select)
        if len(own) < len(self._models) or (own and not shared):
            self._scoring.request(score, lambda scores: self._show(*scores))

    def explain(self, model_id: int, text: str) -> None:
        """Say why a model is not in use, whenever it is selected."""
        self._explained = {model_id: text}
        self._enable()

    def _show(self, own: ScoresByModel, shared: ScoresByModel, select: int | None = None) -> None:
        self._own, self._shared = own, shared
        models = self._session.project.models
        current = models.current_id
        select = select or (self.chosen.id if self.chosen else current)
        self._models = models.list()[::-1]
        rows = [
            (
                f"{model.name} ({model.recipe.title})" if model.name == AUTOMATIC else model.name,
                "✓" if model.id == current else "",
                model.trees,
                *map(shared.get(model.id, {}).get, _FIGURES),
                own.get(model.id, {}).get("left_out"),
                f"{model.created:%Y-%m-%d %H:%M}",
            )
            for model in self._models
        ]
        self.table.show_table(Table(list(_COLUMNS), rows), list(_COLUMNS.values()))
        self._pages.setCurrentIndex(1 if rows else 0)
        for place, model in enumerate(self._models):
            if model.id == select:
                self.table.select(place)
        self._enable()

    def use(self) -> None:
        if model := self.chosen:
            self._session.adopt_model(model.id)
            self.refresh()

    def _enable(self) -> None:
        model = self.chosen
        for command in (self.recipe_action, *self._tools):
            command.setEnabled(model is not None)
        current = self._session.project.models.current_id
        self.use_button.setEnabled(model is not None and model.id != current)
        self.basis.setText(self._basis_of(model) if model else "")
        self.notes.setText("\n".join(self._warnings_of(model)) if model else "")
        for text in (self.basis, self.notes):
            text.setVisible(bool(text.text()))

    def _basis_of(self, model: StoredModel) -> str:
        """Say which trees the model's scores in the table are of."""
        scores = self._shared.get(model.id, self._own.get(model.id))
        if not scores:
            return ""
        if not scores.get("trees") or are_comparable(self._own):
            return describe_basis(scores)
        return f"{describe_basis(scores)} {_SAME_TREES}" if model.id in self._shared else ""

    def _warnings_of(self, model: StoredModel) -> list[str]:
        warnings = []
        if model.id in self._explained and model.id != self._session.project.models.current_id:
            warnings.append(self._explained[model.id])
        if unlike := self._shared.get(model.id, self._own.get(model.id, {})).get("unlike"):
            warnings.append(unlike)
        notes = model.scores.get("notes", [])
        if len(notes) > 1:
            warnings.append(f"{notes[0]} There are {len(notes) - 1:,} more such notes.")
        else:
            warnings += notes
        return warnings

    def _take_up(self) -> None:
        if model := self.chosen:
            self.recipe_wanted.emit(model.recipe)

    def _import(self) -> None:
        if path := pick_file(self, "Import a model", _FILTER, is_others=True):
            self._session.jobs.start(
                "Importing the model",
                lambda progress: training.import_model(self._session.project, path, progress),
                self._imported,
            )

    def _imported(self, imported: tuple[int, str]) -> None:
        model_id, said = imported
        if said:
            self._session.status(said)
        self._session.load_model()
        self.refresh(model_id)

    def _export(self) -> None:
        session, model = self._session, self.chosen
        name = model and f"{model.recipe.parser}.model"
        if model and name and (path := pick_output(self, "Export the model", name, _FILTER)):
            session.write_file(
                "Exporting the model",
                path,
                lambda _: training.export_model(session.project, model.id, path),
            )

    def _rename(self) -> None:
        if model := self.chosen:
            name, agreed = QInputDialog.getText(self, "Rename the model", "Name", text=model.name)
            if agreed and name.strip():
                self._session.project.models.rename(model.id, name.strip())
                self.refresh()

    def _delete(self) -> None:
        model, models = self.chosen, self._session.project.models
        if not model:
            return
        warning = "This cannot be undone."
        if model.id == models.current_id:
            if len(self._models) == 2:
                warning += " The Editor will use the other model."
            else:
                warning += " The Editor will have no model until you choose another."
        if confirm(self, f"Delete “{model.name}”?", warning, "Delete"):
            self._session.jobs.start(
                "Deleting the model", lambda _: models.remove(model.id), self._deleted
            )

    def _deleted(self, _: None) -> None:
        self._session.load_model()
        self.refresh()
