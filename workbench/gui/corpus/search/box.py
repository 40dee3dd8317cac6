"""The user types a word or a pattern in this box."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from workbench.gui import theme
from workbench.gui.preferences import text_font

EXAMPLES = {
    "A verb and its subject": "pattern { V [upos=VERB]; V -[1=nsubj, !enhanced]-> S }",
    "Verbs with no subject": "pattern { V [upos=VERB] } without { V -[1=nsubj|csubj]-> * }",
    "An object before its verb": "pattern { V -[obj]-> O; O << V }",
    "Two nouns side by side": "pattern { A [upos=NOUN]; B [upos=NOUN]; A < B }",
    "Nouns with no Number": "pattern { N [upos=NOUN, !Number] }",
    "Subject and verb that disagree": "pattern { V -[nsubj]-> S; V.Number <> S.Number }",
    "Mentions and hashtags": 'pattern { W [form=re"[@#].+"] }',
    "One form with two tags in a sentence": "pattern { A << B; A.form = B.form; A.upos <> B.upos }",
    "Words inside an arc": "pattern { e: V -[obj]-> O; X [upos=DET]; X << e }",
    "Enhanced subjects": "pattern { V -[E:nsubj]-> S }",
    "Trees with crossing arcs": "global { is_not_projective }",
}

_MOST_LINES = 5


class PatternBox(QPlainTextEdit):
    """The box grows with its text. Enter searches, and Shift+Enter starts a new line."""

    submitted = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("Word or pattern")
        self.setFont(text_font("", 1.15 * self.font().pointSizeF()))
        self.setPlaceholderText("A word, or a pattern:  pattern { V [upos=VERB]; V -[obj]-> O }")
        self.textChanged.connect(lambda: self.setExtraSelections([]))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.submitted.emit()

    def point_at(self, offset: int) -> None:
        """Put the cursor at a syntax error, and mark it."""
        cursor = self.textCursor()
        cursor.setPosition(len(self.toPlainText()[:offset].encode("utf-16-le")) // 2)
        self.setTextCursor(cursor)
        moves = QTextCursor.MoveOperation
        step = moves.PreviousCharacter if cursor.atEnd() else moves.NextCharacter
        cursor.movePosition(step, QTextCursor.MoveMode.KeepAnchor)
        look = QTextCharFormat()
        look.setBackground(QColor(theme.colors().danger))
        look.setForeground(QColor(theme.colors().surface))
        mark = QTextEdit.ExtraSelection()
        mark.cursor, mark.format = cursor, look
        self.setExtraSelections([mark])
        self.setFocus()

    def _fit(self) -> None:
        lines = min(max(self.document().lineCount(), 1), _MOST_LINES)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)
        policy = Qt.ScrollBarPolicy
        full = lines == _MOST_LINES
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if full else policy.ScrollBarAlwaysOff
        )
