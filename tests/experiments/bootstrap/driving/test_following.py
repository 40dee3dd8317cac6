"""Runs while the user goes on changing the corpus."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.annotation.correcting import Correction
from workbench.annotation.queue import Queue
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap import views
from workbench.experiments.bootstrap.driving import handover
from workbench.experiments.bootstrap.driving.running import carry_on, go_back
from workbench.experiments.bootstrap.driving.starting import repeat_run, start_run
from workbench.experiments.bootstrap.plan import make_plan
from workbench.experiments.bootstrap.report import write_run_report
from workbench.models.recipe import Recipe
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import Cancelled, Progress
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange import importing
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, State
from workbench.project.stored.silver import silver_trees
from workbench.treebank import edits
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Author, Cell

SEED = 12


def sample(name):
    return conllu.read(asset(f"sample_data/english/{name}.conllu"))


@pytest.fixture
def project(tmp_path):
    """The pool is raw, and was imported last."""
    sets = {"train": sample("train")[:SEED], "dev": sample("dev"), "test": sample("test")}
    sets["pool"] = [tokenize(tree.text) for tree in sample("train")[SEED:]]
    made = Project.create(tmp_path / "own.treebank")
    for name, trees in sets.items():
        made.extend(f"Import {name}", (importing.as_entry(tree, Split(name)) for tree in trees))
    yield made
    made.close()


def begin(project, strategy="supervised", **values):
    sizes = {"iterations": 2, "batch": 8} | ({} if strategy == "self" else {"correct": 3})
    plan = make_plan(strategy, Recipe("arc-eager", {"epochs": 3}), sizes | values)
    return start_run(project, plan)


def go(project, run):
    return carry_on(project, run, Progress())


def accept_batch(project, run):
    for entry in handover.remaining(project, runs.load_run(project, run.id).batch):
        Correction(project, entry).accept()


def move(project, ids, split):
    project.commit("Move", [replace(e, split=split) for e in project.entries(Filter(ids=ids))])


def pause_after(project, run, iterations):
    progress = Progress()

    def stop():
        if len(runs.load_run(project, run).iterations) == iterations:
            progress.cancel()

    with pytest.raises(Cancelled):
        carry_on(project, run, progress, stop)


def test_a_raw_pool_is_scored_from_raw_text_and_says_so(project, tmp_path):
    done = go(project, begin(project, "self", iterations=1))
    assert "from raw text" in done.outcome.verdict
    assert "from raw text" in views.score_note(done)
    model = project.models.load(done.outcome.model)
    from_text = model.parse([tokenize(tree.text) for tree in sample("dev")])
    stored = runs.run_trees(project, done.id, Role.DEV_PARSE, 1).values()
    assert [tree.heads for tree in stored] == [tree.heads for tree in from_text]
    write_run_report(project, done.id, tmp_path / "run.html", Progress())
    assert "from raw text" in (tmp_path / "run.html").read_text(encoding="utf-8")


def test_both_halves_of_a_split_sentence_are_waited_for_and_learnt(project):
    run = go(project, begin(project, iterations=1))
    model = project.models.load(run.model)
    (half,) = Correction(project, next(iter(run.batch))).split(3, model).added
    assert half in handover.remaining(project, runs.load_run(project, run.id).batch)
    accept_batch(project, run)
    done = go(project, run.id)
    last = done.iterations[-1]
    words = sum(len(project.entry(entry).sentence.words) for entry in [*run.batch, half])
    assert (last.sentences, last.words_checked, last.corrections) == (SEED + 4, words, 0)
    assert project.models.load(done.outcome.model).has_learnt(project.entry(half).sentence)


def test_the_doubtful_words_follow_a_split_and_a_merge(project):
    run = go(project, begin(project, "active"))
    entry, words = max(run.batch.items(), key=lambda each: each[1][-1])
    (half,) = Correction(project, entry).split(words[-1]).added
    assert runs.load_run(project, run.id).batch[half] == [1]
    Correction(project, entry).merge_with_next()
    assert runs.load_run(project, run.id).batch == run.batch


def edit(project, entry, change, *arguments):
    correction = Correction(project, entry)
    correction.edit("Edit", change(correction.sentence, *arguments))


def test_the_doubtful_words_follow_split_merged_and_undone_words(project):
    run = go(project, begin(project, "active", batch=100, correct=30))
    entry, words = max(run.batch.items(), key=lambda each: each[1][0])
    sentence = project.entry(entry).sentence
    assert words[0] > 2
    queue = Queue(project, [entry], "Batch")
    queue.remember_asked(entry, sentence, words)

    def shift():
        now = runs.load_run(project, run.id).batch[entry]
        assert queue.asked(entry, project.entry(entry).sentence) == now
        return {new - old for old, new in zip(words, now, strict=True)}

    edit(project, entry, edits.merge_words, 1)
    assert shift() == {-1}
    edit(project, entry, edits.split_word, 1, sentence.forms[:2])
    assert shift() == {0}
    project.undo()
    assert shift() == {-1}


def test_a_word_split_before_a_batch_does_not_move_its_doubtful_words_again(project):
    run = go(project, begin(project, "active", batch=100, share=1, correct=5))
    for entry, words in run.batch.items():
        correction = Correction(project, entry)
        correction.edit("Check", edits.confirm(correction.sentence, words[:1]))
        edit(project, entry, edits.merge_words, len(correction.sentence.words) - 1)
    second = carry_on(project, run.id, Progress(), impatient=True)
    ((stored,),) = project.query("SELECT batch FROM runs")
    again = second.batch.keys() & runs.run_trees(project, run.id, Role.CHECKED, 1).keys()
    assert again and all(second.batch[e] == json.loads(stored)[str(e)] for e in again)


def test_a_sentence_merged_into_one_outside_the_batch_is_learnt(project):
    run = go(project, begin(project, iterations=1))
    pool = project.ids(Filter(Split.POOL))
    before = next(e - 1 for e in run.batch if e - 1 in pool and e - 1 not in run.batch)
    Correction(project, before).merge_with_next(project.models.load(run.model))
    accept_batch(project, run)
    go(project, run.id)
    learnt = runs.run_trees(project, run.id, Role.CHECKED, 1)
    assert set(learnt) == set(run.batch) - {before + 1} | {before}
    assert learnt[before].forms == project.entry(before).sentence.forms


def test_corrections_are_those_of_the_editor_and_later_ones_are_learnt(project):
    run = go(project, begin(project))
    first = next(iter(run.batch))

    def relabel(word):
        correction = Correction(project, first)
        edited = correction.sentence.copy()
        edited.words[word - 1].deprel = "vocative"
        correction.edit("Relabel", edits.confirm(edited, [word]), project.models.load(run.model))

    one, other, *_ = [n for n, h in enumerate(project.entry(first).sentence.heads, 1) if h]
    relabel(one)
    accept_batch(project, run)
    run = go(project, run.id)
    relabel(other)
    accept_batch(project, run)
    done = go(project, run.id)
    assert [each.corrections for each in done.iterations] == [0, 1, 2]
    assert project.corrections(project.ids()) == 2
    revised = runs.run_trees(project, run.id, Role.CHECKED, 2)[first]
    assert revised.words[other - 1].deprel == "vocative"
    assert go(project, repeat_run(project, run.id)).iterations == done.iterations


def test_a_models_unchecked_tags_are_not_learnt_as_hers(project):
    run = go(project, begin(project, "active", iterations=1))
    for entry, words in run.batch.items():
        correction = Correction(project, entry)
        correction.edit("Confirm", edits.confirm(correction.sentence, words))
    go(project, run.id)
    guessed = [
        learnt.upos
        for entry, tree in runs.run_trees(project, run.id, Role.CHECKED, 1).items()
        for learnt, word in zip(tree.words, project.entry(entry).sentence.words, strict=True)
        if word.authors[Cell.UPOS] == Author.MODEL
    ]
    assert set(guessed) == {EMPTY}


def test_undo_after_a_handover_undoes_her_own_last_edit(project):
    run = go(project, begin(project))
    accept_batch(project, run)
    revision = project.revision
    second = go(project, run.id)
    assert project.revision != revision
    assert project.undo().label == "Accept"
    assert {project.entry(entry).status for entry in second.batch} == {Status.AUTOMATIC}


def test_undoing_the_pools_import_gives_no_iteration_and_no_verdict(project):
    run = go(project, begin(project))
    assert project.undo().label == "Import pool"
    emptied = go(project, run.id)
    assert (emptied.state, len(emptied.iterations), emptied.outcome) == (State.EMPTIED, 1, None)
    project.redo()
    assert go(project, run.id) == run


@pytest.mark.parametrize("fate", ["removed", "skipped", "dev"])
def test_a_batch_that_is_taken_away_is_replaced(project, fate):
    run = go(project, begin(project))
    if fate == "removed":
        project.commit("Remove", removed=run.batch)
    elif fate == "skipped":
        for entry in run.batch:
            Correction(project, entry).skip()
    else:
        accept_batch(project, run)
        move(project, run.batch, Split.DEV)
    again = go(project, run.id)
    assert (again.state, len(again.iterations), len(again.batch)) == (State.WAITING, 1, 3)
    assert again.batch.keys().isdisjoint(run.batch)


def test_going_on_with_nothing_corrected_is_refused(project):
    run = go(project, begin(project))
    with pytest.raises(WorkbenchError, match="Nothing in this batch"):
        carry_on(project, run.id, Progress(), impatient=True)
    assert runs.load_run(project, run.id) == run


def test_trees_moved_to_dev_during_a_run_reach_none_of_its_later_models(project):
    run = begin(project, "self")
    pause_after(project, run, 2)
    moved = (
        project.ids(Filter(Split.TRAIN))[:3] + runs.load_run(project, run).iterations[1].taken[:2]
    )
    move(project, moved, Split.DEV)
    done = go(project, run)
    assert done.iterations[-1].sentences == SEED - 3 + 16 - 2
    for model in (done.outcome.model, *(go_back(project, run, n, Progress()) for n in (0, 1))):
        model = project.models.load(model)
        assert not any(model.has_learnt(project.entry(entry).sentence) for entry in moved)
    repeated = go(project, repeat_run(project, run))
    assert (repeated.iterations, repeated.outcome.test) == (done.iterations, done.outcome.test)


def test_a_run_keeps_the_versions_that_it_refers_to_until_it_is_deleted(project):
    done = go(project, begin(project, "self", iterations=1))
    project.undo()
    project.commit("Flag", [replace(project.entry(1), flagged=True)])
    project.close()
    count = "SELECT count(*) FROM versions"
    with Project.open(project.path) as later:
        (kept,) = later.query(count)[0]
        repeated = go(later, repeat_run(later, done.id))
        assert repeated.iterations == done.iterations
        for run in (done, repeated):
            runs.remove_run(later, run.id)
    with Project.open(project.path) as later:
        assert later.query(count)[0][0] == kept - len(sample("train")[SEED:])


def test_a_run_keeps_its_batchs_model_and_the_one_in_use_only(project):
    run = go(project, begin(project, iterations=3))
    while not run.outcome:
        assert {m.id for m in project.models.list()} == {run.model, project.models.current_id}
        assert project.models.load(run.model).trained_on == run.iterations[-1].sentences
        accept_batch(project, run)
        run = go(project, run.id)
    assert {m.id for m in project.models.list()} == {run.outcome.model, project.models.current_id}


def test_a_batchs_model_is_trained_again_if_it_is_lost(project):
    run = go(project, begin(project))
    project.models.remove(run.model)
    again = go(project, run.id)
    assert again.batch == run.batch
    assert project.models.load(again.model).trained_on == SEED


def test_a_run_and_the_silver_of_format_1_are_whole(tmp_path):
    fixture = Path(__file__).parents[3] / "project" / "format1" / "project.treebank"
    with Project.open(Path(shutil.copy(fixture, tmp_path))) as old:
        (run,) = runs.list_runs(old)
        assert len(list(silver_trees(old))) == len(old.ids(Filter(Split.POOL)))
        assert "given tags" in views.score_note(run)
        repeated = go(old, repeat_run(old, run.id))
        assert [i.taken for i in repeated.iterations] == [i.taken for i in run.iterations]


def test_a_report_hides_a_name_that_the_tokenizer_split_otherwise(project, tmp_path):
    tree = sample("dev")[0]
    tree.words[0].form = "@secret.name"
    tree.set_comment("text", tree.spelled)
    project.extend("Import", [importing.as_entry(tree, Split.TEST)])
    done = go(project, begin(project, "self", iterations=0))
    write_run_report(project, done.id, tmp_path / "run.html", Progress())
    assert "secret" not in (tmp_path / "run.html").read_text(encoding="utf-8")
