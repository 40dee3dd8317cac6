from dataclasses import replace

import pytest

from workbench.annotation import precedents, retraining
from workbench.annotation.correcting import Correction, moved_words, reparse
from workbench.annotation.queue import Queue
from workbench.errors import WorkbenchError
from workbench.learning.training import choose_recipe
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.datasets import training_trees
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.importing import InputFile, as_entry, import_file
from workbench.treebank import edits
from workbench.treebank.io import conllu


def add(project, sentences, split):
    entries = [(None, as_entry(sentence.copy(), split)) for sentence in sentences]
    return project.commit("Import", added=entries).added


def proposed(project, id, model):
    correction = Correction(project, id)
    assert correction.wants_proposal
    correction.propose(correction.sentence, reparse(model, [correction.sentence])[0])
    return correction


def new_root(sentence):
    word = 2 if sentence.heads[0] == 0 else 1
    return word, edits.attach(sentence, word, 0)


def test_a_proposal_is_not_stored_by_looking_flagging_or_skipping(project, tree, model):
    (id,) = add(project, [tree.unparsed(keep_tags=False)], Split.POOL)
    revision = project.revision
    correction = proposed(project, id, model)
    assert correction.sentence.is_tree
    assert project.revision == revision
    correction.flag("odd")
    assert correction.sentence.is_tree
    correction.skip()
    raw = tree.unparsed(keep_tags=False)
    assert project.entry(id) == Entry(id, raw, Split.POOL, Status.SKIPPED, "odd", True)


def test_a_correction_is_locked_reparsed_around_and_undone_in_one_step(project, tree, model):
    (id,) = add(project, [tree.unparsed()], Split.POOL)
    before, correction = project.entry(id), proposed(project, id, model)
    word, edited = new_root(correction.sentence)
    correction.edit("Attach", edited, model)
    stored = project.entry(id)
    assert stored.status == Status.IN_PROGRESS
    assert stored.sentence == reparse(model, [edited])[0] != edited
    assert correction.moved
    assert word not in correction.moved
    (partial,) = training_trees(project)
    assert [n for n, head in enumerate(partial.heads, 1) if head is not None] == [word]
    project.undo()
    assert project.entry(id) == before


def test_a_changed_tag_is_reparsed_but_a_gloss_is_not(project, tree, model):
    (id,) = add(project, [tree.unparsed()], Split.POOL)
    correction = Correction(project, id)
    correction.edit("Gloss", edits.set_field(correction.sentence, 1, "MISC", "Gloss=x"), model)
    assert all(word.confidence is None for word in correction.sentence.words)
    correction.edit("Tag", edits.set_field(correction.sentence, 1, "UPOS", "X"), model)
    assert correction.sentence.words[0].upos == "X"
    assert all(word.confidence is not None for word in correction.sentence.words)


def test_an_edited_gold_tree_stays_gold_and_is_reparsed_only_on_request(project, tree, model):
    (id,) = add(project, [tree], Split.DEV)
    correction = Correction(project, id)
    word = len(tree.words)
    edited = edits.relabel(correction.sentence, word, "dislocated")
    correction.edit("Attach", edited, model)
    assert project.entry(id) == Entry(id, edited, Split.DEV, Status.ACCEPTED)
    assert correction.skip() is None
    correction.parse_again(model)
    stored = project.entry(id)
    assert stored.status == Status.IN_PROGRESS
    assert [n for n, w in enumerate(stored.sentence.words, 1) if w.checked] == [word]


def test_gold_merged_with_a_raw_sentence_is_not_gold_and_keeps_its_arcs(project, trees, model):
    first, _ = add(project, [trees[0], trees[1].unparsed()], Split.TRAIN)
    Correction(project, first).merge_with_next(model)
    (entry,) = project.entries()
    assert entry.status == Status.IN_PROGRESS
    assert entry.sentence.heads[: len(trees[0].words)] == trees[0].heads


def test_sentences_of_different_sets_are_not_merged(project, trees):
    (first,), _ = add(project, trees[:1], Split.TRAIN), add(project, trees[1:2], Split.TEST)
    with pytest.raises(WorkbenchError, match="test set"):
        Correction(project, first).merge_with_next()


def test_only_a_whole_tree_is_accepted_and_its_corrections_are_counted(project, tree, model):
    (id,) = add(project, [tree.unparsed()], Split.POOL)
    with pytest.raises(WorkbenchError, match="word 1 has no head"):
        Correction(project, id).accept()
    correction = proposed(project, id, model)
    for relation in ("first", "second"):
        correction.edit("Relabel", edits.relabel(correction.sentence, 2, relation), model)
    correction.edit("Confirm", edits.confirm(correction.sentence, [3]), model)
    correction.accept()
    assert (correction.entry.split, correction.entry.status) == (Split.TRAIN, Status.ACCEPTED)
    assert project.corrections([id]) == 1


