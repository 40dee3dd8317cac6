import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.project.backups import copy_project
from workbench.project.db.database import DamagedProject
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.team import accepting, comparing, dealing, returning, settling
from workbench.project.project import Project
from workbench.project.stored import returned
from workbench.treebank import edits, gold
from workbench.treebank.io import conllu


@pytest.fixture
def project(tmp_path, trees):
    entries = [Entry(0, tree.copy(), Split.TRAIN, Status.ACCEPTED) for tree in trees[:8]]
    entries.append(Entry(0, trees[8].copy(), Split.POOL, Status.AUTOMATIC))
    with Project.create(tmp_path / "p.treebank") as made:
        made.commit("Import", added=[(None, entry) for entry in entries])
        yield made


def corpus(project):
    return conllu.dumps([entry.sentence for entry in project.entries()])


def test_a_batch_is_bare_and_never_holds_a_models_tree(project, tmp_path):
    path = tmp_path / "batch.conllu"
    assert len(dealing.export_batch(project, Filter(), path, 3, False)) == 3
    assert {(w.head, w.upos) for s in conllu.read(path) for w in s.words} == {(None, "_")}
    dealing.export_batch(project, Filter(), path, None, True)
    assert [sentence.is_tree for sentence in conllu.read(path)] == [True] * 8 + [False]


def test_differences_are_settled_one_by_one_and_agreement_stays(project, trees):
    before = corpus(project)
    trees[0].words[0].deprel, trees[1].words[0].upos = "dep", "X"
    returning.import_version(project, "Sana", trees[:10])
    assert corpus(project) == before
    review = comparing.review(project, "Sana")
    assert review.agreement.scores.right_arcs == review.agreement.scores.words - 1
    assert 0.9 < review.agreement.tag_kappa < 1
    arc, tag = review.differences
    settling.take_theirs(project, "Sana", arc)
    settling.settle(project, review, tag, theirs=False)
    after = comparing.review(project, "Sana")
    assert (after.differences, after.agreement) == ([], review.agreement)
    assert project.entry(arc.entry.id).sentence.words[0].deprel == "dep"
    with pytest.raises(WorkbenchError, match="changed meanwhile"):
        settling.take_theirs(project, "Sana", arc)
    project.undo()
    assert corpus(project) == before
    settling.reopen(project, "Sana")
    assert len(comparing.review(project, "Sana").differences) == 2


def test_taking_any_arc_leaves_a_tree_of_arcs_that_a_person_made(project, trees):
    chance = random.Random(0)
    for _ in range(25):
        theirs = trees[0]
        for _ in range(6):
            word, head = chance.sample(range(len(theirs.words) + 1), 2)
            theirs = edits.attach(theirs, word or head, head if word else 0)
        returning.import_version(project, "Sana", [theirs])
        while differences := comparing.review(project, "Sana").differences:
            chosen = chance.choice(differences)
            settling.take_theirs(project, "Sana", chosen)
            now = project.entry(chosen.entry.id).sentence
            assert now.is_tree
            assert now.heads[chosen.word - 1] == theirs.heads[chosen.word - 1]
            versions = zip(now.heads, chosen.entry.sentence.heads, theirs.heads, strict=True)
            assert all(head in given for head, *given in versions)


def test_a_tree_that_only_they_made_is_accepted_when_asked_and_is_no_agreement(project, trees):
    returning.import_version(project, "Sana", [trees[8]])
    (id,) = comparing.review(project, "Sana").undisputed
    assert project.entry(id).status == Status.AUTOMATIC
    accepting.accept_theirs(project, "Sana", [id])
    assert (project.entry(id).split, project.entry(id).status) == (Split.TRAIN, Status.ACCEPTED)
    assert comparing.review(project, "Sana").agreement.sentences == 0


def test_other_words_are_one_difference(project, trees):
    theirs = edits.merge_words(trees[0], 1)
    returning.import_version(project, "Sana", [theirs])
    review = comparing.review(project, "Sana")
    assert review.split_otherwise == 1
    settling.take_theirs(project, "Sana", *review.differences)
    assert project.entry(project.ids()[0]).sentence.forms == theirs.forms


