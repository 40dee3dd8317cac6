from dataclasses import replace
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import pytest

from workbench.annotation.retraining import what_is_due
from workbench.errors import WorkbenchError
from workbench.learning.sharing import model_to_send
from workbench.learning.training import export_model
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.progress import SILENT
from workbench.project import datasets
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.team import accepting, comparing, dealing, returning, settling
from workbench.project.exchange.team.dealing import Deal
from workbench.project.project import Project
from workbench.project.stored import batches, returned
from workbench.treebank import edits
from workbench.treebank.io import conllu


@pytest.fixture
def project(tmp_path, trees):
    entries = [Entry(0, t.unparsed(keep_tags=False), Split.POOL, Status.RAW) for t in trees[:12]]
    with Project.create(tmp_path / "lead.treebank") as made:
        made.commit("Import", added=[(None, entry) for entry in entries])
        yield made


def annotate(path, trees, change=lambda tree: tree):
    """Accept the sample's own tree of each sentence in a batch, after `change`."""
    with Project.open(path) as batch:
        for entry in batch.entries():
            tree = trees[int(entry.sentence.comment("workbench_batch_id")) - 1].copy()
            tree.comments = entry.sentence.comments
            batch.commit("Accept", [replace(entry, sentence=change(tree), status=Status.ACCEPTED)])


def collect(project, path):
    return returning.collect(project, path, returning.read_version(path))


def author(project, id):
    query = (
        "SELECT author FROM corpus JOIN versions v ON v.id = version JOIN steps s ON s.id = step"
    )
    return project.query(f"{query} WHERE corpus.id = ?", (id,))[0][0]


def test_batches_share_the_overlap_and_nothing_is_dealt_twice(project, tmp_path):
    for _ in range(2):
        dealing.deal(project, Deal(["Sana", "a/b"], size=4, overlap=1), tmp_path / "out")
    a, b, c, d = (set(each.sentences) for each in batches.listed(project))
    assert [len(each) for each in (a, b, a & b, c, d, c & d)] == [4, 4, 1, 3, 3, 1]
    assert len(a | b | c | d) == 12
    assert len([*(tmp_path / "out").iterdir()]) == 4
    with pytest.raises(WorkbenchError, match="are dealt"):
        dealing.deal(project, Deal(["Sana"]), tmp_path)
    batches.take_back(project, 1)
    assert set(dealing.undealt(project, dealing.POOL)) == a - b


def test_the_model_that_is_sent_has_not_learnt_the_leads_tree(project, trees, tmp_path):
    done = [
        Entry(n, t, Split.TRAIN, Status.ACCEPTED, "secret") for n, t in enumerate(trees[:12], 1)
    ]
    project.commit("Accept", done)
    project.models.add(train(Recipe("arc-eager"), trees[:12]), "Mine", {})
    plan = Deal(["Sana"], Filter(Split.TRAIN), 3, 0)
    (path,), _ = dealing.deal(project, plan, tmp_path, partial(model_to_send, project, SILENT))
    assert b"secret" not in path.read_bytes()
    annotate(path, trees)
    with Project.open(path) as batch:
        model = batch.models.load(batch.models.current_id)
        assert model.trained_on == 9
        assert not any(model.has_learnt(entry.sentence) for entry in batch.entries())
        assert (batch.author, what_is_due(batch)) == ("Sana", None)


def test_returning_twice_or_out_of_order_does_no_harm(project, trees, tmp_path):
    (path,), _ = dealing.deal(project, Deal(["Sana"], size=2, overlap=0), tmp_path)
    with Project.open(path) as batch:
        batch.commit("Flag", [replace(batch.entry(1), note="کیا\nیہ؟", flagged=True)])
        returning.send_back(batch, tmp_path / "0.conllu")
    collect(project, tmp_path / "0.conllu")
    assert [note.text for note in returning.notes(project)] == ["کیا یہ؟"]
    assert dealing.standings(project)[0].returned == 0
    for number, lemma in enumerate("aba", 1):
        annotate(path, trees, partial(edits.set_field, row=1, column="LEMMA", text=lemma))
        with Project.open(path) as batch:
            returning.send_back(batch, tmp_path / f"{number}.conllu")
    for number, latest in zip("1211032", "abbbbaa", strict=True):
        collect(project, tmp_path / f"{number}.conllu")
        found = returned.trees(project, "Sana").values()
        assert [each.latest[0].words[0].lemma for each in found] == [latest] * 2
    assert "Nothing has changed" in collect(project, path)[1][0]
    assert datasets.training_trees(project) == []


def test_two_files_of_one_name_are_two_annotators(project, trees, tmp_path):
    for folder, lemma in zip("abc", "xyx", strict=True):
        (tmp_path / folder).mkdir()
        conllu.write(
            tmp_path / folder / "batch.conllu", [edits.set_field(trees[0], 1, "LEMMA", lemma)]
        )
    names = [collect(project, tmp_path / folder / "batch.conllu")[0] for folder in "abcba"]
    assert names == ["batch", "batch (2)", "batch", "batch (2)", "batch"]
    files = returning.compare_files(*(tmp_path / folder / "batch.conllu" for folder in "ab"))
    kept = comparing.review(project, "batch (2)", "batch")
    assert (
        [d.key for d in files.differences]
        == [d.key for d in kept.differences]
        == ["1\tLEMMA\tx\ty"]
    )


