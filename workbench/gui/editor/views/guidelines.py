"""This tab shows the user's rules that apply to the open tree. It is there only while some do."""

from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.gui.corpus.search.rules.examples import RuleExamples
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.views.tabs import EditorTab
from workbench.gui.widgets import button, lines, named, row
from workbench.gui.widgets.wrapped import wrap_items
from workbench.treebank.knowledge.rules.applying import rewritten_by_hand
from workbench.treebank.knowledge.rules.book import REWRITE
from workbench.treebank.knowledge.rules.problems import Guideline, quoted_words

_LONGEST_TITLE = 24
_PLACES_NAMED = 3


class GuidelinesTab(EditorTab):
    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        self._shown: list[Guideline] = []
        self.list = named(QListWidget(), "Guidelines for this tree")
        wrap_items(self.list)
        self.apply_button = button("Apply to this tree", self._apply)
        self.examples = RuleExamples(state.session)
        layout = row(lines(self.list, self.apply_button, spacing=4), self.examples)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self.list.currentRowChanged.connect(self._show)
        self.list.clicked.connect(lambda: self._point())
        self.list.activated.connect(lambda: self._point())
        state.validated.connect(self.refresh)
        state.opened.connect(self.refresh)

    @property
    def title(self) -> str:
        guidelines = self.state.guidelines
        if len(guidelines) == 1 and len(name := guidelines[0].rule.name) <= _LONGEST_TITLE:
            return "Guideline: " + name.replace("&", "&&")
        return f"Guidelines ({len(guidelines)})" if guidelines else "Guidelines"

    @property
    def current(self) -> Guideline | None:
        place = self.list.currentRow()
        return self._shown[place] if 0 <= place < len(self._shown) else None

    def fill(self) -> None:
        chosen, sentence = self.current, self.state.sentence
        self._shown = self.state.guidelines
        self.list.clear()
        for rule, places in self._shown:
            words = [quoted_words(sentence, each) for each in places[:_PLACES_NAMED]]
            more = " and more" if len(places) > _PLACES_NAMED else ""
            text = f"{rule.name}: {', '.join(words)}{more}\n{rule.note}"
            QListWidgetItem(text.strip(), self.list)
        rules = [each.rule for each in self._shown]
        if not rules:
            QListWidgetItem("None of your guidelines applies to this tree.", self.list)
        self.list.setCurrentRow(rules.index(chosen.rule) if chosen and chosen.rule in rules else 0)

    def _show(self) -> None:
        rule = self.current.rule if self.current else None
        self.apply_button.setVisible(rule is not None and rule.use == REWRITE)
        self.examples.show_rule(rule)

    def _point(self) -> None:
        """Select the first word of the guideline's next place."""
        if self.current and (firsts := sorted(min(p) for p in self.current.places if p)):
            self.state.select(next((word for word in firsts if word > self.state.word), firsts[0]))

    def _apply(self) -> None:
        if self.current:
            rule = self.current.rule
            self.state.apply(f"Apply “{rule.name}”", rewritten_by_hand(rule, self.state.sentence))
