"""Untouched posts follow the user's splits: in the Editor, on import, in silver and in runs."""

import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.experiments import silver
from workbench.experiments.bootstrap.driving.handover import hand_over
from workbench.learning.training import choose_recipe, train_for_use
from workbench.models.recipe import Recipe
from workbench.progress import SILENT
from workbench.project.entry import Filter, Split
from workbench.project.exchange.importing import InputFile, as_entry, import_file
from workbench.project.project import Project
from workbench.project.stored import silver as stored
from workbench.treebank import edits
from workbench.treebank.sentence import Cell

POSTS = ["we are gonna win", "it is gonna rain today", "nobody is gonna come to this"]


def add_posts(project, posts):
    path = project.path.with_name("posts.txt")
    path.write_text("\n".join(posts), encoding="utf-8")
    return list(import_file(project, InputFile(path), Split.POOL).change.ids)


def opened(project, model, id):
    correction = Correction(project, id)
    correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    return correction


@pytest.fixture
def project(tmp_path, trees):
    with Project.create(tmp_path / "p.treebank") as made:
        made.commit("Import", added=[(None, as_entry(tree, Split.TRAIN)) for tree in trees[:20]])
        train_for_use(made, Recipe("arc-eager"), SILENT)
        yield made


@pytest.fixture
def model(project):
    return project.models.load(project.models.current_id)


def correct(project, model, id):
    correction = opened(project, model, id)
    correction.edit("Split", edits.split_word(correction.sentence, 3, ["gon", "na"]), model)
    return correction


def test_the_next_proposal_follows_a_correction_and_stores_nothing(project, model):
    first, second, _ = add_posts(project, POSTS)
    before = opened(project, model, second).sentence
    assert "gonna" in before.forms and before.words[0].confidences[Cell.SPLIT] > 0.5
    assert proposal_for(project, model, before, only_if_outdated=True) is before
    correct(project, model, first)
    stored_entry = project.entry(second)
    for after in (
        opened(project, model, second).sentence,
        proposal_for(project, model, before, True),
    ):
        assert after.forms == ("it", "is", "gon", "na", "rain", "today") and after.is_tree
        assert after.comments == before.comments
    assert project.entry(second) == stored_entry
    project.undo()
    assert "gonna" in opened(project, model, second).sentence.forms


def test_spaces_only_holds_before_any_training(project, model):
    (id,) = add_posts(project, ["well, isn't it?"])
    choose_recipe(project, Recipe("arc-eager", {"spaces_only": True}))
    assert opened(project, model, id).sentence.forms == ("well,", "isn't", "it?")


def test_a_touched_sentence_keeps_its_words(project, model):
    first, second, _ = add_posts(project, POSTS)
    touched = opened(project, model, second)
    touched.edit("Root", edits.attach(touched.sentence, 1, 0), model)
    correct(project, model, first)
    touched.parse_again(model)
    assert "gonna" in touched.sentence.forms
    assert "gonna" in proposal_for(project, model, touched.sentence).forms


def test_a_correction_of_a_dev_sentence_teaches_nothing(project, model):
    first, second, _ = add_posts(project, POSTS)
    correct(project, model, first)
    entry = project.entry(first)
    entry.split = Split.DEV
    project.commit("Move", [entry])
    assert "gonna" in opened(project, model, second).sentence.forms


def test_silver_batches_and_later_imports_follow_too(project, model):
    first, second, third = add_posts(project, POSTS)
    correct(project, model, first).accept()
    silver.build(project, None, 0, SILENT)
    assert [tree.forms.count("gon") for tree in stored.silver_trees(project)] == [1, 1]
    hand_over(project, {second: [], third: [3]}, model, "Batch")
    whole, by_word = project.entries(Filter(ids=[second, third]))
    assert "gon" in whole.sentence.forms and "gon" in by_word.sentence.forms
    train_for_use(project, Recipe("arc-eager"), SILENT)
    (later,) = add_posts(project, ["gonna sleep"])
    assert project.entry(later).sentence.forms == ("gon", "na", "sleep")
