"""A key that is held down must not make gold of one tree after another."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow

from workbench.gui.widgets.repeats import KeyRepeats

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class HeldKeys(QObject):
    """This drops the repeats of Enter, and those of any key that Qt takes for a new press."""

    def __init__(self, window: QWindow) -> None:
        super().__init__(window)
        self._repeats = KeyRepeats()
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        is_repeat = self._repeats.sees_repeat(event)
        is_dropped = is_repeat and (not event.isAutoRepeat() or event.key() in _ENTER)
        if is_dropped:
            event.accept()  # Accepting a ShortcutOverride keeps the key from its command.
        return is_dropped
