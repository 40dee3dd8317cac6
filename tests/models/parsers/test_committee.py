"""On held-out trees the committee beats each kind of voter, and knows how often it is right."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from workbench.assets import asset
from workbench.models.recipe import Recipe
from workbench.models.steps.parser.step import ParserStep
from workbench.models.training import train
from workbench.scoring.attachment import BOTH, Evaluation
from workbench.scoring.mistakes import calibration, calibration_error
from workbench.treebank.io import conllu

KINDS = {"networks": [1, 0, 0], "CRF": [0, 1, 0], "transition parsers": [0, 0, 1]}


@pytest.fixture(scope="module")
def samples():
    """Models of the bundled samples, each with the trees that it has not learnt."""
    folds = []
    for language in ("urdu", "english"):
        parts = (
            asset(f"sample_data/{language}/{part}.conllu") for part in ("train", "dev", "test")
        )
        trees = [tree for part in parts for tree in conllu.read(part)]
        for fold in range(3):
            held = [tree for place, tree in enumerate(trees) if place % 3 != fold]
            folds.append((train(Recipe(), trees[fold::3]), held))
    return folds


@pytest.fixture(scope="module")
def tweets(shared):
    suite = shared / "treebanks/en_tweebank"
    seed, pool = (conllu.read(suite / f"{part}.conllu") for part in ("seed", "pool"))
    # The shipped weights were fitted on the start of the pool.
    return [(train(Recipe(), seed), pool[-500:])]


@pytest.fixture(params=["samples", "tweets"])
def folds(request):
    return request.getfixturevalue(request.param)


def reweighted(folds, **shares):
    def change(committee):
        return replace(committee, weights=committee.weights._replace(**shares))

    return [
        (model.with_step(ParserStep(replace(model.builder, parser=change(model.parser)))), held)
        for model, held in folds
    ]


def judged(folds, retag=False):
    parsed = [tree for model, held in folds for tree in model.parse(held, retag=retag)]
    return Evaluation([tree for _, held in folds for tree in held], parsed)


def head_loss(folds):
    """The mean negative log of the share of the vote that the gold head gets."""
    losses = []
    for model, held in folds:
        gold = model.codebook.encode(held)
        tables = model.head_probabilities(model.codebook.encode([tree.unparsed() for tree in held]))
        words = gold.positions > 0
        right = tables[(gold.table_rows[:-1] + gold.heads)[words]]
        losses.extend(-np.log(right / np.add.reduceat(tables, gold.table_rows[:-1])[words]))
    return np.mean(losses)


@pytest.mark.parametrize("kind", KINDS)
def test_the_vote_backs_the_gold_heads_more_than_one_kind_of_voter_does(folds, kind):
    assert head_loss(folds) < head_loss(reweighted(folds, heads=KINDS[kind])) - 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_it_parses_better_than_one_kind_of_voter(tweets, kind):
    assert (
        judged(tweets).scores.uas > judged(reweighted(tweets, heads=KINDS[kind])).scores.uas + 0.5
    )


@pytest.mark.parametrize("vote", ["heads", "relations"])
@pytest.mark.parametrize("kind", range(len(KINDS)), ids=list(KINDS))
def test_each_kind_of_voter_decides_some_arcs(samples, vote, kind):
    shares = list(getattr(samples[0][0].parser.weights, vote))
    shares[kind] = 1e-9
    whole, without = judged(samples).system, judged(reweighted(samples, **{vote: shares})).system
    assert getattr(whole, vote) != getattr(without, vote)


@pytest.mark.parametrize(
    ("data", "retag", "error"),
    [("samples", False, 7), ("samples", True, 9), ("tweets", False, 3), ("tweets", True, 5.5)],
)
def test_confidence_is_the_rate_of_being_right(request, data, retag, error):
    evaluation = judged(request.getfixturevalue(data), retag)
    assert calibration_error(calibration(evaluation)) < error
    right = [verdict == BOTH for verdict in evaluation.verdicts.values()]
    assert roc_auc_score(right, [word.confidence for word in evaluation.system.words]) > 0.79


@pytest.mark.parametrize(("retag", "least"), [(False, 74), (True, 61.5)])
def test_accuracy_on_held_out_tweets(tweets, retag, least):
    assert judged(tweets, retag).scores.las > least
