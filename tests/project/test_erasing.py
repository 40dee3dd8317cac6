"""Erasing for good: the bytes of the project and of its backups are searched."""

import io
import shutil
import sqlite3
import subprocess
import sys
import zipfile
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.project import backups, bin
from workbench.project.db.journal import StepKind
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.sync.syncing import sync
from workbench.project.file.identity import format_in
from workbench.project.home import folder_for, home
from workbench.project.project import Project
from workbench.project.reviews import reviews
from workbench.project.stored import returned, runs, silver, study
from workbench.treebank import edits
from workbench.treebank.io import conllu

SECRET = """# sent_id = secret
# speaker = Qwertina
# text = Zyxxel phoned Jjubiq
1	Zyxxel	zyxxel	PROPN	_	_	2	nsubj	_	Gloss=Vvorp
2	phoned	phone	VERB	_	_	0	root	_	_
3	Jjubiq	jjubiq	PROPN	_	_	2	obj	_	_

"""
WORDS = ("zyxxel", "jjubiq", "qwertina", "vvorp", "xxnote")
KILLED = """
import os, sys, pathlib
from workbench.project import archive, bin
from workbench.project.binning import erasing
from workbench.project.db.database import Database
from workbench.project.project import Project
project = Project.open(pathlib.Path(sys.argv[1]))
{} = lambda *_: os._exit(0)
bin.erase(project, bin.contents(project))
sys.exit(1)
"""


pytestmark = pytest.mark.usefixtures("own_home")


def readable(path):
    """A file's bytes, and all that its blobs unpack to."""
    yield path.read_bytes()
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type='table'").fetchall():
            for blob in (c for row in db.execute(f"SELECT * FROM {table}") for c in row):
                with suppress(zlib.error, TypeError):
                    yield zlib.decompress(blob)
                with suppress(zipfile.BadZipFile, TypeError):
                    model = zipfile.ZipFile(io.BytesIO(blob))
                    yield from map(model.read, model.namelist())


def found(project, words=WORDS):
    """Which of the words are anywhere. Every backup is restored on the way."""
    copies = [backups.restore(each, project.path) for each in backups.list_backups(project.path)]
    files = [*project.path.parent.glob("*.treebank*"), *home("backups").rglob("*.*")]
    data = b"".join(part for file in files for part in readable(file)).lower()
    for copy in copies:
        copy.unlink()
    return {word for word in words if word.encode().lower() in data}


@pytest.fixture
def secret(project, bring, trees):
    """The id of a sentence among others, with a history and backups."""
    bring(conllu.dumps(trees[:5]) + SECRET + conllu.dumps(trees[5:9]), Split.TRAIN)
    backups.back_up(project)
    project.commit("Note", [replace(project.entry(6), note="xxnote")])
    backups.back_up(project)
    return 6


def test_an_erased_sentence_is_in_no_table_and_no_backup(project, secret, trees):
    (sentence,) = conllu.loads(SECRET)
    with project.transaction() as db:
        returned.add(db, "Sana", secret, returned.Returned(1.0, "xxnote", SECRET))
        returned.put_comparison(db, "Sana", secret, returned.Adjudication(SECRET, ("Zyxxel",)))
    run = runs.add_run(project, "r", {}, {runs.Role.SEED: runs.versions_of(project, [1, secret])})
    iteration = runs.Iteration(1, {}, 2, 0, 0, [], [])
    runs.add_iteration(project, run, iteration, {runs.Role.CHECKED: {1: trees[0], 6: sentence}})
    silver.replace_all(
        project, [silver.block([(0.9, SECRET), (0.8, conllu.dump(trees[0]))])], {"threshold": 0}
    )
    study.begin_study(project, study.StudyData([sentence, trees[0]], [trees[1]]))
    project.put("dismissed suspects", ["6\tZyxxel\t0", "1\tkept\t0"])
    backups.back_up(project)
    project.commit("Delete", removed=[secret])
    others = list(project.entries())
    assert found(project) == set(WORDS)

    report = bin.erase(project, bin.contents(project))
    assert (report.items, report.backups, report.unreadable) == (1, 3, 0)
    assert not found(project)
    assert not bin.contents(project)
    assert project.undo() is None
    assert list(project.entries()) == others
    assert [len(tree.words) for tree in runs.run_trees(project, run, runs.Role.SEED).values()] == [
        len(trees[0].words),
        3,
    ]
    assert silver.confidences(project) == [0.8]
    assert study.stored_material(project).train[1].forms == trees[0].forms
    assert project.get("dismissed suspects") == ["1\tkept\t0"]
    for backup in backups.list_backups(project.path):
        with Project.open(backups.restore(backup, project.path)) as restored:
            assert list(restored.entries()) == others
            assert not bin.contents(restored)
    project.commit("Delete", removed=[1])
    project.close()
    Project.open(project.path).close()


