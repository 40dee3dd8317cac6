"""The changes that wait for the user, with her tree and the other side by side."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QListWidget,
    QRadioButton,
    QScrollArea,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import JobDialog
from workbench.gui.session import Session
from workbench.gui.widgets import button, combo, confirm, label, lines, named, row
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.project.exchange.sync.conflicts import Conflict, Reason, conflicts
from workbench.project.exchange.sync.settling import Keep, settle, settle_all
from workbench.treebank.merging import Clash
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

_VALUE_WIDTH = 250
_LIST_WIDTH = 250
#: For each reason: what has happened, and the names of keeping hers and of taking theirs.
_WORDING = {
    Reason.CLASHES: (
        "You both changed these. Choose for each; all other changes are merged.",
        "Keep mine",
        "Take theirs",
    ),
    Reason.REPLACES: (
        "The file has other values where you gave yours. A colleague may have corrected them, or "
        "git may have put back an older version. After a stash or on another branch, choose "
        "Later: the question goes when your version is back.",
        "Keep mine",
        "Take theirs",
    ),
    Reason.REMOVES: (
        "These are no longer in the folder. If git has only put them aside, choose Later: the "
        "question goes when they are back.",
        "Keep and save again",
        "Move to the bin",
    ),
    Reason.RETURNS: (
        "You deleted these, but the file has them.",
        "Keep deleted",
        "Bring back",
    ),
    Reason.MAKES_GOLD: (
        "Nobody has accepted these trees here, but the folder now has them among its finished "
        "trees. Make them gold only if somebody has checked them.",
        "Leave unaccepted",
        "Make gold",
    ),
    Reason.MOVES: (
        "The folder has moved these to the file of another set.",
        "Keep the set",
        "Change the set",
    ),
    Reason.UNSURE: (
        "The file has a sentence with the same id, but it may be another sentence.",
        "Keep mine",
        "Take theirs",
    ),
    Reason.CUT_OFF: (
        "The file ends in the middle of this sentence.",
        "Keep mine",
        "Take theirs",
    ),
}


class ConflictsDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Changes that wait for you", "Settle this sentence", 900)
        self._session, self._project = session, session.project
        #: Those of the chosen reason.
        self._found: list[Conflict] = []
        #: For each clash, the button of the user's value and the button of the other.
        self.choices: dict[Clash, tuple[QRadioButton, QRadioButton]] = {}
        self.reasons = combo("Kind of change", {})
        self.reasons.setFixedWidth(_LIST_WIDTH)
        self.reasons.activated.connect(lambda: self._list(0))
        self.sentences = named(QListWidget(), "Sentences that wait")
        self.sentences.setFixedWidth(_LIST_WIDTH)
        self.sentences.setUniformItemSizes(True)
        self.sentences.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.sentences.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sentences.currentRowChanged.connect(self._show)
        self.mine = named(TreePreview(session), "Your tree")
        self.theirs = named(TreePreview(session), "Their tree")
        self._headings = label("", "heading"), label("", "heading")
        self._advice = label("", "muted", wrap=True)
        self._cells = QScrollArea(widgetResizable=True)
        self._cells.setFixedHeight(150)
        self.problem = label("", "danger", wrap=True)
        trees = row()
        for heading, tree in zip(self._headings, (self.mine, self.theirs), strict=True):
            side = lines(heading, spacing=6)
            side.addWidget(tree.in_card(), 1)
            trees.addLayout(side, 1)
        right = lines(spacing=10)
        right.add(self._advice, trees, self._cells, self.problem, grow=trees)
        self.all_mine = button("Keep mine in all…", lambda: self._settle_all(Keep.MINE))
        self.all_theirs = button("Take theirs in all…", lambda: self._settle_all(Keep.THEIRS))
        self.both = button("Keep both sentences", self._keep_both)
        self.buttons.addButton(self.both, self.buttons.ButtonRole.ResetRole)
        for each in (self.all_mine, self.all_theirs, self.both):
            each.setAutoDefault(False)
        left = lines(self.reasons, self.sentences, self.all_mine, self.all_theirs, spacing=8)
        self.body.addLayout(row(left, right, grow=right), 1)
        self.buttons.button(self.buttons.StandardButton.Cancel).setText("Later")
        self.resize(parent.size() * 0.92)
        self._list(0)

    def _list(self, place: int) -> None:
        waiting = conflicts(self._project)
        if not waiting:
            self._session.status("Nothing waits for you any more.")
            self.accept()
            return
        counts, shown = Counter(each.reason for each in waiting), self.reasons.currentData()
        self.reasons.clear()
        for reason in Reason:
            if counts[reason]:
                self.reasons.addItem(f"{reason.label} ({counts[reason]:,})", reason.value)
        self.reasons.setCurrentIndex(max(self.reasons.findData(shown), 0))
        reason = Reason(self.reasons.currentData())
        self._found = [each for each in waiting if each.reason == reason]
        advice, mine, theirs = _WORDING[reason]
        self._advice.setText(advice)
        self.all_mine.setText(f"All: {mine}…")
        self.all_theirs.setText(f"All: {theirs}…")
        with QSignalBlocker(self.sentences):
            self.sentences.clear()
            self.sentences.addItems([each.title for each in self._found])
        self.sentences.setCurrentRow(min(place, len(self._found) - 1))

    def _show(self, place: int) -> None:
        if not 0 <= place < self.sentences.count():
            return
        conflict = self._found[place]
        entry, other = conflict.entry(self._project), conflict.their_sentence
        own = entry.sentence if entry else None
        clashes = conflict.outcome(self._project)[1]
        marked = conflict.words_in_question(own, clashes)
        titles = "Mine", f"In {isolate(conflict.file)}"
        for tree, heading, title, sentence, words in zip(
            (self.mine, self.theirs), self._headings, titles, (own, other), marked, strict=True
        ):
            heading.setText(title if sentence else f"{title}: deleted")
            tree.show_tree(sentence, words=words)
        self.problem.hide()
        self.both.setVisible(conflict.may_keep_both)
        self._offer(clashes, own)
        self._enable()

    def _offer(self, clashes: list[Clash], own: Sentence | None) -> None:
        page = QWidget()
        grid = QGridLayout(page)
        grid.setHorizontalSpacing(18)
        self.choices = {}
        for column, title in enumerate(("", "Mine", "Theirs")):
            grid.addWidget(label(title, "muted"), 0, column)
            grid.setColumnStretch(column, 1)
        for line, clash in enumerate(clashes, 1):
            title = clash.place[0].upper() + clash.place[1:]
            if own and clash.row.isdecimal() and int(clash.row) <= len(own.words):
                title += f", {isolate(own.forms[int(clash.row) - 1])}"
            grid.addWidget(label(title), line, 0)
            group = QButtonGroup(page)
            group.buttonToggled.connect(self._enable)
            self.choices[clash] = pair = self._radio(clash.ours), self._radio(clash.theirs)
            for column, (radio, side) in enumerate(zip(pair, ("mine", "theirs"), strict=True), 1):
                group.addButton(named(radio, f"{title}, {side}: {radio.text()}"))
                grid.addWidget(radio, line, column)
        grid.setRowStretch(len(clashes) + 1, 1)
        self._cells.setWidget(page)

    def _radio(self, value: str) -> QRadioButton:
        shown = self.fontMetrics().elidedText(value, Qt.TextElideMode.ElideMiddle, _VALUE_WIDTH)
        radio = QRadioButton(shown.replace("&", "&&") or "nothing")
        radio.setToolTip(tooltip(value))
        return radio

    def _enable(self) -> None:
        self.go.setEnabled(all(a.isChecked() or b.isChecked() for a, b in self.choices.values()))

    def perform(self) -> None:
        place = self.sentences.currentRow()
        chosen = [clash for clash, (_, theirs) in self.choices.items() if theirs.isChecked()]
        try:
            settle(self._project, self._found[place], chosen)
        except WorkbenchError as error:
            self._refuse(error)
        else:
            self._list(place)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, WorkbenchError):
            self._session.show_error(error)
            return
        if not set(self._found) <= set(conflicts(self._project)):
            self._list(self.sentences.currentRow())
        self.problem.setText(str(error))
        self.problem.show()

    def _keep_both(self) -> None:
        self._start([self._found[self.sentences.currentRow()]], Keep.BOTH)

    def _settle_all(self, keep: Keep) -> None:
        _, mine, theirs = _WORDING[self._found[0].reason]
        verb = theirs if keep == Keep.THEIRS else mine
        detail = "Whatever of yours is removed or replaced can be put back from the bin."
        if confirm(self, f"{verb}: {counted(len(self._found))}?", detail, verb):
            self._start(self._found, keep)

    def _start(self, found: list[Conflict], keep: Keep) -> None:
        place = self.sentences.currentRow() if keep == Keep.BOTH else 0
        self.setEnabled(False)
        job = self._session.jobs.start(
            "Settling",
            lambda progress: settle_all(self._project, found, keep, progress),
            lambda _: self._list(place),
            self._refuse,
        )
        job.finished.connect(self._wake)
        self._job = job

    def _wake(self) -> None:
        self.setEnabled(True)
