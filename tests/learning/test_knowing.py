from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest

from workbench.annotation.retraining import retrain, what_is_due
from workbench.experiments import parser_choice, silver
from workbench.experiments.bootstrap.driving import starting
from workbench.experiments.bootstrap.plan import Method, RunPlan
from workbench.learning import training
from workbench.learning.evaluation import GoldSet, Start, describe_basis, predict
from workbench.models import training as model_training
from workbench.models.recipe import Recipe
from workbench.models.storage import load_model, model_bytes
from workbench.progress import SILENT
from workbench.project import bin
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange import offered
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored import silver as stored_silver
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import DictionaryEntry, Misspelling, SavedRule

QUICK = Recipe("arc-eager")
TRAIN, DEV, POOL = 1, 13, 17
ODD = DictionaryEntry("the", "odd", "INTJ")
TEH = Misspelling("teh", "the")


@pytest.fixture
def project(tmp_path, trees):
    entries = [Entry(0, tree, Split.TRAIN, Status.ACCEPTED) for tree in trees[:12]]
    entries += [Entry(0, tree, Split.DEV, Status.ACCEPTED) for tree in trees[12:16]]
    entries += [Entry(0, t.unparsed(keep_tags=False), Split.POOL, Status.RAW) for t in trees[16:26]]
    with Project.create(tmp_path / "own.treebank") as made:
        made.extend("Import", entries)
        training.choose_recipe(made, QUICK)
        yield made


@pytest.fixture
def trained(project):
    retrain(project, SILENT)
    return project


def test_stored_scores_follow_the_facts_and_say_so(trained):
    (before,) = training.current_scores(trained).values()
    trained.commit("State", stated=[ODD], prompted_by=DEV)
    assert list(training.current_scores(trained).values()) == [before]
    trained.commit("State", stated=[ODD._replace(form="a"), TEH])
    assert not training.current_scores(trained)
    (after,) = training.rescore(trained).values()
    assert "With the help of 1 spelling and 1 dictionary entry." in describe_basis(after)
    assert "help" not in describe_basis(before)


def test_silver_trees_get_all_the_facts_and_their_estimate_none_from_dev(trained):
    trained.commit("State", stated=[ODD], prompted_by=DEV)
    made = silver.build(trained, None, 0.0, SILENT)
    trees = stored_silver.silver_trees(trained)
    assert {word.lemma for tree in trees for word in tree.words if word.form == "the"} == {"odd"}
    assert "helped_by" not in made.basis


def test_a_fold_never_has_the_facts_stated_from_its_own_trees(project, trees, monkeypatch):
    project.commit("State", stated=[ODD], prompted_by=TRAIN)
    project.commit("State", stated=[TEH])
    train, seen = model_training.train, []

    def watched(recipe, data, **options):
        seen.append((trees[0].text in [tree.text for tree in data.trees], set(data.knowledge)))
        return train(recipe, data, **options)

    monkeypatch.setattr(model_training, "train", watched)
    assert "With the help of" in parser_choice.validate(project, QUICK, 2, SILENT)["verdict"]
    assert dict(seen) == {False: {TEH}, True: {TEH, ODD}}


def test_a_run_keeps_the_facts_that_it_began_with(project):
    project.commit("State", stated=[ODD], prompted_by=DEV)
    project.commit("State", stated=[TEH])
    run = starting.start_run(project, RunPlan("self", Method(), (QUICK,)))
    project.undo()
    project.commit("State", stated=[Misspelling("adn", "and")])
    project.close()
    with Project.open(project.path) as again:
        material = starting.stored_material(again, runs.load_run(again, run))
    assert list(material.knowledge) == [TEH]
    assert "With the help of 1 spelling." in material.basis.note


def test_many_entries_make_training_due_and_so_does_undoing_them(trained):
    trained.commit("State", stated=[ODD])
    assert what_is_due(trained) is None
    trained.commit("State", stated=[DictionaryEntry(f"w{n}", "", "NOUN") for n in range(30)])
    assert what_is_due(trained)
    assert retrain(trained, SILENT).adopted
    assert what_is_due(trained) is None
    trained.undo()
    assert what_is_due(trained)


def test_a_model_takes_its_facts_along_and_is_not_scored_on_their_sentences(
    trained, trees, tmp_path
):
    examples = conllu.dumps([trees[0], trees[12]])
    rule = SavedRule("R", "check", 'pattern { X [form="@sana_k"] }', examples=examples)
    trained.commit("State", stated=[ODD], prompted_by=DEV)
    trained.commit("State", stated=[TEH, rule, DictionaryEntry("@sana_k", "sana_k", "PROPN")])
    training.export_model(trained, trained.models.current_id, path := tmp_path / "own.model")
    model = load_model(path)
    *facts, hidden = model.knowledge
    assert facts == [TEH, ODD]
    assert "sana" not in hidden.pattern
    assert [each.text for each in conllu.loads(hidden.examples)] == [trees[0].text]
    assert GoldSet(trees[12:16]).unlearnt(model).left_out == 1

    with Project.create(tmp_path / "fresh.treebank") as fresh:
        _, said = training.import_model(fresh, path, SILENT)
        assert said.startswith("Added the model's 1 spelling, 1 dictionary entry and 1 rule")
        assert list(fresh.knowledge.current()) == list(model.knowledge)
        fresh.undo()
        assert not list(fresh.knowledge.current())
    with Project.create(tmp_path / "other.treebank") as other:
        other.commit("State", stated=[own := Misspelling("teh", "ten")])
        assert "offers 1 spelling" in training.import_model(other, path, SILENT)[1]
        assert list(other.knowledge.current()) == [own]
        offered.accept(other, offered.waiting(other))
        assert set(other.knowledge.current()) == set(model.knowledge)
        assert [item.facts for item in bin.binned_facts(other)] == [[own]]


def test_a_sentence_whose_entry_was_learnt_is_left_out_once_it_is_dev(project, trees):
    project.commit("State", stated=[ODD], prompted_by=POOL)
    model = training.train_model(project, QUICK, SILENT)
    kept_aside = replace(project.entry(POOL), sentence=trees[16], split=Split.DEV)
    project.commit("Accept", [replace(kept_aside, status=Status.ACCEPTED)])
    assert training.dev_scores(project, model)["left_out"] == 1


def test_a_model_is_not_shown_the_spellings_in_the_gold_trees(model, trees):
    trees[0].words[0].misc = "CorrectForm=secret"
    (parsed,) = predict(model, trees[:1], Start.WORDS)
    assert "secret" not in conllu.dump(parsed)


def test_erasing_an_entry_leaves_no_model_that_holds_it(project):
    project.commit("State", stated=[entry := DictionaryEntry("Zarqaishes", "Zarqaish", "PROPN")])
    retrain(project, SILENT)
    project.commit("Remove", withdrawn=[entry])
    bin.erase(project, [], drop_models=True, facts=bin.binned_facts(project))
    for stored in project.models.list():
        with ZipFile(BytesIO(model_bytes(project.models.load(stored.id)))) as archive:
            assert b"arqaish" not in archive.read("model.json")