def test_what_was_not_named_stays_in_the_bin(project, secret):
    first = project.entry(1)
    project.commit("Delete", removed=[1, secret])
    bin.erase(project, [item for item in bin.contents(project) if item.sentence_id == secret])
    bin.restore(project, bin.contents(project))
    assert project.entry(1) == first
    assert not found(project)


def test_a_replaced_tree_is_erased_while_its_sentence_lives_on(project, secret):
    entry = project.entry(secret)
    (entry.sentence,) = conllu.loads(SECRET.replace("Jjubiq", "her").replace("jjubiq", "she"))
    project.commit("Take Sana's version", [entry], kind=StepKind.FROM_COLLEAGUE)
    before = list(project.entries())
    bin.erase(project, bin.contents(project))
    assert found(project) == set(WORDS) - {"jjubiq"}
    assert list(project.entries()) == before
    assert not bin.contents(project)
    oldest = backups.list_backups(project.path)[-1]
    with Project.open(backups.restore(oldest, project.path)) as restored:
        assert list(restored.entries()) == before


@pytest.mark.parametrize("edit", ["merge", "split"])
def test_words_go_from_the_history_of_what_they_were_joined_to(project, secret, edit):
    if edit == "merge":
        Correction(project, secret - 1).merge_with_next()
        project.commit("Delete", removed=[secret - 1])
    else:
        entry = project.entry(secret)
        first, rest = (replace(entry, sentence=s) for s in edits.split_sentence(entry.sentence, 3))
        project.commit("Delete", removed=project.commit("Split", [first], [(secret, rest)]).added)
    bin.erase(project, bin.contents(project))
    assert found(project, ["zyxxel", "jjubiq"]) == (set() if edit == "merge" else {"zyxxel"})


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_words_go_from_the_proposal_that_she_corrected(project, model, fate):
    (post,) = conllu.loads(SECRET)
    project.extend("Import", [Entry(0, post.unparsed(keep_tags=False), Split.POOL, Status.RAW)])
    work = Correction(project, 1)
    work.propose(work.sentence, proposal_for(project, model, work.sentence))
    work.edit("Lemma", edits.set_field(work.sentence, 2, "LEMMA", "ring"))
    work.accept()
    backups.back_up(project)
    if fate == "deleted":
        project.commit("Delete", removed=[1])
    else:
        (theirs,) = conllu.loads(SECRET.replace("Jjubiq", "her").replace("jjubiq", "she"))
        project.commit("Take", [replace(work.entry, sentence=theirs)], kind=StepKind.FROM_COLLEAGUE)
    bin.erase(project, bin.contents(project))
    assert found(project, ["jjubiq"]) == set()
    if fate == "replaced":
        assert reviews(project, [1])[1].changed


def test_the_twin_of_an_erased_wording_of_a_test_tree_stays_out_of_train(project, bring):
    bring(SECRET, Split.TEST)
    entry = project.entry(1)
    (entry.sentence,) = conllu.loads(SECRET.replace("Jjubiq", "her"))
    project.commit("Take Sana's version", [entry], kind=StepKind.FROM_COLLEAGUE)
    bin.erase(project, bin.contents(project))
    twin = replace(entry, sentence=conllu.loads(SECRET)[0], split=Split.POOL, status=Status.RAW)
    (id,) = project.extend("Import", [twin]).ids
    project.commit("Accept", [replace(project.entry(id), status=Status.ACCEPTED)])
    assert project.entry(id).split == Split.POOL


def test_a_model_that_learnt_the_words_is_named_and_can_be_dropped_later(project, secret, trees):
    recipe = Recipe("arc-eager")
    project.models.add(train(recipe, [each.sentence for each in project.entries()]), "knows", {})
    project.models.add(train(recipe, trees[:5]), "innocent", {})
    backups.back_up(project)
    project.commit("Delete", removed=[secret])
    assert list(bin.models_that_learnt(project, bin.contents(project)).values()) == ["knows"]
    assert bin.erase(project, bin.contents(project)).models_kept == ["knows"]
    assert "zyxxel" in found(project)
    assert bin.erase(project, [], drop_models=True).models_dropped == ["knows"]
    assert not found(project)
    assert project.models.current.name == "innocent"


