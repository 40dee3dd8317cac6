"""What comes in by itself, and what waits for the user."""

import pytest

from tests.project.exchange.sync.users import DEV, TRAIN, needs_git, tree, trees
from workbench.project import bin
from workbench.project.entry import Split, Status
from workbench.project.exchange.sync.conflicts import Reason
from workbench.treebank import edits, gold
from workbench.treebank.io import conllu


def sentence(name, text):
    rows = [
        f"{id}\t{form}\t{form}\tX\t_\t_\t{int(id > 1)}\t{'dep' if id > 1 else 'root'}\t_\t_\n"
        for id, form in enumerate(text.split(), 1)
    ]
    return f"# sent_id = {name}\n# text = {text}\n{''.join(rows)}\n"


@needs_git
@pytest.mark.usefixtures("ben")
@pytest.mark.parametrize("away", [("stash",), ("checkout", ".")])
def test_git_putting_her_work_aside_takes_nothing_from_the_project(ana, away):
    ana.add(tree("new"))
    ana.accept("new")
    ana.edit("a", 3, lemma="mine")
    ana.change("b", lambda each: edits.delete_word(each, 4))
    ana.project.commit("Delete", removed=[ana.entry("c").id])
    ana.sync()
    saved, entries = ana.read(), list(ana.project.entries())
    history = ana.project.history(ana.entry("new").id)
    ana.git(*away)
    assert ana.waiting() == {
        "new": Reason.REMOVES,
        "a": Reason.REPLACES,
        "b": Reason.REPLACES,
        "c": Reason.RETURNS,
    }
    assert list(ana.project.entries()) == entries and ana.read() == trees(*"abcd")
    if away == ("stash",):
        ana.git("stash", "pop")
    else:
        ana.keep("mine")
    assert not ana.waiting() and ana.read() == saved
    assert ana.project.history(ana.entry("new").id) == history


def test_a_colleague_may_add_to_her_tree_but_not_overrule_it(ana):
    ana.add(tree("new"))
    ana.accept("new")
    ana.sync()
    ana.outside("new", "obj\t_\t_", "obj\t_\tGloss=it")
    assert not ana.waiting() and ana.word("new", 3).misc == "Gloss=it"
    ana.outside("new", "NOUN", "PROPN")
    assert ana.waiting() == {"new": Reason.REPLACES}
    ana.keep("theirs")
    ana.outside("new", "PROPN", "X")
    assert not ana.waiting() and ana.word("new", 3).upos == "X"


def test_her_cell_is_still_hers_after_the_words_are_renumbered(ana):
    ana.edit("a", 4, lemma="mine")
    ana.sync()
    first, *rest = conllu.loads(ana.read())
    ana.write(conllu.dumps([edits.delete_word(first, 1), *rest]))
    assert not ana.waiting()
    ana.outside("a", "mine", "theirs")
    assert ana.waiting() and ana.clashes() == [("a", "3", "LEMMA")]


@pytest.mark.parametrize("mark", [{"note": "ask Sana"}, {"flagged": True}])
def test_a_sentence_with_her_note_is_not_deleted(ana, mark):
    entry = ana.entry("b")
    for name, value in mark.items():
        setattr(entry, name, value)
    ana.project.commit("Note", [entry])
    ana.sync()
    ana.write(trees("a", "d"))
    assert ana.waiting() == {"b": Reason.REMOVES}
    assert ana.names(Split.TRAIN) == ["a", "b", "d"] and ana.entry("b") == entry


@pytest.mark.parametrize("kept", [0, 20, 36])
def test_a_file_that_was_cut_short_removes_nothing(user, kept):
    ana, names = user("ana"), [f"t{number}x" for number in range(40)]
    ana.write(trees(*names))
    ana.sync()
    ana.write(trees(*names[:kept]))
    assert ana.waiting() == dict.fromkeys(names[kept:], Reason.REMOVES)
    ana.keep("mine")
    ana.sync()
    assert ana.read() == trees(*names)


def test_a_file_that_ends_inside_a_sentence_does_not_shorten_it(ana):
    whole = ana.read()
    ana.write(whole[: whole.index("4\t", whole.index("= c"))].rpartition("\n")[0] + "\n")
    assert ana.waiting() == {"c": Reason.CUT_OFF, "d": Reason.REMOVES}
    ana.keep("mine")
    ana.sync()
    assert ana.read() == whole


