import pytest
from conllu import parse

from workbench.errors import FileFaults, WorkbenchError, WrongEncoding
from workbench.progress import Cancelled, Progress
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.exporting import ExportOptions, Format, export_entries, export_set
from workbench.project.exchange.importing import InputFile, Shares, import_file
from workbench.project.exchange.samples import create_sample
from workbench.treebank import edits
from workbench.treebank.io import conllu

CYCLE = "1\ta\t_\t_\t_\t_\t2\tdep\t_\t_\n2\tb\t_\t_\t_\t_\t1\tdep\t_\t_\n\n"
CONTRACTED = (
    "1-2\tDell'Orso\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tdi\t_\t_\t_\t_\t2\tcase\t_\t_\n2\torso\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
)


@pytest.fixture
def exported(project, tmp_path):
    def exported(name):
        export_set(project, name, tmp_path / "out.conllu")
        return (tmp_path / "out.conllu").read_bytes().decode()

    return exported


def test_gold_comes_back_whole_even_when_broken(bring, exported, trees):
    text = conllu.dumps(trees[:3]) + CYCLE
    assert "cycle" in bring(text, Split.TRAIN).notes[0]
    assert exported("train") == text


def test_unfinished_trees_teach_their_arcs_but_are_not_gold(project, bring, exported, trees):
    trees[1].words[0].head = None
    bring([trees[0], trees[1], trees[2].unparsed()], Split.TRAIN)
    bring(trees[3:5], Split.POOL)
    statuses = [entry.status for entry in project.entries()]
    assert statuses == ["accepted", "in-progress", "raw", "automatic", "automatic"]
    assert exported("train") == conllu.dumps(trees[:1])
    entry = project.entry(4)
    entry.sentence.words[1].checked = True
    project.commit("Confirm", [entry])
    learnt = datasets.training_trees(project)
    assert [tree.heads for tree in learnt[:2]] == [tree.heads for tree in trees[:2]]
    assert [head is not None for head in learnt[2].heads[:3]] == [False, True, False]
    assert len(learnt) == 3


def test_a_models_tree_is_not_gold_after_a_round_trip(project, bring, exported, trees):
    bring([trees[0].unparsed(), trees[1]], Split.POOL)
    parsed, noted = project.entries()
    parsed.sentence, parsed.status = trees[0], Status.IN_PROGRESS
    parsed.sentence.words[1].checked = True
    noted.note = "the tree is as it came"
    project.commit("Parse", [parsed, noted])
    text = exported("pool")
    assert text.count("# workbench_status = in-progress") == text.count("workbench_status") == 1
    bring(text, Split.TRAIN)
    again = project.entry(3)
    assert again.status == Status.IN_PROGRESS
    assert [id for id, word in enumerate(again.sentence.words, 1) if word.checked] == [2]
    assert exported("train") == conllu.dumps(trees[1:2])
    again.status = Status.ACCEPTED
    project.commit("Accept", [again])
    assert exported("train") == conllu.dumps(trees[:2])


def test_pool_trees_are_marked_when_they_leave_among_gold(project, bring, trees, tmp_path):
    bring(trees[:1], Split.TRAIN)
    bring(trees[1:2], Split.POOL)
    export_entries(project, Filter(ids=[1, 2]), tmp_path / "out")
    marks = [tree.comment("workbench_status") for tree in conllu.read(tmp_path / "out")]
    assert marks == [None, "automatic"]


@pytest.mark.parametrize("held_first", [True, False])
@pytest.mark.parametrize("held", [Split.DEV, Split.TEST])
def test_repeats_never_reach_training(project, bring, trees, held, held_first):
    steps = [
        lambda: bring(conllu.dumps(trees[:1]) + CONTRACTED, held),
        lambda: bring(trees[:2], Split.TRAIN),
        lambda: bring(f"{trees[0].text.upper()}\ndell’ \u200corso\nnew\n", Split.POOL, "raw.txt"),
    ]
    for step in steps if held_first else reversed(steps):
        step()
    assert [tree.text for tree in datasets.training_trees(project)] == [trees[1].text]
    assert [project.entry(id).sentence.text for id in datasets.pool_ids(project)] == ["new"]
    assert list(map(datasets.held_out(project), trees[:2])) == [True, False]


def test_accepting_a_repeat_does_not_put_it_in_train(project, bring, exported, trees):
    bring(trees[:1], Split.TEST)
    bring(trees[:1], Split.POOL)
    entry = project.entry(2)
    entry.status = Status.ACCEPTED
    project.commit("Accept", [entry])
    assert (exported("train"), datasets.training_trees(project)) == ("", [])


def test_one_file_is_split_with_repeats_together(project, bring, trees):
    content = [*trees[:20], *trees[:20], trees[20].unparsed()]
    report = bring(content, Shares(dev=10, test=20, seed=1))
    assert report.counts == {"train": 28, "dev": 4, "test": 8, "pool": 1}
    assert datasets.repeat_ids(project) == set()
    first = [entry.split for entry in project.entries()]
    project.undo()
    bring(content, Shares(dev=10, test=20, seed=1))
    assert [entry.split for entry in project.entries()] == first
    with pytest.raises(WorkbenchError, match="too few"):
        bring(trees[:2], Shares())


