"""No score rests on trees that were accepted unread, and dev can be made without a proposal."""

import json

import pytest
from typer.testing import CliRunner

from workbench.analysis.sources import find_source, judge
from workbench.annotation.correcting import Correction, proposal_for
from workbench.annotation.moving import move_sentences
from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.driving.starting import gather
from workbench.experiments.bootstrap.plan import make_plan
from workbench.experiments.classifier_study.running import study_material
from workbench.experiments.forecast import forecast
from workbench.learning import keeping_aside, training
from workbench.learning.evaluation import describe_basis
from workbench.learning.unchecked import checked_places
from workbench.models.recipe import Recipe
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import SILENT
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.project import Project
from workbench.project.reviews import TreeReview, reviews
from workbench.scoring.attachment import STANDARD
from workbench.treebank import edits
from workbench.treebank.gold import mark_parsed
from workbench.treebank.io import conllu

SAMPLE = asset("sample_data/english")
CORRECTED, SHORT, LONG = TreeReview(15, 6), TreeReview(3, 0), TreeReview(15, 0)


@pytest.mark.parametrize(
    ("found", "kept"),
    [
        ([CORRECTED] * 20 + [SHORT] * 8, 28),
        ([TreeReview(15, 2)] * 20 + [LONG] * 10, 30),
        ([CORRECTED] * 20 + [LONG] * 20, 20),
        ([TreeReview(15, 1)] + [LONG] * 59, 0),
        ([TreeReview(15, 3, arcs=0)] * 60, 0),
        ([None] * 5 + [TreeReview(9, 9, proposed=False)] * 2 + [LONG] * 60, 7),
        ([TreeReview(13, 1), TreeReview(14, 2)] + [TreeReview(13, 0)] * 5, 0),
        ([CORRECTED] * 15 + [TreeReview(15, 1, arcs=0)] * 45, 15),
    ],
    ids=[
        "short",
        "strong model",
        "half unread",
        "one touched",
        "bulk change",
        "imported",
        "small and mostly unread",
        "unread under a bulk change",
    ],
)
def test_unchanged_trees_stay_only_as_far_as_the_corrections_make_them_likely(found, kept):
    assert checked_places(found) == list(range(kept))


@pytest.fixture
def project(tmp_path, trees, model):
    posts = (SAMPLE / "raw.txt").read_text(encoding="utf-8").splitlines()
    entries = [as_entry(tree.copy(), Split.TRAIN) for tree in trees]
    entries += [Entry(0, tokenize(post), Split.POOL, Status.RAW) for post in posts if post]
    with Project.create(tmp_path / "p.treebank") as made:
        made.extend("Import", entries)
        made.models.add(model, "Small", {})
        yield made


def opened(project, model, id):
    correction = Correction(project, id)
    if correction.wants_proposal:
        correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    return correction


def accept_unread(project, model, count):
    ids = project.ids(Filter(Split.POOL))[:count]
    for id in ids:
        opened(project, model, id).accept()
    return ids


def annotate(correction):
    for word in range(1, len(correction.sentence.words) + 1):
        arc = (1, "dep") if word > 1 else (0, "root")
        correction.edit("Attach", edits.attach(correction.sentence, word, *arc))
    with pytest.raises(WorkbenchError, match="word 1 has no tag"):
        correction.accept()
    for word in range(1, len(correction.sentence.words) + 1):
        correction.edit("Tag", edits.set_field(correction.sentence, word, "UPOS", "X"))
    correction.accept()


def test_sixty_proposals_accepted_unchanged_give_no_figure_anywhere(project, model):
    move_sentences(project, accept_unread(project, model, 60), Split.DEV, SILENT)
    scores = training.dev_scores(project, model)
    assert "LAS" not in scores and scores["unchecked"] + scores["left_out"] == 60
    assert "accepted from a proposal with no change" in describe_basis(scores)
    source = find_source(project, Split.DEV, None)
    for score in (
        lambda: judge(project, Split.DEV, [source], None, STANDARD, SILENT),
        lambda: forecast(project, SILENT),
        lambda: gather(project, make_plan("self", Recipe(), {})),
        lambda: study_material(project, 0),
    ):
        with pytest.raises(WorkbenchError, match="No score would mean anything on the dev set"):
            score()


