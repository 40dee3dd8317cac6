"""Each accepted tree knows how much of its proposal was changed."""

import random
import shutil
from pathlib import Path

import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.annotation.moving import move_sentences
from workbench.progress import SILENT
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.project import Project
from workbench.project.reviews import TreeReview, record, reviews
from workbench.treebank import edits
from workbench.treebank.changes import words_changed


def add(project, entry):
    return project.commit("Import", added=[(None, entry)]).added[0]


def proposed(project, model, tree):
    id = add(project, Entry(0, tree.unparsed(keep_tags=False), Split.POOL, Status.RAW))
    correction = Correction(project, id)
    correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    return id, correction


def set_lemma(correction, word, lemma="other", model=None):
    correction.edit("Lemma", edits.set_field(correction.sentence, word, "LEMMA", lemma), model)


def review(project, id):
    return reviews(project, [id]).get(id)


def test_an_unchanged_proposal_is_known_through_undo_moves_and_later_corrections(
    project, model, tree
):
    id, correction = proposed(project, model, tree)
    words = len(tree.words)
    correction.accept()
    assert review(project, id).is_unchanged
    project.undo()
    assert review(project, id) is None
    project.redo()
    move_sentences(project, [id], Split.DEV, SILENT)
    assert review(project, id) == TreeReview(words, 0)
    set_lemma(Correction(project, id), 2)
    set_lemma(Correction(project, id), 2, "again")
    assert review(project, id) == TreeReview(words, 1)
    project.undo()
    project.undo()
    assert review(project, id).is_unchanged


@pytest.mark.parametrize("seed", range(5))
def test_the_count_is_against_the_first_proposal_whatever_came_between(project, model, tree, seed):
    chance = random.Random(seed)
    id, correction = proposed(project, model, tree)
    proposal = correction.sentence
    for turn in range(6):
        word = chance.randint(1, len(tree.words))
        if chance.random() < 0.5:
            set_lemma(correction, word, f"lemma{turn}", model)
        else:
            correction.edit("Attach", edits.attach(correction.sentence, word, 0, "root"), model)
        if turn > 1 and chance.random() < 0.3:
            project.undo()
        correction = Correction(project, id)
    correction.accept()
    assert review(project, id).changed == words_changed(proposal, correction.sentence) > 0


def test_confirming_arcs_or_parsing_again_changes_nothing(project, model, tree):
    id, correction = proposed(project, model, tree)
    correction.edit("Confirm", edits.confirm(correction.sentence, [1, 2]))
    correction.accept()
    assert review(project, id).is_unchanged
    gold = add(project, as_entry(tree.copy(), Split.TRAIN))
    correction = Correction(project, gold)
    correction.parse_again(model)
    correction.accept()
    assert review(project, gold).is_unchanged


def test_another_tools_tree_is_a_proposal_and_imported_gold_has_none(project, model, tree):
    tools = add(project, as_entry(tree.copy(), Split.POOL))
    correction = Correction(project, tools)
    set_lemma(correction, 1)
    correction.accept()
    assert review(project, tools) == TreeReview(len(tree.words), 1)
    gold = add(project, as_entry(tree.copy(), Split.TRAIN))
    correction = Correction(project, gold)
    correction.edit("Insert", edits.insert_word(correction.sentence, 1, "very"), model)
    assert not correction.is_gold
    correction.accept()
    assert review(project, gold) is None


def test_splitting_and_merging_do_not_hide_that_a_tree_is_unchanged(project, model, tree):
    id, correction = proposed(project, model, tree)
    correction.accept()
    (second,) = correction.split(4, model).added
    for each in (id, second):
        Correction(project, each).accept()
    assert sum(review(project, each).changed for each in (id, second)) == 0
    correction = Correction(project, id)
    correction.merge_with_next(model)
    correction.accept()
    assert review(project, id).is_unchanged


def test_later_corrections_are_added_to_a_count_that_came_alone(project, tree):
    id = add(project, as_entry(tree.copy(), Split.TRAIN))
    with project.transaction() as db:
        record(db, id, project.revision, TreeReview(len(tree.words), 3))
    set_lemma(Correction(project, id), 1)
    assert review(project, id).changed == 4


def test_history_alone_shows_what_was_changed(project, model, tree):
    unchanged, correction = proposed(project, model, tree)
    correction.accept()
    confirmed, correction = proposed(project, model, tree)
    correction.edit("Confirm", edits.confirm(correction.sentence, [1, 2]))
    correction.accept()
    corrected, correction = proposed(project, model, tree)
    set_lemma(correction, 1)
    set_lemma(correction, 3)
    correction.accept()
    with project.transaction() as db:
        db.execute("DELETE FROM reviews")
    found = reviews(project, project.ids())
    assert [found[id].changed for id in (unchanged, confirmed, corrected)] == [0, 0, 2]


@pytest.mark.parametrize("folder", ["format1", "format2"])
def test_a_tree_begun_under_an_earlier_format_counts_the_arc_that_was_set(folder, tmp_path):
    path = shutil.copy(
        Path(__file__).parents[1] / "project" / folder / "project.treebank", tmp_path
    )
    with Project.open(Path(path)) as project:
        (begun,) = project.ids(Filter(status=Status.IN_PROGRESS))
        Correction(project, begun).accept()
        found = reviews(project, project.ids())
        assert {id: each.changed for id, each in found.items()} == {begun: 1}
