"""Under the tree stand its count of errors, and offers such as a better idea for a passed word."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.annotation.fixes import nearest_idea
from workbench.annotation.spellings.entries import offered_spelling
from workbench.gui.editor.commands.registry import Commands
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.wording import describe_idea
from workbench.gui.widgets import label, row
from workbench.treebank.text.direction import isolate
from workbench.wording import counted


class Offers(QWidget):
    def __init__(self, state: EditorState, commands: Commands) -> None:
        super().__init__()
        self._state = state
        self.errors, self.split = label(role="danger"), QToolButton()
        self.split.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.split.clicked.connect(commands.split_post.trigger)
        self.join = QToolButton()
        self.join.setText("May go on: join the next sentence (Ctrl+J)")
        self.join.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.join.clicked.connect(commands.merge_sentences.trigger)
        self.spelling = QToolButton()
        self.spelling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.spelling.clicked.connect(commands.noisy.remember_spelling)
        self.idea, self._take_idea = QToolButton(), commands.idea
        self.idea.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.idea.clicked.connect(commands.idea.trigger)
        self.setLayout(row(self.errors, self.idea, self.spelling, self.split, self.join))
        # The height stays the same without the button, so that the tree does not jump.
        self.setFixedHeight(self.split.sizeHint().height())
        for signal in (state.opened, state.changed, state.validated, state.doubted):
            signal.connect(self._show)
        for signal in (state.selected, state.session.knowledge_changed):
            signal.connect(self._offer_spelling)
        for signal in (state.selected, state.advised):
            signal.connect(self._offer_idea)
        self._offer_spelling()
        self._offer_idea()

    def _offer_idea(self) -> None:
        """Without an idea on show, Tab moves the focus as it does anywhere."""
        state = self._state
        if idea := nearest_idea(state.adviser.ideas, state.word):
            text = describe_idea(state.sentence, idea).replace("&", "&&")
            self.idea.setText(f"Better idea for {text} (Tab)")
        self.idea.setVisible(idea is not None)
        self._take_idea.setEnabled(idea is not None)

    def _offer_spelling(self) -> None:
        state = self._state
        offer = None
        if state.is_open:
            offer = offered_spelling(state.sentence, state.word, state.session.knowledge)
        if offer:
            form, correct = (isolate(each).replace("&", "&&") for each in offer.entry)
            self.spelling.setText(f"Always read “{form}” as “{correct}” (Shift+Y)")
        self.spelling.setVisible(offer is not None)

    def _show(self) -> None:
        state = self._state
        errors = sum(problem.is_error for problem in state.problems)
        self.errors.setText(f"{counted(errors, 'error')} (P)" if errors else "")
        starts, following, is_running_text = state.end_doubts
        offer = (
            "May end at ¦: split" if is_running_text else f"Split into {len(starts) + 1} sentences"
        )
        self.split.setText(f"{offer} (Ctrl+Shift+B)")
        self.split.setVisible(bool(starts))
        self.join.setVisible(following is not None)
