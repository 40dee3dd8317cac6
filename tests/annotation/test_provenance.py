import random
import shutil
import sqlite3
from pathlib import Path

import pytest

from workbench.annotation.correcting import Correction, reparse
from workbench.errors import WorkbenchError
from workbench.models.recipe import Recipe
from workbench.models.storage import load_model, model_bytes, model_from_bytes
from workbench.models.tagger import templates
from workbench.models.training import train
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.exporting import export_set
from workbench.project.exchange.importing import InputFile, as_entry, import_file
from workbench.project.project import Project
from workbench.treebank import edits, gold, provenance
from workbench.treebank.io import conllu
from workbench.treebank.sentence import FIELDS, OPEN, TAGS, Author, Cell

FORMAT_1 = Path(__file__).parents[1] / "project" / "format1"
ENHANCED = """\
1\tShe\tshe\tPRON\t_\t_\t2\tnsubj\t2:nsubj\t_
2\tsat\tsit\tVERB\t_\t_\t0\troot\t0:root\t_
3\tin\tin\tADP\t_\t_\t4\tcase\t4:case\t_
4\tRome\tRome\tPROPN\t_\t_\t2\tobl\t2:obl:in\t_

"""


def opened(project, sentence, split):
    (id,) = project.commit("Import", added=[(None, as_entry(sentence.copy(), split))]).added
    return Correction(project, id)


def authors(sentence):
    return [word.authors for word in sentence.words]


def test_a_model_changes_only_its_own_cells_and_a_second_parse_changes_nothing(trees, model):
    rng = random.Random(0)
    for tree in trees[:40]:
        for word in tree.words:
            word.authors = "t" + "".join(rng.choices("ptme", k=6))
        (parsed,) = reparse(model, [tree])
        assert parsed.is_tree and not provenance.is_made_up(parsed)
        for old, new in zip(tree.words, parsed.words, strict=True):
            for cell in Cell:
                was, now = getattr(old, FIELDS[cell]), getattr(new, FIELDS[cell])
                # A word cannot keep the root's relation when it is not the root, nor the reverse.
                forced = cell == Cell.DEPREL and (was == "root") != (new.head == 0)
                if old.authors[cell] in OPEN:
                    assert new.authors[cell] == Author.MODEL
                elif was != "_" and not forced:
                    assert (now, new.authors[cell]) == (was, old.authors[cell])
        assert reparse(model, [parsed]) == [parsed]


def test_confidence_stays_through_storing_and_reparsing(project, trees, tree):
    model = train(Recipe(), trees[:10])
    correction = opened(project, tree.unparsed(keep_tags=False), Split.POOL)
    (proposal,) = reparse(model, [correction.sentence])
    rated = [word.confidences[cell] for word in proposal.words for cell in (*TAGS, Cell.DEPREL)]
    assert all(0 <= each <= 1 for each in rated) and min(rated) < 0.9
    for _ in range(2):
        correction.parse_again(model)
        assert project.entry(correction.entry.id).sentence == proposal


def test_the_models_cells_follow_a_corrected_tag_and_are_not_learnt(project, trees, tree, model):
    correction = opened(project, tree.unparsed(keep_tags=False), Split.POOL)
    correction.parse_again(model)
    number = next(n for n, w in enumerate(correction.sentence.words, 1) if w.upos == "VERB")
    edited = edits.set_field(correction.sentence, number, "UPOS", "NOUN")
    correction.edit("Tag", edits.confirm(edited, [1]), model)
    word = correction.sentence.words[number - 1]
    assert word.feats in {w.feats for t in trees for w in t.words if w.upos == "NOUN"}
    (partial,) = datasets.training_trees(project)
    assert [w.upos for w in partial.words if w.upos != "_"] == ["NOUN"]
    assert {(w.lemma, w.feats) for w in partial.words} == {("_", "_")}
    learnt = train(Recipe("arc-eager"), [*trees, *[partial] * 5])
    (tagged,) = learnt.tag([partial])
    assert tagged.words[number - 1].feats != "_"


