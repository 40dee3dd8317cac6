"""This dialog asks a queue of questions, each of which takes one key."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from workbench.annotation.passes.questions.asking import Question, Questions
from workbench.errors import WorkbenchError
from workbench.gui.dialogs.base import Dialog
from workbench.gui.editor import keys
from workbench.gui.editor.running_text import running_text
from workbench.gui.session import Session
from workbench.gui.widgets import EmptyState, action, button, column_in, label, row, stacked
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.progress import Progress
from workbench.treebank.layers import layer_alone
from workbench.wording import counted

_SCOPE = "An answer decides only what it names. It accepts no tree, and you are not asked again."
_LEGEND = "Above the words: the tree as it is. Below, dashed, or after ×: what Yes makes of it."


class Questioner(QObject):
    """It keeps a session's last queue, so that the user can return to it from the Editor."""

    @classmethod
    def of(cls, session: Session) -> "Questioner":
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.last: Questions | None = None

    def ask(self, parent: QWidget, gather: Callable[[Progress], Questions]) -> None:
        """Make a queue in the background, and then ask it."""
        window = parent.window()

        def show(questions: Questions) -> None:
            self.last = questions
            self.resume(window)

        self._session.jobs.start("Finding the questions", gather, show)

    def resume(self, parent: QWidget) -> None:
        if self.last is None:
            self._session.status("You have not begun any questions yet.")
        else:
            self.last.refresh()
            QuestionDialog(parent.window(), self._session, self.last).open()


class QuestionDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, questions: Questions) -> None:
        super().__init__(parent, questions.title, width=900)
        self._session, self.questions = session, questions
        self.text, self.reason = label(wrap=True), label(role="muted", wrap=True)
        self.sentence = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.sentence.setFont(session.preferences.text_font())
        self.tree, self.legend = TreePreview(session), label(_LEGEND, "hint")
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        card = self.tree.in_card()
        card.body.addWidget(self.legend)
        self.yes, self.no = label(wrap=True), label(wrap=True)
        for line in (self.text, self.yes, self.no):
            line.setFont(session.preferences.text_font(0.9))
        self.count, self.fault = label(role="muted"), label(role="danger")
        answers = QGridLayout()
        answers.setColumnStretch(1, 1)
        for place, (name, effect) in enumerate((("Yes", self.yes), ("No", self.no))):
            answer = partial(questions.answer, yes=name == "Yes")
            answers.addWidget(self._command(name, answer, name[0]), place, 0)
            answers.addWidget(effect, place, 1)
        self._asking = QWidget()
        parts = self.sentence, card, self.text, self.reason, answers, label(_SCOPE, "hint")
        column_in(self._asking, *parts, grow=card, spacing=8)
        self.ending = EmptyState("", icon="accept")
        self._pages = stacked(self.ending, self._asking)
        self._back = self._command("Take back", questions.go_back, "Z", "Ctrl+Z", "Backspace")
        self._others = [
            self._command("Pass over", questions.pass_over, "K"),
            self._command("Open in the Editor", self._edit, "E"),
        ]
        self._frame.removeWidget(self.buttons)
        foot = row(*self._others, self._back, self.fault, None, self.count, self.buttons)
        self.body.add(self._pages, foot, grow=self._pages)
        for close in self.buttons.findChildren(QPushButton):
            close.setAutoDefault(False)
        # Words alone need little room, and the question should stay close to them.
        has_arcs = not (questions.question and questions.question.layer)
        height = min(parent.height() - 50, 680) if has_arcs else 0
        self.resize(min(parent.width() - 60, 1240), height)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocus()
        self._show()

    def _command(self, name: str, run: Callable[[], object], *pressed: str) -> QPushButton:
        command = action(self, name, partial(self._do, run), pressed)
        # A held key must not answer one question after another.
        command.setAutoRepeat(False)
        self.addAction(command)
        widget = button(f"{name} ({pressed[0]})", command.trigger)
        widget.setAutoDefault(False)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return widget

    def keyPressEvent(self, event: QKeyEvent) -> None:
        commands: list[QAction] = self.actions()
        if not keys.trigger_by_place(event, commands):
            super().keyPressEvent(event)

    def _do(self, run: Callable[[], object]) -> None:
        try:
            run()
            self.fault.clear()
        except WorkbenchError as error:
            self.fault.setText(str(error))
        self._show()

    def _edit(self) -> None:
        if question := self.questions.question:
            self.accept()
            self._session.edit([question.entry.id], 0, question.words[0], self.questions.title)
            self._session.status("Ctrl+P leads back to the questions.")

    def _show(self) -> None:
        questions, question = self.questions, self.questions.question
        self._pages.setCurrentWidget(self._asking if question else self.ending)
        self._back.setEnabled(questions.can_go_back)
        for widget in self._others:
            widget.setEnabled(question is not None)
        self.count.setText(f"{questions.place + 1:,} of {len(questions):,}" if question else "")
        if question:
            self._show_question(question)
        elif questions.can_go_back:
            answered = counted(questions.answered, "question")
            self.ending.say("That was the last", f"You have answered {answered}.")
        else:
            self.ending.say("Nothing to ask", "None was found that you have not answered before.")

    def _show_question(self, question: Question) -> None:
        shown, direction = question.shown, self._session.direction
        self.text.setText(question.text)
        self.reason.setText(question.reason)
        self.reason.setVisible(bool(question.reason))
        self.yes.setText(question.yes.effect)
        self.no.setText(question.no.effect)
        self.sentence.setText(running_text(shown, direction, question.words[0]))
        drawn = layer_alone(shown, question.layer) if question.layer else shown
        self.tree.show_tree(drawn, question.other, question.words)
        self.legend.setVisible(question.other is not None)
