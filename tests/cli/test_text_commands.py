import json

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.commands.text import app
from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu

TREES = asset("sample_data/english/dev.conllu")
SUBJECTS = "pattern { V [upos=VERB]; V -[nsubj]-> S }"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_tokenize_writes_a_chosen_column(tmp_path):
    (posts := tmp_path / "posts.txt").write_text("id,body\n1,کب؟\n", encoding="utf-8")
    run("tokenize", posts, "-o", tmp_path / "out", "--layout", "csv", "--column", "body")
    assert [sentence.forms for sentence in conllu.read(tmp_path / "out")] == [("کب", "؟")]


@pytest.mark.parametrize(
    ("text", "output"), [("\n", "out"), ("fine\n" + "a " * 1001, "out"), ("fine", "posts.txt")]
)
def test_tokenize_writes_nothing_on_bad_input(tmp_path, text, output):
    (posts := tmp_path / "posts.txt").write_text(text, encoding="utf-8")
    with pytest.raises(WorkbenchError, match=r"posts\.txt"):
        run("tokenize", posts, "-o", tmp_path / output)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [text]


def test_search_lists_counts_and_groups():
    subjects = [
        word
        for tree in conllu.read(TREES)
        for word in tree.words
        if word.deprel == "nsubj" and tree.words[word.head - 1].upos == "VERB"
    ]
    pronouns = sum(word.upos == "PRON" for word in subjects)
    assert run("search", TREES, SUBJECTS, "--count").stdout == f"{len(subjects)}\n"
    assert run("search", TREES, SUBJECTS, "--by", "S.upos").stdout.startswith(f"{pronouns}\tPRON\n")
    assert run("search", TREES, SUBJECTS).stdout.startswith(
        "1\ten-dev-001\tV=4:plays S=2:neighbour\t"
    )
    assert run("search", TREES, "zebra", "--count").stdout == "0\n"


def test_validate_exits_by_its_verdict(tmp_path):
    assert run("validate", TREES, "--lang", "EN").exit_code == 0
    assert "level 3" not in run("validate", TREES, "--lang", "English").stderr
    assert "level 3" in run("validate", TREES, "--lang", "qqq").stderr
    trees = conllu.read(TREES)
    trees[0].words[1].upos = "NN"
    conllu.write(broken := tmp_path / "broken.conllu", trees)
    result = run("validate", broken)
    assert result.exit_code == 1
    assert "line 5, word 2: error: “neighbour” has the tag NN" in result.stdout
    (problem,) = json.loads(run("validate", broken, "--json").stdout)
    assert (problem["line"], problem["code"]) == (5, "unknown-upos")


def test_a_model_splits_raw_text_for_tokenize_and_parse(tmp_path):
    from workbench.cli.main import app

    def workbench(*arguments):
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    rows = ["1-2 al _ _", "1 a 3 case", "2 il 3 det", "3 mare 0 root"]
    lines = ["{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_\n".format(*row.split()) for row in rows]
    trees, posts, model, out = (tmp_path / n for n in ("t.conllu", "p.txt", "model", "out"))
    trees.write_text("".join(lines), encoding="utf-8")
    posts.write_text("Al mare!\n", encoding="utf-16")
    workbench("train", trees, "--parser", "arc-eager", "-o", model)
    for command in (["tokenize", posts, "--model", model], ["parse", model, posts]):
        workbench(*command, "--encoding", "utf-16", "-o", out)
        (sentence,) = conllu.read(out)
        assert sentence.forms == ("A", "il", "mare", "!") and sentence.spelled == "Al mare!"
    assert sentence.is_tree
    posts.write_text("# sent_id = 1\n" + "".join(lines).replace("\t", " "), encoding="utf-8")
    with pytest.raises(WorkbenchError, match="line 2"):
        workbench("parse", model, posts, "-o", out)


def test_validate_checks_the_coreference_of_a_file_and_of_a_project(run, tmp_path):
    rows = [
        f"# sent_id = {n}\n# text = Hi\n1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\tEntity=(e1-{kind}-1)\n\n"
        for n, kind in enumerate(["person", "place"])
    ]
    (tmp_path / "c.conllu").write_text("# global.Entity = eid-etype-head-other\n" + "".join(rows))
    run("new", "p.treebank")
    run("import", "p.treebank", "c.conllu", "--as", "train")
    for source in ("c.conllu", "p.treebank"):
        assert "[entity-type-mismatch]" in run("validate", source, succeeds=False).out
        run("validate", source, "--no-coref")