def test_another_tools_tree_is_reparsed_only_on_request(project, tree, model):
    for word in tree.words:
        word.deprel = "odd" if word.head else "root"
    correction = opened(project, tree, Split.POOL)
    correction.edit("Confirm", edits.confirm(correction.sentence, [2]), model)
    assert conllu.dump(correction.sentence) == conllu.dump(tree)
    correction.parse_again(model)
    assert [n for n, w in enumerate(correction.sentence.words, 1) if w.deprel == "odd"] == [2]


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        lambda s: edits.split_word(s, 4, ["Ro", "me"]),
        lambda s: edits.insert_word(s, 1, "then"),
        lambda s: edits.merge_words(s, 3),
        lambda s: edits.delete_word(s, 4),
        lambda s: edits.attach(s, 4, 0),
        lambda s: edits.attach(s, 4, 3, "obj"),
    ],
)
def test_an_edit_that_makes_up_a_cell_ends_gold(project, model, edit, with_model):
    correction = opened(project, conllu.loads(ENHANCED)[0], Split.TEST)
    correction.edit("Edit", edit(correction.sentence), model if with_model else None)
    assert correction.left_gold and not datasets.gold_trees(project, Split.TEST)
    assert provenance.is_made_up(correction.sentence) != with_model


def test_neither_half_of_a_cut_tree_stays_gold_with_a_made_up_arc(project):
    opened(project, conllu.loads(ENHANCED)[0], Split.TRAIN).split(3)
    assert [entry.status for entry in project.entries()] == [Status.ACCEPTED, Status.IN_PROGRESS]


def test_a_made_up_cell_is_never_stored_as_gold(project):
    entry = opened(project, conllu.loads(ENHANCED)[0], Split.TRAIN).entry
    entry.sentence = edits.insert_word(entry.sentence, 1, "then")
    project.commit("Edit", [entry])
    assert project.entry(entry.id).status == Status.IN_PROGRESS


def test_a_new_word_must_be_annotated_before_its_tree_is_accepted(project):
    correction = opened(project, conllu.loads(ENHANCED)[0], Split.TRAIN)
    correction.edit("Split", edits.split_word(correction.sentence, 4, ["Ro", "me"]))
    for column, value, missing in (("UPOS", "X", "UPOS"), ("DEPREL", "flat", "relation")):
        with pytest.raises(WorkbenchError, match=f"{missing} of word 5"):
            correction.accept()
        correction.edit("Edit", edits.set_field(correction.sentence, 5, column, value))
    correction.accept()
    assert set(authors(datasets.gold_trees(project, Split.TRAIN)[0])) == {"ppppppp"}


def test_a_word_counts_as_one_correction_across_splits_and_retyping(project):
    correction = opened(project, conllu.loads(ENHANCED)[0], Split.POOL)
    for edit in (
        lambda s: edits.relabel(s, 4, "obj"),
        lambda s: edits.split_word(s, 1, ["S", "he"]),
        lambda s: edits.set_field(s, 5, "FORM", "Roma"),
        lambda s: edits.relabel(s, 5, "iobj"),
        lambda s: edits.merge_words(s, 1),
        lambda s: edits.relabel(s, 4, "obl"),
    ):
        correction.edit("Edit", edit(correction.sentence))
    correction.accept()
    assert project.corrections(project.ids()) == 1


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda s: edits.detach(s, 4), "_"),
        (lambda s: edits.attach(edits.detach(s, 4), 4, 1, "nmod"), "1:nmod"),
        (lambda s: edits.attach(s, 4, 1), "1:obl:in"),
        (lambda s: edits.set_field(s, 3, "FORM", "Near"), "2:obl:near"),
        (lambda s: edits.set_field(s, 3, "LEMMA", "at"), "2:obl:at"),
        (lambda s: edits.set_field(s, 3, "UPOS", "X"), "2:obl:in"),
        (lambda s: edits.attach(s, 3, 2, "compound"), "2:obl"),
        (lambda s: edits.delete_word(s, 3), "2:obl"),
    ],
)
def test_deps_follow_the_arc_and_its_preposition(edit, expected):
    assert edit(conllu.loads(ENHANCED)[0]).words[-1].deps == expected


