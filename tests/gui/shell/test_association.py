"""Opening a project by a double click."""

import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from workbench.gui.shell import association

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


@pytest.fixture
def share(tmp_path):
    return tmp_path / "user/data"


@pytest.fixture
def bundle_at(monkeypatch):
    def place(program):
        monkeypatch.setattr(sys, "frozen", True, raising=False)
        monkeypatch.setattr(sys, "executable", str(program))

    return place


@pytest.fixture
def start(new_window, settle):
    def started():
        window = new_window()
        window.menus.renew_double_click()
        settle(window)
        return window

    return started


@on_linux
def test_the_desktop_starts_the_bundle_on_a_project(bundle_at, start, project, tmp_path, qtbot):
    if not all(map(shutil.which, ("gio", "update-mime-database", "update-desktop-database"))):
        pytest.skip("the desktop's tools are absent")
    program = tmp_path / 'میرا "own" $HOME\\apps' / "workbench"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s|" "$@" > "$2.part"; mv "$2.part" "$2.asked"')
    program.chmod(0o755)
    bundle_at(program)
    start()
    subprocess.run(["gio", "open", project.path], check=True)
    asked = Path(f"{project.path}.asked")
    qtbot.waitUntil(asked.exists)
    assert asked.read_text() == f"open|{project.path}|"


@on_linux
def test_it_follows_a_moved_bundle_until_it_is_turned_off(bundle_at, start, settle, share):
    entry = share / "applications/treebank-workbench.desktop"
    for program in ("/old/workbench", "/new/workbench"):
        bundle_at(program)
        window = start()
        assert f'Exec="{program}" "open" %f' in entry.read_text()
    window.menus.double_click.trigger()
    settle(window)
    window.preferences.flush()
    assert not start().menus.double_click.isChecked()
    assert list(share.rglob("*treebank-workbench*.*")) == []


@on_linux
def test_installed_with_python_it_waits_to_be_asked(start, settle, share):
    window = start()
    assert not (share / "applications").exists()
    window.menus.double_click.trigger()
    settle(window)
    entry = (share / "applications/treebank-workbench.desktop").read_text()
    assert f'Exec="{sys.executable}" "-m" "workbench" "open" %f' in entry


@on_linux
def test_a_failure_is_told_only_if_she_asked(start, settle, share, bundle_at, errors):
    share.mkdir(parents=True, exist_ok=True)
    (share / "applications").write_text("a file where the folder should be")
    window = start()
    window.menus.double_click.trigger()
    settle(window)
    assert "cannot be written" in str(errors.pop()) and not window.menus.double_click.isChecked()
    bundle_at("/apps/workbench")
    start()
    assert not errors


@pytest.mark.skipif(sys.platform != "win32", reason="the registry is Windows'")
def test_windows_is_told_and_then_untold(bundle_at, start, settle, monkeypatch):
    import winreg

    user, classes = winreg.HKEY_CURRENT_USER, rf"Software\workbench-test-{uuid.uuid4().hex}"
    monkeypatch.setattr(association, "_CLASSES", classes)
    bundle_at(r"C:\My apps\workbench.exe")
    window = start()
    kind = winreg.QueryValue(user, rf"{classes}\.treebank")
    command = winreg.QueryValue(user, rf"{classes}\{kind}\shell\open\command")
    assert command == r'"C:\My apps\Treebank Workbench.exe" open "%1"'
    window.menus.double_click.trigger()
    settle(window)
    assert winreg.QueryValue(user, rf"{classes}\.treebank") == ""
    winreg.DeleteKey(user, rf"{classes}\.treebank")
    winreg.DeleteKey(user, classes)  # This fails if any other key is left.


def test_the_window_opens_the_project_that_macos_sends(project):
    project.close()
    script = """if True:
        import os, sys
        from PySide6.QtCore import QUrl
        from PySide6.QtGui import QFileOpenEvent
        from workbench.gui import app

        def send(application):
            (window,) = (each for each in application.topLevelWidgets() if hasattr(each, "files"))
            for name in ("open", sys.argv[1]):
                application.sendEvent(application, QFileOpenEvent(QUrl.fromLocalFile(name)))
            while not window.files.path:
                application.processEvents()
            print(window.files.path.name, flush=True)
            os._exit(0)

        from workbench.gui.shell.application import Application
        Application.exec = send
        app.run(None)"""
    command = [sys.executable, "-c", script, project.path]
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=120)
    assert done.stdout.strip() == project.path.name, done.stderr
