from pathlib import Path

import pytest

from workbench.project.project import Project
from workbench.treebank.io import conllu


def pool_of(run, text, *options):
    Path("text.txt").write_text(text, encoding="utf-8")
    printed = run("new", "p.treebank", "--text", "text.txt", *options)
    run("export", "p.treebank", "--set", "pool", "-o", "out.conllu")
    return [" ".join(each.forms) for each in conllu.read(Path("out.conllu"))], printed


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ca", "La col·lecció d'art.", "La col·lecció d' art ."),
        ("he", "הוא חזר מחו״ל עם עו״ד.", "הוא חזר מחו״ל עם עו״ד ."),
        ("bo", "ང་སློབ་གྲྭར་ཡིན།", "ང་ སློབ་ གྲྭར་ ཡིན །"),
        ("gn", "Che ha'e mbo’ehára ko'ápe.", "Che ha'e mbo’ehára ko'ápe ."),
        ("naq", "ǁîb ge !gâi!", "ǁîb ge !gâi !"),
        ("bej", "ti= ka:m =i =o //", "ti= ka:m =i =o //"),
    ],
)
def test_a_new_project_splits_as_its_language_is_written(run, language, text, words):
    assert pool_of(run, text, "--language", language)[0] == [words]


def test_what_the_text_shows_is_followed_and_reported(run):
    pool, printed = pool_of(run, "ka:m ti:k.\nma:l ka:m")
    assert pool == ["ka:m ti:k .", "ma:l ka:m"]
    assert "is a letter inside a word" in printed.err


def test_undoing_an_import_takes_back_what_its_trees_showed(run):
    trees = [f"1\t{form}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for form in ("ka:m", "ti:k")]
    Path("trees.conllu").write_text("".join(trees), encoding="utf-8")
    run("new", "p.treebank")
    run("import", "p.treebank", "trees.conllu", "--as", "train")
    with Project.open(Path("p.treebank")) as project:
        assert list(project.knowledge.current().writing) == [("trees: mark :", "inside")]
        project.undo()
        assert not project.knowledge.current().writing
    run("import", "p.treebank", "trees.conllu", "--as", "test")
    with Project.open(Path("p.treebank")) as project:
        assert not project.knowledge.current().writing


def test_tokenize_takes_a_language(run):
    Path("text.txt").write_text("La col·lecció", encoding="utf-8")
    run("tokenize", "text.txt", "--language", "Catalan", "-o", "out.conllu")
    assert list(conllu.read(Path("out.conllu"))[0].forms) == ["La", "col·lecció"]


def test_search_follows_the_writing(run):
    pool_of(run, "KIR\nkir\nkır", "--language", "tr")
    assert run("search", "p.treebank", "kir", "--count").out == "1\n"
    assert run("search", "p.treebank", "kır", "--count").out == "2\n"
