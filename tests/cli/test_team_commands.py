import json
import shlex
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.io import conllu


@pytest.fixture
def run(tmp_path, monkeypatch, trees, own_home):
    monkeypatch.chdir(tmp_path)
    entries = [Entry(0, tree.unparsed(), Split.POOL, Status.RAW) for tree in trees[:6]]
    entries += [Entry(0, tree, Split.TRAIN, Status.ACCEPTED) for tree in trees[6:16]]
    with Project.create(tmp_path / "p.treebank") as project:
        project.extend("Import", entries)
    return lambda line: CliRunner().invoke(app, shlex.split(line), catch_exceptions=False).stdout


def test_batch_twice_gives_other_sentences_unless_it_has_a_seed(run, tmp_path):
    def drawn(options=""):
        run(f"batch p.treebank --size 5 -o b.conllu {options}")
        return {each.text for each in conllu.read(tmp_path / "b.conllu")}

    assert len(drawn() | drawn()) == 10
    assert drawn("--seed 3") == drawn("--seed 3")
    with Project.open(tmp_path / "p.treebank"):
        assert len(drawn()) == 5


def test_from_dealing_to_gold(run, tmp_path, trees):
    run("name 'Amna Khan'")
    assert run("name") == "Amna Khan\n"
    run("deal p.treebank Sana Bilal --size 3 --overlap 2 --no-model -o out")
    for name in ("Sana", "Bilal"):
        with Project.open(tmp_path / "out" / f"{name} batch 1.treebank") as batch:
            for entry in batch.entries():
                tree = trees[int(entry.sentence.comment("workbench_batch_id")) - 1].copy()
                tree = edits.set_field(tree, 1, "LEMMA", name)
                tree.comments = entry.sentence.comments
                done = replace(entry, sentence=tree, status=Status.ACCEPTED, note="Sure?")
                batch.commit("Annotate", [done])
        run(f"send-back 'out/{name} batch 1.treebank' -o {name}.conllu")
    files = json.loads(run("agreement Sana.conllu 'out/Bilal batch 1.treebank' --json"))
    assert (files["sentences"], files["LAS"]) == (2, 100)
    run("collect p.treebank Sana.conllu Bilal.conllu Sana.conllu")
    assert run("team p.treebank --notes").count("Sure?") == 6
    pair = "agreement p.treebank --annotator Sana --against Bilal"
    assert json.loads(run(f"{pair} --json")) == files
    with pytest.raises(WorkbenchError, match="must be Bilal or Sana"):
        run("settle p.treebank Sana --against Bilal --take mine")
    run("settle p.treebank Sana --against Bilal --take bilal --row 2")
    assert run(f"{pair} --differences").count("LEMMA") == 1
    run("settle p.treebank Sana --against Bilal --take Sana")
    run("accept p.treebank Sana")
    with Project.open(tmp_path / "p.treebank") as project:
        gold = project.entries(Filter(Split.TRAIN, Status.ACCEPTED, ids=range(7)))
        assert sorted(each.sentence.words[0].lemma for each in gold) == ["Bilal", "Sana", "Sana"]
        assert project.author == "Amna Khan"
    assert [line.split()[-2] for line in run("team p.treebank").splitlines()[-2:]] == ["3", "2"]


def test_accept_lists_what_waits_and_settle_makes_it_gold(run, tmp_path, trees):
    conllu.write(tmp_path / "Sana.conllu", trees[:2])
    with Project.open(tmp_path / "p.treebank") as project:
        entry = project.entry(1)
        entry.sentence = edits.set_field(entry.sentence, 1, "LEMMA", "my-lemma")
        project.commit("Edit", [entry])
    run("collect p.treebank Sana.conllu")

    def lemmas():
        with Project.open(tmp_path / "p.treebank") as project:
            gold = project.entries(Filter(status=Status.ACCEPTED, ids=[1, 2]))
            return [each.sentence.words[0].lemma for each in gold]

    assert "my-lemma" in run("accept p.treebank Sana --dry-run")
    assert lemmas() == []
    assert "my-lemma" in run("accept p.treebank Sana")
    assert len(lemmas()) == 1
    run("settle p.treebank Sana --take mine")
    assert lemmas() == ["my-lemma", trees[1].words[0].lemma]
