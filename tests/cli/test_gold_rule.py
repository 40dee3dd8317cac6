"""No command takes a model's tree for gold, by whatever way it came."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.models.learnt import Learnt
from workbench.models.storage import load_model, save_model
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank import gold
from workbench.treebank.io import conllu, conllx, formats
from workbench.treebank.sentence import ARC, Author

QUICK = "--parser arc-eager"


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def untimed(values):
    return {key: value for key, value in values.items() if "second" not in key}


def printed(command):
    return json.loads(run(f"{command} --json").stdout, object_hook=untimed)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, model, trees):
    """`mixed.conllu` has 20 gold trees, and 20 that came out of `parse`."""
    monkeypatch.chdir(tmp_path)
    save_model(model, tmp_path / "model")
    conllu.write(tmp_path / "gold.conllu", trees[:20])
    conllu.write(tmp_path / "other.conllu", trees[20:40])
    run("parse model other.conllu -o parsed.conllu")
    parsed = conllu.read(tmp_path / "parsed.conllu")
    conllu.write(tmp_path / "mixed.conllu", [*parsed[:10], *trees[:20], *parsed[10:]])
    conllu.write(tmp_path / "all.conllu", [*trees[20:30], *trees[:20], *trees[30:40]])
    run("new p.treebank")


def accepted(tmp_path):
    with Project.open(tmp_path / "p.treebank") as project:
        return len(project.ids(Filter(status=Status.ACCEPTED)))


@pytest.mark.parametrize(
    "command",
    [
        f"crossval {{}} --folds 2 {QUICK}",
        f"best-parser {{}} --folds 2 {QUICK}",
        f"suspects {{}} {QUICK}",
        "simulate unrelated {}",
    ],
)
def test_marked_trees_in_a_file_change_no_result(command):
    run(f"train other.conllu -o unrelated {QUICK}")
    assert printed(command.format("mixed.conllu")) == printed(command.format("gold.conllu"))


def test_marked_trees_are_learnt_only_on_request(tmp_path):
    assert "20 trees" in run(f"train mixed.conllu -o a {QUICK}").stderr
    run(f"train mixed.conllu -o b {QUICK} --include-automatic")
    assert [load_model(tmp_path / name).trained_on for name in "ab"] == [20, 40]
    with pytest.raises(WorkbenchError, match="no trees to learn"):
        run("train parsed.conllu -o c")


@pytest.mark.parametrize("command", ["evaluate", "analyse"])
def test_marked_trees_are_not_scored_against(command):
    assert printed(f"{command} mixed.conllu all.conllu")["LAS"] == 100
    assert "marked as a model's: 20 trees" in run(f"{command} mixed.conllu gold.conllu").output


@pytest.mark.parametrize(
    "command",
    [
        "evaluate parsed.conllu other.conllu",
        "analyse parsed.conllu other.conllu",
        "train gold.conllu --dev parsed.conllu -o m",
        "classifiers gold.conllu --dev parsed.conllu",
        "steps parsed.conllu",
        "simulate model parsed.conllu",
        "agreement p.treebank parsed.conllu",
        "import p.treebank parsed.conllu --as split",
    ],
)
def test_the_output_of_parse_is_no_gold(command):
    run("import p.treebank other.conllu --as train")
    with pytest.raises(WorkbenchError, match=r"marked as a model's|finished"):
        run(command)


@pytest.mark.parametrize("name", ["out.conll", "out.conllu", "out.txt"])
def test_a_models_tree_does_not_come_back_from_conllx_as_gold(tmp_path, name):
    run("import p.treebank parsed.conllu --as pool")
    run(f"export p.treebank --set pool --format conllx -o {name}")
    rows = [line.split("\t") for line in (tmp_path / name).read_text().splitlines() if line]
    assert all(len(row) == 10 and row[0].isdecimal() and row[8] == "_" for row in rows)
    run(f"import p.treebank {name} --as train")
    assert accepted(tmp_path) == 0
    run("import p.treebank mixed.conllu --as train")
    assert accepted(tmp_path) == 20


def test_parsing_conllx_gives_marked_conllx(tmp_path, trees):
    conllx.write(tmp_path / "in.conll", trees[:3])
    run("parse model in.conll -o out.conll")
    assert "# " not in (tmp_path / "out.conll").read_text()
    parsed = list(formats.stream_trees(tmp_path / "out.conll"))
    assert [(gold.is_gold(tree), gold.was_learnt(tree)) for tree in parsed] == [(False, True)] * 3


def test_kept_heads_keep_their_standing(tmp_path, trees):
    whole, partial = trees[0], trees[1].copy()
    partial.words[0].head, partial.words[0].deprel = None, "_"
    automatic = conllu.read(tmp_path / "parsed.conllu")[0]
    conllu.write(tmp_path / "in.conllu", [whole, partial, automatic])
    run("parse model in.conllu -o out.conllu --keep-heads")
    parsed = conllu.read(tmp_path / "out.conllu")
    assert list(map(gold.is_gold, parsed)) == [True, False, False]
    learnt = gold.select(parsed, gold.Use.LEARN).trees
    assert [tree.heads for tree in learnt] == [whole.heads, partial.heads]
    run("parse model in.conllu -o out.conllu --keep-heads --retag")
    assert not any(map(gold.is_gold, conllu.read(tmp_path / "out.conllu")))


def test_silver_trees_leave_as_a_models_and_never_score_it_on_what_it_learnt(tmp_path, model):
    with Project.open(tmp_path / "p.treebank") as project:
        project.models.adopt(project.models.add(model, "Mine", {}))
    run("silver p.treebank gold.conllu --confidence 0")
    run("export p.treebank --set silver -o silver.conllu")
    with pytest.raises(WorkbenchError, match="had learnt all 20"):
        run("evaluate gold.conllu silver.conllu")
    run("import p.treebank silver.conllu --as pool")
    with Project.open(tmp_path / "p.treebank") as project:
        words = [word for entry in project.entries() for word in entry.sentence.words]
    assert {word.authors[cell] for word in words for cell in ARC} == {Author.MODEL}


def test_a_second_model_that_keeps_the_heads_keeps_what_the_first_had_learnt(tmp_path, model):
    save_model(replace(model, learnt=Learnt()), tmp_path / "second")
    run("parse model gold.conllu -o first.conllu")
    run("parse second first.conllu -o kept.conllu --keep-heads")
    with pytest.raises(WorkbenchError, match="had learnt all 20"):
        run("evaluate gold.conllu kept.conllu")
    run("parse second first.conllu -o afresh.conllu")
    assert printed("evaluate gold.conllu afresh.conllu")["left_out"] == 0
