import random
import subprocess
import sys
from itertools import groupby

import pytest

from tests.project.exchange.sync.users import DEV, TRAIN, User, needs_git, tree, trees
from workbench.errors import FileFaults, WorkbenchError
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.importing import import_file
from workbench.project.exchange.source import InputFile
from workbench.project.exchange.sync import working
from workbench.project.exchange.sync.conflicts import Reason, conflicts
from workbench.project.exchange.sync.settling import Keep, settle, settle_all
from workbench.project.exchange.sync.syncing import sync
from workbench.project.project import Project
from workbench.treebank import documents, edits, gold, provenance
from workbench.treebank.io import conllu
from workbench.treebank.sentence import ARC, Author, Cell


def test_sets_and_language_come_from_the_names(ana):
    assert (ana.names(Split.TRAIN), ana.names(Split.DEV)) == (list("abcd"), list("xy"))
    assert ana.project.get("language") == "en"
    assert ana.project.undo() is None
    ana.assert_in_step()


@needs_git
@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("theirs", [False, True])
def test_two_projects_merge_through_git_and_only_one_cell_conflicts(ana, ben, how, theirs):
    ana.edit("a", 3, lemma="ana")
    ben.edit("a", 3, upos="PROPN")
    ana.edit("b", 4, deprel="obl", lemma="ana")
    ben.edit("b", 4, deprel="xcomp", upos="X")
    ben.edit("x", 1, lemma="ben")
    ana.add(tree("e"), Split.TRAIN, Status.ACCEPTED)
    ben.add(tree("f"), Split.TRAIN, Status.ACCEPTED)
    ana.save_and_commit()
    ben.save_and_commit()
    assert ana.git("pull", how, ben.folder, "main", check=False).returncode
    for _ in range(2):
        ana.sync()
        assert ana.clashes() == [("b", "4", "DEPREL")]
        assert ana.read().count("<<<<<<<") == 1
    settle_all(ana.project, conflicts(ana.project), Keep.THEIRS if theirs else Keep.MINE)
    assert not ana.sync().conflicts
    a = tree("a").replace("thing\tNOUN", "ana\tPROPN")
    b = tree("b").replace("there\tADV", "ana\tX").replace("advmod", "xcomp" if theirs else "obl")
    assert ana.read() == a + b + trees(*("cdef" if how == "--rebase" else "cdfe"))
    assert ana.word("x", 1).lemma == "ben"
    ana.assert_in_step()
    ana.git("commit", "-qam", "Merge")
    ben.git("fetch", "-q", ana.folder, "HEAD")
    ben.git("reset", "-q", "--hard", "FETCH_HEAD")
    assert ben.waiting() == ({} if theirs else {"b": Reason.REPLACES})
    ben.keep("theirs")
    for name in "abcdefxy":
        assert conllu.dump(ben.entry(name).sentence) == conllu.dump(ana.entry(name).sentence)


@needs_git
@pytest.mark.parametrize("theirs", [False, True])
@pytest.mark.parametrize("deletes", ["ana", "ben"])
def test_a_deletion_against_an_edit_in_git(ana, ben, deletes, theirs):
    deleter, editor = (ana, ben) if deletes == "ana" else (ben, ana)
    deleter.project.commit("Delete", removed=[deleter.entry("b").id])
    editor.edit("b", lemma="kept")
    ana.save_and_commit()
    ben.save_and_commit()
    ana.git("pull", "--no-rebase", ben.folder, "main", check=False)
    assert [each.name for each in ana.sync().conflicts] == ["b"]
    settle_all(ana.project, conflicts(ana.project), Keep.THEIRS if theirs else Keep.MINE)
    assert not ana.sync().conflicts
    stays = theirs == (deletes == "ana")
    assert ana.read() == tree("a") + tree("b").replace("we\twe", "we\tkept") * stays + trees(*"cd")
    assert ("b" in ana.names()) == stays


