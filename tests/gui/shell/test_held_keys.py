import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit


def send(window, kind, key, time, repeats=False):
    text = "a" if key == Qt.Key.Key_A else ""
    event = QKeyEvent(kind, key, Qt.KeyboardModifier.NoModifier, text, repeats)
    event.setTimestamp(time)
    QApplication.sendEvent(window.windowHandle(), event)


@pytest.fixture
def line(new_window):
    line = QLineEdit(new_window())
    line.show()
    line.setFocus()
    return line


def test_enter_that_is_held_counts_once_though_qt_misses_some_repeats(line):
    entered = []
    line.returnPressed.connect(lambda: entered.append(True))
    window, enter = line.window(), Qt.Key.Key_Return
    send(window, QEvent.Type.KeyPress, enter, 1000)
    for time, noticed in ((1500, True), (1540, False), (1580, True)):
        send(window, QEvent.Type.KeyRelease, enter, time, noticed)
        send(window, QEvent.Type.KeyPress, enter, time, noticed)
    assert len(entered) == 1
    send(window, QEvent.Type.KeyRelease, enter, 1600)
    send(window, QEvent.Type.KeyPress, enter, 1660)
    assert len(entered) == 2


def test_letters_still_repeat(line):
    for time in (1500, 1540):
        send(line.window(), QEvent.Type.KeyRelease, Qt.Key.Key_A, time, repeats=True)
        send(line.window(), QEvent.Type.KeyPress, Qt.Key.Key_A, time, repeats=True)
    assert line.text() == "aa"
