"""A tiny BERT with random weights, which needs no download."""

import string
from dataclasses import replace

import pytest

from workbench.assets import asset
from workbench.models.encoder import cache
from workbench.models.recipe import Recipe
from workbench.treebank.io import conllu


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    path = tmp_path_factory.mktemp("cache") / "encoder" / "vectors.sqlite"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "cache_file", lambda: path)
        yield


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    torch = pytest.importorskip("torch", reason="the encoder extra is not installed")
    transformers = pytest.importorskip("transformers", reason="the encoder extra is not installed")
    folder = tmp_path_factory.mktemp("bert")
    trees = conllu.read(asset("sample_data/english/train.conllu"))[:24]
    words = sorted({form.lower() for tree in trees for form in tree.forms})
    letters = [mark + letter for mark in ("", "##") for letter in string.ascii_lowercase]
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words])
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def recipe(tiny):
    small = {"networks": 1, "members": 1, "jackknife": False, "network_epochs": 3}
    return Recipe("fine-tuned", {"encoder": str(tiny), "tuning_epochs": 35, **small})


@pytest.fixture(scope="module")
def brief(recipe):
    return replace(recipe, settings=recipe.settings | {"tuning_epochs": 1})