def test_what_the_folder_removed_comes_back_with_its_history(ana):
    ana.edit("b", split=Split.DEV)
    id, length = ana.entry("b").id, len(ana.project.history(ana.entry("b").id))
    ana.write(trees("a", "c", "d"))
    assert not ana.waiting() and "b" not in ana.names()
    ana.write(trees(*"abcd"))
    assert ana.sync().taken.revived == 1
    assert (ana.entry("b").id, ana.entry("b").split) == (id, Split.DEV)
    assert len(ana.project.history(id)) > length
    ana.assert_in_step()


def test_going_back_and_forth_stores_each_text_once(user):
    ana = user("ana")
    states = [trees(*"abcdefghijkl"), trees(*"abcdefghijk").replace("see", "seen")]

    def stored():
        return ana.project.query("SELECT sum(length(conllu)) FROM versions")

    for turn in range(6):
        ana.write(states[turn % 2])
        assert not ana.waiting()
        assert conllu.dumps([each.sentence for each in ana.project.entries()]) == states[turn % 2]
        if turn == 1:
            size = stored()
    assert stored() == size


@pytest.mark.parametrize("name", ["unchecked.conllu", "more-train.conllu"])
def test_renaming_the_pool_makes_no_gold(ana, name):
    ana.write(trees("p", "q"), "pool.conllu")
    ana.sync()
    (ana.folder / "pool.conllu").rename(ana.folder / name)
    asked = {"p": Reason.MAKES_GOLD, "q": Reason.MAKES_GOLD} if "train" in name else {}
    assert ana.waiting() == asked
    ana.write(trees("p", "q", "r").replace("see", "parsed"), name)
    assert ana.waiting() == asked and sorted(ana.gold()) == list("abcdxy")
    (ana.folder / name).rename(ana.folder / "pool.conllu")
    assert not ana.waiting() and ana.names(Split.POOL) == list("pqr")


@pytest.mark.parametrize("side", ["mine", "theirs"])
def test_a_models_tree_that_lost_its_mark_waits(ana, side):
    (marked,) = conllu.loads(tree("m"))
    gold.mark(marked)
    ana.write(trees(*"abcd") + conllu.dump(marked))
    ana.sync()
    ana.write(trees(*"abcdm"))
    assert ana.waiting() == {"m": Reason.MAKES_GOLD}
    ana.keep(side)
    ana.assert_in_step()
    assert (ana.entry("m").status == Status.ACCEPTED) == (side == "theirs")


def test_her_edit_does_not_land_on_another_sentence_with_the_same_id(ana):
    ana.write(trees(*"abcd") + sentence("5", "The cows sleep today ."))
    ana.sync()
    ana.edit("5", 2, lemma="cow")
    ana.write(other := trees(*"abcd") + sentence("5", "The cows moo today ."))
    assert ana.waiting() == {"5": Reason.UNSURE} and ana.read() == other
    ana.keep("both")
    assert not ana.waiting()
    found = {each.text: each.words[1].lemma for each in conllu.loads(ana.read())[4:]}
    assert found == {"The cows sleep today .": "cow", "The cows moo today .": "cows"}


def test_an_id_that_is_used_again_for_other_words_names_a_new_sentence(ana):
    ana.edit("b", lemma="mine")
    ana.write(tree("a") + sentence("b", "Nothing like it at all") + trees("c", "d"))
    assert ana.waiting() == {"b": Reason.REMOVES} and "mine" not in ana.read()


def test_a_tree_filed_as_test_is_no_longer_learnt_and_none_leaves_test_unasked(ana):
    ana.write(trees("a", "b", "c", "y"))
    ana.write(trees("x", "d"), DEV)
    assert ana.waiting() == {"y": Reason.MOVES}
    assert sorted(ana.names(Split.DEV)) == list("dxy")
    ana.keep("mine")
    ana.assert_in_step()
    assert "= y" in ana.read(TRAIN)


def test_an_unfinished_change_is_not_called_saved(ana):
    ana.edit("a", lemma="mine", status=Status.IN_PROGRESS)
    assert ana.sync().summary == "Not saved until you accept them: 1 sentence in progress."


def test_what_she_put_back_is_not_removed_again_unasked(ana):
    ana.write(without := trees("a", "c", "d"))
    ana.sync()
    bin.restore(ana.project, bin.contents(ana.project))
    ana.sync()
    assert ana.read() == trees(*"abcd")
    ana.write(without)
    assert ana.waiting() == {"b": Reason.REMOVES}


def test_a_tree_that_comes_in_broken_is_named(ana):
    ana.outside("b", "\t2\tnsubj", "\t1\tnsubj")
    assert ana.sync().notes == ["With a cycle or several roots, so not trained on: b."]
