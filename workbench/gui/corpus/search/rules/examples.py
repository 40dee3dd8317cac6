"""This view draws a rule's examples, one at a time."""

from PySide6.QtWidgets import QWidget

from workbench.gui.session import Session
from workbench.gui.widgets import action, column_in, label, row, tool_button
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.examples import Example, examples_of


class RuleExamples(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.examples: list[Example] = []
        self._place = 0
        self.caption = label(role="muted")
        self.tree = TreePreview(session)
        self.tree.setMinimumHeight(60)
        self.next = tool_button(action(self, "Next example", self._turn, icon="next"))
        column_in(self, row(self.caption, self.next, None), self.tree, grow=self.tree, spacing=0)

    def show_rule(self, rule: SavedRule | None) -> None:
        self.examples, self._place = examples_of(rule) if rule else [], 0
        self.next.setVisible(len(self.examples) > 1)
        self._draw()

    def _turn(self) -> None:
        self._place = (self._place + 1) % len(self.examples)
        self._draw()

    def _draw(self) -> None:
        self.tree.setVisible(bool(self.examples))
        if not self.examples:
            self.caption.clear()
            return
        example, total = self.examples[self._place].excerpt(), len(self.examples)
        number = f" ({self._place + 1} of {total})" if total > 1 else ""
        self.caption.setText(example.caption + number)
        self.tree.show_tree(example.sentence, words=example.words)
