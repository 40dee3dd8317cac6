"""A key that is held down must not make gold of one tree after another."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
#: No finger lets go of a key and presses it again within so many milliseconds.
_SAME_MOMENT_MS = 2


class HeldKeys(QObject):
    """This drops the repeats of Enter, and those of any key that Qt takes for a new press.

    X11 sends a repeat as a release and a press at the same moment. Qt notices that only if both
    have arrived when it looks, so some repeats reach commands that are set not to repeat.
    """

    def __init__(self, window: QWindow) -> None:
        super().__init__(window)
        self._released_key = 0
        self._released_at = 0
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyRelease:
            self._released_key, self._released_at = event.key(), event.timestamp()
            return False
        if event.isAutoRepeat():
            is_dropped = event.key() in _ENTER
        else:
            # An event that a program made, such as an input method, may have no time.
            is_dropped = (
                event.key() == self._released_key
                and self._released_at > 0
                and 0 <= event.timestamp() - self._released_at < _SAME_MOMENT_MS
            )
        if is_dropped:
            event.accept()  # Accepting a ShortcutOverride keeps the key from its command.
        return is_dropped
