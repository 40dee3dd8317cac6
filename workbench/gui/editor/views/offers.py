"""The count of the tree's errors, and the offer to split a post, stand under the tree."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.annotation.noisy import sentence_starts
from workbench.gui.editor.commands.registry import Commands
from workbench.gui.editor.state import EditorState
from workbench.gui.widgets import label, row
from workbench.wording import counted


class Offers(QWidget):
    def __init__(self, state: EditorState, commands: Commands) -> None:
        super().__init__()
        self._state = state
        self.errors, self.split = label(role="danger"), QToolButton()
        self.split.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.split.clicked.connect(commands.split_post.trigger)
        self.setLayout(row(self.errors, self.split))
        # The height stays the same without the button, so that the tree does not jump.
        self.setMinimumHeight(self.split.sizeHint().height())
        for signal in (state.opened, state.changed, state.validated):
            signal.connect(self._show)

    def _show(self) -> None:
        state = self._state
        errors = sum(problem.is_error for problem in state.problems)
        self.errors.setText(f"{counted(errors, 'error')} (P)" if errors else "")
        offered = state.is_open and not state.correction.is_gold
        starts = sentence_starts(state.sentence) if offered else []
        self.split.setText(f"Split into {len(starts) + 1} sentences (Ctrl+Shift+B)")
        self.split.setVisible(bool(starts))
