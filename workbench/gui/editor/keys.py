"""Keys are known by their place on the keyboard, so that shortcuts work under any layout."""

import sys
from collections.abc import Iterable

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence

# Each system numbers the keys in its own way. X11 numbers each row of keys from these codes.
_ROWS = {10: "1234567890", 24: "qwertyuiop", 38: "asdfghjkl", 52: "zxcvbnm"}
_X11 = {start + n: letter for start, row in _ROWS.items() for n, letter in enumerate(row)}
_X11 |= {59: ",", 60: "."}
_WINDOWS = {0xBC: ",", 0xBE: "."}
_MAC = dict(enumerate("asdfhgzxcv bqweryt123465 97 80 ou ip lj k  , nm."))


def latin(event: QKeyEvent) -> str:
    """Return the small letter, digit, comma or full stop of a key on a US keyboard, or else ""."""
    key = event.key()
    if 0 < key < 128:
        return chr(key).lower() if chr(key).isalnum() or chr(key) in ",." else ""
    if sys.platform == "win32":
        code = event.nativeVirtualKey()
        return chr(code).lower() if 48 <= code <= 57 or 65 <= code <= 90 else _WINDOWS.get(code, "")
    if sys.platform == "darwin":
        return _MAC.get(event.nativeVirtualKey(), "").strip() if event.text() else ""
    return _X11.get(event.nativeScanCode(), "")


def trigger_by_place(event: QKeyEvent, commands: Iterable[QAction]) -> bool:
    """Run the command that this key has under a Latin layout, and say whether there was one."""
    if letter := latin(event):
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        keys = QKeySequence(QKeyCombination(modifiers, Qt.Key(ord(letter.upper()))))
        for command in commands:
            if command.isEnabled() and keys in command.shortcuts():
                if command.autoRepeat() or not event.isAutoRepeat():
                    command.trigger()
                return True
    return False