def test_a_model_still_knows_a_sentence_whose_learnt_wording_was_erased(project, secret):
    id = project.models.add(
        train(Recipe("arc-eager"), [e.sentence for e in project.entries()]), "m", {}
    )
    entry = project.entry(secret)
    (entry.sentence,) = conllu.loads(SECRET.replace("phoned", "rang"))
    project.commit("Take Sana's version", [entry], kind=StepKind.FROM_COLLEAGUE)
    assert not project.models.load(id).has_learnt(entry.sentence)
    bin.erase(project, bin.contents(project))
    assert project.models.load(id).has_learnt(entry.sentence)


def test_the_next_sync_still_takes_an_erased_sentence_out_of_the_folder(project, tmp_path, trees):
    file = tmp_path / "folder" / "xx-ud-train.conllu"
    file.parent.mkdir()
    file.write_bytes((conllu.dumps(trees[:3]) + SECRET + conllu.dumps(trees[3:6])).encode())
    sync(project, file.parent)
    project.commit("Delete", removed=[4])
    assert bin.erase(project, bin.contents(project)).in_folder == 1
    assert not found(project)
    sync(project, file.parent)
    assert file.read_text(encoding="utf-8") == conllu.dumps(trees[:6])
    assert not found(project)


def test_a_change_that_waits_in_the_folder_is_erased_too(project, tmp_path, trees):
    file = tmp_path / "folder" / "xx-ud-train.conllu"
    file.parent.mkdir()
    for lemma in ("phone", "ring", "call"):
        file.write_text(conllu.dumps(trees[:5]) + SECRET.replace("\tphone\t", f"\t{lemma}\t"))
        if lemma == "call":
            project.commit("Delete", removed=[6])
        sync(project, file.parent)
    assert project.query("SELECT 1 FROM conflicts WHERE instr(theirs, 'Zyxxel')")
    bin.erase(project, bin.contents(project))
    assert not found(project)


@pytest.mark.parametrize("old", [1, 2])
def test_backups_of_older_formats_are_erased_from_and_still_restore(tmp_path, old):
    path = Path(shutil.copy(Path(__file__).parent / f"format{old}" / "project.treebank", tmp_path))
    if old == 1:
        folder_for("backups", path).mkdir(parents=True)
        shutil.copy(path, folder_for("backups", path) / "2020-01-02 03.04.05.000000.treebank")
    with Project.open(path) as project:
        entry = max(project.entries(), key=lambda each: len(each.sentence.text))
        earlier = bin.contents(project)
        project.commit("Delete", removed=[entry.id])
        assert found(project, [entry.sentence.text])
        bin.erase(project, [item for item in bin.contents(project) if item not in earlier])
        assert not found(project, [entry.sentence.text])
        assert len(backups.list_backups(path)) == 3 - old
        for backup in backups.list_backups(path):
            with Project.open(backups.restore(backup, path), read_only=True) as restored:
                assert list(restored.entries()) == list(project.entries())


def test_an_old_backup_with_nothing_to_erase_keeps_its_format(tmp_path):
    path = Path(shutil.copy(Path(__file__).parent / "format2" / "project.treebank", tmp_path))
    with Project.open(path) as project:
        entry = replace(project.entry(project.ids()[0]), sentence=conllu.loads(SECRET)[0])
        project.commit("Delete", removed=project.extend("Import", [entry]).ids)
        bin.erase(project, bin.contents(project)[:1])
    assert format_in(backups.restore(backups.list_backups(path)[0], path).read_bytes()) == 2


@pytest.mark.parametrize(
    "at", ["archive._drop_unused", "erasing.journal.sweep", "Database.compact"]
)
def test_a_killed_erasure_is_finished_or_can_be_repeated(project, secret, at):
    project.commit("Delete", removed=[secret])
    others = list(project.entries())
    project.close()
    subprocess.run([sys.executable, "-c", KILLED.format(at), project.path], check=True)
    with Project.open(project.path) as again:
        items = bin.contents(again)
        assert bool(items) == (at != "Database.compact")
        if items:
            bin.erase(again, items)
        assert list(again.entries()) == others
        assert not found(again)


def test_text_in_free_pages_goes_too(project, secret):
    with project.transaction() as db:
        db.execute("PRAGMA secure_delete = OFF")
        project.put("scratch", SECRET * 500)
    project.put("scratch", "")
    backups.back_up(project)
    project.commit("Delete", removed=[secret])
    bin.erase(project, bin.contents(project))
    assert not found(project)