@needs_git
def test_random_edits_by_two_people_all_arrive(ana, ben):
    draw, expected = random.Random(1), {}
    cells = [(n, w, f) for n in "abcdxy" for w in range(1, 5) for f in ("lemma", "xpos")]
    draw.shuffle(cells)
    for round in range(4):
        for place, (name, word, field) in enumerate(cells[round::4]):
            expected[name, word, field] = value = f"v{round}{place}"
            (ana, ben)[place % 2].edit(name, word, **{field: value})
        ana.save_and_commit()
        ben.save_and_commit()
        ana.git("pull", "--no-rebase", "--no-edit", ben.folder, "main", check=False)
        ana.save_and_commit()
        ben.git("pull", "--ff-only", ana.folder, "main")
        ben.sync()
        for who in (ana, ben):
            assert {(n, w, f): getattr(who.word(n, w), f) for n, w, f in expected} == expected


POOL = "pool.conllu"
KILLED = """
import os, signal, sys
from workbench.cli.main import main
from workbench.project.exchange.sync import syncing

write, left = syncing._write, int(sys.argv.pop())

def write_and_die(file):
    global left
    if left:
        write(file)
    if (left := left - 1) <= 0:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

syncing._write = write_and_die
main()
"""


@pytest.mark.parametrize("written", [0, 1, 2])
def test_a_kill_leaves_whole_files_and_the_next_sync_finishes(ana, written):
    ana.write(trees("p", "q"), POOL)
    ana.sync()
    ana.edit("a", lemma="mine")
    ana.accept("p")
    ana.add(tree("e"), Split.TRAIN, Status.ACCEPTED)
    ana.outside("c", "see", "theirs")
    before = {file: ana.read(file) for file in (TRAIN, POOL)}
    ana.project.close()
    command = [sys.executable, "-c", KILLED, "sync", ana.project.path, ana.folder, str(written)]
    assert subprocess.run(command).returncode not in (0, 1, 2)
    found = {file: ana.read(file) for file in before}
    assert sum(found[file] != before[file] for file in before) == written
    assert sorted(path.name for path in ana.folder.iterdir()) == [DEV, TRAIN, POOL]
    with Project.open(ana.project.path) as ana.project:
        ana.edit("a", lemma="again")
        assert not ana.sync().conflicts
        after = {file: ana.read(file) for file in before}
        assert all(found[f] in (before[f], after[f].replace("again", "mine")) for f in before)
        assert sorted(ana.names()) == list("abcdepqxy")
        assert after[POOL] == trees("q")
        names = [each.comment("sent_id") for each in conllu.loads(after[TRAIN])]
        assert sorted(names) == list("abcdep")
        assert "again" in after[TRAIN] and "theirs" in after[TRAIN]
        ana.assert_in_step()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n\n", "\n \n\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("root\t_\t_\n", "root\t_\t_\r\n"),
        lambda text: (
            "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS X:Y\n" + text
        ),
    ],
)
def test_only_the_changed_cell_differs_however_the_file_was_saved(user, saved):
    ana = user("ana")
    ana.write(text := saved(trees("a", "b")))
    ana.sync()
    for name in "ab":
        ana.edit(name, 3, lemma="new")
    ana.sync()
    assert ana.read() == text.replace("thing", "new")
    ana.assert_in_step()
    ana.add(tree("c"), Split.TRAIN, Status.ACCEPTED)
    ana.sync()
    assert len(conllu.read(ana.folder / TRAIN)) == 3
    ana.assert_in_step()


def test_a_conflict_is_left_on_both_sides_until_it_is_settled(ana):
    ana.edit("a", 3, lemma="mine", upos="X", xpos="kept")
    ana.edit("b", lemma="free")
    ana.outside("a", "thing\tNOUN", "theirs\tPROPN")
    (conflict,) = ana.sync().conflicts
    assert ana.clashes() == [("a", "3", "LEMMA"), ("a", "3", "UPOS")]
    assert "free" in ana.read() and "kept" not in ana.read() and ana.word("a", 3).lemma == "mine"
    settle(ana.project, conflict, conflict.outcome(ana.project)[1][1:])
    ana.sync()
    assert "mine\tPROPN\tkept" in ana.read()
    ana.assert_in_step()


