"""On this canvas the user selects words, and chooses a head with the mouse or by its hint."""

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QToolTip

from workbench.annotation.fixes import digits_by_head
from workbench.annotation.picking import hints
from workbench.figures.trees.drawing import Ink, Style
from workbench.gui.editor import keys
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tree import marks
from workbench.gui.editor.tree.paged import PagedView
from workbench.gui.editor.wording import describe_word
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.tree.painting import paint_drawing
from workbench.treebank.doubt import is_passed
from workbench.treebank.sentence import ROOT, Cell

_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta)
_COLUMNS = {Style.FORM: "FORM", Style.LEMMA: "LEMMA", Style.TAG: "UPOS", Style.FEATURE: "FEATS"}
_COLUMNS |= {Style.XPOS: "XPOS"}
#: A drag that comes this near to a side scrolls the tree by this step. Both are in pixels.
_SCROLLING_EDGE, _SCROLLING_STEP = 40, 25


class TreeCanvas(PagedView):
    #: The user chose this head for the selected word.
    head_chosen = Signal(int)
    #: She chose it by its letters.
    head_typed = Signal(int)
    #: The user clicked the selected word's "DEPREL" or "DEPS", or double-clicked another column.
    field_clicked = Signal(str)
    #: The user clicked the empty node with this ID.
    node_clicked = Signal(str)
    #: Hints came or went, or a click began or ceased to choose a head.
    mode_changed = Signal()

    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        #: While the user chooses a word, this holds what is still to be typed of each one's code.
        self.hints: dict[int, str] = {}
        #: This is true if the hinted word is to be selected, and false if it is to be the head.
        self.jumping = False
        #: This is the head that the user is about to give the selected word.
        self.pending: int | None = None
        #: This is true if the selected word was just clicked, so the next click is on its head.
        self.awaiting_head = False
        self._hovered: int | None = None
        self._pressed: QPointF | None = None
        self._dragged: QPointF | None = None
        self.setAccessibleName("Tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(150)
        self.viewport().setMouseTracking(True)
        for signal in (state.opened, state.changed):
            signal.connect(self._drop_drag)
        state.selected.connect(self._follow)
        for signal in (state.advised, state.validated):
            signal.connect(self.viewport().update)

    def reverse_direction(self) -> None:
        """Reverse the whole project's direction, or go back to that of its language."""
        following = self.session.direction.forced is None
        self.session.force_direction(not self.rtl if following else None)
        self._follow()
        way = "right to left" if self.rtl else "left to right"
        self.session.status(
            f"Every sentence of this project now runs {way}."
            if following
            else "Sentences now run as the project's language does."
        )

    def set_zoom(self, zoom: float | None) -> None:
        super().set_zoom(zoom)
        self.reveal(str(self.state.word))

    def _drop_drag(self) -> None:
        self._pressed = self._dragged = None

    def _follow(self) -> None:
        self._set_hints({})
        if self.state.is_open:
            if not self._pressed:
                self.reveal(str(self.state.word))
            self.setAccessibleDescription(describe_word(self.state.sentence, self.state.word))

    def word_rect(self) -> QRect:
        """Return where the selected word is, in this widget."""
        box = QRectF(*self.drawing.words[str(self.state.word)])
        return self.to_screen().mapRect(box).toRect()

    def show_pending(self, head: int | None) -> None:
        self.pending = head
        self.viewport().update()

    def offer_heads(self) -> None:
        self.jumping = False
        letters = self._letters()
        del letters[self.state.word]
        self._set_hints({**letters, ROOT: "0"})

    def offer_words(self) -> None:
        self.jumping = True
        self._set_hints(self._letters())

    def _letters(self) -> dict[int, str]:
        """A word has the same letters whether it is to be selected or to be the head."""
        return hints(range(1, len(self.state.sentence.words) + 1))

    def _take_hint(self, word: int) -> None:
        self._set_hints({})
        if self.jumping:
            self.state.select(word)
        else:
            self.head_typed.emit(word)

    def _set_hints(self, hints: dict[int, str]) -> None:
        self.hints = hints
        self._await_head(on=False)

    def _await_head(self, on: bool) -> None:
        self.awaiting_head, self._hovered = on, None
        self.mode_changed.emit()
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and (self.hints or keys.is_capital(event)):
            event.accept()
            return True
        if event.type() == QEvent.Type.FocusOut and (self.hints or self.awaiting_head):
            self._set_hints({})
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.hints:
            self._type_hint(event)
        elif event.key() == Qt.Key.Key_Escape and (self._dragged or self.awaiting_head):
            self._pressed = self._dragged = None
            self._await_head(on=False)
            self.show_pending(None)
        elif not keys.trigger_by_place(event, self.actions()):
            event.ignore()

    def _type_hint(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            bar = self.horizontalScrollBar()
            way = 1 if event.key() == Qt.Key.Key_Right else -1
            bar.setValue(bar.value() + way * bar.pageStep() // 2)
        elif event.key() not in _MODIFIER_KEYS:
            letter = keys.latin(event)
            left = {head: code[1:] for head, code in self.hints.items() if code[0] == letter}
            chosen = [head for head, code in left.items() if not code]
            if chosen or letter == "0":
                self._take_hint(chosen[0] if chosen else ROOT)
            else:
                self._set_hints(left)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        left = event.button() == Qt.MouseButton.LeftButton
        extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.hints and left and (head := self._head_at(point)) is not None:
            self._take_hint(head)
        elif self.awaiting_head and left and not extend and self.word_at(point).isdecimal():
            # The press may yet be the start of a drag.
            self._pressed = point
        elif (name := self.row_at(point)).isdecimal():
            # Noting the press keeps the tree from scrolling away under the pointer.
            self._pressed = point
            if left or int(name) not in self.state.span:
                self.state.select(int(name), extend)
            self._pressed = point if left and not extend else None
        else:
            self._await_head(on=False)
            if name and left:
                self.node_clicked.emit(name)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None:
            if self.awaiting_head and (head := self._head_at(point)) != self._hovered:
                self._hovered = head
                self.viewport().update()
        elif (
            self._dragged
            or (point - self._pressed).manhattanLength() > QApplication.startDragDistance()
        ):
            if self.awaiting_head:
                self.state.select(int(self.word_at(self._pressed)))
            self._dragged = point
            self.show_pending(self._head_at(point))
            bar, room = self.horizontalScrollBar(), self.viewport().width()
            if point.x() > room - _SCROLLING_EDGE:
                bar.setValue(bar.value() + _SCROLLING_STEP)
            elif point.x() < _SCROLLING_EDGE:
                bar.setValue(bar.value() - _SCROLLING_STEP)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, head = self._pressed, self._dragged, self.pending
        self._pressed = self._dragged = None
        if dragged:
            self.show_pending(None)
            if head is not None:
                self.head_chosen.emit(head)
        elif pressed and self.awaiting_head:
            self._await_head(on=False)
            if (head := self._head_at(pressed)) is not None:
                self.head_chosen.emit(head)
        elif pressed and (link := self.link_at(pressed)):
            self.field_clicked.emit("DEPS" if link.ink is Ink.ENHANCED else "DEPREL")
        elif pressed and Cell.HEAD in self.state.cells:
            self._await_head(on=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (name := self.word_at(event.position())).isdecimal():
            box, at = QRectF(*self.drawing.words[name]), self.to_drawing(event.position())
            texts = [
                t for t in self.drawing.texts if box.contains(t.x, t.y) and t.style in _COLUMNS
            ]
            y = next((text.y for text in texts if text.y + 5 > at.y()), texts[-1].y)
            style = min((t for t in texts if t.y == y), key=lambda t: abs(t.x - at.x())).style
            self.state.select(int(name))
            self.field_clicked.emit(_COLUMNS[style])

    def _head_at(self, point: QPointF) -> int | None:
        if self._dragged and marks.root_target(self.viewport().rect()).contains(point):
            return ROOT
        name = self.row_at(point) if self.hierarchy else self.word_at(point)
        if name == str(self.state.word):
            return ROOT if ROOT in self.hints else None
        return int(name) if name.isdecimal() else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            point = QPointF(event.pos())
            name = self.row_at(point)
            text = tooltip(self.explain(int(name))) if name.isdecimal() else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def explain(self, word: int) -> str:
        """Return the tooltip of a word or its relation."""
        state = self.state
        problems = [problem.message for problem in state.problems if problem.word_id == word]
        return "\n".join([describe_word(state.sentence, word, state.advice(word)), *problems])

    def paint(self, painter: QPainter, visible: QRectF) -> None:
        self.state.painted()
        state = self.state
        if not state.is_open:
            return
        self.note_what_is_seen()
        boxes = {int(n): QRectF(*box) for n, box in self.drawing.words.items() if n.isdecimal()}
        has_arcs = Cell.HEAD in state.cells
        head = self.pending
        if head is None and has_arcs:
            head = state.row.head
        marks.paint_grounds(
            painter, boxes, state.span, head=head, asked=state.asked, focused=self.hasFocus()
        )
        moved = [str(word) for word in state.correction.moved]
        paint_drawing(painter, self.drawing, self.typesetter, visible, str(state.word), moved)
        passed = [n for n, row in enumerate(state.sentence.words, 1) if is_passed(row, state.cells)]
        ideas = [idea.word for idea in state.adviser.ideas]
        marks.paint_passed(painter, boxes, passed, ideas)
        marks.paint_problems(painter, boxes, state.problems)
        choosing = bool(self.hints or self._dragged)
        badges = self.hints
        if not choosing and self.pending is None:
            badges = digits_by_head(state.adviser.fixes, state.row.head)
        badges = {word: code.upper() for word, code in badges.items()}
        if ROOT in badges:
            badges[state.word] = f"{badges[ROOT]} root"
        marks.paint_badges(painter, boxes, badges, loud=choosing)
        if target := self.pending or self._hovered:
            marks.paint_new_arc(painter, boxes[state.word], boxes[target])
        elif self._dragged:
            marks.paint_new_arc(painter, boxes[state.word], self.to_drawing(self._dragged))
        if self._dragged:
            painter.resetTransform()
            strip = marks.root_target(self.viewport().rect())
            marks.paint_root(painter, strip, chosen=self.pending == ROOT)
