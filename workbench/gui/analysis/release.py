"""Making a Universal Dependencies release folder."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog, Notice
from workbench.gui.session import Session
from workbench.gui.widgets import confirm, label, pick_folder
from workbench.gui.widgets.language import LanguageField
from workbench.project.checking import project_rules
from workbench.project.exchange.release.folder import InvalidRelease, Release, write_release


class ReleaseDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Make a UD release", "Choose where…")
        self._owner, self._session = parent, session
        self.language = LanguageField(project_rules(session.project).language)
        self.name = QLineEdit(placeholderText="Tweets")
        self.anonymise = QCheckBox("Replace user names and URLs")
        self.fault = label(role="danger", wrap=True)
        text = (
            "A new folder with the accepted train, dev and test trees, their statistics and a "
            "README to fill in, checked with UD's validator."
        )
        form = QFormLayout()
        form.addRow("Language", self.language)
        form.addRow("Treebank's name", self.name)
        self.body.add(label(text, "muted", wrap=True), form, self.anonymise, self.fault)

    def perform(self) -> None:
        try:
            language, name = self.language.code(), self.name.text().strip()
            release = Release(language, name, self.anonymise.isChecked())
        except WorkbenchError as error:
            self.fault.setText(str(error))
            return
        if around := pick_folder(self, "Put the release's folder in"):
            _write(self._owner, self._session, release, around / f"UD_{language}-{name}")
            self.accept()


def _write(parent: QWidget, session: Session, release: Release, folder: Path) -> None:
    def written(notes: list[str]) -> None:
        Notice(parent, f"The {'draft' if release.draft else 'release'} is written", notes).open()

    def failed(error: Exception) -> None:
        advice = "Corpus ▸ Problems takes you to each error. A draft lists them in validation.txt."
        if not isinstance(error, InvalidRelease):
            session.show_error(error)
        elif confirm(parent, str(error), advice, "Write a draft"):
            _write(parent, session, replace(release, draft=True), folder)

    session.jobs.start(
        "Making the release",
        lambda progress: write_release(session.project, release, folder, progress),
        written,
        failed,
    )