def test_markers_with_no_git_conflict_in_each_cell_that_differs(ana):
    line = "1\twe\twe\tPRON\t_\t_\t2\tnsubj\t_\t_\n"
    ana.outside("b", line, f"<<<<<<< HEAD\n{line}=======\n{line.replace('PRON', 'X')}>>>>>>> b\n")
    text = ana.read()
    ana.sync()
    assert ana.clashes() == [("b", "1", "UPOS")]
    assert ana.read() == text


@pytest.mark.parametrize("fault", ["1\twe", "<<<<<<< HEAD\n1\t"])
def test_a_faulty_file_changes_nothing(ana, fault):
    ana.edit("x", lemma="mine")
    ana.outside("a", "see", "theirs")
    ana.outside("c", "1\t", fault + "\t")
    with pytest.raises(FileFaults, match=r"train.conllu, line 17"):
        ana.sync()
    assert "mine" not in ana.read(DEV) and ana.word("a", 2).lemma == "see"


def test_sentences_come_go_and_move_outside(ana):
    ana.edit("c", lemma="mine")
    ana.write(trees("a", "new", "d"))
    ana.write(trees("x", "c", "y"), DEV)
    assert not ana.sync().conflicts
    assert ana.names(Split.TRAIN) == ["a", "new", "d"]
    assert ana.entry("c").split == Split.DEV and "mine" in ana.read(DEV)
    ana.assert_in_step()


@pytest.mark.parametrize("theirs", [False, True])
def test_a_deletion_against_an_edit_conflicts_either_way_round(ana, theirs):
    ana.edit("a", lemma="mine")
    ana.project.commit("Delete", removed=[ana.entry("c").id])
    ana.write(trees("b", "c", "d"))
    ana.outside("c", "see", "theirs")
    assert [each.name for each in ana.sync().conflicts] == ["a", "c"]
    settle_all(ana.project, conflicts(ana.project), Keep.THEIRS if theirs else Keep.MINE)
    assert not ana.sync().conflicts
    in_file = [each.comment("sent_id") for each in conllu.read(ana.folder / TRAIN)]
    assert in_file == ana.names(Split.TRAIN) == list("bcd" if theirs else "abd")


def test_a_lost_file_deletes_nothing_and_a_renamed_one_changes_nothing(ana):
    text = ana.read()
    (ana.folder / TRAIN).unlink()
    assert len(ana.sync().conflicts) == len(ana.names(Split.TRAIN)) == 4
    ana.write(text, "news-train.conllu")
    (ana.folder / DEV).rename(ana.folder / "more.conllu")
    ana.folder = ana.folder.rename(ana.folder.with_name("moved"))
    ana.assert_in_step()
    assert ana.names(Split.DEV) == ["x", "y"]


def test_another_treebank_is_refused(ana, user):
    other = user("other")
    other.write(tree("a", "unrelated") + tree("q"))
    with pytest.raises(WorkbenchError, match="another treebank"):
        sync(ana.project, other.folder)
    ana.assert_in_step()


@pytest.mark.parametrize("named", ["", "# sent_id = same\n"])
def test_missing_and_repeated_ids_are_told_apart_by_their_words(user, named):
    ana = user("ana")
    a, b, c = (named + tree(name).partition("\n")[2] for name in "abc")
    ana.write(a + b)
    ana.sync()
    entry = ana.project.entry(2)
    entry.sentence.words[0].lemma = "mine"
    ana.project.commit("Edit", [entry])
    ana.write(c + a + b.replace("see", "theirs"))
    assert not ana.sync().conflicts
    assert ana.read() == c + a + b.replace("see", "theirs").replace("we\twe", "we\tmine")


def test_renumbering_outside_does_not_move_an_edit(ana):
    ana.edit("b", lemma="mine")
    ana.write(tree("b").replace("= b", "= a") + tree("c").replace("= c\n", "= b\n"))
    ana.sync()
    assert ana.read().startswith(tree("b").replace("= b", "= a").replace("we\twe", "we\tmine"))


