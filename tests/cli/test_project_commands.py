import json
import re
import subprocess
import sys

import pytest
import typer

from workbench.assets import asset
from workbench.cli.main import app
from workbench.project.project import Project
from workbench.treebank.io import conllu

TRAIN = asset("sample_data/english/train.conllu")


def test_in_and_out_and_undone(run, tmp_path):
    run("new", "p")
    run("import", "p", TRAIN, "--as", "train")
    run("export", "p", "--set", "train", "-o", "out")
    assert (tmp_path / "out").read_bytes() == TRAIN.read_bytes()
    assert "Import train.conllu" in run("undo", "p").err
    assert json.loads(run("info", "p", "--json").out)["train"]["accepted"] == 0


def test_a_new_project_takes_its_language_text_and_borrowed_trees(run, tmp_path):
    (tmp_path / "posts").write_text("She reads a book.\n", encoding="utf-8")
    run("new", "p", "--language", "Urdoo", "--text", "posts", succeeds=False)
    run("new", "p", "--text", "posts", "--borrow", "missing", succeeds=False)
    assert [path.name for path in tmp_path.iterdir()] == ["posts"]
    run("new", "p", "--language", "English", "--text", "posts", "--borrow", TRAIN)
    with Project.open(tmp_path / "p") as project:
        assert project.get("language") == "en"
        (entry,) = project.entries()
        (parsed,) = project.models.load(project.models.current_id).parse([entry.sentence])
        assert [word.upos for word in parsed.words][2:] == ["DET", "NOUN", "PUNCT"]


def test_export_by_search_and_status(run, tmp_path, trees):
    run("new", "p", "--sample", "english")
    run("export", "p", "--set", "train", "--search", "pattern { X [upos=NUM] }", "-o", "out")
    expected = [tree for tree in trees if any(word.upos == "NUM" for word in tree.words)]
    assert expected and conllu.read(tmp_path / "out") == expected
    run("export", "p", "--status", "raw", "-o", "raw")
    run("export", "p", "--set", "pool", "-o", "pool")
    assert conllu.read(tmp_path / "raw") == conllu.read(tmp_path / "pool")


def test_bad_input_is_named_and_writes_nothing(run, tmp_path):
    run("new", "p")
    (tmp_path / "bad.conllu").write_text("# text = a\n1 a\n")
    before = (tmp_path / "p").read_bytes()
    for arguments, message in {
        "import p bad.conllu --as pool": "bad.conllu, line 2",
        "import p absent.txt --as pool": "absent.txt",
        "import absent bad.conllu --as pool": "no such project",
        "import p bad.conllu --as pool --encoding nonesuch": "nonesuch",
        "export p --set silver -o out": "no silver treebank",
        "export p --set pool -o p": "overwrite a project",
        "export p --set pool -o nowhere/out": "folder does not exist",
        "export p -o out": "--set",
        "new p": "already exists",
        "trian": "no such file or command",
    }.items():
        assert message in run(*arguments.split(), succeeds=False).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.conllu", "p"]
    assert (tmp_path / "p").read_bytes() == before


def test_a_sample_is_backed_up_and_restored(run):
    run("new", "p", "--sample", "english")
    run("backup", "p")
    assert len(run("restore", "p").out.splitlines()) == 1
    run("restore", "p", 1, "-o", "q")
    counts = json.loads(run("info", "q", "--json").out)
    assert counts == json.loads(run("info", "p", "--json").out)
    assert counts["pool"]["raw"] and counts["test"]["accepted"]


def test_the_manual_names_every_command():
    page = asset("docs/command-line.md").read_text(encoding="utf-8")
    commands = typer.main.get_group(app).commands.keys() - {"open"}
    assert set(re.findall(r"^\| `([a-z][a-z-]*) ", page, re.MULTILINE)) == commands


def test_help_loads_no_heavy_library():
    script = "import sys, workbench.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "PySide6", "matplotlib", "rich", "udtools"} & set(loaded)


def test_sync_lists_conflicts_and_folders_and_projects_are_read_like_files(run, tmp_path):
    (tmp_path / "ud").mkdir()
    file = tmp_path / "ud" / "en_x-ud-train.conllu"
    trees = conllu.read(TRAIN)[:3]
    conllu.write(file, trees)
    assert "3 new in train" in run("sync", "p", "ud").err
    words = f"{sum(len(tree.words) for tree in trees)}\n"
    for source in ("p", "ud"):
        assert run("search", source, "pattern { W [upos] }", "--count").out == words
        assert "train" in run("stats", source).out.lower()
    with Project.open(tmp_path / "p") as project:
        entry = project.entry(1)
        entry.sentence.words[0].upos = "MINE"
        project.commit("Edit", [entry])
    trees[0].words[0].upos = "THEIRS"
    conllu.write(file, trees)
    name = trees[0].comment("sent_id")
    listed = run("sync", "p", "ud", succeeds=False).out
    assert listed == f"{name}\t{file.name}\tUPOS of word 1: MINE here, THEIRS there\n"
    assert f"p, No. 1 ({name}), word 1" in run("validate", "p", succeeds=False).out
    conllu.write(file.with_name("en_x-ud-dev.conllu"), trees[1:2])
    problems = json.loads(run("validate", "ud", "--json", succeeds=False).out)
    assert any(
        p["code"] == "non-unique-sent-id" and p["file"].endswith(file.name) for p in problems
    )
    run("conflicts", "p", name, "--keep", "mine")
    run("sync", "p", "ud")
    assert conllu.read(file)[0].words[0].upos == "MINE"
    run("sync", "q", "nowhere", succeeds=False)
    assert not (tmp_path / "q").exists()
    run("new", "q")
    assert "no accepted trees" in run("validate", "q", succeeds=False).err


@pytest.mark.parametrize(
    "command",
    [["info"], ["stats"], ["validate"], ["search", "the"], ["draw", "-o", "tree.tex"]],
    ids=lambda command: command[0],
)
def test_every_way_of_opening_says_that_a_project_has_gone_back(run, tmp_path, command):
    project, sample = tmp_path / "p.treebank", asset("sample_data/english")
    run("new", project)
    run("import", project, sample / "dev.conllu", "--as", "dev")
    older = project.read_bytes()
    run("import", project, sample / "test.conllu", "--as", "test")
    project.write_bytes(older)
    assert "gone back in time" in run(command[0], project, *command[1:]).err
