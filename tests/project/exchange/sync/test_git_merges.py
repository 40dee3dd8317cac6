"""Git merges lines. What the project takes from it has to be a merge of words."""

import pytest

from tests.project.exchange.sync.users import TRAIN, needs_git, tree, trees
from workbench.project import bin
from workbench.project.entry import Split, Status
from workbench.project.exchange.sync.conflicts import Reason
from workbench.treebank import edits
from workbench.treebank.io import conllu

pytestmark = needs_git

FORMS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
HEADS = [2, 0, 2, 2, 2, 2, 2, 9, 2, 9]
LONG = "# sent_id = long\n" + "".join(
    f"{id}\t{form}\t{form}\tX\t_\t_\t{head}\t{'dep' if head else 'root'}\t_\t_\n"
    for id, (form, head) in enumerate(zip(FORMS, HEADS, strict=True), 1)
)


@pytest.fixture
def both(ana, ben):
    ana.write(LONG + "\n" + trees(*"abcd"))
    ana.save_and_commit()
    ben.git("pull", "-q", ana.folder, "main")
    ben.sync()
    return ana, ben


def arcs(sentence):
    return {w.form: (w.lemma, w.head and sentence.forms[w.head - 1]) for w in sentence.words}


def assert_merged(user, gone, **changes):
    wanted = arcs(conllu.loads(LONG)[0]) | changes
    del wanted[gone]
    assert arcs(user.entry("long").sentence) == arcs(conllu.loads(user.read())[0]) == wanted


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("deletes", [0, 1])
def test_no_head_changes_under_markers(both, deletes, style):
    ana, ben = both
    both[deletes].change("long", lambda each: edits.delete_word(each, 6))
    both[1 - deletes].edit("long", 8, lemma="late")
    both[1 - deletes].edit("long", 1, head=9)
    for user in both:
        user.save_and_commit()
    pull = ("-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", ben.folder, "main")
    assert ana.git(*pull, check=False).returncode
    assert not ana.waiting()
    assert_merged(ana, "six", eight=("late", "nine"), one=("one", "nine"))


@pytest.mark.parametrize("head", [9, 10])
@pytest.mark.parametrize("how", ["--no-rebase", "--rebase", "--no-commit", "stash"])
def test_a_stale_head_in_a_merge_that_git_calls_clean_is_put_right(both, how, head):
    ana, ben = both
    ana.change("long", lambda each: edits.delete_word(each, 6))
    ben.edit("long", 1, head=head)
    ben.save_and_commit()
    if how == "stash":
        ana.sync()
        ana.git("stash")
        ana.git("pull", "--ff-only", ben.folder, "main")
        ana.sync(write=False)
        ana.git("stash", "pop")
    else:
        ana.save_and_commit()
        ana.git("pull", "--no-rebase", how, "--no-edit", ben.folder, "main")
    for _ in range(2):
        assert not ana.sync(write=False).conflicts
    assert not ana.waiting()
    assert_merged(ana, "six", one=("one", FORMS[head - 1]))
    ana.assert_in_step()


def test_a_clean_merge_with_an_arc_to_a_deleted_word_waits(both):
    ana, ben = both
    ana.change("long", lambda each: edits.delete_word(each, 6))
    ben.edit("long", 1, head=6)
    for user in both:
        user.save_and_commit()
    ana.git("pull", "--no-rebase", "--no-edit", ben.folder, "main")
    for _ in range(2):
        assert ana.waiting() == {"long": Reason.CLASHES}
    ana.keep("mine")
    assert not ana.waiting()
    assert_merged(ana, "six")


def test_two_sentences_that_were_added_under_one_id_are_both_kept(ana, ben):
    ana.add(tree("5", "sleeping"), Split.TRAIN, Status.ACCEPTED)
    ben.add(tree("5", "sleeking"), Split.TRAIN, Status.ACCEPTED)
    ana.save_and_commit()
    ben.save_and_commit()
    ana.git("pull", "--no-rebase", ben.folder, "main", check=False)
    assert not ana.waiting()
    (renamed,) = set(ana.names()) - set("abcdxy5")
    assert ana.read() == trees(*"abcd") + tree("5", "sleeking") + tree(renamed, "sleeping")
    assert not bin.contents(ana.project)
    ana.assert_in_step()


