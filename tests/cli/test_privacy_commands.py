import json
import shutil

import pytest

from workbench.project.project import Project
from workbench.treebank.io import conllu

POSTS = ["@sana_k call 0300 1234567", "ask sana_k at sana.co", "@bilal order 7654321 came"]


def post(number, text):
    forms = text.split()
    rows = [
        f"{n}\t{form}\t{form}\tX\t_\t_\t{min(n - 1, 1)}\t{'root' if n == 1 else 'dep'}\t_\t_\n"
        for n, form in enumerate(forms, 1)
    ]
    return f"# sent_id = {number}\n# text = {text}\n{''.join(rows)}\n"


@pytest.fixture
def posts(run, tmp_path):
    (tmp_path / "train.conllu").write_text("".join(post(*each) for each in enumerate(POSTS, 1)))
    (tmp_path / "dev.conllu").write_text(post(9, "@bilal says hello there"))
    run("new", "p.treebank")
    run("import", "p.treebank", "train.conllu", "--as", "train")
    run("import", "p.treebank", "dev.conllu", "--as", "dev")
    return tmp_path / "p.treebank"


def exported(run, posts, *options):
    said = run("export", posts, "--set", "train", "-o", "out.txt", *options).err
    return (posts.parent / "out.txt").read_text(), said


@pytest.mark.parametrize("window_is_open", [False, True])
def test_after_one_anonymised_export_every_export_has_stand_ins(run, posts, window_is_open):
    with Project.open(posts, read_only=not window_is_open):
        text, said = exported(run, posts)
        assert "@sana_k" in text and "in dev, so left out: 1 sentence" in said
        _, said = exported(run, posts, "--anonymise")
        assert "sana.co, 7654321" in said and "now private" in said
        for format in ("conllu", "conllx", "text"):
            text, said = exported(run, posts, "--format", format)
            assert "sana_k" not in text and "1234567" not in text and "@USER2" in text
            assert "sana.co" in said
        assert "@sana_k" in exported(run, posts, "--originals")[0]
        assert "@sana_k" not in exported(run, posts)[0]
    run("privacy", posts, "--off")
    assert "@sana_k" in exported(run, posts)[0]


def test_the_command_lists_what_is_left(run, posts):
    assert "is not private" in run("privacy", posts).out
    assert json.loads(run("privacy", posts, "--on", "--json").out) == {
        "private": True,
        "replaced": 4,
        "left": [
            {"kind": "Possible address", "text": "sana.co", "sentences": [2]},
            {"kind": "Long number", "text": "7654321", "sentences": [3]},
        ],
    }


def test_a_refused_export_leaves_the_project_as_it_was(run, posts):
    run("export", posts, "--set", "train", "--anonymise", "-o", "no/x.conllu", succeeds=False)
    run("export", posts, "--set", "dev", "--anonymise", "--originals", "-o", "x", succeeds=False)
    assert "is not private" in run("privacy", posts).out


def test_tables_and_charts_of_a_private_project_have_stand_ins(run, posts, tmp_path):
    run("privacy", posts, "--on")
    analyse = ["analyse", posts, "train.conllu", "--set", "train", "--show", "form"]
    printed = run(*analyse, "--table", "t.csv", "--chart", "c.svg").out
    for text in (printed, (tmp_path / "t.csv").read_text(), (tmp_path / "c.svg").read_text()):
        assert "@USER1" in text and "sana_k" not in text and "1234567" not in text
    assert "@sana_k" in run(*analyse, "--originals").out


def test_an_anonymised_export_is_not_added_to_the_synced_folder(run, posts, tmp_path):
    (tmp_path / "repo").mkdir()
    shutil.copy(tmp_path / "train.conllu", tmp_path / "repo")
    run("sync", posts, "repo")
    export = ["export", posts, "--set", "train", "--anonymise", "-o"]
    assert "another folder" in run(*export, "repo/public.conllu", succeeds=False).err
    run("sync", posts, "repo")
    exported(run, posts)
    assert [tree.text for tree in conllu.read(tmp_path / "out.txt")] == POSTS


def test_releases_and_trees_of_a_private_project_have_its_stand_ins(run, posts, tmp_path):
    run("privacy", posts, "--on")
    release = ("release", posts, "--name", "Posts", "--lang", "en", "--draft")
    assert "7654321" in run(*release, "-o", "hidden").err
    run(*release, "--originals", "-o", "plain")
    run("draw", posts, "--sentence", "9", "-o", "hidden/tree.tex")
    run("draw", posts, "--sentence", "9", "--originals", "-o", "plain/tree.tex")
    for name in ("en_posts-ud-test.conllu", "tree.tex"):
        hidden, plain = ((tmp_path / each / name).read_text() for each in ("hidden", "plain"))
        assert "@USER2" in hidden and "bilal" not in hidden and "@bilal" in plain


def test_an_anonymised_export_over_a_synced_file_harms_no_original(run, posts, tmp_path):
    (tmp_path / "repo").mkdir()
    shutil.copy(tmp_path / "train.conllu", tmp_path / "repo")
    run("sync", posts, "repo")
    run("export", posts, "--set", "train", "--anonymise", "-o", "repo/train.conllu")
    for _ in range(2):
        run("sync", posts, "repo")
    exported(run, posts, "--originals")
    assert [tree.text for tree in conllu.read(tmp_path / "out.txt")] == POSTS
    public = conllu.read(tmp_path / "repo/train.conllu")
    assert [tree.forms[0] for tree in public] == ["@USER1", "ask", "@USER2"]
