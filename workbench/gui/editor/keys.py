"""Keys are known by their place on the keyboard, so that shortcuts work under any layout."""

import sys
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QKeyCombination, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence

# Each system numbers the keys in its own way. X11 numbers each row of keys from these codes.
_ROWS = {10: "1234567890", 24: "qwertyuiop", 38: "asdfghjkl", 52: "zxcvbnm"}
_X11 = {start + n: letter for start, row in _ROWS.items() for n, letter in enumerate(row)}
_X11 |= {59: ",", 60: "."}
_WINDOWS = {0xBC: ",", 0xBE: "."}
_MAC = dict(enumerate("asdfhgzxcv bqweryt123465 97 80 ou ip lj k  , nm."))
# X11 sets this bit of a key press while AltGr is down.
_X11_ALT_GR = 0x80
# These marks have commands of their own, and keep them wherever a layout puts them.
_MARKS_WITH_COMMANDS = "+=-"


def latin(event: QKeyEvent) -> str:
    """Return the small letter, digit, comma or full stop that a key stands for, or else "".

    A key that gives one of those stands for it. Most others stand for what a US keyboard has there.
    """
    key = event.key()
    if not 0 < key < 128:
        return _on_us_keyboard(event)
    given = chr(key).lower()
    if given.isalnum() or given in ",.":
        return given
    # Some layouts have punctuation on a letter's key: in Hebrew, Q gives "/".
    if given in _MARKS_WITH_COMMANDS or _is_x11_alt_gr(event):
        return ""
    letter = _on_us_keyboard(event)
    return letter if letter.isalpha() else ""


def _is_x11_alt_gr(event: QKeyEvent) -> bool:
    """Say whether AltGr is down, as for a German "@". Qt tells this only on Windows and macOS."""
    return sys.platform == "linux" and bool(event.nativeModifiers() & _X11_ALT_GR)


def _on_us_keyboard(event: QKeyEvent) -> str:
    if sys.platform == "win32":
        code = event.nativeVirtualKey()
        return chr(code).lower() if 48 <= code <= 57 or 65 <= code <= 90 else _WINDOWS.get(code, "")
    if sys.platform == "darwin":
        code = event.nativeVirtualKey()
        # The code of A is 0, and so is that of an event that came from no key.
        is_from_key = code or not event.text().isascii()
        return _MAC.get(code, "").strip() if event.text() and is_from_key else ""
    return _X11.get(event.nativeScanCode(), "")


def is_capital(event: QEvent) -> bool:
    """Say whether this is Shift and a letter, which must not be left to Qt's shortcuts.

    In Hebrew, Shift gives the Latin capitals, so Qt would take Shift+W for the plain key W.
    """
    return (
        isinstance(event, QKeyEvent)
        and event.modifiers() == Qt.KeyboardModifier.ShiftModifier
        and latin(event).isalpha()
    )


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
