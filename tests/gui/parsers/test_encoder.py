import threading

import pytest

from workbench.errors import WorkbenchError
from workbench.gui.parsers.encoder import EncoderCard
from workbench.models.encoder import files
from workbench.models.encoder.files import Readiness


@pytest.fixture
def downloads(monkeypatch):
    """The encoders that were downloaded, from a hub on which each takes 1.1 GB."""
    names = []
    monkeypatch.setattr(files, "download_size", lambda name: 1_100_000_000)
    monkeypatch.setattr(files, "download", lambda name, progress: names.append(name))
    monkeypatch.setattr(
        files, "readiness", lambda name: Readiness.READY if name in names else Readiness.MISSING
    )
    return names


@pytest.fixture
def card(qtbot, session, settle, downloads):
    shown = EncoderCard(session)
    qtbot.addWidget(shown)
    shown.show()
    shown.show_encoder("some/model")
    settle(session)
    return shown


def test_it_downloads_after_showing_the_size(card, session, settle, answer, downloads):
    asked = answer("Download")
    card.download.click()
    settle(session)
    assert "1.1 GB" in asked[0]
    assert downloads == ["some/model"]
    assert "is ready" in card.message.text()
    assert not card.download.isVisible()


def test_nothing_is_downloaded_without_consent(card, session, settle, answer, downloads):
    answer("Cancel")
    card.download.click()
    settle(session)
    assert downloads == []
    assert card.download.isVisible()


def test_a_download_shows_progress_and_can_be_cancelled(
    card, session, settle, answer, monkeypatch, qtbot
):
    def endless(name, progress):
        while not threading.Event().wait(0.01):
            progress.step(0.5, "Half")

    monkeypatch.setattr(files, "download", endless)
    answer("Download")
    card.download.click()
    qtbot.waitUntil(lambda: card.message.text() == "Half")
    assert card.bar.value() * 2 == card.bar.maximum()
    card.cancel.click()
    settle(session)
    assert card.download.isVisible()


def test_a_failure_is_reported(card, session, settle, monkeypatch, errors):
    def offline(name):
        raise WorkbenchError("No connection.")

    monkeypatch.setattr(files, "download_size", offline)
    card.download.click()
    settle(session)
    assert str(errors.pop()) == "No connection."
    assert card.download.isVisible()


def test_without_the_extra_it_says_how_to_get_it(card, session, settle, monkeypatch):
    monkeypatch.setattr(files, "readiness", lambda name: Readiness.NOT_INSTALLED)
    card.show_encoder("")
    settle(session)
    assert "pip install" in card.message.text()
    assert not card.download.isVisible()