def test_guesses_and_unfinished_edits_stay_in_the_project(ana):
    entry = ana.entry("a")
    entry.sentence.words[0].lemma = "mine"
    entry.sentence.words[3].head = 3
    entry.sentence.words[3].credit(ARC, Author.MODEL)
    entry.sentence.words[2].lemma = "guess"
    entry.sentence.words[2].credit([Cell.LEMMA], Author.MODEL)
    entry.status = Status.IN_PROGRESS
    ana.project.commit("Edit", [entry])
    ana.add(tree("pooled"))
    ana.outside("a", "thing", "theirs")
    text = ana.read()
    assert not ana.sync().conflicts and ana.read() == text
    assert (ana.word("a", 1).lemma, ana.word("a", 3).lemma) == ("mine", "theirs")
    assert ana.word("a", 4).head == 3 and ana.entry("a").status == Status.IN_PROGRESS
    ana.edit("a", status=Status.ACCEPTED)
    ana.edit("pooled", status=Status.ACCEPTED)
    ana.sync()
    assert "mine" in ana.read() and ana.read().endswith(tree("pooled"))


def test_a_new_tree_gets_an_id_of_its_own_and_a_file_for_its_set(ana):
    ana.add(tree("a", "other"), Split.TEST, Status.ACCEPTED)
    (name,) = ana.sync().sent.named
    assert ana.read("en_x-ud-test.conllu") == tree(name, "other") and name != "a"
    assert ana.names(Split.TEST) == [name]
    ana.assert_in_step()


def test_a_marked_tree_is_not_gold_until_accepted(ana):
    (marked,) = conllu.loads(tree("m"))
    gold.mark(marked)
    ana.write(ana.read() + conllu.dump(marked))
    ana.sync()
    assert ana.entry("m").status == Status.AUTOMATIC
    ana.assert_in_step()
    ana.edit("m", status=Status.ACCEPTED)
    ana.sync()
    assert ana.read() == trees(*"abcdm")


def test_a_pool_sentence_that_a_colleague_finished_is_not_doubled(ana):
    (raw,) = conllu.loads(tree("7", "pooled"))
    ana.add(conllu.dump(raw.unparsed(keep_tags=False)), status=Status.RAW)
    ana.write(ana.read() + tree("12", "pooled"))
    ana.sync()
    assert ana.names(Split.POOL) == [] and ana.entry("12").status == Status.ACCEPTED
    ana.assert_in_step()


def test_the_halves_of_a_split_go_out_together(ana):
    entry = ana.entry("b")
    entry.sentence, second = edits.split_sentence(entry.sentence, 3)
    provenance.vouch(entry.sentence)
    half = Entry(0, second, Split.TRAIN, Status.IN_PROGRESS)
    ana.project.commit("Split", [entry], [(entry.id, half)])
    assert ana.sync().sent.waiting == 2 and ana.read() == trees(*"abcd")
    provenance.vouch(second)
    id = ana.entry(second.comment("sent_id")).id
    ana.project.commit("Accept", [Entry(id, second, Split.TRAIN, Status.ACCEPTED)])
    ana.sync()
    assert [len(each.words) for each in conllu.read(ana.folder / TRAIN)] == [4, 2, 2, 4, 4]


def test_undo_never_takes_back_a_colleagues_change(ana):
    ana.edit("a", lemma="first")
    ana.edit("b", lemma="second")
    ana.sync()
    ana.outside("a", "see", "theirs")
    ana.sync()
    assert ana.project.undo().ids == [ana.entry("b").id]
    assert ana.project.undo() is None
    ana.sync()
    assert "theirs" in ana.read() and "first" in ana.read() and "second" not in ana.read()


def test_imported_files_are_recognised_at_the_first_sync(user):
    ana = user("ana")
    ana.write(trees("a", "b", "c"))
    import_file(ana.project, InputFile(ana.folder / TRAIN), Split.TRAIN)
    ana.edit("a", lemma="mine")
    ana.outside("b", "see", "which is newer?")
    ana.sync()
    assert ana.names() == list("abc") and "mine" in ana.read()
    assert ana.clashes() == [("b", "2", "LEMMA")]
    assert ana.project.undo() is None


