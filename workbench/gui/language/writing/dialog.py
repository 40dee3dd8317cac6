"""This dialog adds or changes one setting, and shows what it would do to the user's words."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.annotation.writing import WritingOverview
from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog, form
from workbench.gui.preferences import text_font
from workbench.gui.widgets import combo, label, named
from workbench.treebank.knowledge.writing import Source, Topic, WritingSetting, typed_setting
from workbench.treebank.knowledge.writing_words import (
    CASE_VALUES,
    MARK_VALUES,
    SPACES_VALUES,
    subject_of,
)

_VALUES = {Topic.MARK: MARK_VALUES, Topic.CASE: CASE_VALUES, Topic.SPACES: SPACES_VALUES}
_TOPICS = {Topic.MARK: "A mark, such as ' or :", Topic.LETTER: "A letter that looks like another"}
# There are four examples at most, and some scripts need taller lines than the font says.
_LINES_OF_EXAMPLES = 6


class SettingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        overview: WritingOverview,
        setting: WritingSetting | None,
        then: Callable[[WritingSetting], object],
    ) -> None:
        """With no `setting`, it asks for a new mark or letter."""
        title = subject_of(setting) if setting else "Add a mark or a letter"
        super().__init__(parent, title, "Apply")
        self._overview, self._given, self._then = overview, setting, then
        self.topic = combo("Kind", _TOPICS)
        self.subject = named(QLineEdit(setting.subject if setting else ""), "Character")
        self.value = combo("How it is used", _VALUES.get(self._topic, MARK_VALUES))
        self.usual = named(
            QLineEdit(placeholderText="Nothing, if it is a letter of its own"), "Stands for"
        )
        if setting:
            self.value.setCurrentIndex(max(self.value.findData(setting.value), 0))
            self.usual.setText("" if setting.value == setting.subject else setting.value)
        self._form = form()
        self._form.addRow("Kind", self.topic)
        self._form.addRow("Character", self.subject)
        self._form.addRow("They" if self._topic in (Topic.CASE, Topic.SPACES) else "It", self.value)
        self._form.addRow("Stands for", self.usual)
        self._form.setRowVisible(self.topic, setting is None)
        self._form.setRowVisible(self.subject, setting is None)
        self.note = label(role="muted", wrap=True)
        self.examples = label()
        self.examples.setFont(text_font("", 1.2 * self.font().pointSizeF()))
        self.examples.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.examples.setMinimumHeight(_LINES_OF_EXAMPLES * self.examples.fontMetrics().height())
        self.body.add(self._form, self.note, self.examples, grow=self.examples)
        for box in (self.topic, self.value):
            box.currentIndexChanged.connect(self._edited)
        for line in (self.subject, self.usual):
            line.textChanged.connect(self._edited)
        self._edited()
        if setting is None:
            self.subject.setFocus()

    @property
    def _topic(self) -> Topic:
        return self._given.topic if self._given else Topic(self.topic.currentData())

    def _setting(self) -> WritingSetting:
        value = self.usual.text() if self._topic is Topic.LETTER else self.value.currentData()
        if self._topic in (Topic.CASE, Topic.SPACES):
            return WritingSetting(self._topic, "", value, Source.USER)
        return typed_setting(self._topic, self.subject.text(), value)

    def _edited(self) -> None:
        self._form.setRowVisible(self.value, self._topic is not Topic.LETTER)
        self._form.setRowVisible(self.usual, self._topic is Topic.LETTER)
        try:
            setting = self._setting()
        except WorkbenchError as error:
            self.go.setEnabled(False)
            self.note.setText(str(error))
            self.examples.clear()
            return
        self.go.setEnabled(True)
        examples = self._overview.sample.evidence(setting, self._overview.writing).examples
        self.note.setText(
            "What becomes of your text:" if examples else "Your text has no example of it."
        )
        self.examples.setText("\n".join(examples))

    def perform(self) -> None:
        self._then(self._setting())
        self.accept()
