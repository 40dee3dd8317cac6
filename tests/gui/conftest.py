"""A session and a window on the English sample, kept away from the user's own folders.

pytest-qt fails a test when a slot raises. Here a test also fails if it leaves a thread running,
or if the session reports an error that the test did not take out of `errors`.
"""

import gc
import sys
import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from workbench.assets import asset
from workbench.gui import theme
from workbench.gui.jobs import retire
from workbench.gui.preferences import Preferences
from workbench.gui.session import Session
from workbench.treebank.io import conllu

PATIENCE_MS = 180_000


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item, nextitem):
    """Free the window's garbage in this thread before any other test lets its threads collect.

    As in the application (see gui/shell/memory.py), the collector is off while Qt objects live:
    one that another thread frees leaves its timers running, and the next event crashes Qt.
    No fixture can do this, because pytest holds a test's arguments until its fixtures have ended.
    """
    if "isolated_user" not in getattr(item, "fixturenames", ()):
        return (yield)
    gc.disable()
    result = yield
    if "isolated_user" in getattr(nextitem, "fixturenames", ()):
        gc.collect(0)
    else:
        gc.collect()
        gc.enable()
    return result


@pytest.fixture(scope="session", autouse=True)
def system_font(qapp):
    """Off the screen, Qt asks for a family that Windows lacks, and takes any font in its place."""
    if sys.platform == "win32":
        qapp.setFont(QFont(["Segoe UI", "Noto Sans"], 9))


@pytest.fixture(autouse=True)
def isolated_user(qapp, tmp_path, monkeypatch):
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "user" / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "user"))
    theme.apply("light")
    Preferences().put("editor/retrain", False)  # Tests of training by itself turn it on.
    # Tests press Enter sooner than anyone can look. Those of that rule put it back.
    monkeypatch.setattr("workbench.gui.editor.state._GLANCE_SECONDS", 0)
    monkeypatch.setattr("workbench.gui.editor.state._HABIT_SECONDS", 0)
    QTest.keyClick(QWidget(), Qt.Key.Key_A)  # Lets go of an earlier test's Ctrl or Shift.
    before = set(threading.enumerate())
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for thread in (leaked := set(threading.enumerate()) - before):
        thread.join(2)
    assert not [thread.name for thread in leaked if thread.is_alive()], "threads left running"


@pytest.fixture
def project(tmp_path):
    """The English sample: accepted train, dev and test trees, and a raw pool."""
    from workbench.models.tokenizer.rules import tokenize
    from workbench.project.entry import Entry, Split, Status
    from workbench.project.project import Project

    folder = asset("sample_data/english")
    entries = [
        Entry(0, sentence, split, Status.ACCEPTED)
        for split in (Split.TRAIN, Split.DEV, Split.TEST)
        for sentence in conllu.read(folder / f"{split}.conllu")
    ]
    posts = (folder / "raw.txt").read_text(encoding="utf-8").splitlines()
    entries += [Entry(0, tokenize(post), Split.POOL, Status.RAW) for post in posts if post]
    with Project.create(tmp_path / "sample.treebank") as made:
        made.commit("Import", added=[(None, entry) for entry in entries])
        yield made


@pytest.fixture
def errors():
    """What the session reported. A test that expects an error pops it."""
    reported = []
    yield reported
    assert not reported, [repr(error) for error in reported]


@pytest.fixture
def session(qtbot, project, errors):
    opened = Session(project, Preferences())
    opened.error_raised.connect(errors.append)
    yield opened
    opened.jobs.stop()
    opened.jobs.wait()
    retire(opened)


@pytest.fixture
def settle(qtbot):
    """`settle(session)` returns when its jobs have ended and their results are delivered."""

    def wait(session):
        qtbot.wait(1)
        qtbot.waitUntil(lambda: not session.jobs.running, timeout=PATIENCE_MS)

    return wait


@pytest.fixture
def trained_session(session, model, settle):
    """A session whose project has adopted a small model."""
    session.adopt_model(session.project.models.add(model, "Small", {}))
    settle(session)
    return session


@pytest.fixture
def pick(monkeypatch):
    """`pick(path)` answers the file dialogs that follow."""

    def answer(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda self: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda self: [str(path)])

    return answer


@pytest.fixture
def answer(monkeypatch):
    """`answer("Delete")` clicks that button of the questions that follow, and lists their texts."""

    def click(name):
        asked = []

        def respond(box):
            asked.append(f"{box.text()} {box.informativeText()}".strip())
            next(b for b in box.buttons() if b.text().replace("&", "") == name).click()

        monkeypatch.setattr(QMessageBox, "exec", respond)
        return asked

    return click


@pytest.fixture
def new_window(qtbot, errors, monkeypatch):
    """`new_window()` starts the workbench afresh, on its start page."""
    from workbench.gui.dialogs import failure
    from workbench.gui.shell.window import MainWindow

    monkeypatch.setattr(failure, "report", lambda parent, error: errors.append(error))
    windows = []

    def start():
        windows.append(MainWindow())
        windows[-1].show()
        qtbot.waitUntil(windows[-1].isActiveWindow)
        return windows[-1]

    yield start
    for window in windows:
        for jobs in filter(None, (window.jobs, window.files.session and window.session.jobs)):
            jobs.stop()
            jobs.wait()
        if window.files.session:
            window.session.project.close()
            retire(window.session)
        window.hide()
        window.deleteLater()


@pytest.fixture
def window(new_window, project, settle):
    """The main window on the sample project: `window.session`, `window.workspace.panel(name)`."""
    project.close()
    opened = new_window()
    opened.files.open(project.path)
    settle(opened)
    settle(opened.session)
    return opened
