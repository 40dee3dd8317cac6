"""Automatic trees pass on what their model learnt, so they go once any of that is in dev."""

from dataclasses import replace

import pytest

from workbench.annotation import retraining
from workbench.assets import asset
from workbench.experiments.bootstrap.driving.running import carry_on, go_back
from workbench.experiments.bootstrap.driving.starting import start_run
from workbench.experiments.bootstrap.plan import make_plan
from workbench.learning.adoption import Decision
from workbench.models.recipe import Recipe
from workbench.progress import SILENT, Cancelled, Progress
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.importing import as_entry
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role
from workbench.treebank import edits
from workbench.treebank.io import conllu

SEED = 12
ENGLISH = conllu.read(asset("sample_data/english/train.conllu"))
BORROWED = conllu.read(asset("sample_data/urdu/train.conllu"))[:5]


@pytest.fixture
def new_project(tmp_path):
    made = []

    def create():
        sets = {
            Split.TRAIN: ENGLISH[:SEED],
            Split.DEV: conllu.read(asset("sample_data/english/dev.conllu")),
            Split.POOL: [tree.unparsed() for tree in ENGLISH[SEED:]],
            Split.BORROWED: BORROWED,
        }
        project = Project.create(tmp_path / f"{len(made)}.treebank")
        made.append(project)
        for split, trees in sets.items():
            project.extend("Import", [as_entry(tree.copy(), split) for tree in trees])
        begun = next(project.entries(Filter(Split.POOL)))
        begun.sentence = edits.attach(begun.sentence, 1, 2, "nsubj")
        project.commit("Begin", [replace(begun, status=Status.IN_PROGRESS)])
        return project

    yield create
    for project in made:
        project.close()


def begin(project, strategy, answers="", **values):
    settings = {"iterations": 1, "batch": 8} | values
    if strategy == "teacher":
        settings |= {"teacher": "graph", "voters": 1}
    plan = make_plan(strategy, Recipe("arc-eager", {"epochs": 2}), settings)
    return start_run(project, replace(plan, answers=str(answers)))


def move_to_dev(project, entries):
    project.commit("Move", [replace(entry, split=Split.DEV) for entry in entries])


def move_a_seed_tree(project):
    """It is retyped too, so that its words no longer tell which tree it was."""
    entry = next(project.entries(Filter(Split.TRAIN)))
    for word in range(1, len(entry.sentence.words) + 1):
        entry.sentence = edits.set_field(entry.sentence, word, "FORM", "other")
    move_to_dev(project, [entry])


def import_a_seed_tree(project):
    project.extend("Import", [as_entry(ENGLISH[0].copy(), Split.DEV)])


def import_a_borrowed_tree(project):
    project.extend("Import", [as_entry(BORROWED[0].copy(), Split.DEV)])


def finish_the_begun_tree(project):
    (entry,) = project.entries(Filter(status=Status.IN_PROGRESS))
    move_to_dev(project, [replace(entry, sentence=ENGLISH[SEED].copy(), status=Status.ACCEPTED)])


WAYS_INTO_DEV = [
    move_a_seed_tree,
    import_a_seed_tree,
    import_a_borrowed_tree,
    finish_the_begun_tree,
]


def raw_sentences_learnt(project, model_id):
    model = project.models.load(model_id)
    raw = project.entries(Filter(Split.POOL, Status.RAW))
    return sum(model.has_learnt(entry.sentence) for entry in raw)


@pytest.mark.parametrize("put_in_dev", WAYS_INTO_DEV)
def test_a_run_drops_the_trees_of_a_model_that_learnt_what_is_now_dev(new_project, put_in_dev):
    project = new_project()
    run = carry_on(project, begin(project, "self"), SILENT)
    assert raw_sentences_learnt(project, go_back(project, run.id, 1, SILENT)) > 0
    put_in_dev(project)
    assert raw_sentences_learnt(project, go_back(project, run.id, 1, SILENT)) == 0


def test_a_run_labels_its_sentences_again_with_a_teacher_that_has_not_learnt_dev(new_project):
    """A run that is taken up again has no old teacher, and one that goes on must equal it."""

    def last_trees(is_paused):
        project, progress = new_project(), Progress()
        run = begin(project, "teacher", iterations=2, relabel=False)

        def meanwhile():
            if len(runs.load_run(project, run).iterations) == 2:
                move_to_dev(project, list(project.entries(Filter(Split.TRAIN)))[: SEED - 3])
                if is_paused:
                    progress.cancel()

        try:
            carry_on(project, run, progress, meanwhile)
        except Cancelled:
            carry_on(project, run, SILENT)
        first, last = (runs.run_trees(project, run, Role.FOR_STUDENT, n) for n in (1, 2))
        assert first.keys() < last.keys()
        assert any(first[id].heads != last[id].heads for id in first)
        return last

    assert last_trees(is_paused=False) == last_trees(is_paused=True)


def learnt_on_retraining(project, monkeypatch):
    monkeypatch.setattr(retraining, "decide", lambda *_, **__: Decision(True, ""))
    retraining.retrain(project, SILENT)
    return raw_sentences_learnt(project, project.models.current_id)


@pytest.mark.parametrize("put_in_dev", WAYS_INTO_DEV)
def test_retraining_drops_them_too(new_project, monkeypatch, put_in_dev):
    project = new_project()
    project.models.adopt(carry_on(project, begin(project, "teacher"), SILENT).outcome.model)
    assert learnt_on_retraining(project, monkeypatch) > 0
    put_in_dev(project)
    assert learnt_on_retraining(project, monkeypatch) == 0


def test_retraining_drops_them_if_a_tree_checked_in_the_run_is_now_dev(
    new_project, monkeypatch, tmp_path
):
    project, answers = new_project(), tmp_path / "answers.conllu"
    conllu.write(answers, ENGLISH[SEED:])
    seed_and_begun = {*project.ids(Filter(Split.TRAIN)), project.ids(Filter(Split.POOL))[0]}
    settings = {"iterations": 2, "correct": 3, "mixed": 8, "gold_last": True}
    run = carry_on(project, begin(project, "supervised", answers, **settings), SILENT)
    project.models.adopt(run.outcome.model)
    assert learnt_on_retraining(project, monkeypatch) > 0
    checked = runs.run_trees(project, run.id, Role.CHECKED, 1).keys() - seed_and_begun
    move_to_dev(project, project.entries(Filter(ids=checked)))
    assert learnt_on_retraining(project, monkeypatch) == 0
