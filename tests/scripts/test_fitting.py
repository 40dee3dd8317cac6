import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from scripts import fit_committee, fit_tag_confidence, suites, sweep
from workbench.assets import asset
from workbench.models.parsers.committee import VoteWeights
from workbench.models.tagger.confidence import CALIBRATION, OF_TAG


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One suite without a `test`, which tuning must not need."""
    made = tmp_path_factory.mktemp("suites")
    (made / "urdu").mkdir()
    for part, source in (("seed", "dev"), ("dev", "test"), ("pool", "train")):
        shutil.copy(asset(f"sample_data/urdu/{source}.conllu"), made / f"urdu/{part}.conllu")
    return made


@pytest.fixture(scope="module")
def sample(folder):
    model = fit_committee.cached_model(folder / "urdu", "committee", folder / "cache")
    (only,) = fit_committee.samples_of(model, suites.held_out(folder / "urdu", 2000), retag=True)
    return only


def test_the_votes_that_are_fitted_add_up_to_the_committees_own(sample):
    leads = [2.0] * len(sample.committee.leads)
    everyone = replace(sample.committee, leads=leads, relation_lead=2.0)
    weights, parse = everyone.weights, everyone.parse(sample.batch)
    assert (sample.heads(np.array(weights.heads)) == parse.heads).all()
    votes = np.tensordot(weights.relations, sample.relation_votes(parse.heads), 1)
    assert (votes.argmax(axis=1) == parse.labels)[parse.heads > 0].all()


def test_the_fit_trusts_the_kind_of_voter_that_is_right(sample):
    for kind, alone in enumerate(np.eye(3)):
        gold = replace(sample.gold, heads=sample.heads(alone))
        assert fit_committee.fit([replace(sample, gold=gold)]).heads[kind] > 0.6


def test_it_prints_weights_that_fit_better_and_trains_only_once(folder, sample, capsys):
    fit_committee.main([str(folder), "--cache", str(folder / "cache")])
    printed = capsys.readouterr()
    weights = eval(printed.out.splitlines()[0], {"VoteWeights": VoteWeights})
    assert [*map(len, weights)] == [*map(len, sample.committee.weights)]
    las, sure = np.array(re.findall(r"LAS (\S+)  confidence (\S+)", printed.out), float).T
    shipped, fitted = abs((sure - las).reshape(2, 2).mean(axis=0))
    assert fitted < min(shipped, 1) and "Training" not in printed.err


def test_a_sweep_reaches_its_constant(folder, capfd):
    options = ["--parser", "arc-eager", "--set", "classifier=linear-svm"]
    sweep.main([str(folder), "models.classifiers.linear.MARGIN_SCALE", "3", "300", *options])
    modest, too_sure = map(float, re.findall(r"log loss (\S+)", capfd.readouterr().out))
    assert modest < too_sure


def test_the_taggers_calibration_is_fitted_in_the_shape_that_it_is_used(folder, capsys):
    fit_tag_confidence.main([str(folder), "--parser", "arc-eager"])
    fitted = np.array(eval(capsys.readouterr().out))
    assert fitted.shape == CALIBRATION.shape and not np.allclose(fitted, CALIBRATION)
    assert fitted[1, OF_TAG] > 0
