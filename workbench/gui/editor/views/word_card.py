"""This card shows the selected word, and the likeliest fixes for it, each with its digit."""

from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.annotation.fixes import ANALYSIS_DIGITS, ARC_DIGITS
from workbench.gui import theme
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tree.marks import paint_key
from workbench.gui.editor.wording import (
    describe_arc,
    describe_fix,
    name_of,
    percent,
    whose,
    whose_tags,
)
from workbench.gui.widgets import Card, label, row
from workbench.gui.widgets.basics import tooltip
from workbench.treebank.edits.typos import correct_form
from workbench.treebank.features import compact
from workbench.treebank.sentence import EMPTY, Author, Cell
from workbench.treebank.text.direction import isolate

_SIDE = 10
#: These are the widths of a fix's digit and of its probability.
_DIGIT, _PERCENT = 22, 36


class FixColumn(QWidget):
    """Each digit has its own place, whether or not it has a fix."""

    chosen = Signal(int)

    def __init__(self, state: EditorState, name: str, digits: range) -> None:
        super().__init__()
        self._state, self._digits = state, digits
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        #: This holds the text and the probability that stand beside each digit.
        self.rows: dict[int, tuple[str, str]] = {}
        state.advised.connect(self._show)

    def _show(self) -> None:
        state = self._state
        self.rows = {
            digit: (describe_fix(state.sentence, state.word, fix.value), percent(fix.probability))
            for digit, fix in state.adviser.fixes.items()
            if digit in self._digits
        }
        whole = "\n".join(f"{digit}  {text}" for digit, (text, _) in self.rows.items())
        self.setToolTip(tooltip(whole) if whole else "")
        self.setAccessibleDescription(whole)
        self.update()

    def place_of(self, digit: int) -> QRect:
        height = min(self.height() // len(self._digits), 2 * self.fontMetrics().lineSpacing() + 2)
        return QRect(0, height * self._digits.index(digit), self.width(), height)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, flags = theme.colors(), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for digit, (text, share) in self.rows.items():
                place = self.place_of(digit)
                paint_key(painter, QPointF(1, place.center().y()), str(digit))
                painter.setFont(self.font())
                painter.setPen(QColor(colors.muted))
                painter.drawText(place, flags.AlignRight | flags.AlignVCenter, share)
                painter.setPen(QColor(colors.text))
                self._paint_text(painter, place.adjusted(_DIGIT, 0, -_PERCENT, 0), text)

    def _paint_text(self, painter: QPainter, room: QRect, text: str) -> None:
        """A long fix takes two lines in smaller letters, since she must see all that it changes."""
        font, flags = self.font(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        if self.fontMetrics().horizontalAdvance(text) > room.width():
            font.setPixelSize(max(min(room.height() * 2 // 5, self.fontInfo().pixelSize()), 9))
            flags |= Qt.TextFlag.TextWordWrap
            longest = round(1.75 * room.width())
            text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, longest)
        painter.setFont(font)
        painter.drawText(room, flags, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        digits = [digit for digit in self.rows if self.place_of(digit).contains(point)]
        if digits and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(digits[0])


class WordCard(Card):
    fix_chosen = Signal(int)

    def __init__(self, state: EditorState) -> None:
        super().__init__()
        self._state = state
        self.body.setSpacing(1)
        self.body.setContentsMargins(_SIDE, 3, _SIDE, 4)
        self.arc, self.tags = label(), label(role="hint")
        self.note = label(role="muted", wrap=True)
        self.arcs = FixColumn(state, "Other likely arcs", ARC_DIGITS)
        self.analyses = FixColumn(state, "Other likely analyses", ANALYSIS_DIGITS)
        for line in (self.arc, self.tags):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self.body.addWidget(line)
        self.body.addWidget(self.note, 1)
        columns = row(self.arcs, self.analyses, spacing=14)
        for place, (column, share) in enumerate([(self.arcs, 5), (self.analyses, 6)]):
            columns.setStretch(place, share)
            column.chosen.connect(self.fix_chosen)
        self.body.addLayout(columns, 1)
        self.setMinimumWidth(360)
        state.selected.connect(self._show_word)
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
            sentence, row = state.shown, state.shown.words[state.word - 1]
            room, cut = self.width() - 2 * _SIDE, Qt.TextElideMode.ElideRight
            arc, metrics = describe_arc(sentence, state.word), self.arc.fontMetrics()
            whole = f"\u200e{state.word}  {name_of(sentence, state.word)}: {arc}"
            # The word itself is marked in the tree, so it is the first thing to leave out.
            shown = whole if metrics.horizontalAdvance(whole) <= room else f"{state.word}: {arc}"
            if Cell.HEAD not in state.cells:
                shown = whole = f"\u200e{state.word}  {name_of(sentence, state.word)}"
            self.arc.setText(metrics.elidedText(shown, cut, room))
            self.arc.setToolTip(tooltip(whole))
            upos = row.upos
            if upos != EMPTY and row.authors[Cell.UPOS] != Author.PERSON:
                upos += f" ({whose(row, Cell.UPOS)})"
            tags = [upos, row.xpos, " ".join(compact(row.feats)) or EMPTY]
            if correct := correct_form(row):
                tags.insert(0, f"\u200eFor “{isolate(correct)}”")
            text = "  ·  ".join(tag for tag in tags if tag != EMPTY)
            self.tags.setText(self.tags.fontMetrics().elidedText(text, cut, room))
            self.tags.setToolTip(tooltip(f"{text}\n{whose_tags(row)}"))
            self.arcs.setVisible(bool(state.model) and Cell.HEAD in state.cells)
            self.analyses.setVisible(bool(state.model) and Cell.UPOS in state.cells)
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