def test_a_sentence_is_gold_only_once_every_difference_is_settled(project, trees):
    theirs = edits.set_field(edits.set_field(trees[0], 1, "LEMMA", "x"), 2, "LEMMA", "y")
    theirs.words[0].deprel = "dep"
    returning.import_version(project, "Sana", trees[:3])
    returning.import_version(project, "Bilal", [theirs, trees[1]])
    review = comparing.review(project, "Bilal", "sana")
    assert (review.undisputed, comparing.review(project, "Sana").undisputed) == ([2], [2, 3])
    for difference, later in zip(review.differences, (True, False, True), strict=True):
        assert datasets.training_trees(project) == []
        settling.settle(project, review, difference, later)
    first, second = datasets.training_trees(project)[0].words[:2]
    assert (first.deprel, first.lemma, second.lemma) == ("dep", trees[0].words[0].lemma, "y")
    for pair in (["Sana", "Bilal"], ["Sana"], ["Bilal"]):
        assert comparing.review(project, *pair).differences == []
    assert comparing.review(project, "Bilal", "Sana").agreement == review.agreement
    project.undo()
    assert len(comparing.review(project, "Bilal", "Sana").differences) == 3
    accepting.accept_theirs(project, "Sana", [2, 3])
    assert [author(project, id) for id in (2, 3)] == ["Bilal, Sana", "Sana"]
    returning.import_version(project, "Chen", trees[:3])
    for name in ("Sana", "Bilal", "Chen"):
        assert comparing.review(project, name).agreement.sentences == 0


def test_choices_that_make_a_cycle_are_refused(project):
    def tree(*heads):
        rows = [
            f"{n}\tw{n}\t_\tX\t_\t_\t{h}\t{'dep' if h else 'root'}\t_\t_\n"
            for n, h in enumerate(heads, 1)
        ]
        return conllu.loads("".join(rows) + "\n")

    project.commit(
        "Add", added=[(None, Entry(0, tree(0, 1)[0].unparsed(), Split.POOL, Status.RAW))]
    )
    returning.import_version(project, "A", tree(0, 1))
    returning.import_version(project, "B", tree(2, 0))
    review = comparing.review(project, "B", "A")
    settling.settle(project, review, review.differences[0], True)
    with pytest.raises(WorkbenchError, match="makes no tree"):
        settling.settle(project, review, review.differences[1], False)
    settling.settle(project, review, review.differences[1], True)
    assert [each.heads for each in datasets.training_trees(project)] == [[2, 0]]


def test_a_sentence_that_a_colleague_respelt_and_cut_up_comes_back_whole(project, trees, tmp_path):
    (path,), _ = dealing.deal(project, Deal(["Sana"], Filter(ids=[1, 2])), tmp_path)
    annotate(path, trees, lambda tree: edits.set_field(tree, 1, "FORM", tree.forms[0] + "x"))
    with Project.open(path) as batch:
        entry = batch.entry(1)
        halves = [replace(entry, sentence=each) for each in edits.split_sentence(entry.sentence, 3)]
        for half in halves:
            half.sentence = edits.confirm(half.sentence, range(1, len(half.sentence.words) + 1))
        batch.commit("Split", halves[:1], [(1, halves[1])])
        forms = [each.sentence.forms for each in batch.entries()]
    collect(project, path)
    accepting.accept_theirs(project, "Sana", comparing.review(project, "Sana").undisputed)
    assert [each.forms for each in datasets.gold_trees(project, Split.TRAIN)] == forms
    assert comparing.review(project, "Sana").differences == []


def test_a_batch_names_no_user_of_a_post_that_was_not_dealt(project, trees, tmp_path):
    posts = [edits.set_field(tree, 1, "FORM", "@zqx_sana") for tree in trees[12:18]]
    project.extend("Import", [Entry(0, post, Split.TRAIN, Status.ACCEPTED) for post in posts])
    project.models.add(train(Recipe("arc-eager"), posts), "Mine", {})
    model_for = partial(model_to_send, project, SILENT)
    (path,), _ = dealing.deal(project, Deal(["Bilal"]), tmp_path, model_for)

    def readable(source):
        data = b"".join(part for (part,) in source.query("SELECT data FROM model_parts"))
        with ZipFile(BytesIO(data)) as archive:
            return archive.read("model.json")

    with Project.open(path) as batch:
        assert b"zqx_sana" in readable(project)
        assert b"zqx_sana" not in readable(batch) + path.read_bytes()


@pytest.mark.parametrize("fate", ["borrowed", "deleted", "respelt"])
def test_no_model_that_leaves_names_a_user_of_a_post_that_is_not_in_the_corpus(
    project, trees, tmp_path, fate
):
    (post,) = conllu.loads(
        "1\t@\t@\tSYM\t_\t_\t2\tdep\t_\tSpaceAfter=No\n"
        "2\tzqxsana\tzqxsana\tPROPN\t_\t_\t3\tnsubj\t_\t_\n"
        "3\tsings\tsing\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    )
    split = Split.BORROWED if fate == "borrowed" else Split.TRAIN
    (id,) = project.extend("Import", [Entry(0, post, split, Status.ACCEPTED)]).ids
    model = project.models.add(train(Recipe("arc-eager"), [post, *trees[12:18]]), "Mine", {})
    if fate == "deleted":
        project.commit("Delete", removed=[id])
    elif fate == "respelt":
        respelt = edits.set_field(post, 2, "FORM", "somebody")
        project.commit("Edit", [replace(project.entry(id), sentence=respelt)])
    export_model(project, model, tmp_path / "mine.model")
    model_for = partial(model_to_send, project, SILENT)
    (path,), _ = dealing.deal(project, Deal(["Bilal"]), tmp_path, model_for)
    with Project.open(path) as batch:
        sent = b"".join(part for (part,) in batch.query("SELECT data FROM model_parts"))
    for data in (sent, (tmp_path / "mine.model").read_bytes()):
        with ZipFile(BytesIO(data)) as archive:
            words = archive.read("model.json")
        assert b"sings" in words and b"zqxsana" not in words
