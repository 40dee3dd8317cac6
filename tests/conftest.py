import os
import sys
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from workbench.assets import asset
from workbench.treebank.io import conllu

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # Off the screen, Qt does not find Windows' fonts by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
    # Windows keeps caches among the user's data, which tests move. Compiled kernels stay put.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("treebank-workbench")))

SHARED = Path(__file__).parents[2] / "shared"


def move_user_folders(patch, folder):
    """Point the user's folders of data, preferences and logs into `folder`, on every system."""
    for kind in ("DATA", "CONFIG", "STATE"):
        patch.setenv(f"XDG_{kind}_HOME", str(folder / kind.lower()))
    patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder / "data"))


@pytest.fixture(scope="session", autouse=True)
def own_user_folders(tmp_path_factory):
    """Backups, working copies and preferences stay out of the real user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        move_user_folders(patch, tmp_path_factory.mktemp("home"))
        borrowed = tmp_path_factory.mktemp("borrowed")
        patch.setattr("workbench.learning.borrowing.cache_folder", lambda: borrowed)
        yield


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    """The user's folders, empty and for this test alone."""
    move_user_folders(monkeypatch, tmp_path / "home")
    return tmp_path / "home"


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
