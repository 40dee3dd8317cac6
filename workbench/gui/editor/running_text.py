"""The running text is a sentence as it was written, with the selected word marked."""

import html
import math
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from workbench.annotation.ends.doubts import NO_DOUBTS, EndDoubts
from workbench.gui import theme
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import Direction, isolate

if TYPE_CHECKING:
    from workbench.gui.editor.state import EditorState

_MOST_TOKENS = 120
_LONGEST_FORM = 80
_WORDS_AFTER = 4


def running_text(
    sentence: Sentence,
    direction: Direction,
    word: int = 0,
    style: str = "",
    doubts: EndDoubts = NO_DOUBTS,
) -> str:
    """Return the text as HTML with `word` marked. Of a very long one, give that word's part.

    A bar stands at each doubtful end, and after the last come the first words that may follow.
    """
    tokens, colors = sentence.tokens, theme.colors()
    spans = [(t.first, t.last) for t in sentence.multiword_tokens]

    def token_of(word: int) -> int:
        """A word's place among the tokens is less by the extra words of multiword tokens."""
        return word - 1 - sum(min(last, word) - first for first, last in spans if first < word)

    selected = token_of(word)
    doubted = set(map(token_of, doubts.starts)) if doubts.is_running_text else set()
    bar = f'<b style="color: {colors.warning}">¦</b> '
    # A long sentence is cut into equal parts, and the part with the word is shown.
    size = math.ceil(len(tokens) / math.ceil(len(tokens) / _MOST_TOKENS))
    start = max(selected, 0) // size * size
    shown = ["… "] if start else []
    for place, token in enumerate(tokens[start : start + size], start):
        form = html.escape(token.form[:_LONGEST_FORM])
        # In a right-to-left line, the sign @ or # would otherwise part from a Latin name.
        form = isolate(form) if form.startswith(("@", "#")) else form
        if place == selected:
            marked = f"color: {colors.accent}; background: {colors.selection}"
            form = f'<span style="{marked}">{form}</span>'
        if place in doubted:
            shown.append(bar)
        shown.append(f"{form} " if token.space_after else form)
    if start + size < len(tokens):
        shown.append("…")
    elif doubts.following:
        opening = " ".join(doubts.following.spelled.split()[:_WORDS_AFTER])[:_LONGEST_FORM]
        shown.append(f'{bar}<span style="color: {colors.muted}">{html.escape(opening)} …</span>')
    way = "rtl" if direction.is_rtl(sentence) else "ltr"
    return f'<div dir="{way}" style="{style}">{"".join(shown)}</div>'


class RunningText(QLabel):
    """The sentence as it was written. While it is edited its height never falls."""

    def __init__(self, state: "EditorState") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._state = state
        self.setAccessibleName("The sentence")
        self.setContentsMargins(6, 0, 6, 0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def follow_state(self) -> None:
        """Keep up with every turn and move. Without this, its owner says when to show them."""
        for signal in (self._state.opened, self._state.session.appearance_changed):
            signal.connect(self.show_afresh)
        for signal in (self._state.selected, self._state.doubted):
            signal.connect(self.show_word)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.show_afresh()

    def show_afresh(self) -> None:
        self.setFont(self._state.session.preferences.text_font(0.95))
        self.setMinimumHeight(0)
        self.show_word()

    def show_word(self) -> None:
        state = self._state
        if state.is_open:
            sentence, direction = state.sentence, state.session.direction
            self.setText(running_text(sentence, direction, state.word, doubts=state.end_doubts))
            # A label's height for a width is never less than its minimum height.
            self.setFixedHeight(self.heightForWidth(self.width()))
