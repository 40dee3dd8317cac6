import random
import threading
from dataclasses import replace

import pytest

from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence, Word


def post(text, split=Split.POOL, status=Status.RAW):
    return Entry(0, Sentence([Word(form) for form in text.split()]), split, status)


def texts(project, **conditions):
    return [entry.sentence.text for entry in project.entries(Filter(**conditions))]


def test_everything_about_an_entry_survives_a_restart(project, bring, trees):
    bring(trees[:3], Split.POOL)
    entry = project.entry(2)
    entry.status, entry.note, entry.flagged = Status.IN_PROGRESS, "پوچھنا '); --\n\n\0", True
    entry.sentence.words[0].checked = True
    entry.sentence.words[1].confidence = 0.125
    entry.sentence.words[1].form = "a\0b\u2028c"
    project.commit("Edit", [entry])
    project.put("language", {"code": "ur"})
    project.close()
    with Project.open(project.path) as again:
        assert again.entry(2) == entry
        assert again.get("language") == {"code": "ur"}
        assert [version.label for version in again.history(2)] == ["Import in.conllu", "Edit"]
        assert again.undo().ids == [2]
    with Project.open(project.path) as again:
        assert again.entry(2).sentence == trees[1]
        assert (again.undo_label, again.redo_label) == ("Import in.conllu", "Edit")
        again.redo()
        assert again.entry(2) == entry


@pytest.mark.parametrize("seed", range(3))
def test_random_steps_undo_and_redo_like_a_list(project, seed):
    dice = random.Random(seed)
    states, now = [[]], 0
    for step in range(120):
        entries = list(project.entries())
        action = dice.choice(["import", "change", "insert", "remove", "undo", "undo", "redo"])
        expected = list(states[now])
        if action == "undo":
            assert bool(project.undo()) == (now > 0)
            now = max(now - 1, 0)
        elif action == "redo":
            assert bool(project.redo()) == (now < len(states) - 1)
            now = min(now + 1, len(states) - 1)
        else:
            new = [f"a{step}", f"b{step}"]
            place = dice.randrange(len(entries) or 1)
            if action == "import" or not entries:
                project.extend("Import", map(post, new))
                expected += new
            elif action == "change":
                entries[place].sentence = post(new[0]).sentence
                project.commit("Change", [entries[place]])
                expected[place] = new[0]
            elif action == "insert":
                project.commit("Insert", added=[(entries[place].id, post(text)) for text in new])
                expected[place + 1 : place + 1] = new
            else:
                project.commit("Remove", removed=[entries[place].id])
                del expected[place]
            states[now + 1 :], now = [expected], now + 1
        assert texts(project) == states[now]
        assert project.counts().total() == len(states[now])
    project.close()
    with Project.open(project.path) as again:
        while again.undo():
            now -= 1
            assert texts(again) == states[now]
        assert now == 0


def test_filters_and_counts(project):
    flagged = post("کتاب 100%", Split.DEV, Status.SKIPPED)
    flagged.flagged = True
    project.extend("Import", [post("Straße here"), flagged, post("x", Split.TRAIN)])
    assert texts(project, text="STRASSE") == ["Straße here"]
    assert texts(project, text="%") == texts(project, text="كتاب") == ["کتاب 100%"]
    assert project.ids(Filter(flagged=True)) == project.ids(Filter(status=Status.SKIPPED)) == [2]
    assert project.ids(Filter(split=[Split.TRAIN, Split.POOL], ids=[3, 2, 1])) == [1, 3]
    assert project.ids(Filter(ids=[])) == []
    assert project.counts(words=True)[Split.POOL, Status.RAW] == 2


@pytest.mark.parametrize("form", ["a\tb", "a\nb", "", "\ud800"])
def test_a_sentence_that_could_not_be_read_again_is_not_saved(project, form):
    project.extend("Import", [post("fine")])
    entry = project.entry(1)
    entry.sentence.words[0].form = form
    with pytest.raises(WorkbenchError, match="cannot be saved"):
        project.commit("Edit", [entry])
    assert texts(project) == ["fine"]


