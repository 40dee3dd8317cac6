import pytest

from workbench.assets import asset
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.treebank.io import conllu


@pytest.fixture(scope="session")
def english():
    return conllu.read(asset("sample_data/english/train.conllu"))


@pytest.fixture(scope="session")
def unseen():
    return conllu.read(asset("sample_data/english/dev.conllu"))


@pytest.fixture(scope="session")
def young(english):
    """A model of so few trees that it often breaks the rules."""
    return train(Recipe(), english[:12])
