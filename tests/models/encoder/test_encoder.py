"""Those that run the real encoder use its lowest layers, and skip where it is not downloaded."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.models.encoder import cache, files
from workbench.models.encoder.vectors import Encoder
from workbench.models.parsers.bilstm.network import vectors_of
from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.tagger.familiarity import knows_language
from workbench.models.training import train
from workbench.progress import Progress
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu

READINESS = files.readiness()
needs_extra = pytest.mark.skipif(
    READINESS is files.Readiness.NOT_INSTALLED, reason="the encoder extra is not installed"
)
needs_encoder = pytest.mark.skipif(
    READINESS is not files.Readiness.READY,
    reason="needs the encoder extra and `workbench encoder download`",
)
RECIPE = Recipe("encoder", {"layers": 1, "networks": 1, "members": 1, "jackknife": False})


@pytest.fixture(scope="module")
def partial_trees():
    trees = conllu.read(asset("sample_data/english/train.conllu"))[:32]
    for tree in trees[::2]:
        for word in tree.words[::3]:
            word.head, word.deprel = None, "_"
    return trees


@pytest.fixture(scope="module")
def trained(partial_trees):
    return train(RECIPE, partial_trees)


@pytest.fixture
def encoder():
    return Encoder.open(files.DEFAULT_ENCODER, 1)


@needs_encoder
def test_the_network_learns_from_partial_trees(trained, trees):
    batch = trained.codebook.encode([tree.unparsed() for tree in trees[:32]])
    (network,) = trained.parser.networks
    tables = network.forward(batch, vectors_of(batch, network.encoder, Progress())).head_tables
    gold = trained.codebook.encode(trees[:32]).heads
    assert tables[batch.table_rows[:-1] + gold][gold >= 0].mean() > 0.5
    assert score(trees[:32], trained.parse(trees[:32], retag=True)).las > 70


@needs_encoder
def test_a_stored_model_parses_alike(trained, trees):
    restored = model_from_bytes(model_bytes(trained), "model")
    assert restored.parse(trees[-6:], retag=True) == trained.parse(trees[-6:], retag=True)


@needs_encoder
def test_a_seed_gives_one_model(trained, partial_trees):
    assert model_bytes(train(RECIPE, partial_trees)) == model_bytes(trained)


@needs_encoder
def test_given_arcs_are_kept(trained, trees):
    sentence = trees[-1].unparsed()
    sentence.words[2].head, sentence.words[2].deprel = 1, "odd"
    [parsed] = trained.parse([sentence], keep_heads=True)
    assert parsed.is_tree
    assert (parsed.words[2].head, parsed.words[2].deprel) == (1, "odd")


@needs_encoder
def test_a_sentence_longer_than_the_window(encoder):
    long = ("the", "dog", "barks", "again") * 249 + ("the", "cat", "sleeps", "again")
    vectors = encoder.vectors([long], Progress()).astype(np.float32)
    assert vectors.shape == (1000, encoder.width)
    four = encoder.vectors([long[:4]], Progress()).astype(np.float32)
    centre = four.mean(axis=0)
    nearest = ((vectors[:996] - centre) @ (four - centre).T).argmax(axis=1)
    assert nearest.tolist() == [0, 1, 2, 3] * 249


@needs_encoder
def test_every_odd_form_gets_one_vector(encoder):
    forms = ("\u200c", "<pad>", "</s>", "two words", "ہے" * 500, "😂")
    vectors = encoder.vectors([forms, ("a",)], Progress())
    assert len(vectors) == 7
    assert np.isfinite(vectors).all()


@needs_encoder
def test_a_sentence_is_read_once(encoder):
    reports = []
    progress = Progress(lambda done, message: reports.append(message))
    first = encoder.vectors([("read", "me", "once")], progress)
    assert len(reports) == 1
    assert np.array_equal(encoder.vectors([("read", "me", "once")], progress), first)
    assert len(reports) == 1


@needs_encoder
def test_other_weights_under_the_same_name_are_refused(encoder):
    with pytest.raises(WorkbenchError, match="not the one that this model was trained with"):
        replace(encoder, fingerprint="other").vectors([("a",)], Progress())


@needs_encoder
def test_a_model_opens_without_the_extra_and_says_what_it_needs(trained, trees, monkeypatch):
    data = model_bytes(trained)
    monkeypatch.setitem(sys.modules, "torch", None)
    restored = model_from_bytes(data, "model")
    with pytest.raises(WorkbenchError, match="pip install"):
        restored.parse(trees[:1])


def test_training_without_the_extra_says_how_to_get_it(trees, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(WorkbenchError, match="pip install"):
        train(Recipe("encoder"), trees)


@needs_extra
@pytest.mark.parametrize(
    ("name", "message"),
    [("nobody/nothing", "workbench encoder download"), ("no/such/folder", "neither a folder")],
)
def test_training_never_downloads(trees, name, message):
    with pytest.raises(WorkbenchError, match=message):
        train(Recipe("encoder", {"encoder": name}), trees)


@needs_extra
def test_pickled_weights_are_not_read(tmp_path):
    for name in ("config.json", "tokenizer.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(WorkbenchError, match="safetensors"):
        Encoder.open(str(tmp_path), 8)


@needs_extra
def test_a_folders_own_code_is_not_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "num_hidden_layers": 1, "hidden_size": 4, "auto_map":'
        '{"AutoConfig": "own.A", "AutoModel": "own.B", "AutoTokenizer": ["own.C", "own.C"]}}'
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(WorkbenchError, match="cannot be read as an encoder"):
        Encoder.open(str(tmp_path), 8).vectors([("a",)], Progress())
    assert not (tmp_path / "ran").exists()


def test_the_cache_drops_its_oldest_sentences(monkeypatch):
    cache.clear_cache()
    monkeypatch.setattr(cache, "MAX_BYTES", 200_000)
    keys = [bytes([number]) for number in range(30)]
    for key in keys:
        cache.keep({key: key * 20_000})
    kept = cache.fetch(keys)
    assert 5 <= len(kept) < 10
    assert kept == {key: key * 20_000 for key in keys[-len(kept) :]}
    assert cache.cache_file().stat().st_size <= 210_000
    cache.clear_cache()
    assert cache.fetch(keys) == {}


def test_a_damaged_cache_is_only_empty():
    cache.keep({b"a": b"1"})
    cache.cache_file().write_bytes(b"rubbish" * 1000)
    cache.keep({b"b": b"2"})
    assert cache.fetch([b"a"]) == {}
    cache.clear_cache()


@needs_encoder
def test_training_goes_on_from_a_borrowed_stage(trained, trees):
    own, test = trees[32:34], trees[34:]
    model = model_from_bytes(model_bytes(train(RECIPE, own, borrowed=trained)), "model")
    alone = train(RECIPE, own)
    assert score(test, model.parse(test)).las > score(test, alone.parse(test)).las


@needs_encoder
def test_it_knows_english_but_not_english_in_a_cipher(shared):
    trees = conllu.read(shared / "treebanks/en_tweebank/seed.conllu")[:80]
    encoder = Encoder.open(files.DEFAULT_ENCODER, 6)
    assert knows_language(encoder, trees, Progress())
    letters = "abcdefghijklmnopqrstuvwxyz"
    cipher = str.maketrans(letters + letters.upper(), letters[::-1] + letters[::-1].upper())
    for word in (word for tree in trees for word in tree.words):
        word.form = word.form.translate(cipher)
    assert not knows_language(encoder, trees, Progress())
