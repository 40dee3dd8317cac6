import json
import random
import zipfile

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.models.storage import load_model, save_model
from workbench.treebank import gold
from workbench.treebank.io import conllu

TRAIN, DEV = (asset(f"sample_data/english/{part}.conllu") for part in ("train", "dev"))


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result


@pytest.fixture
def stored(model, tmp_path):
    save_model(model, tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def parse(stored, tmp_path):
    def parsed(text, *options):
        (tmp_path / "in").write_text(text, encoding="utf-8")
        run("parse", stored, tmp_path / "in", "-o", tmp_path / "out", *options)
        return conllu.read(tmp_path / "out")

    return parsed


def test_the_seed_decides_the_model(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run("train", TRAIN, "-o", tmp_path / name, "--seed", seed, "--set", "members=2")
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_dev_trees_never_reach_training(tmp_path, trees):
    conllu.write(tmp_path / "both", trees + conllu.read(DEV))
    run("train", TRAIN, "-o", tmp_path / "clean", "--parser", "arc-eager")
    said = run(
        "train", tmp_path / "both", "-o", tmp_path / "m", "--parser", "arc-eager", "--dev", DEV
    )
    assert (tmp_path / "m").read_bytes() == (tmp_path / "clean").read_bytes()
    assert "Left out" in said.stderr and "Dev: LAS" in said.stderr


def test_borrowed_trees_are_learnt_unless_dev_has_them(tmp_path, trees):
    (tmp_path / "lent").mkdir()
    conllu.write(tmp_path / "own", trees[:2])
    conllu.write(tmp_path / "lent/a.conllu", trees[2:])
    lent = ("--borrow", tmp_path / "lent", "--borrow", DEV)
    said = run("train", tmp_path / "own", "-o", tmp_path / "m", "--dev", DEV, *lent).stderr
    assert f"2 trees, after {len(trees) - 2} borrowed" in said and "Not borrowed" in said
    model = load_model(tmp_path / "m")
    assert all(map(model.has_learnt, trees)) and not any(map(model.has_learnt, conllu.read(DEV)))
    with pytest.raises(WorkbenchError, match="also an input"):
        run("train", tmp_path / "own", "-o", tmp_path / "lent/a.conllu", *lent)


@pytest.mark.parametrize("text", ["", "1\ta" + "\t_" * 8 + "\n\n", "1\ta\n\n"])
def test_a_file_without_trees_trains_nothing(tmp_path, text):
    (tmp_path / "few.conllu").write_text(text)
    with pytest.raises(WorkbenchError, match=r"few\.conllu"):
        run("train", tmp_path / "few.conllu", "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_parse_changes_only_heads_and_relations(parse, trees):
    for tree in trees:
        tree.words[0].upos = tree.words[0].lemma = "MINE"
    parsed = parse(conllu.dumps(trees))
    assert all(map(gold.is_marked, parsed))
    for tree in parsed:
        gold.unmark(tree)
    assert [tree.unparsed() for tree in parsed] == [tree.unparsed() for tree in trees]
    assert all(tree.words[0].upos != "MINE" for tree in parse(conllu.dumps(trees), "--retag"))


def test_parse_keeps_the_given_arcs_when_asked(parse, trees):
    bare = trees[0].unparsed(keep_tags=False)
    bare.words[0].head, bare.words[0].deprel = len(bare.words), "mine"
    (tree,) = parse(conllu.dumps([bare]), "--keep-heads")
    assert tree.is_tree and all(word.upos != "_" for word in tree.words)
    assert (tree.words[0].head, tree.words[0].deprel) == (len(bare.words), "mine")


def test_heads_that_cannot_be_kept_are_named_by_line(parse, trees, tmp_path):
    trees[1].words[0].head, trees[1].words[1].head = 2, 1
    with pytest.raises(WorkbenchError, match=rf"{trees[1].line}\b.*cycle"):
        parse(conllu.dumps(trees), "--keep-heads")
    assert not (tmp_path / "out").exists()


def test_a_replaced_arc_no_longer_counts_as_checked(parse, trees):
    trees[0].words[0].checked = True
    gold.mark(trees[0])
    (tree,) = parse(conllu.dumps(trees[:1]))
    assert gold.is_marked(tree) and tree.comment(gold.CHECKED) is None


def test_a_plus_file_gains_the_columns_that_it_lacks(parse):
    (tree,) = parse("# global.columns = ID FORM MY:NOTE\n1\tit\ta\n2\trains\tb\n\n")
    assert tree.is_tree and [word.extra for word in tree.words] == [("a",), ("b",)]


def test_a_damaged_model_is_refused_by_name(stored):
    whole, rng = stored.read_bytes(), random.Random(0)
    cuts = [rng.randrange(len(whole) * 9 // 10) for _ in range(10)]
    for damaged in [whole[:n] for n in cuts] + [whole[:n] + whole[n + 9 :] for n in cuts]:
        stored.write_bytes(damaged)
        with pytest.raises(WorkbenchError, match=r"model: .*damaged"):
            load_model(stored)


def test_a_newer_model_is_refused_as_such(stored):
    with zipfile.ZipFile(stored) as archive:
        kind = json.loads(archive.read("model.json"))["kind"]
    with zipfile.ZipFile(stored, "w") as archive:
        archive.writestr("model.json", json.dumps({"kind": kind, "format": 99}))
    with pytest.raises(WorkbenchError, match="newer"):
        load_model(stored)