def test_imported_dev_trees_are_scored_alone_beside_unread_ones(project, model):
    dev = [as_entry(tree, Split.DEV) for tree in conllu.read(SAMPLE / "dev.conllu")]
    project.extend("Import", dev)
    before = training.dev_scores(project, model)
    move_sentences(project, accept_unread(project, model, 30), Split.DEV, SILENT)
    assert training.dev_scores(project, model)["LAS"] == before["LAS"]
    corpus = gather(project, make_plan("self", Recipe(), {}))
    assert len(corpus.dev) == len(dev) and "Left out: 30 trees" in corpus.basis.note
    project.close()
    result = json.loads(CliRunner().invoke(app, ["analyse", str(project.path), "--json"]).stdout)
    assert (result["LAS"], result["trees"]) == (before["LAS"], before["trees"])
    assert result["unchecked"] > 25
    assert (
        "dev: 0 corrected, 30 unchanged"
        in CliRunner().invoke(app, ["info", str(project.path)]).stdout
    )


def test_every_fifth_sentence_opens_without_a_proposal_and_goes_to_dev(project, model):
    project.extend("Import", [as_entry(t, Split.DEV) for t in conllu.read(SAMPLE / "dev.conllu")])
    project.put("keep trees aside", True)
    keeping_aside.set_unaided(project, True)
    accept_unread(project, model, 4)
    fifth, sixth, seventh = project.ids(Filter(Split.POOL))[:3]
    begun = opened(project, model, fifth)
    assert begun.is_unaided and set(begun.sentence.heads) == {None}
    begun.edit("Attach", edits.attach(begun.sentence, 1, 0, "root"))
    annotate(opened(project, model, sixth))
    assert not opened(project, model, seventh).is_unaided
    annotate(opened(project, model, fifth))
    assert {project.entry(id).split for id in (fifth, sixth)} == {Split.DEV}
    assert [each.proposed for each in reviews(project, [fifth, sixth]).values()] == [False, False]
    assert "without a proposal: 2 trees" in describe_basis(training.dev_scores(project, model))


def test_a_stored_automatic_tree_of_test_is_hidden_and_one_begun_from_it_is_not(
    project, model, trees
):
    hidden, begun = project.extend(
        "Import", [as_entry(t.copy(), Split.POOL) for t in trees[:2]]
    ).added
    correction = Correction(project, begun)
    correction.edit("Lemma", edits.set_field(correction.sentence, 1, "LEMMA", "other"))
    move_sentences(project, [hidden, begun], Split.TEST, SILENT)
    keeping_aside.set_unaided(project, True)
    assert Correction(project, begun).sentence.is_tree
    correction = opened(project, model, hidden)
    assert set(correction.sentence.heads) == {None}
    correction.edit("Attach", edits.attach(correction.sentence, 1, 0, "root"))
    project.undo()
    assert correction.refresh() and set(correction.sentence.heads) == {None}


def test_a_treebank_that_is_all_test_is_one_step_from_training(tmp_path, trees):
    path = tmp_path / "all test.treebank"
    with Project.create(path) as project:
        project.extend("Import", [as_entry(tree, Split.TEST) for tree in trees])
        with pytest.raises(WorkbenchError, match="workbench learn-from-test PROJECT"):
            training.trees_to_learn(project)
    assert CliRunner().invoke(app, ["learn-from-test", str(path)]).exit_code == 0
    with Project.open(path) as project:
        assert len(training.trees_to_learn(project)) == len(trees)


def test_evaluate_warns_of_exported_gold_that_is_the_models_own(project, model, tmp_path):
    ids = accept_unread(project, model, 60)
    trees = [entry.sentence for entry in project.entries(Filter(ids=ids))]
    gold, parsed = tmp_path / "gold.conllu", tmp_path / "parsed.conllu"
    conllu.write(gold, trees)
    conllu.write(
        parsed, map(mark_parsed, model.parse([t.unparsed(keep_tags=False) for t in trees]))
    )
    assert (
        "No parser is this good"
        in CliRunner().invoke(app, ["evaluate", str(gold), str(parsed)]).stderr
    )
    assert not CliRunner().invoke(app, ["evaluate", str(gold), str(gold)]).stderr


def test_the_model_in_use_does_not_win_on_its_own_proposals(project, model):
    move_sentences(project, accept_unread(project, model, 30), Split.DEV, SILENT)
    project.extend("Import", [as_entry(t, Split.TRAIN) for t in conllu.read(SAMPLE / "dev.conllu")])
    _, decision = training.train_for_use(project, Recipe("arc-eager"), SILENT)
    assert decision.takes_over and "LAS" not in decision.reason
