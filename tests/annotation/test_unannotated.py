"""A column that a project does not annotate is neither proposed nor counted."""

import pytest

from workbench.annotation.correcting import Correction, proposal_for, reparse
from workbench.annotation.warmup import starter
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.learning.evaluation import GoldSet, Start, score_model
from workbench.learning.training import export_model, import_model
from workbench.models.recipe import Recipe
from workbench.models.storage import load_model
from workbench.models.training import train
from workbench.progress import SILENT
from workbench.project.columns import set_unannotated
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.exporting import set_sentences
from workbench.project.project import Project
from workbench.project.reviews import reviews
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank import edits
from workbench.treebank.doubt import rated_cells
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import DictionaryEntry, Misspelling, SavedRule
from workbench.treebank.sentence import Cell
from workbench.treebank.unannotated import OPTIONAL, filled_columns


@pytest.fixture(scope="module")
def model():
    trees = conllu.read(asset("sample_data/english/train.conllu"))
    for word in (word for tree in trees for word in tree.words):
        word.xpos = word.upos.lower()
    return train(Recipe("arc-eager"), trees)


def bound(project, model):
    return model.knowing(project.knowledge.current())


def add(project, entry):
    return project.commit("Import", added=[(None, entry)]).added[0]


def stored_proposal(project, model, tree):
    (parsed,) = reparse(model, [tree.unparsed(keep_tags=False)])
    return add(project, Entry(0, parsed, Split.POOL, Status.AUTOMATIC))


@pytest.mark.parametrize("cell", OPTIONAL)
def test_a_model_leaves_only_that_column_empty_and_parses_as_before(project, model, tree, cell):
    raw = tree.unparsed(keep_tags=False)
    (whole,) = model.parse([raw])
    assert cell in filled_columns([whole])
    set_unannotated(project, [cell])
    model = bound(project, model)
    (parsed,) = model.parse([raw])
    for word in whole.words:
        word.clear([cell])
    assert parsed == whole
    assert cell not in filled_columns(model.tag([raw]))
    assert not any(cell in rated_cells(word) for word in parsed.words)
    offered = [each[:4] for each in model.analyses(raw, 3, 9)]
    assert len(set(offered)) == len(offered) > 1
    assert {each[cell - 1] for each in offered} == {"_"}


@pytest.mark.parametrize("is_trained", [True, False])
def test_no_fact_or_earlier_correction_fills_it(project, model, is_trained):
    model = model if is_trained else starter()
    (example,) = model.parse(model.tokenize(["Cats sleep 😀"]))
    example.words[2].lemma, example.words[2].feats = "😀", "Polarity=Pos"
    correction = Correction(project, add(project, as_entry(example, Split.POOL)))
    correction.accept()
    facts = [
        DictionaryEntry("dogs", "dog", "NOUN", "Number=Plur"),
        Misspelling("barck", "bark"),
        SavedRule("Mark", "rewrite", "pattern { W [form=dogs] }", "W.xpos = NNS"),
    ]
    project.commit("State", stated=facts)
    (raw,) = model.tokenize(["dogs barck 😎"])
    assert filled_columns([proposal_for(project, bound(project, model), raw)]) == set(OPTIONAL)
    set_unannotated(project, OPTIONAL)
    proposal = proposal_for(project, bound(project, model), raw)
    assert {(w.lemma, w.xpos, w.feats) for w in proposal.words} == {("_", "_", "_")}
    assert "CorrectForm=bark" in proposal.words[1].misc


def test_a_stored_proposal_loses_the_guesses_but_not_what_she_gave(project, model, tree):
    correction = Correction(project, stored_proposal(project, model, tree))
    correction.edit("XPOS", edits.set_field(correction.sentence, 1, "XPOS", "mine"), model)
    correction.edit("Typo", edits.mark_typo(correction.sentence, 2, "right"), model)
    set_unannotated(project, [Cell.XPOS, Cell.FEATS])
    (exported,) = set_sentences(project, "pool")
    shown = Correction(project, correction.entry.id).sentence
    correction.accept()  # It was opened before the columns were switched off.
    for each in (exported, shown, correction.entry.sentence):
        assert [word.xpos for word in each.words if word.xpos != "_"] == ["mine"]
        assert [word.feats for word in each.words if word.feats != "_"] == ["Typo=Yes"]


