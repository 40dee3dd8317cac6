from dataclasses import replace

import pytest

from workbench.errors import WorkbenchError
from workbench.project import backups, bin
from workbench.project.db.database import DamagedProject
from workbench.project.entry import Split
from workbench.project.exchange.document import Document
from workbench.project.exchange.facts import import_facts
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import (
    DictionaryEntry,
    Knowledge,
    Misspelling,
    SavedRule,
)

TEH = Misspelling("teh", "the")
SECRET = DictionaryEntry("Zarqaish", "Zarqaish", "PROPN")


def known(project):
    return set(project.knowledge.current())


def test_a_fact_from_dev_or_its_repeat_is_not_scored_with_even_once_edited(project, bring, trees):
    bring(trees[:2], Split.DEV)
    bring([trees[1], trees[2]], Split.POOL, "pool.conllu")
    dev, _, repeat, other = project.ids()
    facts = [Misspelling(form, "the") for form in ("teh", "hte", "th")]
    for fact, id in zip(facts, (dev, repeat, other), strict=True):
        project.commit("State", stated=[fact], prompted_by=id)
    project.commit("Edit", stated=[edited := Misspelling("teh", "ten")], withdrawn=[facts[0]])
    assert project.knowledge.prompted_by(edited) == dev
    assert list(project.knowledge.without_held_out()) == [facts[2]]
    project.commit("Move", [replace(project.entry(other), split=Split.TEST)])
    assert not list(project.knowledge.without_held_out())
    assert len(known(project)) == 3


def test_a_step_of_facts_alone_is_undone_redone_swept_and_backed_up(project, tmp_path):
    project.commit("State", stated=[TEH])
    project.commit("State more", stated=[SECRET])
    assert project.undo().label == "State more"
    project.redo()
    assert known(project) == {TEH, SECRET}
    project.undo()
    project.commit("Other", stated=[other := Misspelling("adn", "and")])
    restored = backups.restore(backups.back_up(project), project.path, tmp_path / "r.treebank")
    project.close()
    for path in (project.path, restored):
        with Project.open(path) as again:
            assert known(again) == {TEH, other}


def test_facts_of_a_transaction_that_failed_are_forgotten(project):
    def fail():
        with project.transaction():
            project.commit("State", stated=[TEH])
            assert known(project) == {TEH}
            raise WorkbenchError("No.")

    with pytest.raises(WorkbenchError):
        fail()
    project.commit("State", stated=[other := Misspelling("adn", "and")])
    assert known(project) == {other}


def test_a_damaged_fact_is_noticed_on_opening(project):
    project.commit("State", stated=[SECRET])
    project.close()
    project.path.write_bytes(project.path.read_bytes().replace(b"Zarqaish", b"Zarqaisx"))
    with pytest.raises(DamagedProject):
        Project.open(project.path)


def test_a_plain_files_facts_need_no_saving_and_outlive_its_change(tmp_path, trees):
    conllu.write(path := tmp_path / "plain.conllu", trees[:2])
    document = Document.open(path)
    document.project.commit("State", stated=[TEH, SECRET])
    document.project.commit("Remove", withdrawn=[SECRET])
    assert not document.modified
    document.close()
    conllu.write(path, trees[:3])
    for _ in range(2):
        document = Document.open(path)
        assert (len(document.project.ids()), known(document.project)) == (3, {TEH})
        document.close()


def test_the_bin_has_what_was_removed_or_imported_over_but_not_what_was_edited(
    project, bring, trees, tmp_path
):
    bring(trees[:1], Split.DEV)
    project.commit("State", stated=[Misspelling("teh", "ten"), SECRET], prompted_by=1)
    project.commit("Edit", stated=[TEH], withdrawn=[Misspelling("teh", "ten")])
    assert not bin.binned_facts(project)
    project.commit("Remove", withdrawn=[SECRET])
    (path := tmp_path / "new.csv").write_text("form,correct\nteh,tea\n")
    assert import_facts(project, path, "spellings").notes == [
        "Replaced, and kept in the bin: 1 spelling (teh)."
    ]
    items = bin.binned_facts(project)
    assert [(item.facts, item.fate) for item in items] == [
        ([TEH], "replaced"),
        ([SECRET], "deleted"),
    ]
    assert bin.restore(project, [], items).label == "Put back 1 spelling and 1 dictionary entry"
    assert known(project) == {TEH, SECRET}
    assert not list(project.knowledge.without_held_out())
    assert [item.facts for item in bin.binned_facts(project)] == [[Misspelling("teh", "tea")]]


def test_erasing_a_fact_reaches_its_history_its_labels_models_and_backups(project, model, tmp_path):
    earlier = SECRET._replace(upos="NOUN")
    project.commit("Add Zarqaish", stated=[earlier])
    project.commit("Edit Zarqaish", stated=[SECRET, TEH], withdrawn=[earlier])
    project.models.add(model.knowing(Knowledge().with_facts([SECRET])), "Model", {})
    backups.back_up(project)
    project.commit("Remove Zarqaish", withdrawn=[SECRET])
    report = bin.erase(project, [], facts=bin.binned_facts(project))
    assert (report.items, report.backups, report.models_kept) == (1, 1, [])
    assert (known(project), bin.binned_facts(project)) == ({TEH}, [])
    (backup,) = backups.list_backups(project.path)
    restored = backups.restore(backup, project.path, tmp_path / "r.treebank")
    assert b"Zarqaish" not in project.path.read_bytes() + restored.read_bytes()
    project.undo()
    assert (known(project), project.undo_label) == (set(), None)


def test_erasing_a_sentence_takes_it_out_of_a_rules_examples(project, bring, trees):
    bring(trees[:2], Split.TRAIN)
    rule = SavedRule("R", "search", "pattern { X [] }", examples=conllu.dumps(trees[:2]))
    project.commit("State", stated=[rule])
    project.commit("State", stated=[TEH], prompted_by=1)
    project.commit("Delete", removed=[1])
    report = bin.erase(project, bin.contents(project))
    assert known(project) == {TEH, rule._replace(examples=conllu.dumps(trees[1:2]))}
    assert trees[0].text.encode() not in project.path.read_bytes()
    assert report.facts_kept == 1
