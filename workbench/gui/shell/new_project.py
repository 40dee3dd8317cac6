"""This dialog asks for a new project's language, its text, and anything to borrow."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.corpus.importing import FILTERS
from workbench.gui.dialogs.base import JobDialog, form
from workbench.gui.jobs import Jobs
from workbench.gui.widgets import (
    ProgressBar,
    button,
    label,
    named,
    pick_file,
    pick_folder,
    pick_output,
    row,
)
from workbench.gui.widgets.language import LanguageField
from workbench.gui.widgets.pickers import ANY, CONLLU, PROJECTS
from workbench.project.exchange.starting import NewProject, create_from_text
from workbench.project.file.identity import SUFFIX

_TEXT = (
    "Posts or sentences, in a text file, a spreadsheet, a Word document or X's data. "
    "You can add more later."
)
_BORROW = (
    "Optional: a treebank of your language, such as one from universaldependencies.org. It makes "
    "the first proposals far better, and never becomes part of yours."
)
_FAULT_LINES = 6


class NewProjectDialog(JobDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, then: Callable[[NewProject], object]) -> None:
        super().__init__(parent, "New project", "Create…", width=620)
        self._jobs, self._then = jobs, then
        self._text: Path | None = None
        self._borrowed: list[Path] = []
        self.language = LanguageField()
        self.text, self.borrowed = _shown("Text", "No file yet"), _shown("Borrow", "Nothing")
        self.choose_text = button("Choose…", self._choose_text)
        self.add_file = button(
            "Add a file…",
            lambda: self._borrow(
                pick_file(self, "Borrow a treebank", f"{CONLLU};;{ANY}", is_others=True)
            ),
        )
        self.add_folder = button(
            "Add a folder…",
            lambda: self._borrow(pick_folder(self, "Borrow a treebank", is_others=True)),
        )
        self.clear = button("Clear", self._clear)
        self.fault, self.bar = label(role="danger", wrap=True), ProgressBar()
        fields = form()
        fields.addRow("&Language", self.language)
        fields.addRow("Text", row(self.text, self.choose_text))
        fields.addRow("", label(_TEXT, "hint", wrap=True))
        fields.addRow("Borrow", row(self.borrowed, self.add_file, self.add_folder, self.clear))
        fields.addRow("", label(_BORROW, "hint", wrap=True))
        self.body.add(fields, self.fault, self.bar)
        for widget in (self.fault, self.bar, self.clear):
            widget.hide()

    def _choose_text(self) -> None:
        if path := pick_file(self, "The text to annotate", FILTERS):
            self._text = path
            self.text.setText(path.name)

    def _borrow(self, path: Path | None) -> None:
        if path and path not in self._borrowed:
            self._borrowed.append(path)
            self.borrowed.setText(", ".join(each.name for each in self._borrowed))
            self.clear.show()

    def _clear(self) -> None:
        self._borrowed.clear()
        self.borrowed.clear()
        self.add_file.setFocus()
        self.clear.hide()

    def perform(self) -> None:
        self.fault.hide()
        name = self._text.stem if self._text else "My treebank"
        try:
            language = self.language.code()
            path = pick_output(self, "Save the project as", name + SUFFIX, PROJECTS)
        except WorkbenchError as error:
            self._failed(error)
            return
        if path:
            work = partial(create_from_text, path, language, self._text, list(self._borrowed))
            self._job = self._jobs.start("Making the project", work, self._made, self._failed)
            self._job.progressed.connect(self.bar.show_fraction)
            self._job.finished.connect(self._show_busy)
            self._show_busy(busy=True)

    def _show_busy(self, busy: bool = False) -> None:
        self.go.setEnabled(not busy)
        self.bar.setVisible(busy)

    def _made(self, made: NewProject) -> None:
        self.accept()
        self._then(made)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, WorkbenchError):
            self.fault.setText("\n".join(str(error).splitlines()[:_FAULT_LINES]))
            self.fault.show()
        else:
            self._jobs.failed.emit(error)


def _shown(name: str, empty: str) -> QLineEdit:
    field = named(QLineEdit(readOnly=True, placeholderText=empty), name)
    field.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return field
