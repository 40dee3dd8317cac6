"""A bulk change does what its preview showed, and no more."""

import random
from dataclasses import replace

import pytest

from workbench.annotation.correcting import Correction
from workbench.annotation.words.bulk import apply_preview, preview_change
from workbench.annotation.words.occurrences import in_trees, preview_tags
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.progress import SILENT
from workbench.project.datasets import training_trees
from workbench.project.entry import EVERYTHING, Filter, Split, Status
from workbench.project.exchange.importing import as_entry
from workbench.project.project import Project
from workbench.project.searching import search_project
from workbench.treebank.gold import mark_parsed
from workbench.treebank.io import conllu
from workbench.treebank.search.query import compile_query
from workbench.treebank.search.replace import Assignment, Replacement
from workbench.treebank.sentence import Author, Cell, Sentence, Word

NOUNS = "pattern { X [upos=NOUN] }"


@pytest.fixture(scope="module")
def model():
    trees = conllu.read(asset("sample_data/english/train.conllu"))
    return train(Recipe("arc-eager", {"epochs": 2}), trees)


@pytest.fixture
def empty(tmp_path):
    with Project.create(tmp_path / "p.treebank") as made:
        yield made


@pytest.fixture
def gold(empty, trees):
    empty.extend("Import", [as_entry(tree, Split.TRAIN) for tree in trees])
    return empty


@pytest.fixture
def parsed(empty, trees, model):
    trees = model.parse([tree.unparsed(keep_tags=False) for tree in trees])
    empty.extend("Import", [as_entry(mark_parsed(tree), Split.POOL) for tree in trees])
    return empty


def preview_of(project, text, *choices, model=None):
    query = compile_query(text)
    results = search_project(project, query, EVERYTHING, [], SILENT)
    change = Replacement(tuple(Assignment.of(query, *choice) for choice in choices))
    return preview_change(project, results.revision, results.hits, change, model, SILENT)


def cells(project):
    """Every value of every word, by sentence, word and column."""
    columns = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
    return {
        (entry.id, id, column): getattr(word, column)
        for entry in project.entries()
        for id, word in enumerate(entry.sentence.words, 1)
        for column in columns
    }


def statuses(project):
    return {entry.status for entry in project.entries()}


@pytest.mark.parametrize("has_model", [False, True])
def test_a_new_tag_leaves_trees_gold_and_changes_nothing_else(gold, model, has_model):
    before = cells(gold)
    preview = preview_of(gold, NOUNS, ("X", "upos", "VERB"), model=model if has_model else None)
    apply_preview(gold, preview, (), SILENT)
    assert cells(gold) == before | {(*row.place, "upos"): "VERB" for row in preview.rows}
    assert statuses(gold) == {Status.ACCEPTED}
    assert len(list(training_trees(gold))) == len(gold.ids())
    assert preview.outlook(()) == "Accepted trees stay accepted."
    assert preview.rows[0].remarks == ("Kept, but may not fit: FEATS Number=Plur",)


def test_the_lexicons_change_leaves_trees_gold_and_changes_nothing_else(gold, model):
    before, places = cells(gold), list(in_trees(gold, "the", SILENT))
    preview = preview_tags(gold, places, {Cell.UPOS: "VERB"}, model, SILENT)
    apply_preview(gold, preview, (), SILENT)
    assert places and statuses(gold) == {Status.ACCEPTED}
    assert cells(gold) == before | {(each.id, each.word, "upos"): "VERB" for each in places}


def test_a_models_tags_follow_just_as_the_preview_showed(parsed, model):
    before = cells(parsed)
    preview = preview_of(parsed, NOUNS, ("X", "upos", "VERB"), model=model)
    left_out = set(random.Random(1).sample([row.place for row in preview.rows], 10))
    apply_preview(parsed, preview, left_out, SILENT)
    shown = {row.place: " ".join(row.remarks) for row in preview.chosen(left_out)}
    changed = {key: value for key, value in cells(parsed).items() if value != before[key]}
    assert {key[:2] for key in changed} == shown.keys()
    followed = {key: value for key, value in changed.items() if key[2] != "upos"}
    assert followed and statuses(parsed) == {Status.AUTOMATIC}
    for (id, word, column), value in followed.items():
        assert f"{column.upper()} {value}" in shown[id, word]
        assert (
            parsed.entry(id).sentence.words[word - 1].authors[Cell[column.upper()]] == Author.MODEL
        )


