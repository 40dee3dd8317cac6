import sys
import threading

import pytest
from PySide6.QtCore import Qt
from typer.testing import CliRunner

from workbench import extras
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.gui.parsers import train
from workbench.gui.parsers.panel import ParsersPanel
from workbench.learning.training import choose_recipe, project_recipe
from workbench.models.encoder import files
from workbench.models.recipe import Recipe


@pytest.fixture
def fetched(monkeypatch, tmp_path):
    """What has been installed and downloaded, on a computer that begins with neither."""
    done = []

    def locate(name):
        files.require_installed()
        if name not in done:
            raise WorkbenchError("Not here.")
        return tmp_path

    def install(extra, progress):
        done.extend({extra} - {*done})

    monkeypatch.setattr(extras, "is_installed", done.__contains__)
    monkeypatch.setattr(extras, "install", install)
    monkeypatch.setattr(extras.torch_builds, "can_use_cuda", lambda: False)
    monkeypatch.setattr(files, "locate", locate)
    monkeypatch.setattr(files, "download_size", lambda name: 700_000_000)
    monkeypatch.setattr(files, "download", lambda name, progress: done.append(name))
    return done


@pytest.fixture
def show(qtbot, session, fetched):
    def opened(choice=None):
        panel = ParsersPanel(session)
        qtbot.addWidget(panel)
        panel.show()
        panel.activated()
        view = panel.training
        if choice:
            qtbot.mouseClick(view.form.choices.tiles[choice].about, Qt.MouseButton.LeftButton)
        if choice == "best":
            qtbot.waitUntil(view.form.encoder.isVisible)
        return panel, view

    return opened


def test_it_opens_on_three_choices_with_their_costs(show, session, qtbot, fetched):
    _panel, view = show()
    tiles = view.form.choices.tiles
    qtbot.waitUntil(lambda: tiles["best"].download.text() == "1.4 GB to download")
    assert tiles["standard"].radio.isChecked() and tiles["quick"].download.text() == "No download"
    assert tiles["quick"].time.text() == "Learns your trees in a few seconds"
    assert not (view.form.parser.isVisible() or view.crossval.isVisible() or fetched)
    qtbot.waitUntil(view.isActiveWindow)
    view.setFocus()
    qtbot.keyClick(view.focusWidget(), Qt.Key.Key_Up)
    assert project_recipe(session.project) == Recipe("arc-eager")
    view.form.more.click()
    assert view.form.parser.isVisible() and view.crossval.isVisible()


def test_a_click_on_a_choice_does_not_lose_the_users_settings(show, session):
    own = Recipe("stack", {"classifier": "id3", "spaces_only": True}, seed=4)
    choose_recipe(session.project, own)
    _panel, view = show("quick")
    assert project_recipe(session.project) == Recipe("quick", {"spaces_only": True}, seed=4)
    assert view.form.choices.tiles["quick"].radio.isChecked()
    view.form.choices.own.radio.click()
    assert project_recipe(session.project) == own


def test_best_is_installed_downloaded_and_trained_on_one_consent(
    show, session, settle, answer, fetched, monkeypatch, qtbot
):
    trained = []

    def stand_in(project, recipe, progress):
        trained.append(recipe)
        raise WorkbenchError("Trained.")

    monkeypatch.setattr(train, "train_for_use", stand_in)
    session.jobs.failed.disconnect()
    _panel, view = show("best")
    answer("Cancel")
    view.train_button.click()
    settle(session)
    assert not fetched and not trained and project_recipe(session.project) == Recipe()
    asked = answer("Download")
    view.train_button.click()
    qtbot.waitUntil(lambda: project_recipe(session.project) == Recipe("best") and bool(trained))
    assert "250 MB" in asked[0] and "1.1 GB" in asked[0] and sys.prefix in asked[0]
    assert (fetched, trained) == (["encoder", files.DEFAULT_ENCODER], [Recipe("best")])
    qtbot.waitUntil(lambda: view.form.choices.tiles["best"].download.text() == "Downloaded")
    assert not view.form.encoder.isVisible()


def test_a_download_gives_its_size_shows_progress_and_can_be_cancelled(
    show, answer, fetched, monkeypatch, qtbot
):
    def endless(name, progress):
        while not threading.Event().wait(0.01):
            progress.step(0.5, "Half")

    fetched.append("encoder")
    monkeypatch.setattr(files, "download", endless)
    _panel, view = show("best")
    card, asked = view.form.encoder, answer("Download")
    card.download.click()
    qtbot.waitUntil(lambda: card.task.job is not None and card.task.job.done == 0.5)
    assert "700 MB" in asked[0] and not view.train_button.isEnabled()
    card.task.cancel_button.click()
    qtbot.waitUntil(card.download.isVisible)
    assert view.train_button.isEnabled()


def test_a_failure_is_reported_and_can_be_tried_again(show, answer, monkeypatch, errors, qtbot):
    def offline(extra, progress):
        raise WorkbenchError("No connection.")

    monkeypatch.setattr(extras, "install", offline)
    _panel, view = show("best")
    answer("Download")
    view.form.encoder.download.click()
    qtbot.waitUntil(lambda: bool(errors) and view.form.encoder.download.isVisible())
    assert str(errors.pop()) == "No connection."


def test_a_computer_without_a_pytorch_is_offered_no_installing(show, monkeypatch):
    monkeypatch.setattr(extras, "obstacle", lambda *_: "PyTorch needs macOS 14.")
    _panel, view = show("best")
    assert "needs macOS 14" in view.form.encoder.message.text()
    assert not view.form.encoder.download.isVisible()


def test_the_command_line_does_the_same(project, fetched):
    project.close()

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output

    assert "1.4 GB to download" in run("parsers", str(project.path)) and not fetched
    assert "This installs PyTorch" in run("encoder", "install")
    assert fetched == ["encoder", files.DEFAULT_ENCODER]
    assert "Downloaded." in run("parsers", str(project.path))
