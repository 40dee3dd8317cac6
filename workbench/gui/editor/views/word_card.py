"""This card shows the selected word, and the heads that the model ranks highest for it."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTreeWidget, QTreeWidgetItem

from workbench.gui.editor.state import EditorState
from workbench.gui.editor.wording import describe_arc, name_of, percent, whose, whose_tags
from workbench.gui.widgets import Card, label
from workbench.gui.widgets.basics import tooltip
from workbench.treebank.edits.typos import correct_form
from workbench.treebank.sentence import EMPTY, Author, Cell
from workbench.treebank.text.direction import isolate

_SIDE = 12


class WordCard(Card):
    head_chosen = Signal(int)

    def __init__(self, state: EditorState) -> None:
        super().__init__()
        self._state = state
        self._heads: list[int] = []
        self.body.setSpacing(3)
        self.body.setContentsMargins(_SIDE, 6, _SIDE, 8)
        self.arc, self.tags = label(), label(role="hint", wrap=True)
        self.note = label(role="muted", wrap=True)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setColumnCount(3)
        self.list.setHeaderHidden(True)
        self.list.setToolTip("Other likely heads, each with its key and its probability")
        self.list.setAccessibleName("Other likely heads")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(0, 28)
        self.list.setColumnWidth(2, 52)
        for line in (self.arc, self.tags):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.body.addWidget(line)
        self.body.addWidget(self.note, 1)
        self.body.addWidget(self.list, 1)
        self.setMinimumWidth(260)
        self.list.clicked.connect(self._choose)
        state.selected.connect(self._show_word)
        state.advised.connect(self._show_heads)
        state.session.appearance_changed.connect(self._restyle)
        self._restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_word()

    def _restyle(self) -> None:
        font = self._state.session.preferences.text_font(0.85)
        self.arc.setFont(font)
        self.arc.setFixedHeight(max(round(font.pointSizeF() * 2.7), QFontMetrics(font).height()))
        self._show_word()

    def _show_word(self) -> None:
        state = self._state
        if state.is_open:
            sentence, row = state.sentence, state.row
            room, cut = self.width() - 2 * _SIDE, Qt.TextElideMode.ElideRight
            arc, metrics = describe_arc(sentence, state.word), self.arc.fontMetrics()
            whole = f"\u200e{state.word}  {name_of(sentence, state.word)}: {arc}"
            # The word itself is marked in the tree, so it is the first thing to leave out.
            shown = whole if metrics.horizontalAdvance(whole) <= room else f"{state.word}: {arc}"
            self.arc.setText(metrics.elidedText(shown, cut, room))
            self.arc.setToolTip(tooltip(whole))
            upos = row.upos
            if upos != EMPTY and row.authors[Cell.UPOS] != Author.PERSON:
                upos += f" ({whose(row, Cell.UPOS)})"
            tags = [upos, row.xpos, row.feats.replace("|", " ")]
            if correct := correct_form(row):
                tags.insert(0, f"\u200eFor “{isolate(correct)}”")
            text = "  ·  ".join(tag for tag in tags if tag != EMPTY)
            self.tags.setText(self.tags.fontMetrics().elidedText(text, cut, round(1.7 * room)))
            self.tags.setToolTip(tooltip(f"{text}\n{whose_tags(row)}"))
            self.list.setVisible(bool(state.model))
            self.note.setVisible(not state.model)
            self.note.setText(self._why_no_model())

    def _why_no_model(self) -> str:
        state = self._state
        if state.correction.is_unaided:
            return (
                "Models will be scored against this tree, so none helps with it. T gives a word "
                "its tag, H its head, and 0 makes it the root."
            )
        if state.project.models.current_id not in (None, state.session.unreadable_model):
            return "The model is getting ready…"
        return (
            "Train a model in the Parsers panel, and it will propose trees, suggest heads and "
            "re-parse as you correct."
        )

    def _show_heads(self) -> None:
        advice = self._state.advice()
        self._heads = advice.alternatives()
        self.list.clear()
        for key, head in enumerate(self._heads, 1):
            name = f"or {name_of(advice.sentence, head)}"
            if head:
                name += f"  (word {head})"
            QTreeWidgetItem(self.list, [str(key), name, percent(advice.probabilities[head])])

    def _choose(self, index: QModelIndex) -> None:
        # Until the advice is ready, the list is still that of the word before.
        if self._state.ready_advice:
            self.head_chosen.emit(self._heads[index.row()])
