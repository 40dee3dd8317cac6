"""Remakes the manual's pictures by following the tutorial on the Urdu sample.

Run `python docs/images/regenerate.py`. It needs no display.
"""

import io
import os
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QBuffer, QEventLoop, Qt, QTimer
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from workbench.gui.app import start_qt
from workbench.gui.shell.new_project import NewProjectDialog
from workbench.gui.shell.window import MainWindow
from workbench.project.entry import Filter, Split

SIZE = 1340, 760
CORRECTED = 5


def wait(window: MainWindow) -> None:
    """Until no job has run for a moment."""
    calm = 0
    while calm < 6:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        session = window.files.session
        busy = window.jobs.running or (session and session.jobs.running)
        calm = 0 if busy else calm + 1


def save(window: MainWindow, name: str, part: QWidget | None = None) -> None:
    wait(window)
    window.status.clearMessage()
    buffer = QBuffer()
    (part or window).grab().save(buffer, "PNG")
    picture = Image.open(io.BytesIO(buffer.data().data())).convert("RGB")
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
    small.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


def follow_tutorial(window: MainWindow) -> None:
    def panel(name: str):
        window.show_panel(name)
        wait(window)
        return window.workspace.panel(name)

    window.menus.new_project()
    dialog = window.findChild(NewProjectDialog)
    dialog.language.setText("Urdu")
    dialog.text.setText("posts.txt")
    save(window, "new-project", dialog)
    dialog.reject()

    window.files.open_sample("urdu")
    wait(window)
    session = window.session
    save(window, "corpus")

    panel("parsers")
    save(window, "parsers")

    pool = list(session.project.entries(Filter(Split.POOL)))
    trees = session.model.parse([entry.sentence for entry in pool])
    # A long tree that is mostly sure of itself shows best how its few doubts are marked.
    sureness = [sum(word.confidence for word in tree.words) for tree in trees]
    session.edit([entry.id for entry in pool], sureness.index(max(sureness)), title="Corpus")
    editor = panel("editor")
    QTest.keyClick(editor.canvas, Qt.Key.Key_N)
    save(window, "editor")
    QTest.keyClick(editor.canvas, Qt.Key.Key_F)
    save(window, "grid", editor.grid)
    QTest.keyClick(editor.grid.table, Qt.Key.Key_Escape)

    runs = panel("iterations").runs
    runs.setup.strategy.setCurrentIndex(runs.setup.strategy.findData("supervised"))
    runs.setup.form.fields["correct"].set(CORRECTED)
    runs.setup.form.fields["batch"].set(50)
    runs.setup.start.click()
    for _ in range(2):
        wait(window)
        runs.correct.trigger()
        for _ in range(CORRECTED):
            wait(window)
            editor.menu.go_on.trigger()
    panel("iterations")
    save(window, "iterations")

    panel("analysis")
    save(window, "analysis")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, QT_QPA_PLATFORM="offscreen")
        # The pictures show a computer to which the encoder has not been downloaded.
        os.environ["HF_HUB_CACHE"] = home
        application = start_qt()
        application.setFont(QFont("Noto Sans", 9))
        window = MainWindow()
        window.preferences.set_theme("light")
        window.resize(*SIZE)
        window.show()
        follow_tutorial(window)
        window.close()


if __name__ == "__main__":
    main()