def test_a_models_trees_are_no_colleagues(project, trees):
    gold.mark(trees[0])
    with pytest.raises(WorkbenchError, match="is finished"):
        returning.import_version(project, "Sana", [trees[0], trees[1].unparsed()])
    assert returned.annotators(project) == []


def relabel(project, id, relation, status=Status.ACCEPTED):
    entry = project.entry(id)
    entry.sentence.words[0].deprel, entry.status = relation, status
    project.commit("Edit", [entry])


def test_settling_in_the_editor_does_not_move_the_agreement(project, trees):
    trees[0].words[0].deprel = trees[8].words[0].deprel = "dep"
    returning.import_version(project, "Sana", trees[:9])
    relabel(project, 9, "list")
    first = comparing.review(project, "Sana").agreement
    assert (first.sentences, first.scores.words - first.scores.right_arcs) == (9, 2)
    relabel(project, 1, "dep")
    relabel(project, 9, "dep")
    assert comparing.review(project, "Sana").differences == []
    relabel(project, 2, "dep", Status.IN_PROGRESS)
    project.commit("Delete", removed=[1])
    assert comparing.review(project, "Sana").agreement == first


def test_returning_a_file_again_keeps_the_first_trees(project, trees):
    trees[0].words[0].deprel = "dep"
    for _ in range(2):
        returning.import_version(project, "Sana", trees[:2])
    first = comparing.review(project, "Sana")
    trees[0].words[0].deprel = "list"
    assert "1 sentence" in returning.import_version(project, "Sana", trees[:2])[-1]
    again = comparing.review(project, "Sana")
    assert again.agreement == first.agreement
    assert [each.theirs.split()[0] for each in again.differences] == ["list"]
    assert [len(each) for each in returned.versions(project, "Sana").values()] == [2, 1]


def test_a_sentence_respelt_after_the_batch_went_out_is_still_found(project, tmp_path):
    dealing.export_batch(project, Filter(ids=[2]), tmp_path / "batch", None, True)
    entry = project.entry(2)
    entry.sentence.words[0].form = "respelt"
    project.commit("Retype", [entry])
    returning.import_version(project, "Sana", conllu.read(tmp_path / "batch"))
    assert [each.entry.id for each in comparing.review(project, "Sana").differences] == [2]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE returned_trees SET conllu = replace(conllu, 'root', 'toor')",
        "UPDATE comparisons SET own = replace(own, 'root', 'toor')",
    ],
)
def test_damage_to_a_colleagues_tree_is_noticed(project, trees, damage, tmp_path):
    returning.import_version(project, "Sana", trees[:1])
    with project.transaction() as db:
        db.execute(damage)
    with pytest.raises(DamagedProject):
        comparing.review(project, "Sana")
    with pytest.raises(DamagedProject):
        copy_project(project, tmp_path / "copy.treebank")


def test_colleagues_of_format_1_keep_their_trees_and_what_was_settled(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[2] / "format1" / "project.treebank", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        found = db.execute(
            "SELECT sentence, conllu FROM corpus JOIN versions ON versions.id = version"
            " WHERE corpus.status = 'accepted' LIMIT 3"
        )
        (edited, text), (taken, same), (adopted, theirs) = found
        other = text.replace("\tPUNCT\t", "\tX\t", 1)
        word = [w.upos for w in conllu.loads(other)[0].words].index("X") + 1
        copies = {
            edited: {"theirs": other, "mine": None, "kept": [f"{word}\tUPOS\tPUNCT\tX"]},
            taken: {"theirs": same, "mine": same.replace("\troot\t", "\tdep\t"), "kept": []},
            adopted: {"theirs": theirs, "mine": "", "kept": []},
        }
        db.execute(
            "INSERT INTO preferences VALUES ('colleagues', ?)", [json.dumps({"ثنا": copies})]
        )
    with Project.open(path) as project:
        review = comparing.review(project, "ثنا")
        scores = review.agreement.scores
        assert (review.agreement.sentences, scores.words - scores.right_arcs) == (2, 1)
        assert (review.differences, project.get("colleagues")) == ([], None)
        settling.reopen(project, "ثنا")
        assert [each.word for each in comparing.review(project, "ثنا").differences] == [word]
