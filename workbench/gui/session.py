"""A session is one open project, with what its panels share."""

import math
import time
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from workbench.gui.jobs import Jobs, Latest
from workbench.gui.preferences import Preferences
from workbench.models.encoder import process
from workbench.progress import Progress
from workbench.project import privacy
from workbench.project.direction import force_direction, project_direction

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.project.entry import Change
    from workbench.project.project import Project

#: A panel or a window holds its `Session` in the Qt property of this name.
SESSION = "open session"

#: A message in the status bar may take this long to read.
_READING_SECONDS = 8


class Session(QObject):
    """The session's signals are always delivered in the window's thread."""

    #: A `Change` was committed, undone or redone.
    changed = Signal(object)
    model_changed = Signal()
    #: The theme, or the font or the direction of the sentences, changed.
    appearance_changed = Signal()
    #: The project's language, tag set, relation set or annotated columns changed.
    rules_changed = Signal()
    #: What the user has said about the language, which is `knowledge`, changed.
    knowledge_changed = Signal()
    #: A batch was dealt, or what colleagues returned has changed.
    team_changed = Signal()
    #: This carries sentence ids, the place to start among them, a word id or None, and a title.
    edit_requested = Signal(object, int, object, str)
    #: This carries "corpus", "editor", "parsers", "iterations", "analysis" or "language".
    panel_requested = Signal(str)
    #: This carries a job that makes a queue of yes-or-no questions, which are then asked.
    questions_requested = Signal(object)
    import_requested = Signal()
    export_requested = Signal()
    send_back_requested = Signal()
    #: Asks for the synced folder to be saved to, and carries what to call once that is done.
    folder_save_requested = Signal(object)
    status_posted = Signal(str)
    error_raised = Signal(object)

    def __init__(self, project: "Project", preferences: Preferences) -> None:
        super().__init__()
        self.project = project
        self.preferences = preferences
        #: The project's model is None before one is trained, and while it is first being loaded.
        self.model: Model | None = None
        #: This is the id of the model that last failed to load.
        self.unreadable_model: int | None = None
        #: This is the last change that came from an undo or a redo.
        self.last_undone: Change | None = None
        #: This is true if she wants pictures and tables without a private project's stand-ins.
        self.saves_originals = False
        self._said, self._said_at = "", -math.inf
        self.direction = project_direction(project)
        self.knowledge = project.knowledge.current()
        self.changed.connect(self._corpus_changed)
        self.rules_changed.connect(self._read_knowledge)
        self.rules_changed.connect(self._read_direction)
        self.jobs = Jobs()
        self._loading = Latest(self, self.jobs, "Loading the model")
        self.jobs.failed.connect(self.error_raised)
        preferences.appearance_changed.connect(self.appearance_changed)
        project.listen(lambda change: self.jobs.post(lambda: self.changed.emit(change)))
        self.load_model()
        process.tell_failures_to(partial(_pass_on, weakref.ref(self)))

    @staticmethod
    def around(widget: QObject) -> "Session | None":
        """Find the session of the panel or window that holds this widget, if a project is open."""
        holder: QObject | None = widget
        while holder is not None and holder.property(SESSION) is None:
            holder = holder.parent()
        return holder.property(SESSION) if holder is not None else None

    @property
    def uses_stand_ins(self) -> bool:
        """This is true if the pictures and tables that are saved or copied get stand-ins."""
        return not self.saves_originals and privacy.is_private(self.project)

    def stand_ins(self) -> Callable[[str], str] | None:
        """Return what hides the text of a table or chart on its way out, if it is to be hidden."""
        return privacy.label_hider_if_private(self.project, originals=self.saves_originals)

    def force_direction(self, rtl: bool | None) -> None:
        force_direction(self.project, rtl)
        self._read_direction()

    def _corpus_changed(self, change: "Change") -> None:
        self._read_knowledge()
        if change.structural:
            self._read_direction()

    def _read_knowledge(self) -> None:
        before, self.knowledge = self.knowledge, self.project.knowledge.current()
        if self.knowledge != before:
            self.knowledge_changed.emit()

    def _read_direction(self) -> None:
        before = self.direction
        self.direction = project_direction(self.project)
        if self.direction != before:
            self.appearance_changed.emit()

    def adopt_model(self, model_id: int) -> None:
        """Make a stored model the project's own; `model_changed` follows once it is loaded."""
        self.project.models.adopt(model_id)
        self.load_model()

    def load_model(self) -> None:
        """Bring `model` into step with the project, after a model was adopted or removed."""
        models = self.project.models
        wanted = models.current_id

        def loaded(model: "Model | None") -> None:
            self.model = model
            self.model_changed.emit()

        def failed(error: Exception) -> None:
            self.unreadable_model = wanted
            loaded(None)
            self.show_error(error)

        self._loading.cancel()
        if wanted is not None:
            self._loading.request(lambda _: models.load(wanted), loaded, failed)
        elif self.model:
            loaded(None)

    def undo_or_redo(self, back: bool) -> None:
        """Undo, or redo, the project's last change."""
        self.last_undone = change = self.project.undo() if back else self.project.redo()
        if change:
            self.status(f"{'Undone' if back else 'Redone'}: {change.label}")

    def edit(
        self, ids: Sequence[int], start: int = 0, word: int | None = None, title: str = ""
    ) -> None:
        """Show the Editor on a queue of sentences, at `ids[start]`."""
        # The panel comes first, because the Editor is built when first shown, and only then
        # listens.
        self.show_panel("editor")
        self.edit_requested.emit(ids, start, word, title)

    def write_file(self, title: str, path: Path, write: Callable[[Progress], object]) -> None:
        """Run `write` in the background, and say when `path` is saved."""
        self.jobs.start(title, write, lambda _: self.status(f"Saved {path.name}."))

    def show_panel(self, name: str) -> None:
        self.panel_requested.emit(name)

    def status(self, text: str) -> None:
        self._said, self._said_at = text, time.monotonic()
        self.status_posted.emit(text)

    def news(self, text: str) -> None:
        """Report on work that nobody asked for, after any message that she may still be reading."""
        is_unread = time.monotonic() - self._said_at < _READING_SECONDS
        self.status_posted.emit(f"{self._said}  {text}" if is_unread else text)

    def report_change(self, change: "Change") -> None:
        """Say that a change of many sentences is made, and how to take it back."""
        if change.ids:
            self.status(f"{change.label}: done. Edit ▸ Undo takes it back.")

    def show_error(self, error: Exception | str) -> None:
        self.error_raised.emit(error)


def _pass_on(reference: "weakref.ref[Session]", news: str) -> None:
    """Show news from another thread, if the session is still there."""
    if session := reference():
        session.jobs.post(lambda: session.news(news))
