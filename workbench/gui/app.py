"""This module starts Qt and the window."""

import os
import re
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.interrupts import leaving_at_once

if TYPE_CHECKING:
    from workbench.gui.shell.application import Application

_PACKAGES = (
    "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


def run(path: Path | None) -> int:
    """Show the window, on a project or CoNLL-U file if given, until it is closed."""
    with leaving_at_once():
        application = start_qt()

        from workbench.gui.shell.window import MainWindow

        window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.jobs.failed.emit(error)
    signal.signal(signal.SIGINT, lambda *_: window.jobs.post(window.close))
    window.show()
    window.begin(path)
    application.project_requested.connect(window.files.open)
    window.menus.renew_double_click()
    status = application.exec()
    if threading.active_count() > 1:
        # The project is closed. A thread may still be compiling, which cannot be interrupted,
        # and would crash if the interpreter were taken down around it.
        os._exit(status)
    return status


def start_qt() -> "Application":
    """Make the application. Where Qt would abort, say what is missing instead."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler

        from workbench.gui.shell.application import Application
    except ImportError as error:
        raise WorkbenchError(_cannot_start(str(error))) from None

    from workbench.gui.shell.memory import Collector

    said: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            print(_cannot_start("\n".join(said)), file=sys.stderr, flush=True)
            os._exit(1)  # Qt aborts as soon as this returns.

    qInstallMessageHandler(listen)
    application = Application(["treebank-workbench"])
    qInstallMessageHandler(None)
    application.setApplicationDisplayName("Treebank Workbench")
    application.setDesktopFileName("treebank-workbench")
    Collector(application)
    return application


def _cannot_start(said: str) -> str:
    if "could not connect to display" in said:
        return (
            "The window cannot open, because there is no display. "
            "`workbench --help` lists the commands that need none."
        )
    library = re.search(r"lib[\w+-]+\.so[.\d]*\d", said)
    cause = f"the system library {library[0]} is missing" if library else "Qt could not start"
    advice = f"On Debian or Ubuntu, run: sudo apt install {_PACKAGES}"
    detail = "" if library else " Qt said: " + said.splitlines()[0]
    return f"The window cannot open, because {cause}.{detail}\n{advice}"