def test_parsing_drops_an_enhanced_graph_only_if_it_no_longer_fits(model):
    (fitting,) = model.parse(conllu.loads(ENHANCED), keep_heads=True)
    assert conllu.dump(fitting) == ENHANCED
    (changed,) = model.parse(conllu.loads(ENHANCED.replace("nsubj", "odd")))
    assert {word.deps for word in changed.words} == {"_"}


def test_authors_survive_a_trip_through_a_file(project, tree, model, tmp_path):
    correction = opened(project, tree.unparsed(keep_tags=False), Split.POOL)
    correction.parse_again(model)
    edited = edits.set_field(edits.confirm(correction.sentence, [1]), 2, "LEMMA", "x")
    correction.edit("Edit", edited, model)
    export_set(project, "pool", tmp_path / "pool.conllu")
    with Project.create(tmp_path / "otown.treebank") as other:
        import_file(other, InputFile(tmp_path / "pool.conllu"), Split.POOL)
        (entry,) = other.entries()
    assert authors(entry.sentence) == authors(correction.sentence)
    assert authors(entry.sentence)[:3] == ["tmmmmpp", "tpmmmmm", "tmmmmmm"]


@pytest.mark.parametrize("cells", [None, "", "ppppppp", "ppppppp*9999", "nonsense*4"])
def test_a_marked_tree_whose_authors_do_not_fit_has_the_models_arcs(cells):
    (sentence,) = conllu.loads(ENHANCED)
    sentence.words[0].checked = True
    gold.mark(sentence)
    sentence.set_comment(provenance.CELLS, cells)
    entry = as_entry(conllu.loads(conllu.dump(sentence))[0], Split.TRAIN)
    assert authors(entry.sentence) == ["tttttpp", "tttttmm", "tttttmm", "tttttmm"]


def test_the_authors_of_a_format_1_project_are_read_from_its_history(tmp_path):
    with Project.open(Path(shutil.copy(FORMAT_1 / "project.treebank", tmp_path))) as project:
        (entry,) = project.entries(Filter(flagged=True))
        assert entry.sentence.words[0].checked and entry.sentence.words[1].confidence < 1
        assert authors(entry.sentence)[1] == "tmmmmmm"
        accepted = datasets.gold_trees(project, Split.DEV)
        assert {each for tree in accepted for each in authors(tree)} == {"ppppppp"}


def test_the_upgrade_does_not_hide_damage(tmp_path):
    path = Path(shutil.copy(FORMAT_1 / "project.treebank", tmp_path))
    with sqlite3.connect(path) as db:
        db.execute("UPDATE versions SET conllu = replace(conllu, 'root', 'toor') WHERE id = 3")
    db.close()
    with pytest.raises(WorkbenchError, match="damaged"), Project.open(path) as project:
        list(project.entries())


def test_a_stored_model_keeps_its_templates_when_the_defaults_change(model, trees, monkeypatch):
    raw = [tree.unparsed(keep_tags=False) for tree in trees[:20]]
    data, old = model_bytes(model), FORMAT_1 / "default.model"
    before = model.parse(raw), load_model(old).parse(raw)
    bare = templates.Features(["bias"], ["bias"], [])
    for name, value in (("WORDS", bare), ("TREE", bare), ("ENTRIES", ["word"])):
        monkeypatch.setattr(templates, name, value)
    assert train(model.recipe, trees).parse(raw) != before[0]
    assert (model_from_bytes(data, "m").parse(raw), load_model(old).parse(raw)) == before
