import os
from pathlib import Path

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
        yield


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
