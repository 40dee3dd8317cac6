"""The Rules tab lists the user's rules, and beside them the selected one's note and examples."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QPlainTextEdit, QPushButton, QSplitter

from workbench.annotation.guidelines import write_guidelines
from workbench.annotation.passes.questions.matches import rule_questions
from workbench.annotation.rules import fault_of, remove_rule
from workbench.figures.tables import Table
from workbench.gui.corpus.search.rules.applying import ApplyRewriteDialog
from workbench.gui.corpus.search.rules.dialog import EFFECTS
from workbench.gui.corpus.search.rules.examples import RuleExamples
from workbench.gui.corpus.search.rules.typed import TypedRuleDialog
from workbench.gui.language.exchange import export_facts, import_facts
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    EmptyState,
    ResultTable,
    button,
    column_in,
    label,
    named,
    pick_output,
    row,
    stacked,
)
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import REWRITE, USES, in_order
from workbench.treebank.text.folding import fold

_PURPOSE = (
    "Your rules find a construction, check for it, keep it out of proposals or rewrite it. "
    "Their notes and examples are the project's guidelines."
)
_HOW_TO_BEGIN = (
    "In the Editor, select some words and press Shift+O to find others like them. "
    "If you have just corrected them, the same key turns your correction into a rewrite."
)


class RulesTab(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.listed: list[SavedRule] = []
        #: The rule of this name is selected when the list is next filled.
        self._wanted = ""
        self.text = named(QLineEdit(placeholderText="Find a rule"), "Find a rule")
        self.text.setClearButtonEnabled(True)
        self.text.setFixedWidth(240)
        self.table = ResultTable("Rules", stretch=2)
        self.empty = EmptyState("", icon="language")
        lists = QSplitter(childrenCollapsible=False, handleWidth=2 * SPACING)
        lists.addWidget(self.table)
        lists.addWidget(self._details())
        lists.setSizes([4500, 5500])
        self.pages = stacked(self.empty, lists)
        purpose = label(_PURPOSE, "muted", wrap=True)
        column_in(self, purpose, self._buttons(), self.pages, grow=self.pages, spacing=SPACING)
        self.setFocusProxy(self.text)
        self.add_command("Add a rule…", self.add)
        self.add_command("Export the guidelines…", self.export_guidelines)
        remove = self.add_command("Remove the rule", self.remove, "Delete")
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(remove)
        self.text.textChanged.connect(self._list)
        self.text.returnPressed.connect(self.table.setFocus)
        self.table.row_activated.connect(lambda: self.edit())
        self.table.selectionModel().selectionChanged.connect(self._show_selected)
        session.knowledge_changed.connect(self._list)
        self._list()

    def _buttons(self) -> QHBoxLayout:
        self.remove_button = button("Remove", self.remove)
        self.export_button = QPushButton("Export")
        menu = QMenu(self)
        menu.addAction("Guidelines, as one page…", self.export_guidelines)
        menu.addAction("Rules, as plain text…", partial(export_facts, self, self.session, "rules"))
        self.export_button.setMenu(menu)
        importing = button("Import…", partial(import_facts, self, self.session, "rules"))
        adding = button("Add…", self.add)
        return row(self.text, None, adding, self.remove_button, importing, self.export_button)

    def _details(self) -> Card:
        self.title, self.effect = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.fault = label(role="danger", wrap=True)
        self.wording = named(QPlainTextEdit(readOnly=True), "The rule's note and pattern")
        self.examples = RuleExamples(self.session)
        self.apply_button = button("Apply to accepted trees…", self.apply)
        self.card = Card()
        self.ask_button = button("Ask about each match…", self.ask)
        foot = row(button("Edit…", self.edit), self.apply_button, self.ask_button, None)
        self.card.body.add(self.title, self.effect, self.fault, self.wording, self.examples, foot)
        self.card.body.setStretchFactor(self.wording, 2)
        self.card.body.setStretchFactor(self.examples, 3)
        return self.card

    @property
    def selected(self) -> SavedRule | None:
        place = self.table.selected_row
        return None if place is None else self.listed[place]

    def add(self) -> None:
        self._open(TypedRuleDialog(self, self.session))

    def edit(self) -> None:
        if rule := self.selected:
            self._open(TypedRuleDialog(self, self.session, rule, is_stored=True))

    def _open(self, dialog: TypedRuleDialog) -> None:
        dialog.saved.connect(lambda rule: setattr(self, "_wanted", rule.name))
        dialog.open()

    def remove(self) -> None:
        if rule := self.selected:
            remove_rule(self.session.project, rule)
            self.session.status(f"Removed “{rule.name}”. Edit ▸ Undo takes it back.")

    def apply(self) -> None:
        if rule := self.selected:
            ApplyRewriteDialog(self, self.session, rule).open()

    def ask(self) -> None:
        session = self.session
        if rule := self.selected:
            model = session.model and session.model.knowing(session.knowledge)
            session.questions_requested.emit(partial(rule_questions, session.project, rule, model))

    def export_guidelines(self) -> None:
        session = self.session
        if path := pick_output(self, "Export the guidelines", "guidelines.html", "HTML (*.html)"):
            write = partial(
                write_guidelines, session.project, path, anonymise=session.uses_stand_ins
            )
            session.write_file("Writing the guidelines", path, write)

    def _list(self) -> None:
        wanted = self._wanted or (self.selected.name if self.selected else "")
        typed, rules = fold(self.text.text().strip()), in_order(self.session.knowledge.rules)
        self._wanted = ""
        self.listed = [r for r in rules if typed in fold(f"{r.name} {r.note} {r.pattern}")]
        rows = [[r.name, USES.get(r.use, r.use), r.note.partition("\n")[0]] for r in self.listed]
        self.table.show_table(Table(["Name", "Use", "Note"], rows))
        if rules:
            self.empty.say("No rule has this in its name, note or pattern")
        else:
            self.empty.say("No rules yet", _HOW_TO_BEGIN)
        self.pages.setCurrentIndex(bool(self.listed))
        self.export_button.setEnabled(bool(rules))
        if names := [rule.name for rule in self.listed]:
            self.table.select(names.index(wanted) if wanted in names else 0)
        self._show_selected()

    def _show_selected(self) -> None:
        rule = self.selected
        self.remove_button.setEnabled(rule is not None)
        self.card.setEnabled(rule is not None)
        if rule:
            fault = fault_of(rule)
            self.title.setText(rule.name)
            self.effect.setText(EFFECTS.get(rule.use, ""))
            self.fault.setText(f"This rule is not in force. {fault}")
            self.fault.setVisible(bool(fault))
            parts = rule.note, rule.pattern, rule.changes
            self.wording.setPlainText("\n\n".join(filter(None, parts)))
            self.examples.show_rule(rule)
            self.ask_button.setVisible(not fault)
            self.apply_button.setVisible(rule.use == REWRITE and not fault)
