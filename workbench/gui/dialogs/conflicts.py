"""Settling conflicts, with the user's tree and the other side by side."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QListWidget,
    QRadioButton,
    QScrollArea,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog
from workbench.gui.session import Session
from workbench.gui.widgets import button, confirm, label, lines, named, row
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.project.exchange.sync.conflicts import Conflict, conflicts, settle, settle_all
from workbench.treebank.merging import Clash
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

_VALUE_WIDTH = 250


class ConflictsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settle conflicts", "Settle this sentence", 900)
        self._session, self._project = session, session.project
        self._found: list[Conflict] = []
        #: For each clash, the button of the user's value and the button of the other.
        self.choices: dict[Clash, tuple[QRadioButton, QRadioButton]] = {}
        self.sentences = named(QListWidget(), "Sentences in conflict")
        self.sentences.setFixedWidth(190)
        self.sentences.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.sentences.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sentences.currentRowChanged.connect(self._show)
        self.mine = named(TreePreview(session), "Your tree")
        self.theirs = named(TreePreview(session), "Their tree")
        self._headings = label("", "heading"), label("", "heading")
        self._cells = QScrollArea(widgetResizable=True)
        self._cells.setFixedHeight(150)
        self.problem = label("", "danger", wrap=True)
        trees = row()
        for heading, tree in zip(self._headings, (self.mine, self.theirs), strict=True):
            side = lines(heading, spacing=6)
            side.addWidget(tree.in_card(), 1)
            trees.addLayout(side, 1)
        right = lines(spacing=10)
        right.add(trees, self._cells, self.problem, grow=trees)
        every = [
            button("Keep mine in all…", lambda: self._settle_all(theirs=False)),
            button("Take theirs in all…", lambda: self._settle_all(theirs=True)),
        ]
        for each in every:
            each.setAutoDefault(False)
        advice = "You both changed these. Choose for each; all other changes are merged."
        self.body.addWidget(label(advice, "muted", wrap=True))
        self.body.addLayout(row(lines(self.sentences, *every, spacing=8), right, grow=right), 1)
        self.buttons.button(self.buttons.StandardButton.Cancel).setText("Later")
        self.resize(parent.size() * 0.92)
        self._list(0)

    def _list(self, place: int) -> None:
        self._found = conflicts(self._project)
        self.sentences.clear()
        self.sentences.addItems([each.title for each in self._found])
        self.sentences.setCurrentRow(min(place, len(self._found) - 1))
        if not self._found:
            self._session.status("The conflicts are settled.")
            self.accept()

    def _show(self, place: int) -> None:
        if not 0 <= place < self.sentences.count():
            return
        conflict = self._found[place]
        entry, other = conflict.entry(self._project), conflict.their_sentence
        own = entry.sentence if entry else None
        clashes = conflict.outcome(self._project)[1]
        words = {int(clash.row) for clash in clashes if clash.row.isdecimal()}
        titles = "Mine", f"Theirs, in {isolate(conflict.file)}"
        for tree, heading, title, sentence in zip(
            (self.mine, self.theirs), self._headings, titles, (own, other), strict=True
        ):
            heading.setText(title if sentence else f"{title}: deleted")
            tree.show_tree(sentence, words=words)
        self.problem.hide()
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
        shown = self.fontMetrics().elidedText(value, Qt.TextElideMode.ElideRight, _VALUE_WIDTH)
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
            if self._found != conflicts(self._project):
                self._list(place)
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self._list(place)

    def _settle_all(self, theirs: bool) -> None:
        verb = "Take theirs" if theirs else "Keep mine"
        question = f"{verb} in {counted(len(self._found))}?"
        if confirm(self, question, "This cannot be undone.", verb):
            settle_all(self._project, self._found, theirs)
            self._list(0)
