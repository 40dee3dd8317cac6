"""This dialog asks for a new project's language and text, and offers what suits them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.corpus.importing import FILTERS
from workbench.gui.dialogs.base import form
from workbench.gui.dialogs.ordering import OrderDialog
from workbench.gui.jobs import Jobs, Latest
from workbench.gui.widgets import button, label, named, pick_file, pick_folder, pick_output, row
from workbench.gui.widgets.language import LanguageField
from workbench.gui.widgets.pickers import ANY, CONLLU, PROJECTS
from workbench.learning.catalogue.offer import LanguageOffer, learning_time
from workbench.learning.catalogue.order import Delivery, Order
from workbench.progress import Progress
from workbench.project.exchange.starting import NewProject, create_from_text
from workbench.project.file.identity import SUFFIX

_TEXT = (
    "Posts or sentences, in a text file, a spreadsheet, a Word document or X's data. "
    "You can add more later."
)
_NO_LANGUAGE = "Type your language to see which treebanks would help."
_BORROW = "Borrowed trees make the first proposals far better, and never become part of yours."
_WITHOUT = "Go on without"
_TYPING_MS = 250


class NewProjectDialog(OrderDialog):
    def __init__(
        self, parent: QWidget, jobs: Jobs, then: Callable[[NewProject, Order, Delivery], object]
    ) -> None:
        super().__init__(parent, jobs, "New project", "Create…", rows=4)
        self._then = then
        self._text: Path | None = None
        #: This is None until the first look has ended.
        self._offer: LanguageOffer | None = None
        self._looking = Latest(self, jobs, "Looking in the catalogue", delay=_TYPING_MS)
        self._has_decided_on_best = False
        #: This is true if she pressed Create before the offer for what she typed was shown.
        self._creates_next = False
        #: This makes the project, once the download has ended or been skipped.
        self._go_on: Callable[[Delivery], None] = lambda _: None
        self.language = LanguageField(jobs=jobs)
        self.text = named(QLineEdit(readOnly=True, placeholderText="No file yet"), "Text")
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.choose_text = button("Choose…", self._choose_text)
        self.add_file = button("Add a file…", self._add_file)
        self.add_folder = button("Add a folder…", self._add_folder)
        self.about_borrowing = label(_NO_LANGUAGE, "hint")
        self.best = QCheckBox("Use &Best, which leaves the least to correct")
        self.about_best = label(role="hint", wrap=True)
        # It has room for its usual two lines from the start, so that the buttons do not move.
        self.about_best.setMinimumHeight(2 * self.fontMetrics().height())
        self.about_best.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.skip = button("Skip the download", self._skip_download)
        self.buttons.addButton(self.skip, self.buttons.ButtonRole.ActionRole)
        self.skip.hide()
        self._lay_out()

        self.language.textChanged.connect(self._language_typed)
        self.treebanks.ticks_changed.connect(self._explain)
        self.best.toggled.connect(self._explain)
        self.best.clicked.connect(self._decide_on_best)
        self.finished.connect(self._looking.cancel)
        self._look()

    def _lay_out(self) -> None:
        hint = self.about_borrowing
        fields = form()
        fields.setContentsMargins(0, 0, 0, 0)
        fields.addRow("&Language", self.language)
        fields.addRow("Text", row(self.text, self.choose_text))
        fields.addRow("", label(_TEXT, "hint"))
        fields.addRow("Borrow", self.treebanks)
        fields.addRow("", row(hint, self.add_file, self.add_folder, grow=hint))
        fields.addRow("Parser", self.best)
        fields.addRow("", self.about_best)
        self.fields.setLayout(fields)

    def _choose_text(self) -> None:
        if path := pick_file(self, "The text to annotate", FILTERS):
            self._text = path
            self.text.setText(path.name)
            self._look()

    def _add_file(self) -> None:
        if path := pick_file(self, "Borrow a treebank", f"{CONLLU};;{ANY}", is_others=True):
            self.treebanks.add_path(path)

    def _add_folder(self) -> None:
        if path := pick_folder(self, "Borrow a treebank", is_others=True):
            self.treebanks.add_path(path)

    def _decide_on_best(self) -> None:
        self._has_decided_on_best = True

    def _language_typed(self) -> None:
        self.fault.hide()
        self._creates_next = False
        self._look()

    def _look(self) -> None:
        typed, text = self.language.text(), self._text
        self._looking.request(
            lambda _: LanguageOffer.while_typing(typed, text), self._show_offer, self._failed
        )

    def _show_offer(self, offer: LanguageOffer) -> None:
        if self._offer and offer.language != self._offer.language:
            self.treebanks.follows_advice = True
        self._offer = offer
        self.treebanks.offer(offer.suggestions)
        self.best.setEnabled(not offer.best.obstacle)
        if offer.best.obstacle or not self._has_decided_on_best:
            self.best.setChecked(offer.best.is_advised)
        if self._creates_next:
            self._creates_next = False
            self._create()

    def _explain(self) -> None:
        has_any = self.treebanks.topLevelItemCount() > 0
        self.about_borrowing.setText(_BORROW if has_any else _NO_LANGUAGE)
        best = self._offer.best.description if self._offer else ""
        time = learning_time(self.treebanks.treebanks(), self.best.isChecked())
        self.about_best.setText(f"{best}\n{time}".strip())

    def perform(self) -> None:
        self._creates_next = self._looking.busy
        if not self._creates_next:
            self._create()

    def _create(self) -> None:
        self.fault.hide()
        name = self._text.stem if self._text else "My treebank"
        best = self._offer.best if self._offer and self.best.isChecked() else None
        try:
            language = self.language.code()
            order = self._agreed(Order(self.treebanks.treebanks(), best), _WITHOUT)
            path = order and pick_output(self, "Save the project as", name + SUFFIX, PROJECTS)
        except WorkbenchError as error:
            self._failed(error)
            return
        if order and path:
            self._go_on = partial(self._make, path, language, order)
            self._download(order, self._go_on)
            self.skip.setVisible(bool(order.treebanks))

    def _skip_download(self) -> None:
        self._abandon_download()
        self._go_on(Delivery())

    def _make(self, path: Path, language: str, order: Order, delivery: Delivery) -> None:
        self.skip.hide()
        text, borrowed = self._text, [*delivery.folders, *self.treebanks.paths()]

        def work(progress: Progress) -> NewProject:
            made = create_from_text(path, language, text, borrowed, progress)
            order.choose_parser(made.project)
            return made

        def made(new: NewProject) -> None:
            self.accept()
            self._then(new, order, delivery)

        self._run("Making the project", work, made)