def test_a_step_that_fails_midway_changes_nothing_and_tells_no_one(project):
    project.extend("Import", [post("one")])
    heard = []
    project.listen(heard.append)
    entry = project.entry(1)
    entry.note = "changed"
    with pytest.raises(WorkbenchError, match="Sentence 9"):
        project.commit("Edit", [entry], removed=[9])
    with pytest.raises(ZeroDivisionError), project.transaction():
        project.commit("Edit", [entry])
        raise ZeroDivisionError
    assert (project.entry(1).note, project.undo_label, heard) == ("", "Import", [])
    change = project.commit("Edit", [entry])
    assert heard == [change]


def test_an_edit_during_an_import_neither_waits_nor_is_lost(project):
    project.extend("Import", [post("first")])
    halfway, edited = threading.Event(), threading.Event()

    def slowly():
        for number in range(2000):
            if number == 1500:
                halfway.set()
                edited.wait(20)
            yield post("a b c d e f g h")

    importing = threading.Thread(target=project.extend, args=("Big", slowly()))
    importing.start()
    halfway.wait(20)
    change = project.commit("Split", added=[(1, post("second"))])
    assert texts(project) == ["first", "second"]
    edited.set()
    importing.join()
    assert project.counts().total() == 2002
    assert project.undo().label == "Big"
    assert project.ids() == [1, *change.added]


def test_reads_see_the_last_commit_while_another_thread_writes(project):
    project.extend("Import", [post("old")])
    seen = []
    with project.transaction():
        project.commit("Remove", removed=[1])
        reader = threading.Thread(target=lambda: seen.extend(texts(project)))
        reader.start()
        reader.join(20)
        assert (seen, texts(project)) == (["old"], [])


def test_corrections_add_up_for_each_accepted_tree(project, bring, trees):
    bring(trees[:2], Split.POOL)
    entry = project.entry(1)
    project.commit("Attach", [entry], corrections=2)
    project.commit("Attach", [entry], corrections=5)
    project.undo()
    project.commit("Attach", [project.entry(2)], corrections=7)
    entry.status = Status.ACCEPTED
    project.commit("Accept", [entry], corrections=1)
    assert project.corrections([1]) == 3
    assert [each.id for each in project.acceptances()] == [1]
    assert project.entry(1).split == Split.TRAIN


def test_models_are_stored_adopted_and_removed(project, model, trees):
    id = project.models.add(model, "First", {"LAS": 50.0})
    project.models.adopt(id)
    (stored,) = project.models.list()
    assert (stored.name, stored.recipe, stored.scores) == ("First", model.recipe, {"LAS": 50.0})
    assert project.models.load(project.models.current_id).parse(trees) == model.parse(trees)
    project.models.remove(id)
    assert project.models.current_id is None
    with pytest.raises(WorkbenchError, match="not in the project"):
        project.models.adopt(id)


def test_sentences_keep_their_document_and_steps_their_author(project, bring):
    word = "1\tx\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    heads = ["# newdoc id = a\n# sent_id = 1\n", "# sent_id = 2\n", "# newdoc\n"]
    bring("".join(head + word for head in heads), Split.POOL)
    bring(word.replace("x", "y"), Split.POOL)
    second = project.entry(2)
    second.sentence.set_comment("sent_id", "two")
    me, project.author = project.author, "ثنا"
    project.commit("Edit", [second], added=[(2, project.entry(4))], removed=[1])
    named = "SELECT sent_id, document FROM corpus ORDER BY anchor, rank"
    assert project.query(named) == [("two", "a"), (None, "a"), (None, "#3"), (None, None)]
    assert project.query("SELECT author FROM steps ORDER BY id") == [(me,), (me,), ("ثنا",)]
    project.undo()
    assert project.query(named)[:2] == [("1", "a"), ("2", "a")]


def test_undo_takes_back_a_step_that_changed_one_sentence_twice(project):
    (id,) = project.commit("Add", added=[(None, post("first"))]).ids
    project.commit("Retype", [replace(post(text), id=id) for text in ("second", "third")])
    project.undo()
    assert texts(project) == ["first"]
    project.redo()
    assert texts(project) == ["third"]