def test_a_folders_own_project_follows_it(ana):
    with working.open_folder(ana.folder) as project:
        User(project, ana.folder).add(tree("guess"))
    with working.open_folder(ana.folder.rename(ana.folder.with_name("moved"))) as project:
        assert User(project, None).names(Split.POOL) == ["guess"]


def test_importing_a_newer_version_updates_and_is_one_step(user):
    ana = user("ana")

    def again():
        return import_file(ana.project, InputFile(ana.folder / TRAIN), Split.TRAIN)

    ana.write(trees("a", "b", "c"))
    again()
    assert again().summary == "Nothing was added or updated."
    ana.edit("a", lemma="mine")
    ana.edit("b", 2, lemma="mine")
    ana.write(trees("a", "b", "c", "d").replace("see", "theirs"))
    assert again().summary == "Imported 1 sentence into train. Updated 2 sentences."
    assert [word.lemma for word in ana.entry("a").sentence.words[:2]] == ["mine", "theirs"]
    assert ana.clashes() == [("b", "2", "LEMMA")]
    ana.project.undo()
    assert ana.names() == list("abc") and ana.word("a", 2).lemma == "see" and not ana.clashes()
    again()
    settle_all(ana.project, conflicts(ana.project), Keep.MINE)
    assert not again().updated and not ana.clashes() and ana.word("b", 2).lemma == "mine"
    ana.write(tree("a", "unrelated"))
    assert again().counts[Split.TRAIN] == 1


@pytest.mark.parametrize("seed", range(6))
def test_every_sentence_stays_in_its_document_in_the_files(user, seed):
    def document(name):
        return f"# newdoc id = {name}\n" + trees(*(f"{name}{n}" for n in range(3)))

    ana, chance = user("ana"), random.Random(seed)
    ana.write(document("a") + document("b"))
    ana.write(document("x"), DEV)
    ana.sync()
    pool = [Entry(0, t, Split.POOL, Status.AUTOMATIC) for t in conllu.loads(document("p"))]
    ana.project.extend("Import", pool)
    for turn in range(10):
        split = chance.choice([Split.TRAIN, Split.DEV])
        ana.edit(chance.choice(ana.names()), status=Status.ACCEPTED, split=split, lemma=f"l{turn}")
        assert not ana.sync().conflicts
        ana.assert_in_step()
        for file in (TRAIN, DEV):
            placed = list(documents.placed(conllu.loads(ana.read(file))))
            names = [name for _, name, _ in placed]
            assert names == [each.comment("sent_id")[0] for each, _, _ in placed]
            assert ana.read(file).count("newdoc") == len(list(groupby(names)))


def test_a_pool_tree_leaves_its_file_only_once_it_is_accepted(ana):
    ana.write(trees("p", "q"), POOL)
    ana.sync()
    ana.edit("p", split=Split.TRAIN)
    ana.assert_in_step()
    ana.write(trees("p", "q").replace("see", "parsed"), POOL)
    assert not ana.waiting() and "p" not in ana.gold()
    ana.accept("p")
    ana.sync()
    assert "= p" in ana.read() and "= p" not in ana.read(POOL)


@pytest.mark.parametrize("way", ["import", "sync"])
@pytest.mark.parametrize("output", ["parsed", "bare"])
def test_gold_is_not_replaced_unasked_by_a_tools_output(user, way, output):
    ana = user("ana")

    def take(text):
        ana.write(text)
        if way == "sync":
            ana.sync()
        else:
            import_file(ana.project, InputFile(ana.folder / TRAIN), Split.TRAIN)

    take(tree("a"))
    before = ana.entry("a")
    theirs = before.sentence.unparsed()
    if output == "parsed":
        theirs = conllu.loads(tree("a").replace("obj", "obl"))[0]
        gold.mark(theirs)
    take(conllu.dumps([theirs]))
    assert ana.entry("a") == before
    assert ana.clashes() == [("a", "", "the tree")]
