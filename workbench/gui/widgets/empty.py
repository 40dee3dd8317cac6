"""A view with no contents says why it is empty, and what to do next."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from workbench.gui import theme
from workbench.gui.widgets.basics import Picture, button, label
from workbench.gui.widgets.layout import row


class EmptyState(QWidget):
    def __init__(self, title: str, text: str = "", icon: str = "tree") -> None:
        super().__init__()
        picture = Picture(theme.icon(icon, "disabled"), 44)
        self.title = label(role="heading", wrap=True)
        self.text = label(role="muted", wrap=True)
        self.button = button("", lambda: self._run and self._run(), primary=True)
        column = QVBoxLayout()
        column.setSpacing(8)
        column.addStretch(2)
        column.addLayout(row(None, picture, None))
        for each in (self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(each)
        column.addSpacing(6)
        column.addLayout(row(None, self.button, None))
        column.addStretch(3)
        middle = QWidget(maximumWidth=440)
        middle.setLayout(column)
        self.setLayout(row(None, middle, None, grow=middle))
        self.say(title, text)

    def say(
        self, title: str, text: str = "", action: str = "", run: Callable[[], object] | None = None
    ) -> None:
        """Change the words; with no `action` there is no button."""
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.title.setText(title)
        self.text.setText(text)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self._run = run