def test_a_colleagues_sentence_does_not_fall_into_her_new_document(ana, ben):
    ana.write(trees(*"abcd") + "# newdoc id = hers\n" + tree("new"))
    ana.sync()
    ana.git("stash")
    ben.add(tree("his"), Split.TRAIN, Status.ACCEPTED)
    ben.save_and_commit()
    ana.git("pull", "--ff-only", ben.folder, "main")
    ana.git("stash", "pop", check=False)
    assert not ana.waiting()
    assert ana.read() == trees(*"abcd", "his") + "# newdoc id = hers\n" + tree("new")


def test_an_edit_follows_a_tree_that_she_accepted_out_of_the_pool(ana, ben):
    ana.write(trees("p", "q"), "pool.conllu")
    ana.git("add", ".")
    ana.save_and_commit()
    ben.git("pull", "-q", ana.folder, "main")
    ben.write(trees("p", "q").replace("obj\t_\t_", "obj\t_\tGloss=it", 1), "pool.conllu")
    ben.git("commit", "-qam", "Gloss")
    ana.accept("p")
    ana.save_and_commit()
    assert ana.git("pull", "--no-rebase", ben.folder, "main", check=False).returncode
    assert not ana.waiting() and ana.word("p", 3).misc == "Gloss=it"
    assert ana.read("pool.conllu") == tree("q") and "Gloss=it" in ana.read()


@pytest.mark.parametrize("side", ["mine", "theirs"])
@pytest.mark.parametrize("settles_early", [False, True])
def test_choosing_whose_words_keeps_the_other_edits_of_both(both, side, settles_early):
    ana, ben = both
    ana.change("long", lambda each: edits.delete_word(each, 6))
    ana.edit("long", 3, lemma="hers")
    ben.edit("long", 6, lemma="lost")
    ben.edit("long", 10, lemma="his", head=8)
    ben.save_and_commit()
    ana.sync()
    ana.git("stash")
    ana.git("pull", "--ff-only", ben.folder, "main")
    assert ana.sync(write=False).conflicts
    if settles_early:
        ana.keep(side)
    ana.git("stash", "pop", check=False)
    for _ in range(2):
        assert all(each.outcome(ana.project)[1] for each in ana.sync().conflicts)
        # What she chose before the pop is hers by now.
        ana.keep("mine" if settles_early else side)
    assert not ana.waiting()
    found = arcs(conllu.loads(ana.read())[0])
    assert (found["three"], found["ten"]) == (("hers", "two"), ("his", "eight"))
    assert found.get("six") == (None if side == "mine" else ("lost", "two"))


def test_edits_made_during_a_merge_are_kept(both):
    ana, ben = both
    for user, lemma in ((ana, "ana"), (ben, "ben")):
        user.edit("b", lemma=lemma)
        user.save_and_commit()
    ana.git("pull", "--no-rebase", ben.folder, "main", check=False)
    for name in ("BASE", "LOCAL", "REMOTE", "BACKUP"):
        ana.write(ana.read(), TRAIN.replace(".", f"_{name}_77."))
    ana.outside("d", "see", "by hand")
    ana.edit("c", lemma="saved")
    ana.project.commit("Delete", removed=[ana.entry("a").id])
    for _ in range(2):
        assert ana.waiting() == {"b": Reason.CLASHES}
    ana.keep("theirs")
    ana.sync()
    wanted = [("b", "we\twe", "we\tben"), ("c", "we\twe", "we\tsaved"), ("d", "see", "by hand")]
    assert ana.read() == LONG + "\n" + "".join(tree(n).replace(a, b) for n, a, b in wanted)


def test_markers_that_were_committed_are_still_merged_from_git(both):
    ana, ben = both
    ana.change("long", lambda each: edits.delete_word(each, 6))
    ben.edit("long", 8, lemma="late")
    for user in both:
        user.save_and_commit()
    ana.git("pull", "--no-rebase", ben.folder, "main", check=False)
    ana.git("commit", "-qam", "Merge")
    assert not ana.waiting()
    assert_merged(ana, "six", eight=("late", "nine"))