def test_every_fault_is_listed_and_the_rest_can_be_imported(project, bring, trees):
    text = "1 a\n\n" + conllu.dumps(trees * 12) + "1\tb\n\n"
    with pytest.raises(FileFaults) as refusal:
        bring(text, Split.TRAIN)
    assert [fault.line for fault in refusal.value.faults] == [1, text.count("\n") - 1]
    assert (project.ids(), project.undo_label) == ([], None)
    assert len(bring(text, Split.TRAIN, skip_faults=True).faults) == 2
    assert len(project.ids()) == 12 * len(trees)


def test_a_cancelled_import_leaves_nothing(project, bring, trees):
    progress = Progress(lambda done, _: done > 0.7 and progress.cancel())
    with pytest.raises(Cancelled):
        bring(trees * 30, Split.TRAIN, progress=progress)
    assert project.ids() == []


def test_an_encoding_is_chosen_and_never_guessed(project, tmp_path):
    path = tmp_path / "old.txt"
    path.write_bytes("ok\nپاک سال\n".encode("cp1256"))
    with pytest.raises(WrongEncoding, match="line 2"):
        import_file(project, InputFile(path), Split.POOL, skip_faults=True)
    import_file(project, InputFile(path, "cp1256"), Split.POOL)
    assert project.entry(2).sentence.forms == ("پاک", "سال")


def test_files_are_told_apart(project, bring, trees):
    bring(trees[:1], Split.TRAIN, "saved by Notepad.conllu.txt")
    bring("#hashtag first\n", Split.POOL, "a.txt")
    bring("id,Text\n7,second post\n", Split.POOL, "b.CSV")
    assert [(e.status, e.sentence.text) for e in project.entries()] == [
        ("accepted", trees[0].text),
        ("raw", "#hashtag first"),
        ("raw", "second post"),
    ]
    assert len({entry.sentence.comment("sent_id") for entry in project.entries()}) == 3
    with pytest.raises(WorkbenchError, match="no sentences"):
        bring("\n\n", Split.POOL)
    with pytest.raises(WorkbenchError, match="is a project"):
        import_file(project, InputFile(project.path), Split.POOL)


def test_sentences_with_different_columns_share_a_file(project, bring, exported, trees):
    bring(trees[:1], Split.POOL)
    bring("# global.columns = ID FORM MY:LANG\n1\tok\ten\n\n", Split.POOL)
    entry = project.entry(2)
    entry.sentence.words[0].upos = "INTJ"
    project.commit("Tag", [entry])
    first, second = conllu.loads(exported("pool"))
    assert first.heads == trees[0].heads
    assert (second.words[0].upos, second.words[0].extra) == ("INTJ", ("en",))


def test_other_formats_and_anonymising(project, bring, tmp_path):
    bring("hello @maryam\n", Split.POOL, "raw.txt")
    export_set(project, "pool", tmp_path / "out", style=ExportOptions(Format.TEXT))
    assert (tmp_path / "out").read_text() == "hello @maryam\n"
    for format in Format:
        export_set(project, "pool", tmp_path / "out", style=ExportOptions(format, anonymise=True))
        text = (tmp_path / "out").read_text()
        assert "hello" in text and "maryam" not in text


@pytest.mark.parametrize("anonymise", [False, True])
@pytest.mark.parametrize("format", [Format.CONLLU, Format.CONLLX])
@pytest.mark.parametrize("sample", ["english", "urdu"])
def test_the_conllu_package_reads_every_export(sample, format, anonymise, tmp_path):
    with create_sample(tmp_path / "a.treebank", sample) as project:
        entry = next(project.entries(Filter(Split.TRAIN)))
        tree = edits.group_words(edits.add_empty_node(entry.sentence, 1), 1, 2)
        entry.sentence = edits.add_edge(tree, "1.1", 1, "conj:and")
        entry.status = Status.IN_PROGRESS
        project.commit("Edit", [entry])
        export_entries(project, Filter(), tmp_path / "out", style=ExportOptions(format, anonymise))
        ours = [entry.sentence for entry in project.entries()]
    theirs = parse((tmp_path / "out").read_text(encoding="utf-8"))
    for read, sentence in zip(theirs, ours, strict=True):
        words = read.filter(id=lambda id: isinstance(id, int))
        assert [word["head"] for word in words] == sentence.heads
        assert [word["feats"] or {} for word in words] == [w.features for w in sentence.words]
        assert anonymise or tuple(word["form"] for word in words) == sentence.forms
    if format == Format.CONLLU:
        assert theirs[0].filter(id=(1, ".", 1))[0]["deps"] == [("conj:and", 1)]


def test_posts_are_numbered_on_from_the_users_own_sentences(project, trees, tmp_path):
    def numbers(name):
        (tmp_path / name).write_text(f"The first of {name}\nThe second of {name}\n")
        added = import_file(project, InputFile(tmp_path / name), Split.POOL).change.added
        return [project.entry(id).sentence.comment("sent_id") for id in added]

    conllu.write(tmp_path / "theirs.conllu", trees[:5])
    import_file(project, InputFile(tmp_path / "theirs.conllu"), Split.BORROWED)
    assert numbers("a.txt") == ["1", "2"]
    own = trees[5].copy()
    own.set_comment("sent_id", "5")
    conllu.write(tmp_path / "own.conllu", [own])
    import_file(project, InputFile(tmp_path / "own.conllu"), Split.TRAIN)
    assert numbers("b.txt") == ["6", "7"]
