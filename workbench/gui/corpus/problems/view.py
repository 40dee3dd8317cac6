"""The Problems tab lists what the validator finds in the whole corpus."""

from collections import Counter
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox

from workbench.gui.corpus.hits import HitBrowser, HitModel, HitTable
from workbench.gui.corpus.problems.rules import RulesDialog
from workbench.gui.jobs import Latest
from workbench.gui.panel import SPACING, Panel
from workbench.gui.session import Session
from workbench.gui.widgets import (
    EmptyState,
    button,
    column_in,
    combo,
    label,
    row,
    stacked,
    tool_button,
)
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.focus import focus_on_page
from workbench.gui.widgets.table import DISPLAY, TOOLTIP
from workbench.project.checking import (
    Findings,
    check_project,
    describe_findings,
    project_rules,
    repair_problems,
)
from workbench.project.entry import Change, Filter, Status
from workbench.treebank.repairs import may_be_repaired, repair_of
from workbench.treebank.validation import SCHEMES, Problem
from workbench.wording import counted

_SCOPES = {
    "Corrected trees": Filter(status=(Status.ACCEPTED, Status.IN_PROGRESS)),
    "Automatic trees": Filter(status=Status.AUTOMATIC),
}
#: With more trees than this to go through, checking waits to be asked.
_UNASKED = 3000


