"""Telling the repeats of a key that is held down from new presses."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent

#: No finger lets go of a key and presses it again within so many milliseconds.
_SAME_MOMENT_MS = 2


class KeyRepeats:
    """X11 sends a repeat as a release and a press at the same moment.

    Qt notices that only if both have arrived when it looks, so it takes some repeats for presses.
    """

    def __init__(self) -> None:
        self._released_key = 0
        self._released_at = 0

    def sees_repeat(self, event: QKeyEvent) -> bool:
        """Say whether this is a repeated press. It must be given the releases too."""
        if event.type() == QEvent.Type.KeyRelease:
            self._released_key, self._released_at = event.key(), event.timestamp()
            return False
        # An event that a program made, such as an input method, may have no time.
        return event.isAutoRepeat() or (
            event.key() == self._released_key
            and self._released_at > 0
            and 0 <= event.timestamp() - self._released_at < _SAME_MOMENT_MS
        )
