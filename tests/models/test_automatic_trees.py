"""Automatic trees first, and the user's last."""

import pytest

from workbench.models.recipe import Recipe
from workbench.models.training import TrainingData, train
from workbench.scoring.attachment import score


def relabelled(trees, old, new):
    copies = [tree.copy() for tree in trees]
    for word in (word for tree in copies for word in tree.words if word.deprel == old):
        word.deprel = new
    return copies


@pytest.mark.parametrize("parser", ["arc-eager", "graph", "committee", "neural", "best-first"])
def test_a_parser_learns_from_automatic_trees_and_knows_that_it_has(trees, parser):
    own, automatic = trees[:3], trees[3:]
    alone, taught = (
        train(Recipe(parser), TrainingData(own, automatic=each)) for each in ([], automatic)
    )
    before, after = (score(automatic, model.parse(automatic)).las for model in (alone, taught))
    assert after > before + 5
    assert taught.has_learnt(automatic[0]) and not alone.has_learnt(automatic[0])


def test_the_users_trees_have_the_last_word(trees):
    own, automatic = trees[:20], relabelled(trees * 3, "nsubj", "obj")
    recipe = Recipe("arc-eager")
    staged, joined = (
        train(recipe, TrainingData(own, automatic=automatic)),
        train(recipe, own + automatic),
    )
    assert score(own, staged.parse(own)).las > score(own, joined.parse(own)).las + 5
    assert staged.trained_on == len(own)
