"""These dialogs describe a Universal Dependencies release, and show what stands in its way."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.gui.dialogs.base import Dialog, Notice, form
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, button, combo, label, named, pick_folder, row
from workbench.gui.widgets.basics import choose
from workbench.gui.widgets.language import LanguageField
from workbench.project import privacy
from workbench.project.checking import project_rules
from workbench.project.exchange.release import folder as releases
from workbench.project.exchange.release import metadata, repository
from workbench.project.exchange.release.folder import REMEMBERED, Prepared, Release
from workbench.treebank.validation import load_language_data

_TYPED = {
    metadata.SUMMARY: "A sentence or two on the texts, for UD's list of treebanks",
    "Genre": "Such as social, news, fiction or spoken",
    "Contributors": "Khan, Sana; Ali, Omar",
    "Contact": "An e-mail address",
    metadata.SINCE: "UD's next release",
}
_LISTED = 1000


class ReleaseDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Make a UD release", "Check…", width=660)
        self._owner, self._session = parent, session
        last = session.project.get(REMEMBERED, {})
        self.language = LanguageField(last.get("language", project_rules(session.project).language))
        self.name = QLineEdit(last.get("name", ""), placeholderText="Tweets")
        self.place = named(QLineEdit(readOnly=True, placeholderText="A new folder"), "Folder")
        self.typed = {key: QLineEdit(placeholderText=hint) for key, hint in _TYPED.items()}
        licences = {name: f"{name}: {use}" for name, (use, _) in metadata.LICENCES.items()}
        self.chosen = {metadata.LICENCE: combo("Licence", {"": "Choose one"} | licences)}
        sources = {"": "As the trees show"} | {each: each for each in metadata.SOURCES}
        self.chosen |= {layer: combo(layer, sources) for layer in metadata.LAYERS}
        self._was_private = privacy.is_private(session.project)
        self.anonymise = QCheckBox("Replace user names, URLs and phone numbers")
        self.anonymise.setChecked(self._was_private or bool(last.get("anonymise")))
        self.fault = label(role="danger", wrap=True)

        fields = form()
        updating = button("Update a repository…", self.choose_repository)
        fields.addRow("Folder", row(self.place, updating, button("New", self.place.clear)))
        fields.addRow("Language", self.language)
        fields.addRow("Treebank's name", self.name)
        fields.addRow("Licence", self.chosen[metadata.LICENCE])
        for key, widget in self.typed.items():
            fields.addRow(key, widget)
        layers = QGridLayout()
        layers.setSpacing(8)
        for place, layer in enumerate(metadata.LAYERS):
            layers.addWidget(label(layer, "muted"), place // 2, place % 2 * 2)
            layers.addWidget(self.chosen[layer], place // 2, place % 2 * 2 + 1)
        fields.addRow("How annotated", layers)
        fields.addRow("", self.anonymise)
        self.body.add(fields, self.fault)
        self.name.setFocus()
        self._show(last.get("metadata", {}))
        if folder := releases.likely_repository(session.project):
            self._take_up(folder)

    def choose_repository(self) -> None:
        if folder := pick_folder(self, "The treebank's repository"):
            self._take_up(folder)

    def _take_up(self, folder: Path) -> None:
        try:
            self._show(repository.stated(folder))
        except WorkbenchError as error:
            self.fault.setText(str(error))
            return
        self.place.setText(str(folder))
        if not self.name.text() and folder.name.startswith("UD_"):
            self.name.setText(folder.name.partition("-")[2])

    def _show(self, values: metadata.Metadata) -> None:
        for key, value in values.items():
            if key in self.typed:
                self.typed[key].setText(value)
                self.typed[key].setCursorPosition(0)
            elif key in self.chosen:
                _select(self.chosen[key], value)

    def _anonymising(self) -> bool | None:
        """Say whether to anonymise. Only taking the tick away asks for the originals."""
        if self.anonymise.isChecked():
            return True
        return False if self._was_private else None

    def perform(self) -> None:
        values = {key: widget.text() for key, widget in self.typed.items()}
        values |= {key: box.currentData() for key, box in self.chosen.items()}
        place = self.place.text()
        try:
            release = Release(
                self.language.code(),
                self.name.text().strip(),
                anonymise=self._anonymising(),
                metadata=values,
                update=bool(place),
            )
        except WorkbenchError as error:
            self.fault.setText(str(error))
            return
        if place:
            folder = Path(place)
        elif around := pick_folder(self, "Put the release's folder in"):
            folder = around / release.folder_name
        else:
            return
        releases.remember(self._session.project, release, folder)
        _check(self._owner, self._session, release, folder)
        self.accept()


def _select(box: QComboBox, value: str) -> None:
    if box.findData(value) < 0:
        box.addItem(value, value)
    box.setCurrentIndex(box.findData(value))


def _check(
    parent: QWidget, session: Session, release: Release, folder: Path, just_saved: bool = False
) -> None:
    def failed(error: Exception) -> None:
        # If saving did not help, a conflict waits, and the error says to settle it.
        if just_saved or not isinstance(error, releases.FolderNotSaved):
            session.show_error(error)
        elif choose(
            parent,
            f"Save your accepted trees to {folder.name} first?",
            "The release is made of the folder's files, which lack some of your changes.",
            "Save and go on",
        ):
            session.folder_save_requested.emit(
                lambda: _check(parent, session, release, folder, just_saved=True)
            )

    session.jobs.start(
        "Checking the release",
        lambda progress: releases.prepare(session.project, release, folder, progress),
        lambda prepared: CheckedDialog(parent, session, prepared).open(),
        failed,
    )


class CheckedDialog(Dialog):
    """This dialog shows what UD would say of the release, before anything is written."""

    def __init__(self, parent: QWidget, session: Session, prepared: Prepared) -> None:
        title = "The release is ready" if prepared.passes else "UD would not accept this yet"
        verb = "Write the release" if prepared.passes else "Write a draft"
        super().__init__(parent, title, verb, width=760)
        self._owner, self._session, self.prepared = parent, session, prepared
        counts = "; ".join(
            f"{split}, {trees:,} trees of {words:,} words"
            for split, (trees, words) in prepared.sizes.items()
        )
        self.body.add(
            label(prepared.verdict, wrap=True), label(f"Sets: {counts}.", "muted", wrap=True)
        )
        self.errors = ResultTable("Errors", stretch=1)
        self.held = ResultTable("Published sentences", stretch=1)
        self.edit_button = button(
            "Open in the Editor", lambda: self.edit(self.errors.selected_row or 0)
        )
        if prepared.errors:
            rows = [
                [each.tree.comment("sent_id"), each.problem.message]
                for each in prepared.errors[:_LISTED]
            ]
            self.errors.show_table(Table(["Sentence", "Error"], rows))
            self.errors.setMinimumHeight(150)
            self.errors.row_activated.connect(self.edit)
            whole = label(wrap=True)
            self.errors.row_selected.connect(lambda at: whole.setText(str(prepared.errors[at])))
            self.errors.select(0)
            self.body.add(self.errors, whole, grow=self.errors)
        where = f"It {'updates' if prepared.release.update else 'goes to'} {prepared.folder}."
        if prepared.changes:
            self.body.add(
                label(
                    " ".join(prepared.changes), "warning" if prepared.held else "muted", wrap=True
                )
            )
        if prepared.held:
            self._show_held()
        said = [*prepared.registrations, *prepared.gaps, *prepared.notes, where]
        self.text = named(QPlainTextEdit("\n\n".join(said), readOnly=True), "Details")
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.text.setMinimumHeight(170)
        self.split_button = button("Split by document", self.resplit)
        self.data_button = button("Load UD language data…", self.load_data)
        self.withdraw_button = button("Withdraw the skipped and deleted", self.withdraw)
        offered = [button("Change the details…", self.go_back), self.data_button]
        if prepared.offer:
            offered.insert(0, self.split_button)
        if any(each.id is not None for each in prepared.errors):
            offered.insert(0, self.edit_button)
        if prepared.can_withdraw:
            self.body.add(row(self.withdraw_button, None))
        self.body.add(self.text, row(*offered, None), grow=self.text)

    def _show_held(self) -> None:
        # Those that she may withdraw come first.
        held = sorted(self.prepared.held, key=lambda each: not each.can_be_withdrawn)
        rows = [
            [
                each.name,
                each.tree.sentence.text,
                f"{'Withdrawn' if each.tree.is_withdrawn else 'Kept'}: {each.reason}",
            ]
            for each in held
        ]
        self.held.show_table(Table(["Published sentence", "Text", "In this release"], rows))
        self.held.setMinimumHeight(130)
        self.body.add(self.held)

    def edit(self, place: int) -> None:
        errors = self.prepared.errors
        ids = list(dict.fromkeys(each.id for each in errors if each.id is not None))
        first = errors[place]
        if first.id is None:
            return
        self.reject()
        self._session.edit(ids, ids.index(first.id), first.problem.word_id, "Blocking the release")

    def go_back(self) -> None:
        self.reject()
        ReleaseDialog(self._owner, self._session).open()

    def resplit(self) -> None:
        self._check_again(replace(self.prepared.release, resplit=True))

    def withdraw(self) -> None:
        self._check_again(replace(self.prepared.release, withdraw=True))

    def _check_again(self, release: Release) -> None:
        """Her answer holds for this release alone, since the next may move or remove others."""
        self.reject()
        _check(self._owner, self._session, release, self.prepared.folder)

    def load_data(self) -> None:
        owner, session, prepared = self._owner, self._session, self.prepared

        def loaded(_: None) -> None:
            session.rules_changed.emit()
            _check(owner, session, prepared.release, prepared.folder)

        if folder := pick_folder(
            self, "Your copy of UD's tools or docs-automation", is_others=True
        ):
            self.reject()
            session.jobs.start("Loading UD's lists", lambda _: load_language_data(folder), loaded)

    def perform(self) -> None:
        owner, project, prepared = self._owner, self._session.project, self.prepared
        title = f"The {'release' if prepared.passes else 'draft'} is written"
        listed = [] if prepared.passes else [f"{releases.REPORT} lists what is left to do."]
        self._session.jobs.start(
            "Writing the release",
            lambda _: releases.write(project, prepared),
            lambda notes: Notice(owner, title, [*notes, *listed]).open(),
        )
        self.accept()
