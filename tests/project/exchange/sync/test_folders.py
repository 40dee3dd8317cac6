"""Folders as people really keep them: their layout, stray copies, faults and stand-ins."""

import shutil

import pytest

from tests.project.exchange.sync.users import DEV, TRAIN, tree, trees
from workbench.errors import FileFaults
from workbench.project import datasets, privacy
from workbench.project.entry import Split, Status
from workbench.project.exchange import exporting
from workbench.project.exchange.sync.conflicts import Reason
from workbench.treebank.anonymise import anonymise
from workbench.treebank.io import conllu

TEST = "en_x-ud-test.conllu"


def listed(user):
    return sorted(path.name for path in user.folder.iterdir())


def test_a_treebank_filed_wholly_as_test_teaches_and_keeps_its_file(user):
    ana = user("ana")
    ana.write(trees(*"abcd"), TEST)
    assert "wholly as test" in ana.sync().notes[0]
    assert len(datasets.training_trees(ana.project)) == 4
    ana.edit("b", split=Split.DEV)
    ana.add(tree("e"), Split.DEV, Status.ACCEPTED)
    ana.add(tree("f"), Split.TRAIN, Status.ACCEPTED)
    ana.sync()
    assert listed(ana) == [TEST] and ana.read(TEST) == trees(*"abcdef")
    ana.write(trees(*"abcdefg"), TEST)
    assert not ana.waiting()
    assert (ana.names(Split.DEV), ana.names(Split.TRAIN)) == (list("be"), list("acdfg"))


def test_a_test_file_beside_her_own_training_trees_stays_test(user):
    ana = user("ana")
    ana.add(tree("own"), Split.TRAIN, Status.ACCEPTED)
    ana.write(trees("a", "b"), TEST)
    ana.sync()
    assert ana.names(Split.TEST) == ["a", "b"] and ana.read(TRAIN) == tree("own")


def test_renaming_train_to_test_for_a_release_changes_no_set(user):
    ana = user("ana")
    ana.write(trees("a", "b"))
    ana.sync()
    (ana.folder / TRAIN).rename(ana.folder / TEST)
    ana.assert_in_step()
    assert ana.names(Split.TRAIN) == ["a", "b"]


def test_keeping_trees_aside_leaves_each_recording_whole(user):
    ana = user("ana")
    for name in ("one", "two"):
        ana.write(trees(f"{name}a", f"{name}b"), f"{name}.conllu")
    ana.sync()
    ana.edit("onea", split=Split.DEV)
    ana.assert_in_step()
    ana.edit("onea", lemma="mine")
    ana.sync()
    assert listed(ana) == ["one.conllu", "two.conllu"] and "mine" in ana.read("one.conllu")


def test_a_lost_file_is_written_again_under_its_own_name(user):
    ana = user("ana")
    for name in ("one", "two"):
        ana.write(trees(f"{name}a", f"{name}b"), f"{name}.conllu")
    ana.sync()
    (ana.folder / "one.conllu").unlink()
    assert set(ana.waiting().values()) == {Reason.REMOVES}
    ana.keep("mine")
    ana.sync()
    assert ana.read("one.conllu") == trees("onea", "oneb")


@pytest.mark.parametrize("first_sync", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "en_x-ud-train (Sana's conflicted copy 2026-01-02).conllu",
        "en_x-ud-train_BASE_4242.conllu",
        "en_x-ud-train - Copy.conllu",
        "a.conllu",
        "documents/train.conllu",
    ],
)
def test_a_stray_copy_is_left_out(user, name, first_sync):
    ana = user("ana")
    ana.write(trees(*"abcd"))
    if not first_sync:
        ana.sync()
    (ana.folder / "documents").mkdir()
    ana.write(copy := ana.read(), name)
    ana.outside("a", "see", "newer")
    assert name in ana.sync().notes[0]
    assert ana.names() == list("abcd") and ana.word("a", 2).lemma == "newer"
    ana.edit("b", lemma="mine")
    ana.sync()
    assert "mine" in ana.read() and ana.read(name) == copy


def test_the_sources_of_generated_files_are_left_out(user, shared):
    ana = user("ana")
    shutil.copytree(shared / "faults/sync_sources", ana.folder, dirs_exist_ok=True)
    ana.sync(write=False)
    assert (ana.names(Split.TRAIN), ana.names(Split.TEST)) == (["a1", "a2"], ["b1"])


def test_two_speakers_who_say_the_same_are_no_copies(user):
    ana = user("ana")
    for speaker in "AB":
        text = trees("1", "2").replace("# text", f"# speaker_id = {speaker}\n# text")
        ana.write(text, f"{speaker}.conllu")
    ana.sync()
    assert ana.names() == ["1", "2", "1", "2"]


def test_an_empty_cell_is_read_and_repaired_only_when_asked(user):
    ana = user("ana")
    ana.write(text := trees("a", "b").replace("thing", "").replace("advmod\t_\t_", "advmod\t_\t"))
    report = ana.sync()
    assert (report.repairable, ana.read(), ana.word("a", 3).lemma) == (2, text, "_")
    assert ana.sync(repair=True).repairable == 0
    assert ana.read() == trees("a", "b").replace("thing", "_")
    ana.assert_in_step()


