"""This dialog sets a project's language, its tags and relations, and the columns it annotates."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from workbench.gui.dialogs.base import Dialog, form
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import button, combo, label, named, row
from workbench.gui.widgets.language import LanguageField
from workbench.project.checking import labels_in_use, project_rules, set_project_rules
from workbench.project.columns import borrowed_columns_note, set_unannotated
from workbench.treebank.sentence import Cell
from workbench.treebank.validation import SCHEMES, Rules, is_listed

_COLUMNS = {Cell.LEMMA: "L&emmas", Cell.XPOS: "&XPOS", Cell.FEATS: "&Features"}
_ABOUT_COLUMNS = (
    "A column without a tick is neither proposed nor counted. What you gave there stays."
)


def _names_box(name: str, names: tuple[str, ...]) -> QPlainTextEdit:
    box = named(QPlainTextEdit(" ".join(names), tabChangesFocus=True), name)
    box.setPlaceholderText("Empty: the scheme's. Or list your own, separated by spaces.")
    box.setFixedHeight(96)
    return box


def _names(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(dict.fromkeys(box.toPlainText().replace(",", " ").split()))


class RulesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Language, tags and relations", "Save", width=600)
        self._session = session
        self._listing = Latest(self, session.jobs, "Listing the labels", quiet=False)
        rules = project_rules(session.project)
        self.language = LanguageField(rules.language)
        self.scheme = combo("Scheme", SCHEMES)
        self.scheme.setCurrentIndex(self.scheme.findData(rules.scheme))
        self.columns = {cell: QCheckBox(title) for cell, title in _COLUMNS.items()}
        for cell, box in self.columns.items():
            box.setChecked(cell not in session.knowledge.unannotated)
        self.tags = _names_box("Tags", rules.tags)
        self.relations = _names_box("Relations", rules.relations)
        self.fill = button("Fill in from the accepted trees", self._fill)
        fields = form()
        fields.addRow("&Language", self.language)
        hint = "UD has further checks for each language that it lists, such as its auxiliaries."
        fields.addRow("", label(hint, "hint", wrap=True))
        fields.addRow("&Scheme", self.scheme)
        fields.addRow("Annotate", row(*self.columns.values(), None, spacing=18))
        about = f"{_ABOUT_COLUMNS} {borrowed_columns_note(session.project)}".strip()
        fields.addRow("", label(about, "hint", wrap=True))
        fields.addRow("&Tags", self.tags)
        fields.addRow("&Relations", self.relations)
        fields.addRow("", row(self.fill, None))
        self.body.addLayout(fields)
        self.finished.connect(self._listing.cancel)

    def perform(self) -> None:
        session, language = self._session, self.language.code()
        rules = Rules(
            language,
            tags=_names(self.tags),
            relations=_names(self.relations),
            scheme=self.scheme.currentData(),
        )
        cleared = [cell for cell, box in self.columns.items() if not box.isChecked()]
        with session.project.transaction():
            set_project_rules(session.project, rules)
            set_unannotated(session.project, cleared)
        session.rules_changed.emit()
        unlisted = f"UD lists no language “{language}”, so only its universal checks apply."
        session.jobs.start(
            "Looking up the language",
            lambda _: not language or is_listed(language),
            lambda listed: None if listed else session.status(unlisted),
            quiet=True,
        )
        self.accept()

    def _fill(self) -> None:
        def show(labels: tuple[list[str], list[str]]) -> None:
            self.tags.setPlainText(" ".join(labels[0]))
            self.relations.setPlainText(" ".join(labels[1]))

        self._listing.request(lambda progress: labels_in_use(self._session.project, progress), show)