class ProblemsView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.listed: list[tuple[int, Problem]] = []
        self._known: Findings = {}
        self._changed: set[int] = set()
        self._stale = True
        self._row = -1
        self._own_rules = session.knowledge.rules
        self._checking = Latest(self, session.jobs, "Checking the trees", quiet=False)
        self._checking.ended.connect(self._ended)
        self.scope = combo("Which trees to check", {name: name for name in _SCOPES})
        self.kind = combo("Kind of problem", {"": "Every kind"})
        self.kind.setMinimumWidth(250)
        self.warnings = QCheckBox("Show warnings")
        self.warnings.setChecked(True)
        self.rules_label = label(role="muted")
        rows = self._rows = HitModel(session, ("Problem",), self._cell)
        self.browser = HitBrowser(session, HitTable(session, "Problems", rows, (560,)))
        self.explanation = label(wrap=True)
        self.explanation.setContentsMargins(10, 6, 10, 0)
        self.browser.card.body.insertWidget(0, self.explanation)
        self.summary = label(role="muted")
        self.empty = EmptyState("")
        self.pages = stacked(self.empty, self.browser)
        self.edit_action = self.add_command("Open in the Editor", self.browser.edit, icon="edit")
        rules = self.add_command("Language, tags and relations…", self.choose_rules)
        choose = button("Rules…", rules.trigger)
        top = row(self.scope, self.kind, self.warnings, None, self.rules_label, choose)
        self.repair_one = button("Repair", self._repair_selected)
        self.repair_all = button("Repair all listed", self._repair_listed)
        self.repair_all.setToolTip("Makes every obvious repair in the list, as one step.")
        foot = row(
            self.summary,
            None,
            self.repair_one,
            self.repair_all,
            tool_button(self.edit_action, text=True),
        )
        column_in(self, top, self.pages, foot, grow=self.pages, spacing=SPACING)
        focus_on_page(self, self.pages)
        self.scope.activated.connect(self._start_again)
        self.kind.activated.connect(lambda: self._list())
        self.warnings.toggled.connect(lambda: self._list())
        self.browser.shown.connect(self._explain)
        session.changed.connect(self._note)
        session.rules_changed.connect(self._start_again)
        session.knowledge_changed.connect(self._knowledge_changed)

    def choose_rules(self) -> None:
        RulesDialog(self, self.session).open()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def check(self) -> None:
        """Check the trees that are new or have changed."""
        for id in self._changed:
            self._known.pop(id, None)
        self._changed, self._stale = set(), False
        if not self._known:
            self._say("Checking the trees…")
        work = partial(check_project, self.session.project, self._wanted, dict(self._known))
        self._checking.request(work, self._show)

    @property
    def _wanted(self) -> Filter:
        return _SCOPES[self.scope.currentText()]

    def _note(self, change: Change) -> None:
        self._changed.update(change.ids)
        self._stale = True
        self._refresh()

    def _knowledge_changed(self) -> None:
        if self._own_rules is not self.session.knowledge.rules:
            self._own_rules = self.session.knowledge.rules
            self._start_again()

    def _start_again(self) -> None:
        self._checking.cancel()
        self._known, self._stale = {}, True
        self._refresh()

    def _refresh(self) -> None:
        if self._checking.busy or not (self._stale and self.isVisible()):
            return
        rules = project_rules(self.session.project)
        scheme = (
            "the project's own sets" if rules.tags or rules.relations else SCHEMES[rules.scheme]
        )
        self.rules_label.setText(f"Checked against {scheme}, language: {rules.language or 'any'}")
        due = len(
            set(self.session.project.ids(self._wanted)) - (self._known.keys() - self._changed)
        )
        if due > _UNASKED:
            self._offer(f"{counted(due)} to check")
        else:
            self.check()

    def _ended(self, stopped: bool) -> None:
        if stopped:
            self._offer("The check was stopped")
        else:
            self._refresh()

    def _offer(self, title: str) -> None:
        self._say(title)
        self.empty.say(title, "You can go on working meanwhile.", "Check the trees", self.check)

    def _say(self, title: str, text: str = "") -> None:
        self.empty.say(title, text)
        self.pages.setCurrentWidget(self.empty)
        self.summary.clear()
        for each in (self.edit_action, self.repair_one, self.repair_all):
            each.setEnabled(False)

    def _show(self, found: Findings) -> None:
        self._known = found
        chosen = self.kind.currentData()
        kinds = Counter(problem.code for problems in found.values() for problem in problems)
        self.kind.clear()
        self.kind.addItem("Every kind", "")
        for code, count in kinds.most_common():
            self.kind.addItem(f"{code}  {count:,}", code)
        self.kind.setCurrentIndex(max(self.kind.findData(chosen), 0))
        self._list(keep_place=True)

    def _list(self, keep_place: bool = False) -> None:
        kind, warnings = self.kind.currentData(), self.warnings.isChecked()
        every = [(id, problem) for id, problems in self._known.items() for problem in problems]
        self.listed = [
            (id, p) for id, p in every if kind in ("", p.code) and (p.is_error or warnings)
        ]
        self.listed.sort(key=lambda each: not each[1].is_error)
        self.browser.show_hits([(id, p.word_id or 0) for id, p in self.listed], keep_place)
        checked = counted(len(self._known))
        if not self._known:
            self._say("No trees to check", "Trees appear here once they are imported or parsed.")
        elif not self.listed:
            title = "No problems of this kind" if every else "No problems"
            self._say(title, f"{checked} checked. The list follows your edits.")
        else:
            self.summary.setText(describe_findings(self._known))
            self.pages.setCurrentWidget(self.browser)
            self.edit_action.setEnabled(True)
            self.repair_all.setEnabled(any(may_be_repaired(p) for _, p in self.listed))

    def _cell(self, row: int, column: int, role: int) -> Any:
        problem = self.listed[row][1]
        if role == DISPLAY:
            return problem.message if problem.is_error else f"Warning: {problem.message}"
        return tooltip(f"{problem.message}\n{problem.detail}".strip()) if role == TOOLTIP else None

    def _explain(self, row: int) -> None:
        self._row = row
        entry = self._rows.entry(row) if row >= 0 else None
        repair = repair_of(entry.sentence, self.listed[row][1]) if entry else None
        self.explanation.setText(self._cell(row, 0, DISPLAY) if row >= 0 else "")
        self.repair_one.setText(repair.title if repair else "Repair")
        self.repair_one.setEnabled(bool(repair))

    def _repair_selected(self) -> None:
        self._repair(self.listed[self._row : self._row + 1])

    def _repair_listed(self) -> None:
        self._repair([(id, problem) for id, problem in self.listed if may_be_repaired(problem)])

    def _repair(self, listed: list[tuple[int, Problem]]) -> None:
        self.session.jobs.start(
            "Repairing",
            partial(repair_problems, self.session.project, listed),
            lambda count: self.session.status(f"Made {counted(count, 'repair')}."),
        )