def test_a_faulty_sentence_can_wait_while_the_others_are_synced(ana):
    ana.edit("a", lemma="mine")
    ana.edit("c", 3, lemma="kept")
    ana.outside("c", "\t2\tnsubj", "\t9\tnsubj")
    with pytest.raises(FileFaults, match="line 17: HEAD 9"):
        ana.sync()
    for skip in (True, False):
        assert "line 17" in ana.sync(skip_faults=skip).notes[0]
    assert "mine" in ana.read() and "\t9\t" in ana.read() and ana.names(Split.TRAIN) == list("abcd")
    ana.outside("c", "\t9\tnsubj", "\t2\tnsubj")
    assert not ana.waiting() and "kept" in ana.read()


def post(name, handle):
    link = "https://example.org/a/very/long/address/that/outweighs/the/words"
    text = tree(name, link).replace(link[::-1], "here").replace("we saw", f"{handle} saw")
    return text.replace("\twe\twe", f"\t{handle}\t{handle}").replace(
        "# text", f"# username = {handle[1:]}\n# text"
    )


def assert_nothing_private(user):
    for path in user.folder.glob("*.conllu"):
        text = path.read_text(encoding="utf-8")
        assert not [each for each in ("sana", "zqxali", "example.org") if each in text]


def test_an_anonymised_folder_gets_no_names_and_takes_none_away(user):
    ana = user("ana")
    ana.add(post("a", "@sana"), Split.TRAIN, Status.ACCEPTED)
    ana.write(published := conllu.dumps([anonymise(ana.entry("a").sentence)]))
    assert not ana.waiting() and ana.read() == published and privacy.is_private(ana.project)
    ana.add(post("b", "@zqxali"), Split.TRAIN, Status.ACCEPTED)
    ana.add(post("c", "@sana"), Split.TRAIN, Status.ACCEPTED)
    ana.edit("a", 2, lemma="mine")
    ana.outside("a", "PRON", "PROPN")
    assert not ana.waiting()
    assert_nothing_private(ana)
    first, second, third = (each.forms[0] for each in conllu.loads(ana.read()))
    assert first == third != second and "mine" in ana.read()
    assert (ana.word("a", 1).form, ana.word("a", 1).upos) == ("@sana", "PROPN")
    assert ana.entry("a").sentence.comment("username") == "sana"
    ana.assert_in_step()


def test_exporting_anonymised_into_the_folder_keeps_her_originals(user):
    ana = user("ana")
    ana.write(post("a", "@sana") + post("b", "@zqxali"))
    ana.sync()
    before = list(ana.project.entries())
    style = exporting.ExportOptions(anonymise=True)
    exporting.export_set(ana.project, Split.TRAIN, ana.folder / TRAIN, style=style)
    assert not ana.waiting() and list(ana.project.entries()) == before
    ana.edit("a", 2, lemma="mine")
    ana.sync()
    assert_nothing_private(ana)


def test_a_folder_that_others_anonymised_makes_the_project_private(ana):
    ana.write(conllu.dumps([anonymise(conllu.loads(post("p", "@other"))[0])]), DEV)
    ana.add(post("q", "@sana"), Split.TRAIN, Status.ACCEPTED)
    assert "now private" in " ".join(ana.sync().notes)
    assert_nothing_private(ana)
    assert len({each.forms[0] for f in (TRAIN, DEV) for each in conllu.loads(ana.read(f))}) == 3


def test_the_word_url_makes_no_folder_anonymised(user):
    ana = user("ana")
    ana.write(trees("a", "b") + tree("c", "URL"))
    ana.sync()
    assert not privacy.is_private(ana.project)


def test_unchecked_trees_do_not_come_in_again_from_part_of_a_copy(ana):
    ana.write(trees("p", "q", "r"), "pool.conllu")
    ana.sync()
    ana.write(trees("p", "new", "newer"), "more-train.conllu")
    assert "in another file too" in ana.sync().notes[0]
    assert sorted(ana.gold()) == ["a", "b", "c", "d", "new", "newer", "x", "y"]


def test_trees_that_a_colleague_made_of_the_pool_are_no_copy_of_it(ana):
    ana.write(conllu.dumps([t.unparsed() for t in conllu.loads(trees("p", "q"))]), "pool.conllu")
    ana.sync()
    ana.write(trees("p", "q"), "more-train.conllu")
    assert not ana.waiting() and {"p", "q"} <= set(ana.gold())


def test_an_edit_of_a_stand_in_comes_in_like_any_other(user):
    ana = user("ana")
    ana.write(tree("a", "URL147").replace("\twe\twe", "\t@USER1\t@USER1"))
    ana.sync()
    ana.write(ana.read().replace("URL147", "URL").replace("USER1", "USER2"))
    assert not ana.waiting() and conllu.dump(ana.entry("a").sentence) == ana.read()
