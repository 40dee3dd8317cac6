"""The awkward inputs that lie beside the project, and their like, through the commands."""

import csv
import json

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import FileFaults, WorkbenchError
from workbench.project.project import Project
from workbench.treebank.io import conllu

SPACED = "1\tpay\tpay\tVERB\t_\t_\t0\troot\t_\t_\n2\t1 000\t1 000\tNUM\t_\t_\t1\tobj\t_\t_\n\n"


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def through_a_project(path, folder):
    project, out = folder / f"{path.name}.treebank", folder / "out.conllu"
    run("new", project)
    try:
        run("import", project, path, "--as", "pool")
    except WorkbenchError:
        with Project.open(project) as opened:
            assert opened.ids() == []
        raise
    run("export", project, "--set", "pool", "-o", out)
    return out.read_bytes()


def test_every_case_of_both_indexes(shared, tmp_path):
    out, kinds = tmp_path / "words.conllu", set()
    for index in (shared / "cases/index.tsv", shared / "cases/failing/index.tsv"):
        lines = index.read_text(encoding="utf-8").splitlines()[1:]
        for name, kind, expected in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            path = index.with_name(name)
            kinds.add(kind)
            if kind == "tokens":
                run("tokenize", path, "-o", out)
                assert " | ".join(f for each in conllu.read(out) for f in each.forms) == expected
            elif kind == "count":
                count, pattern = expected.split(" ", 1)
                assert run("search", path, pattern, "--count") == f"{count}\n", expected
            elif kind == "refuse":
                with pytest.raises(WorkbenchError, match=f"{name}, line {expected}:"):
                    through_a_project(path, tmp_path)
            else:
                clean = path if kind == "keep" else path.with_name(expected)
                assert through_a_project(path, tmp_path) == clean.read_bytes(), name
    assert kinds == {"keep", "same", "refuse", "tokens", "count"}

    failing = shared / "cases/failing"
    run("tokenize", failing / "paragraphs_initials.txt", "--layout", "paragraphs", "-o", out)
    assert len(conllu.read(out)) == 3
    with pytest.raises(FileFaults, match="line 2: a quoted cell"):
        run("tokenize", failing / "posts_open_quote.tsv", "-o", out)


def test_conllu_plus_without_ids_comes_back_as_it_was(tmp_path):
    text = "# global.columns = FORM UPOS\n#eid\tX\n2\tNUM\n1\tNUM\n\n# a = b\n#c\tX\n\n"
    (path := tmp_path / "a.conllup").write_text(text, encoding="utf-8")
    assert [each.forms for each in conllu.read(path)] == [("#eid", "2", "1"), ("#c",)]
    assert through_a_project(path, tmp_path).decode() == text


def test_conllx_of_a_word_with_a_space_is_scored_against_its_source(tmp_path):
    (tmp_path / "a.conllu").write_text(SPACED, encoding="utf-8")
    (tmp_path / "a.conll").write_text(SPACED.replace(" ", "_"), encoding="utf-8")
    perfect = run("evaluate", "a.conllu", "a.conllu", "--json")
    assert json.loads(run("evaluate", "a.conllu", "a.conll", "--json"))["LAS"] == 100
    assert run("evaluate", "a.conll", "a.conllu", "--json") == perfect


def test_chosen_columns_reach_the_export_and_the_id_is_anonymised(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,english\n4711,ہاں,yes\n", encoding="utf-16")
    run("new", "p", "--text", "a.csv", "--comment", "english=text_en")
    run("export", "p", "--set", "pool", "-o", out := tmp_path / "out.conllu")
    (sentence,) = conllu.read(out)
    assert (sentence.comment("post_id"), sentence.comment("text_en")) == ("4711", "yes")
    run("export", "p", "--set", "pool", "--anonymise", "-o", out)
    assert "4711" not in out.read_text(encoding="utf-8")


def test_trees_and_text_are_read_in_the_named_encoding(tmp_path):
    trees = conllu.read(asset("sample_data/english/dev.conllu"))[:5]
    trees[0].words[0].form = "Thé"
    (tmp_path / "a").write_text(conllu.dumps(trees), encoding="cp1252", errors="replace")
    (tmp_path / "raw.txt").write_text("Un café", encoding="cp1252")
    named = ("--encoding", "cp1252")
    run("train", "a", "--raw", "raw.txt", "--parser", "arc-eager", "-o", "model", *named)
    run("parse", "model", "a", "-o", "out", *named)
    run("draw", "a", "-o", "out.tex", *named)
    assert conllu.read(tmp_path / "out")[0].forms[0] == "Thé"
    assert "NOUN" in run("stats", "a", "--show", "upos", *named)
