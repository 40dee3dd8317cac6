"""In this dialog a rule's pattern and changes are text, as for a rule that is being edited."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.corpus.search.rules.dialog import RuleDialog
from workbench.gui.session import Session
from workbench.gui.widgets import button, column_in, combo, label, named, row
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import REWRITE, SEARCH
from workbench.treebank.knowledge.rules.examples import example_for, examples_of
from workbench.treebank.knowledge.rules.text import examples_text

_NEW = SavedRule("", SEARCH, "")
_BY_EXAMPLE = "You need not type a pattern: select words in the Editor, and press Shift+O."


class TypedRuleDialog(RuleDialog):
    def __init__(
        self, parent: QWidget, session: Session, rule: SavedRule = _NEW, *, is_stored: bool = False
    ) -> None:
        super().__init__(parent, session, "Edit the rule" if is_stored else "Add a rule")
        self.replacing = rule if is_stored else None
        self._examples = [example.sentence for example in examples_of(rule)]
        self.box = named(QPlainTextEdit(rule.pattern, tabChangesFocus=True), "Pattern")
        self.box.setPlaceholderText("A word, or a pattern:  pattern { N [upos=NOUN, !Gender] }")
        self.commands = named(QPlainTextEdit(rule.changes, tabChangesFocus=True), "Changes")
        self.commands.setPlaceholderText("One on each line, such as:  N.Gender = Fem")
        self.changes.setFixedHeight(4 * self.commands.fontMetrics().lineSpacing() + 18)
        column_in(self.changes, self.commands)
        self.top.add(self.box, label(_BY_EXAMPLE, "muted", wrap=True), grow=self.box)
        self.examples = combo("Examples", {})
        self.examples.setPlaceholderText("None yet")
        self.examples.setSizeAdjustPolicy(
            self.examples.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.remove_example = button("Remove", self._remove_example)
        self.add_example = button("Keep as an example", self._add_example)
        self.add_example.setEnabled(False)
        for each in (self.remove_example, self.add_example):
            each.setAutoDefault(False)
        self.fields.addRow("Examples", row(self.examples, self.remove_example, grow=self.examples))
        self.above_matches.addWidget(self.add_example)
        self.name.setText(rule.name)
        self.note.setPlainText(rule.note)
        self.uses.get(rule.use, self.uses[SEARCH]).setChecked(True)
        self.box.textChanged.connect(self.count_matches)
        self.matches.shown.connect(lambda place: self.add_example.setEnabled(place >= 0))
        self.use_chosen()
        self._list_examples()
        self.count_matches()
        (self.name if rule.pattern else self.box).setFocus()
        self.resize(self.minimumWidth(), 600)

    def pattern(self) -> str:
        return self.box.toPlainText()

    def rule(self) -> SavedRule:
        return SavedRule(
            name=self.name.text(),
            use=self.use,
            pattern=self.pattern(),
            changes=self.commands.toPlainText() if self.use == REWRITE else "",
            note=self.note.toPlainText(),
            examples=examples_text(self._examples),
        )

    def _add_example(self) -> None:
        rows, place = self.matches.table.rows, self.matches.table.currentIndex().row()
        if place < 0 or not (entry := rows.entry(place)):
            return
        words = [word for word in rows.hits[place][1:] if word > 0]
        try:
            example = example_for(self.rule(), entry.sentence, words)
        except WorkbenchError as error:
            self.fail(error)
            return
        if example not in self._examples:
            self._examples.append(example)
        self._list_examples()

    def _remove_example(self) -> None:
        del self._examples[self.examples.currentIndex()]
        self._list_examples()

    def _list_examples(self) -> None:
        self.examples.clear()
        self.examples.addItems([example.text for example in self._examples])
        self.examples.setCurrentIndex(len(self._examples) - 1)
        self.examples.setEnabled(bool(self._examples))
        self.remove_example.setEnabled(bool(self._examples))