def test_the_preview_shows_the_enhanced_edges_and_the_text_that_follow(empty):
    words = [
        Word("go", "go", "VERB", head=0, deprel="root", deps="0:root"),
        Word("in", "in", "ADP", head=3, deprel="case", deps="3:case"),
        Word("town", "town", "NOUN", head=1, deprel="obl", deps="1:obl:in"),
    ]
    empty.extend("Import", [as_entry(Sentence(words, ["# text = go in town"]), Split.TRAIN)])
    (row,) = preview_of(empty, "in", ("word", "form", "to"), ("word", "lemma", "to")).rows
    assert row.remarks == ("DEPS of word 3: 1:obl:in → 1:obl:to", "The sentence's text follows")
    (row,) = preview_of(empty, "town", ("word", "deprel", "obj")).rows
    assert row.remarks == ("DEPS: 1:obl:in → 1:obj",)


@pytest.mark.parametrize(("field", "value"), [("split", "* s"), ("deprel", "_")])
def test_the_preview_counts_the_trees_that_cannot_stay_gold(gold, model, field, value):
    preview = preview_of(gold, NOUNS, ("X", field, value), model=model)
    left_out = {preview.chosen(())[0].place}
    announced = {row.id for row in preview.chosen(left_out) if row.reopens}
    assert f"{len(announced)} accepted trees will be in progress" in preview.outlook(left_out)
    apply_preview(gold, preview, left_out, SILENT)
    assert set(gold.ids(Filter(status=Status.IN_PROGRESS))) == announced
    assert announced == {row.id for row in preview.chosen(left_out)}
    if field == "split":
        assert Correction(gold, min(announced)).wants_proposal


def test_a_bulk_change_is_one_step_and_makes_no_automatic_tree_gold(parsed):
    before = list(parsed.entries())
    apply_preview(parsed, preview_of(parsed, NOUNS, ("X", "deprel", "subj")), (), SILENT)
    assert preview_of(parsed, NOUNS, ("X", "deprel", "subj")).rows == []
    assert statuses(parsed) == {Status.AUTOMATIC}
    assert not any(word.checked for entry in parsed.entries() for word in entry.sentence.words)
    assert list(training_trees(parsed)) == []
    parsed.undo()
    assert list(parsed.entries()) == before


def test_a_word_that_is_left_out_gets_none_of_its_changes(gold):
    choices = ("V", "Gloss", "act"), ("S", "Lang", "en"), ("S", "split", "a b")
    preview = preview_of(gold, "pattern { V -[nsubj]-> S }", *choices)
    first = preview.rows[0].id
    left_out = {row.place for row in preview.rows if row.id != first or "Lang" in row.change.after}
    forms = gold.entry(first).sentence.forms
    apply_preview(gold, preview, left_out, SILENT)
    assert gold.undo_label == "Change Gloss, Lang, split of 1 word"
    assert (gold.entry(first).sentence.forms, statuses(gold)) == (forms, {Status.ACCEPTED})
    assert sum("Gloss=act" in str(value) for value in cells(gold).values()) == 1
    assert not any("Lang" in str(value) for value in cells(gold).values())


def test_a_head_that_needs_a_word_that_was_left_out_changes_nothing(empty):
    words = [
        Word(form, upos="X", head=head, deprel="dep")
        for form, head in zip("abc", (2, 3, 0), strict=True)
    ]
    empty.extend("Import", [as_entry(Sentence(words), Split.TRAIN)])
    text = "pattern { A [form=a]; B [form=b]; C [form=c] }"
    preview = preview_of(empty, text, ("A", "head", "C"), ("B", "head", "A"))
    with pytest.raises(WorkbenchError, match="left out"):
        apply_preview(empty, preview, {preview.rows[0].place}, SILENT)
    assert empty.undo_label == "Import"


@pytest.mark.parametrize("meanwhile", ["Delete", "Edit"])
def test_a_preview_of_a_sentence_that_has_changed_since_is_not_applied(gold, meanwhile):
    preview = preview_of(gold, NOUNS, ("X", "upos", "X"))
    entry = gold.entry(preview.rows[0].id)
    if meanwhile == "Delete":
        gold.commit(meanwhile, removed=[entry.id])
    else:
        gold.commit(meanwhile, [replace(entry, sentence=entry.sentence.unparsed())])
    with pytest.raises(WorkbenchError, match="has changed"):
        apply_preview(gold, preview, (), SILENT)
    assert gold.undo_label == meanwhile
