"""This module keeps background threads from stalling or crashing the window."""

import gc
import linecache
import sys
import threading

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from workbench import glibc

_TICK_MS = 250
_TICKS_PER_SWEEP = 240


class Collector(QTimer):
    """This collects Python's garbage, in the window's thread only.

    Left alone, the collector runs in whichever thread allocates, and a Qt object that is freed
    outside the window's thread crashes it.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_TICK_MS)
        self._ticks = self._modules = self._threads = 0
        gc.disable()
        # Each job's thread would get a heap of its own, whose gaps no other could fill.
        glibc.set_allocator(glibc.ARENA_MAX, 1)
        # Beside a busy job, each Python call of a repaint waits this long for the GIL. If the wait
        # were much shorter, two jobs would spend their time handing the GIL over.
        sys.setswitchinterval(0.0002)
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        self._ticks += 1
        # A sweep stops all threads, so it prefers a time when no job holds much data.
        idle = threading.active_count() == 1
        if threading.active_count() < self._threads:
            glibc.give_memory_back()
        self._threads = threading.active_count()
        if len(sys.modules) != self._modules:
            # Most objects are the libraries' own, and to sweep them takes a fifth of a second. So
            # after each import, all that is alive is frozen, which keeps it out of later sweeps.
            self._modules = len(sys.modules)
            # PySide reads the source of each module that is imported, and Python would keep it.
            linecache.clearcache()
            gc.collect(1)
            gc.freeze()
        elif self._ticks >= (_TICKS_PER_SWEEP if idle else 10 * _TICKS_PER_SWEEP):
            self._ticks = 0
            self._sweep()
        elif gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)

    def _sweep(self) -> None:
        """What was frozen with the libraries is swept only while the user is in another program."""
        away = QGuiApplication.applicationState() != Qt.ApplicationState.ApplicationActive
        if away:
            gc.unfreeze()
        gc.collect()
        if away:
            gc.freeze()
