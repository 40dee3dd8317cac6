"""The tree that the user edits: selecting, dragging, and choosing a head by its hint."""

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QToolTip

from workbench.figures.trees.content import content_of
from workbench.figures.trees.drawing import Drawing, Ink
from workbench.figures.trees.layout import arc_layout, hierarchy_layout
from workbench.gui.editor import keys
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tree import marks
from workbench.gui.editor.wording import describe_word
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.tree.painting import paint_drawing
from workbench.gui.widgets.tree.viewport import TreeViewport
from workbench.treebank.sentence import EMPTY, ROOT
from workbench.treebank.text.direction import is_rtl

_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta)


class TreeCanvas(TreeViewport):
    #: The user chose this head for the selected word.
    head_chosen = Signal(int)
    #: A click on the selected word's "DEPREL" or "DEPS", or a double click on its "FORM" or "UPOS".
    field_clicked = Signal(str)
    #: The user clicked the empty node with this ID.
    node_clicked = Signal(str)
    #: Hints came or went.
    mode_changed = Signal()

    def __init__(self, state: EditorState) -> None:
        super().__init__(state.session)
        self.state = state
        self.hierarchy = False
        #: While the user chooses a word: each candidate's code, less what has been typed of it.
        self.hints: dict[int, str] = {}
        #: Whether the hinted word is to be selected, and not to be the head.
        self.jumping = False
        #: The head that the user is about to give the selected word.
        self.pending: int | None = None
        self._pressed: QPointF | None = None
        self._dragged: QPointF | None = None
        self.setAccessibleName("Tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(150)
        state.opened.connect(self._open)
        state.changed.connect(self._change)
        state.selected.connect(self._follow)
        for signal in (state.advised, state.validated):
            signal.connect(self.viewport().update)

    def lay_out(self) -> Drawing:
        if not self.state.is_open:
            return Drawing()
        content = content_of(self.state.sentence, marks=not self.state.correction.is_gold)
        measure = self.typesetter.measure
        drawing = (
            hierarchy_layout(content, measure) if self.hierarchy else arc_layout([content], measure)
        )
        drawing.height += marks.BADGE_ROOM
        return drawing

    def show_hierarchy(self, on: bool) -> None:
        self.hierarchy = on
        self.redraw()
        self._follow()

    def set_zoom(self, zoom: float | None) -> None:
        super().set_zoom(zoom)
        self.reveal(str(self.state.word))

    def _open(self) -> None:
        self._change()
        self.scroll_to_start()

    def _change(self) -> None:
        self.rtl = self.state.is_open and is_rtl(self.state.sentence)
        self._pressed = self._dragged = None
        self.redraw()

    def _follow(self) -> None:
        self._set_hints({})
        if self.state.is_open:
            if not self._pressed:
                self.reveal(str(self.state.word))
            self.setAccessibleDescription(describe_word(self.state.sentence, self.state.word))

    def word_rect(self) -> QRect:
        """Where the selected word is, in this widget."""
        box = QRectF(*self.drawing.words[str(self.state.word)])
        return self.to_screen().mapRect(box).toRect()

    def show_pending(self, head: int | None) -> None:
        self.pending = head
        self.viewport().update()

    def offer_heads(self) -> None:
        self.jumping = False
        self._set_hints(keys.hints(self.state.advice().heads()))

    def offer_words(self) -> None:
        self.jumping = True
        self._set_hints(keys.hints(range(1, len(self.state.sentence.words) + 1)))

    def _take_hint(self, word: int) -> None:
        self._set_hints({})
        if self.jumping:
            self.state.select(word)
        else:
            self.head_chosen.emit(word)

    def _set_hints(self, hints: dict[int, str]) -> None:
        self.hints = hints
        self.mode_changed.emit()
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self.hints:
            event.accept()
            return True
        if event.type() == QEvent.Type.FocusOut and self.hints:
            self._set_hints({})
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.hints:
            self._type_hint(event)
        elif event.key() == Qt.Key.Key_Escape and self._dragged:
            self._pressed = self._dragged = None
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
        if self.hints and left and (head := self._head_at(point)) is not None:
            self._take_hint(head)
        elif (name := self.row_at(point)).isdecimal():
            self._pressed = point  # So that the tree does not scroll away under the pointer.
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            if left or int(name) not in self.state.span:
                self.state.select(int(name), extend)
            self._pressed = point if left else None
        elif name and left:
            self.node_clicked.emit(name)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None:
            return
        if (
            self._dragged
            or (point - self._pressed).manhattanLength() > QApplication.startDragDistance()
        ):
            self._dragged = point
            self.show_pending(self._head_at(point))
            bar, room = self.horizontalScrollBar(), self.viewport().width()
            bar.setValue(bar.value() + 25 * ((point.x() > room - 40) - (point.x() < 40)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, head = self._pressed, self._dragged, self.pending
        self._pressed = self._dragged = None
        if dragged:
            self.show_pending(None)
            if head is not None:
                self.head_chosen.emit(head)
        elif pressed and (link := self.link_at(pressed)):
            self.field_clicked.emit("DEPS" if link.ink is Ink.ENHANCED else "DEPREL")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.word_at(event.position()) == str(self.state.word):
            rect = self.word_rect()
            tagged = any(word.upos != EMPTY for word in self.state.sentence.words)
            on_tag = tagged and event.position().y() > rect.bottom() - 18 * self.scale
            self.field_clicked.emit("UPOS" if on_tag else "FORM")

    def _head_at(self, point: QPointF) -> int | None:
        if marks.root_target(self.viewport().rect()).contains(point):
            return ROOT
        name = self.row_at(point) if self.hierarchy else self.word_at(point)
        return int(name) if name.isdecimal() and int(name) != self.state.word else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            point = QPointF(event.pos())
            name = self.row_at(point)
            text = tooltip(self.explain(int(name))) if name.isdecimal() else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def explain(self, word: int) -> str:
        """What hovering over a word or its relation says."""
        state = self.state
        problems = [problem.message for problem in state.problems if problem.word_id == word]
        return "\n".join([describe_word(state.sentence, word, state.advice(word)), *problems])

    def paint(self, painter: QPainter, visible: QRectF) -> None:
        state = self.state
        if not state.is_open:
            return
        boxes = {int(n): QRectF(*box) for n, box in self.drawing.words.items() if n.isdecimal()}
        head = state.sentence.words[state.word - 1].head if self.pending is None else self.pending
        marks.paint_grounds(painter, boxes, state.span, head, state.asked, self.hasFocus())
        moved = [str(word) for word in state.correction.moved]
        paint_drawing(painter, self.drawing, self.typesetter, visible, str(state.word), moved)
        marks.paint_problems(painter, boxes, {problem.word_id for problem in state.problems})
        choosing = bool(self.hints or self._dragged)
        badges = self.hints
        if not choosing and self.pending is None and state.ready_advice:
            badges = {head: str(n) for n, head in enumerate(state.ready_advice.alternatives(), 1)}
        marks.paint_badges(painter, boxes, badges, loud=choosing)
        if self.pending or self._dragged:
            end = self.to_drawing(self._dragged) if self._dragged else QPointF()
            marks.paint_new_arc(
                painter, boxes[state.word], boxes[self.pending] if self.pending else end
            )
        if self._dragged or ROOT in badges or self.pending == ROOT:
            painter.resetTransform()
            target = marks.root_target(self.viewport().rect())
            marks.paint_root(painter, target, badges.get(ROOT, ""), self.pending == ROOT)
