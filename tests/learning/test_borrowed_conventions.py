"""A borrowed treebank's own conventions give way to the user's."""

import pytest

from workbench.assets import asset
from workbench.learning.evaluation import Start, predict
from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.training import train, train_borrowed
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY

QUICK = Recipe("arc-eager")


def proposed(change, own_trees, own_change=lambda word: None):
    """Pair the gold words with those of a stored model that borrowed the changed trees."""
    lent, own = (conllu.read(asset(f"sample_data/english/{n}.conllu")) for n in ("train", "dev"))
    gold, own = [tree.copy() for tree in lent], own[:own_trees]
    for trees, apply in ((lent, change), (own, own_change)):
        for word in (word for tree in trees for word in tree.words):
            apply(word)
    model = train(QUICK, own, borrowed=train_borrowed(QUICK, lent))
    parsed = predict(model_from_bytes(model_bytes(model), ""), gold, Start.WORDS)
    return [
        pair
        for a, b in zip(gold, parsed, strict=True)
        for pair in zip(a.words, b.words, strict=True)
    ]


def tagged(word):
    word.xpos = word.upos.lower()


def untagged(word):
    word.xpos = EMPTY


@pytest.mark.parametrize("own_trees", [0, 3])
def test_a_borrowed_xpos_is_not_proposed_unless_she_uses_it(own_trees):
    assert {word.xpos for _, word in proposed(tagged, own_trees, untagged)} == {EMPTY}


def test_it_is_proposed_once_she_does():
    assert all(word.xpos == word.upos.lower() for _, word in proposed(tagged, 1, tagged))


def test_a_value_gets_her_name():
    def rename(word):
        word.feats = word.feats.replace("Number=Plur", "Number=Grpl")

    plural = [word.feats for gold, word in proposed(rename, 15) if "Number=Plur" in gold.feats]
    assert not [feats for feats in plural if "Grpl" in feats]
    assert sum("Number=Plur" in feats for feats in plural) > 0.75 * len(plural)


def test_a_feature_that_only_she_has_is_added_to_the_advice():
    def with_case(word):
        if word.upos == "NOUN":
            word.feats = f"Case=Nom|{word.feats}"

    nouns = [pair for pair in proposed(lambda word: None, 15, with_case) if pair[0].upos == "NOUN"]
    right = sum(word.feats == f"Case=Nom|{gold.feats}" for gold, word in nouns)
    assert right > 0.9 * len(nouns)


def test_lemmas_get_her_citation_form():
    def cite(word):
        if word.upos == "VERB":
            word.lemma += "en"

    verbs = [pair for pair in proposed(cite, 15) if pair[0].upos == "VERB"]
    assert sum(gold.lemma == word.lemma for gold, word in verbs) > 0.9 * len(verbs)
