"""An unrelated treebank is borrowed only while the user has few trees."""

import pytest

from workbench.assets import asset
from workbench.models import kinship
from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.training import train, train_borrowed
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

QUICK = Recipe("arc-eager", {"jackknife": False})


def parsed(model, trees):
    raw = [Sentence([Word(form) for form in tree.forms]) for tree in trees]
    return list(map(conllu.dump, model.parse(raw)))


@pytest.fixture
def few_arcs_are_enough(monkeypatch):
    monkeypatch.setattr(kinship, "_ENOUGH_ARCS", 50)


@pytest.fixture(scope="module")
def urdu():
    return train_borrowed(QUICK, conllu.read(asset("sample_data/urdu") / "train.conllu"))


def test_an_outgrown_treebank_costs_nothing(urdu, trees, few_arcs_are_enough):
    own, others = trees[::2], trees[1::2]
    model = model_from_bytes(model_bytes(train(QUICK, own, borrowed=urdu)), "model")
    assert parsed(model, others) == parsed(train(QUICK, own), others)
    assert "unlike yours" in model.notes[0]
    assert not kinship.drew_on_borrowed(model)
    # It stays in the file, so that the next training need not learn it again.
    assert model.borrowed.trained_on == urdu.trained_on


def test_any_treebank_serves_a_beginner(urdu, trees):
    assert train(QUICK, trees[:5], borrowed=urdu).tagger.parts.adviser


@pytest.mark.parametrize("has_other_tags", [False, True])
def test_a_treebank_of_her_language_is_never_outgrown(trees, few_arcs_are_enough, has_other_tags):
    borrowed = train_borrowed(QUICK, trees[::2])
    own = [tree.copy() for tree in trees]
    if has_other_tags:
        for word in (word for tree in own for word in tree.words):
            word.upos = word.upos.lower()
    assert not kinship.is_outgrown(borrowed, own)


def test_a_sister_language_is_known_by_its_tags(trees, few_arcs_are_enough):
    sister = [tree.copy() for tree in trees]
    for word in (word for tree in sister for word in tree.words):
        word.form = "h" + word.form
    assert not kinship.is_outgrown(train_borrowed(QUICK, trees), sister)
