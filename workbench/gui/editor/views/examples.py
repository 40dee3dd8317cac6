"""This tab shows how the selected word, or its construction, was annotated in other trees."""

import html
from functools import partial

from PySide6.QtCore import QEvent, QObject, QUrl, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTextBrowser, QWidget

from workbench.annotation import precedents
from workbench.figures.tables import Table
from workbench.gui import theme
from workbench.gui.dialogs.base import Dialog
from workbench.gui.editor.keys import latin
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.views.tabs import EditorTab, column
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import ResultTable, combo, label, named, row
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.features import compact
from workbench.treebank.sentence import EMPTY
from workbench.treebank.text.direction import Direction

_LISTED = 25
_CONTEXT = 5
_KINDS = {
    "This word's analyses": precedents.analyses_of_word,
    "This word's relations": precedents.of_word,
    "The same construction": precedents.of_construction,
}


class ExamplesTab(EditorTab):
    #: The user took this `WordAnalysis` for the selected word.
    chosen = Signal(object)

    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        self._found: list[precedents.Precedent] = []
        self._listed: list[precedents.PrecedentWord] = []
        self._search = Latest(self, state.session.jobs, "Finding examples", delay=120)
        #: The user took this row before the list had caught up with the selected word.
        self._taken: int | None = None
        self.kind = combo("What to find examples of", {name: name for name in _KINDS})
        self.kind.setToolTip("A construction is a word's tag, its head's tag and its adpositions")
        self.table = ResultTable("How it was annotated before", stretch=5)
        self.table.installEventFilter(self)
        self.lines = named(QTextBrowser(openLinks=False), "Examples")
        self.lines.setToolTip("The word's head is in bold. Click the word to open its tree.")
        self.lines.setPlaceholderText("No other tree has this yet.")
        left = column(self.kind, self.table)
        left.setMaximumWidth(900)
        layout = row()
        # The features need the room more than the examples do.
        layout.addWidget(left, 2)
        layout.addWidget(self.lines, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self.kind.activated.connect(self.refresh)
        self.table.row_selected.connect(self._list)
        self.table.row_activated.connect(self._take)
        self._search.ended.connect(self._take_awaited)
        self.lines.anchorClicked.connect(self._open)
        state.selected.connect(self.refresh)
        state.session.appearance_changed.connect(self.refresh)

    def fill(self) -> None:
        state = self.state
        find, self._taken = _KINDS[self.kind.currentText()], None
        work = partial(find, state.project, state.correction.entry.id, state.sentence, state.word)
        self._search.request(work, self._tally)

    def _tally(self, found: list[precedents.Precedent]) -> None:
        self._found = found
        rows: list[list[str | int]]
        if self.kind.currentIndex():
            headers = ["Tag", "Relation", "Head", "Times", "From"]
            rows = [[*each.cells, len(each.examples), _source(each)] for each in found]
        else:
            headers = ["Key", "From", "Times", "Lemma", "Tag", "Features"]
            rows = [
                [str(n) if n <= 9 else "", _source(each), len(each.examples), *self._tags(each)]
                for n, each in enumerate(found, 1)
            ]
        self.table.show_table(Table(headers, rows))
        self.lines.clear()
        if found:
            self.table.select(0)

    def _tags(self, precedent: precedents.Precedent) -> list[str]:
        """Return the lemma, the tags and the features in their short form, as far as annotated."""
        shown = WordAnalysis(*precedent.cells).without(self.state.session.knowledge.unannotated)
        tags = shown.upos if shown.xpos == EMPTY else f"{shown.upos} {shown.xpos}"
        return [shown.lemma, tags, " ".join(compact(shown.feats))]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        if isinstance(event, QKeyEvent) and is_press and (key := latin(event)).isdigit():
            self._take(int(key) - 1)
            return True
        return False

    def _take(self, place: int) -> None:
        if self._search.busy:
            self._taken = place
        elif not self.kind.currentIndex() and 0 <= place < len(self._found):
            self.chosen.emit(WordAnalysis(*self._found[place].cells))

    def _take_awaited(self, stopped: bool) -> None:
        place, self._taken = self._taken, None
        if place is not None and not stopped:
            self._take(place)

    def _list(self, place: int) -> None:
        self._listed = self._found[place].examples[:_LISTED]
        self.lines.setFont(self.state.session.preferences.text_font(0.85))
        line = partial(_line, self.state.session.direction)
        self.lines.setHtml("".join(map(line, range(_LISTED), self._listed)))

    def _open(self, link: QUrl) -> None:
        """Her own example goes just before the open sentence, so that Next sentence leads back."""
        example, queue = self._listed[int(link.path())], self.state.queue
        if example.is_borrowed:
            BorrowedTreeDialog(self, self.state.session, example).open()
        else:
            queue.ids.insert(queue.place, example.entry.id)
            self.state.open(queue.place, example.word)


class BorrowedTreeDialog(Dialog):
    """A borrowed tree is only looked at, so it is not opened in the Editor."""

    def __init__(
        self, parent: QWidget, session: Session, example: precedents.PrecedentWord
    ) -> None:
        super().__init__(parent, "A borrowed tree", width=900)
        self._example = example
        self.preview = TreePreview(session)
        self.preview.setMinimumHeight(340)
        name = example.entry.sentence.comment("sent_id") or example.entry.id
        note = label(f"Sentence {name} of a borrowed treebank. It cannot be changed.", "muted")
        card = self.preview.in_card()
        self.body.add(note, card, grow=card)

    def open(self) -> None:
        super().open()
        # The word can be scrolled into view only once the preview has its size.
        self.preview.show_tree(self._example.entry.sentence, words=[self._example.word])


def _source(precedent: precedents.Precedent) -> str:
    return "Borrowed" if precedent.is_borrowed else "Yours"


def _line(direction: Direction, place: int, example: precedents.PrecedentWord) -> str:
    """Make a line of HTML with the word and its head among their neighbours."""
    sentence, word, colors = example.entry.sentence, example.word, theme.colors()
    head = sentence.words[word - 1].head or word
    shown: list[str] = []
    for number, form in enumerate(map(html.escape, sentence.forms), 1):
        if number == word:
            style = f"color: {colors.accent}; background: {colors.selection}"
            shown.append(f'<a href="{place}" style="{style}; text-decoration: none">{form}</a>')
        elif number == head:
            shown.append(f"<b>{form}</b>")
        elif abs(number - word) <= _CONTEXT or abs(number - head) <= 1:
            shown.append(form)
        elif shown[-1:] != ["…"]:
            shown.append("…")
    return f'<div dir="{"rtl" if direction.is_rtl(sentence) else "ltr"}">{" ".join(shown)}</div>'