def test_an_edit_never_overwrites_one_made_elsewhere(project, tree):
    (id,) = add(project, [tree], Split.TRAIN)
    correction = Correction(project, id)
    project.commit("Note", [replace(project.entry(id), note="theirs")])
    with pytest.raises(WorkbenchError, match="elsewhere"):
        correction.edit("Relabel", edits.relabel(correction.sentence, 1, "x"))
    assert project.entry(id).note == "theirs"


def test_a_long_sentence_gets_its_reparse_as_a_proposal(project, tree, model):
    long = tree
    while len(long.words) <= 120:
        long = edits.merge_sentences(long, tree)
    correction = Correction(project, add(project, [long], Split.POOL)[0])
    _, edited = new_root(correction.sentence)
    correction.edit("Attach", edited, model)
    assert not moved_words(correction.sentence, edited)
    assert correction.wants_proposal


def test_the_queue_resumes_where_she_left_off_and_steps_over_removed_sentences(project, trees):
    ids = add(project, trees[:4], Split.POOL)
    Correction(project, ids[1]).edit("Confirm", edits.confirm(trees[1], [1]))
    queue = Queue.of_project(project)
    project.commit("Remove", removed=[ids[2]])
    assert (queue.place, queue.neighbour(1), queue.progress()) == (1, 3, (0, 3))


def test_precedents_come_from_other_accepted_trees(project, trees):
    ids = add(project, trees, Split.TRAIN)
    add(project, trees, Split.POOL)
    own, word = next((k, t.forms.index("the") + 1) for k, t in enumerate(trees) if "the" in t.forms)
    found = precedents.of_word(project, ids[own], trees[own], word, Progress())
    others = [form.lower() for k, tree in enumerate(trees) if k != own for form in tree.forms]
    assert sum(len(each.examples) for each in found) == others.count("the")
    assert found[0].cells == ("DET", "det", "NOUN")
    alike = precedents.of_construction(project, ids[own], trees[own], word, Progress())
    assert sum(len(each.examples) for each in alike) > len(found[0].examples)


QUICK = Recipe("arc-eager", {"jackknife": False})


def retrain_if_due(project):
    due = retraining.what_is_due(project)
    if due:
        assert retraining.retrain(project, Progress()).adopted
        assert not retraining.what_is_due(project)
    return due


def test_training_follows_every_tree_at_first_and_keeps_only_its_latest_model(project, trees):
    choose_recipe(project, QUICK)
    ids = add(project, trees[:26], Split.POOL)
    assert not retrain_if_due(project)
    trained = []
    for count, id in enumerate(ids, 1):
        Correction(project, id).accept()
        trained += [count] * bool(retrain_if_due(project))
        if count == 3:
            project.models.rename(project.models.current_id, "Mine")
    assert trained == [*range(1, 21), 22, 24, 26]
    assert [(each.name == "Mine", each.trees) for each in project.models.list()] == [
        (True, 3),
        (False, 26),
    ]


def test_a_correction_of_an_accepted_tree_is_learnt(project, trees):
    choose_recipe(project, QUICK)
    correction = Correction(project, add(project, trees[:1], Split.POOL)[0])
    correction.accept()
    assert retrain_if_due(project)
    correction.edit("Relabel", edits.relabel(correction.sentence, 1, "vocative"))
    assert retrain_if_due(project)
    assert "vocative" in project.models.load(project.models.current_id).relations


def test_a_tree_accepted_during_training_is_not_missed(project, trees):
    choose_recipe(project, QUICK)
    first, *late = add(project, trees[:2], Split.POOL)
    Correction(project, first).accept()

    def accept_meanwhile(done, message):
        if done > 0.5 and late:
            Correction(project, late.pop()).accept()

    retraining.retrain(project, Progress(accept_meanwhile))
    assert project.models.current.trees == 1
    assert retrain_if_due(project) and project.models.current.trees == 2


def test_importing_borrowing_and_giving_back_each_train_at_once(project, trees, tmp_path):
    choose_recipe(project, QUICK)
    for name, part in (("a", trees[:30]), ("b", trees[30:31]), ("c", trees[32:])):
        conllu.write(tmp_path / name, part)
    import_file(project, InputFile(tmp_path / "a"), Split.TRAIN)
    assert not retrain_if_due(project), "there is nothing to propose a tree for"
    add(project, trees[31:32], Split.POOL)
    assert retrain_if_due(project)
    for name, split in (("b", Split.TRAIN), ("c", Split.BORROWED)):
        import_file(project, InputFile(tmp_path / name), split)
        assert retrain_if_due(project) == retraining.Due.IMPORTED
    project.undo()
    assert retrain_if_due(project) == retraining.Due.IMPORTED


def test_a_model_worse_on_dev_does_not_replace_the_projects(project, trees, model):
    add(project, trees[:2], Split.TRAIN)
    add(project, trees[-8:], Split.DEV)
    project.models.adopt(good := project.models.add(model, "Good", {}))
    outcome = retraining.retrain(project, Progress())
    assert not outcome.adopted
    assert [stored.id for stored in project.models.list()] == [good] == [project.models.current_id]
