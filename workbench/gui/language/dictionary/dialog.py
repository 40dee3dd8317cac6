"""This dialog asks for one entry of the dictionary."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.annotation.dictionary.entries import allowed_tags
from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog, form
from workbench.gui.session import Session
from workbench.gui.widgets import combo, label, named
from workbench.treebank.knowledge.facts import DictionaryEntry

_HINT = (
    "Leave the form empty to speak of every form of the lemma. Whatever else you leave out is left "
    "to the model. Type _ for a word that has no features."
)


class EntryDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        store: Callable[[DictionaryEntry], object],
        entry: DictionaryEntry,
    ) -> None:
        """The fields start as in `entry`. `store` is given what was typed, and may refuse it."""
        super().__init__(parent, "A dictionary entry", "Save", width=520)
        self._store = store
        self.form = named(QLineEdit(entry.form), "Form")
        self.lemma = named(QLineEdit(entry.lemma), "Lemma")
        tags = ["", *allowed_tags(session.project), entry.upos]
        self.upos = combo("Tag", {tag: tag or "Any" for tag in tags})
        self.upos.setCurrentIndex(self.upos.findData(entry.upos))
        self.feats = named(QLineEdit(entry.feats), "Features")
        self.feats.setPlaceholderText("Such as Gender=Fem|Number=Sing")
        self.fault = label(role="danger", wrap=True)
        self.fault.hide()
        for line in (self.form, self.lemma):
            line.setFont(session.preferences.text_font())
        fields = form()
        for field in (self.form, self.lemma, self.upos, self.feats):
            fields.addRow(field.accessibleName(), field)
        self.body.add(fields, label(_HINT, "muted", wrap=True), self.fault)

    def perform(self) -> None:
        typed = DictionaryEntry(
            form=self.form.text(),
            lemma=self.lemma.text(),
            upos=self.upos.currentData(),
            feats=self.feats.text(),
        )
        try:
            self._store(typed)
        except WorkbenchError as error:
            cause = str(error).rstrip(".")
            self.fault.setText(f"{cause[:1].upper()}{cause[1:]}.")
            self.fault.show()
        else:
            self.accept()