def test_a_column_that_is_switched_on_again_is_proposed_for_the_open_tree(project, model, tree):
    set_unannotated(project, [Cell.XPOS])
    correction = Correction(project, stored_proposal(project, model, tree))
    correction.edit("Tag", edits.set_field(correction.sentence, 1, "UPOS", "X"), None)
    assert Cell.XPOS not in filled_columns([correction.entry.sentence])
    set_unannotated(project, [])
    correction.outdate_proposal()
    assert correction.wants_proposal
    assert Cell.XPOS in filled_columns([proposal_for(project, model, correction.sentence)])


def test_a_gold_tree_keeps_its_values_and_stays_gold_through_a_new_tag(project, model, trees):
    ids = [add(project, as_entry(each.copy(), Split.TRAIN)) for each in trees[:10]]
    set_unannotated(project, OPTIONAL)
    correction = Correction(project, ids[0])
    word = next(n for n, row in enumerate(trees[0].words, 1) if row.upos != "VERB")
    edited = edits.set_field(correction.sentence, word, "UPOS", "VERB")
    correction.edit("Tag", edited, bound(project, model))
    assert correction.is_gold
    assert correction.entry.sentence == edited


@pytest.mark.parametrize("when", ["before", "midway", "after"])
def test_changes_there_are_not_counted_whenever_it_is_switched_off(project, model, tree, when):
    def switch(now):
        if now == when:
            set_unannotated(project, [Cell.XPOS])

    id = stored_proposal(project, model, tree)
    switch("before")
    correction = Correction(project, id)
    correction.edit("XPOS", edits.set_field(correction.sentence, 1, "XPOS", "mine"))
    switch("midway")
    correction = Correction(project, id)
    correction.edit("Lemma", edits.set_field(correction.sentence, 2, "LEMMA", "mine"))
    correction.accept()
    switch("after")
    assert reviews(project, [id])[id].changed == 1
    set_unannotated(project, [])
    assert reviews(project, [id])[id].changed == (2 if when == "after" else 1)


def test_an_empty_column_makes_no_words_to_fix(project, model, trees):
    gold = [tree.copy() for tree in trees[:15]]
    for tree in gold:
        tree.words[0].form += "x"  # The model is scored only on sentences that it has not learnt.
        tree.set_comment("text", None)
    gold[0].words[1].deprel = "odd"

    def to_fix(model):
        return to_fix_per_100(score_model(model, GoldSet(gold, Start.WORDS)).evaluation)

    set_unannotated(project, [Cell.LEMMA, Cell.FEATS])
    assert 0 < to_fix(bound(project, model)) < to_fix(model)


def test_an_exported_model_carries_the_choice(project, model, tree, tmp_path):
    id = project.models.add(model, "Mine", {})
    set_unannotated(project, [Cell.XPOS])
    export_model(project, id, tmp_path / "m.model")
    parsed = load_model(tmp_path / "m.model").parse([tree.unparsed(keep_tags=False)])
    assert filled_columns(parsed) == {Cell.LEMMA, Cell.FEATS}
    with Project.create(tmp_path / "other.treebank") as other:
        _, said = import_model(other, tmp_path / "m.model", SILENT)
        assert other.knowledge.unannotated() == {Cell.XPOS}
        assert "XPOS" in said


def test_a_tree_cannot_do_without_its_other_columns(project):
    with pytest.raises(WorkbenchError, match="UPOS"):
        set_unannotated(project, [Cell.XPOS, Cell.UPOS])
    assert not project.knowledge.unannotated()
