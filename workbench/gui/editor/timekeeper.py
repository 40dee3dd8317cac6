"""The timekeeper tells the stopwatch of the keys and clicks that are made in the Editor."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from workbench.annotation.stopwatch import Stopwatch
from workbench.gui.dialogs.commands import CommandPalette
from workbench.gui.editor.state import EditorState
from workbench.gui.jobs import timer
from workbench.gui.widgets.repeats import KeyRepeats
from workbench.project.entry import Change

_Type = QEvent.Type
#: A key that runs a command is seen only as a ShortcutOverride.
_KEYS = (_Type.ShortcutOverride, _Type.KeyPress)
_CLICKS = (_Type.MouseButtonPress,)
_MOVES = (_Type.MouseMove, _Type.Wheel)
_WATCHED = frozenset([*_KEYS, *_CLICKS, *_MOVES, _Type.KeyRelease])
#: These keys count only as part of another.
_MODIFIERS = (
    Qt.Key.Key_Shift,
    Qt.Key.Key_Control,
    Qt.Key.Key_Alt,
    Qt.Key.Key_AltGr,
    Qt.Key.Key_Meta,
)
#: The counts are stored this soon after a turn, and this often otherwise, so that no edit waits.
_AFTER_TURN_MS, _SAVE_MS = 2000, 30_000
#: An open menu is looked for this often, since a submenu opens with no input.
_MENU_MS = 100


class Timekeeper(QObject):
    """It watches whole windows, so it sees the input of every widget that the Editor holds.

    A filter on the application would do too, but each of Qt's events would then wait for Python.
    """

    def __init__(self, panel: QWidget, state: EditorState) -> None:
        super().__init__(panel)
        self._panel, self._state = panel, state
        self._stopwatch = Stopwatch(state.project)
        #: This key is down. Qt reports one press several times, as it looks for a taker.
        self._down: int | None = None
        self._repeats = KeyRepeats()
        self._saving = timer(self, self.save)
        self._finding_menu = timer(self, self._watch_menu, ms=_MENU_MS)
        state.opened.connect(self._turn)
        state.session.changed.connect(self._follow)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self.look_again)

    def look_again(self) -> None:
        """Start or stop the clock, since the panel or the window in use has changed."""
        self._down = None
        if self._is_in_use() and (window := QGuiApplication.focusWindow()):
            window.installEventFilter(self)
            self._note()
        else:
            self._stopwatch.pause()

    def save(self) -> None:
        self._saving.stop()
        self._stopwatch.save()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind not in _WATCHED or not self._is_in_use():
            return False
        if isinstance(event, QKeyEvent):
            is_release = kind == _Type.KeyRelease
            is_old = self._repeats.sees_repeat(event) or event.key() in (self._down, *_MODIFIERS)
            self._down = None if is_release else event.key()
            self._note(keys=int(not (is_release or is_old)))
        else:
            self._note(clicks=int(kind in _CLICKS))
        if not self._finding_menu.isActive():
            self._finding_menu.start()
        return False

    def _note(self, *, keys: int = 0, clicks: int = 0) -> None:
        self._stopwatch.note(keys=keys, clicks=clicks)
        if not self._saving.isActive():
            self._saving.start(_SAVE_MS)

    def _is_in_use(self) -> bool:
        """Say whether the user is in the Editor, in one of its dialogs, or finding a command."""
        if not self._panel.isVisible() or QGuiApplication.focusWindow() is None:
            return False
        holder: QObject | None = QApplication.activeWindow()
        if holder is self._panel.window() or isinstance(holder, CommandPalette):
            return True
        while holder is not None and holder is not self._panel:
            holder = holder.parent()
        return holder is not None

    def _watch_menu(self) -> None:
        """Watch a menu that has opened. It is a window of its own, but never takes the focus."""
        if menu := QApplication.activePopupWidget():
            menu.windowHandle().installEventFilter(self)
            self._finding_menu.start()

    def _follow(self, change: Change) -> None:
        self._stopwatch.follow(change)

    def _turn(self) -> None:
        if self._state.is_open:
            correction = self._state.correction
            self._stopwatch.turn_to(correction.entry.id, is_gold=correction.is_gold)
        else:
            self._stopwatch.turn_to(None)
        self._saving.start(_AFTER_TURN_MS)
