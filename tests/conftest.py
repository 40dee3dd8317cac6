import os
import socket
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from workbench.assets import asset
from workbench.treebank.io import conllu

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def own_user_folders(tmp_path_factory):
    """Backups, working copies and preferences stay out of the real user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        borrowed = tmp_path_factory.mktemp("borrowed")
        patch.setattr("workbench.learning.borrowing.cache_folder", lambda: borrowed)
        # This is no address, so a test that has started no mirror can reach none.
        patch.setenv("WORKBENCH_UD_MIRROR", "nowhere")
        yield


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A catalogue of the samples' trees, and a host on loopback that serves them."""
    from tests.mirror import Mirror

    downloads = tmp_path / "downloads"
    monkeypatch.setattr(
        "workbench.learning.catalogue.downloading.downloads_folder", lambda: downloads
    )
    with Mirror(tmp_path) as server:
        server.lend_samples()
        for name, value in (server.environment | {"no_proxy": "*"}).items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.flowing.set()
        server.shutdown()


@pytest.fixture
def unplugged(monkeypatch):
    """Within `with unplugged():` the mirror's address is a port of ours that takes no calls."""

    @contextmanager
    def unplug():
        with socket.socket() as deaf, monkeypatch.context() as patch:
            deaf.bind(("127.0.0.1", 0))
            patch.setenv("WORKBENCH_UD_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
            yield

    return unplug


@pytest.fixture
def encoder_download(monkeypatch):
    """The encoder is missing, and fetching it only counts `calls` and raises any `error`."""
    from workbench.models.encoder import files

    download = SimpleNamespace(calls=0, error=None, may_end=threading.Event())
    download.may_end.set()

    def fetch(name, progress):
        download.calls += 1
        while not download.may_end.wait(0.01):
            progress.step(0.5)
        if download.error:
            raise download.error

    monkeypatch.setattr(files, "readiness", lambda *_: files.Readiness.MISSING)
    monkeypatch.setattr(files, "fetch", fetch)
    return download


@pytest.fixture(scope="session")
def shared():
    """The folder of outside treebanks and awkward inputs that lies beside the project."""
    if not SHARED.is_dir():
        pytest.skip("the folder ../shared is absent")
    return SHARED


@pytest.fixture
def trees():
    return conllu.read(asset("sample_data/english/train.conllu"))


@pytest.fixture(scope="session")
def model():
    from workbench.models.recipe import Recipe
    from workbench.models.training import train

    return train(Recipe("arc-eager"), conllu.read(asset("sample_data/english/train.conllu")))
