import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.models.storage import save_model
from workbench.project.entry import Filter, Split
from workbench.project.exchange.samples import create_sample
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.io import conllu, conllx, formats


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    return invoke


@pytest.fixture
def files(tmp_path, trees):
    """The system has every determiner wrong; returns their number and that of all words."""
    conllu.write(tmp_path / "gold.conllu", trees)
    words = [word for tree in trees for word in tree.words]
    wrong = [word for word in words if word.deprel == "det"]
    for word in wrong:
        word.deprel = "<b>x"
    conllu.write(tmp_path / "system.conllu", trees)
    return len(wrong), len(words)


@pytest.fixture
def sample(tmp_path):
    create_sample(tmp_path / "p.treebank", "english").close()
    return tmp_path / "p.treebank"


def test_evaluate_gives_scores_significance_and_groups(run, files):
    wrong, words = files
    found = run("evaluate gold.conllu system.conllu --against gold.conllu --by deprel --json")
    assert found["LAS"] == found["LA"] == pytest.approx(100 - 100 * wrong / words)
    assert found["UAS"] == 100 and found["p"] < 0.01
    assert found["mcnemar_z"] == pytest.approx((wrong - 1) / wrong**0.5)
    keys = ("gold", "system", "precision", "recall")
    assert [found["groups"]["det"][key] for key in keys] == [wrong, 0, 0, 0]
    assert found["groups"]["root"]["precision"] == 100
    known = run("evaluate gold.conllu system.conllu --by known --train gold.conllu --json")
    assert known["groups"]["known"]["gold"] == words


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate gold.conllu short.conllu", r"short.conllu, line 1: .*gold.conllu, line 1"),
        ("evaluate bare.conllu gold.conllu", "bare.conllu, line 1: word 1 has no head"),
        ("evaluate empty.conllu empty.conllu", "no sentences"),
        ("evaluate gold.conllu gold.conllu --by colour", "Choose from: deprel"),
        ("evaluate gold.conllu gold.conllu --by known", "training trees"),
        ("analyse gold.conllu gold.conllu --table out.csv --chart out.doc", r"\.svg"),
        ("analyse gold.conllu gold.conllu --show calibration --chart out.svg", "no confidence"),
        ("draw gold.conllu -o gold.conllu", "also an input"),
        ("draw gold.conllu --sentence 999 -o out.svg", "999"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, files, trees, tmp_path, line, message):
    conllu.write(tmp_path / "short.conllu", trees[1:])
    conllu.write(tmp_path / "bare.conllu", [tree.unparsed() for tree in trees])
    (tmp_path / "empty.conllu").touch()
    with pytest.raises(WorkbenchError, match=message):
        run(line)
    assert not list(tmp_path.glob("out.*"))


def test_malt_output_is_scored_and_its_last_columns_are_dropped(run, files, tmp_path):
    gold = conllu.read(tmp_path / "gold.conllu")
    conllx.write(tmp_path / "malt.conll", gold)
    text = (tmp_path / "malt.conll").read_text(encoding="utf-8")
    assert "#" not in [line[:1] for line in text.split("\n")] and "SpaceAfter" not in text
    (tmp_path / "malt.conll").write_text(text.replace("root\t_\t_", "ROOT\t0\tROOT"), "utf-8")
    assert run("evaluate gold.conllu malt.conll --json")["LAS"] == 100
    trees = formats.stream_trees(tmp_path / "malt.conll")
    assert {w.deps for tree in trees for w in tree.words} == {"_"}


def test_analyse_saves_tables_and_charts_and_compares(run, files, model, tmp_path):
    found = run(
        "analyse gold.conllu system.conllu --show patterns --json --table t.tex --chart c.pdf"
    )
    assert sum(row[3] for row in found["rows"]) == files[0]
    assert r"\textless{}b" in (tmp_path / "t.tex").read_text(encoding="utf-8")
    assert (tmp_path / "c.pdf").read_bytes().startswith(b"%PDF")
    compared = run("analyse gold.conllu gold.conllu --against system.conllu --json")
    assert compared["rows"][0][:4] == ["det", files[0], files[0], 0]
    save_model(model, tmp_path / "m.model")
    conllu.write(
        tmp_path / "dev.conllu", dev := conllu.read(asset("sample_data/english/dev.conllu"))
    )
    bands = run("analyse dev.conllu m.model --show calibration --json")["rows"]
    assert sum(band[1] for band in bands) == sum(len(tree.words) for tree in dev)


def test_the_taggers_share_is_the_gap_between_two_parses(run, sample, model):
    with Project.open(sample) as project:
        project.models.adopt(project.models.add(model, "Small", {}))
    given, own = (
        run(f"analyse p.treebank {flag} --json")["LAS"] for flag in ("--from tags", "--retag")
    )
    rows = run("analyse p.treebank model:1 --show tagger --json")["rows"]
    assert [rows[0][2], rows[1][2]] == pytest.approx([given, own])
    with pytest.raises(WorkbenchError, match="model:1  Small"):
        run("analyse p.treebank model:7")


def test_stats_count_each_set(run, sample, files):
    sizes = run("stats p.treebank --json")
    assert sizes["headers"] == ["Measure", "Train", "Dev", "Test", "Pool", "All"]
    assert {row[0]: row[1] for row in sizes["rows"]}["Words"] == files[1]
    relations = run("stats gold.conllu --show deprel --json")["rows"]
    assert {row[0]: row[1] for row in relations}["det"] == files[0]


def test_a_tree_is_drawn_by_its_id(run, files, trees, tmp_path):
    run(
        f"draw gold.conllu --sentence {trees[2].comment('sent_id')} --system system.conllu -o t.svg"
    )
    assert set(trees[2].forms) <= set(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())


def test_a_batch_comes_back_as_agreement(run, sample, tmp_path):
    run("batch p.treebank --size 5 --with-trees -o sana.conllu")
    theirs = conllu.read(tmp_path / "sana.conllu")
    theirs[0].words[0].deprel = "dep"
    conllu.write(tmp_path / "sana.conllu", theirs)
    found = run("agreement p.treebank sana.conllu --json")
    assert (found["sentences"], found["words"] - found["right_arcs"], found["upos_kappa"]) == (
        5,
        1,
        1,
    )


def test_a_release_of_valid_trees_passes_the_official_validator(run, sample, tmp_path):
    with Project.open(sample) as project:
        first, second, third, fourth, *_ = project.entries(Filter(Split.TRAIN))
        first.sentence.comments = []
        second.sentence.set_comment("sent_id", third.sentence.comment("sent_id"))
        for word in fourth.sentence.words:
            word.deps = f"{word.head}:{word.deprel}"
        repeat = next(project.entries(Filter(Split.DEV)))
        repeat.split = Split.TRAIN
        project.commit("Untidy", changed=[first, second, fourth], added=[(None, repeat)])
    said = run("release p.treebank --name Posts --anonymise -o ud")
    assert "passes" in said and "left out of train: 1 sentence" in said
    paths = sorted((tmp_path / "ud").glob("en_posts-ud-*.conllu"))
    command = [sys.executable, "-m", "udtools.cli", "--lang", "en", *paths]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert "*** PASSED ***" in checked.stderr and len(paths) == 3
    trees = [tree for path in paths for tree in conllu.read(path)]
    handles = {w.form for tree in trees for w in tree.words if w.form[0] == "@"}
    assert {handle.rstrip("0123456789") for handle in handles} == {"@USER"}
    stats = ElementTree.parse(tmp_path / "ud/stats.xml")
    assert stats.findtext("size/total/sentences") == str(len(trees))
    with pytest.raises(WorkbenchError, match="exists already"):
        run("release p.treebank --name Posts -o ud")


def test_an_invalid_release_is_written_only_as_a_draft(run, sample, tmp_path):
    with Project.open(sample) as project:
        entry = project.entry(project.ids()[1])
        entry.sentence = edits.relabel(entry.sentence, 1, "nonsense")
        project.commit("Slip", changed=[entry])
    before = set(tmp_path.iterdir())
    with pytest.raises(WorkbenchError, match=entry.sentence.comment("sent_id")):
        run("release p.treebank --name Posts -o ud")
    assert set(tmp_path.iterdir()) == before
    run("release p.treebank --name Posts --draft -o ud")
    assert "fails" in (tmp_path / "ud/not-to-release/validation.txt").read_text(encoding="utf-8")


def test_the_report_stands_alone_and_agrees_with_the_run(run, sample, tmp_path):
    with Project.open(sample) as project:
        entries = list(project.entries(Filter(Split.TEST)))
        for entry in entries:
            entry.sentence.words[0].deprel, entry.sentence.words[0].form = "<b>x", "@sana"
        project.commit("Awkward", changed=entries)
    result = run("bootstrap p.treebank --strategy self --iterations 1 --parser arc-eager --json")
    run("report p.treebank -o r.html --chart c.svg --table t.csv")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert f"{result['test']['after']['LAS']:.2f}" in page
    assert "&lt;b&gt;x" in page and "<b>" not in page and "@sana" not in page
    assert {link[:5] for link in re.findall('(?:src|href)="([^"]*)', page)} == {"data:"}
    assert (tmp_path / "c.svg").exists() and (tmp_path / "t.csv").exists()
    compared = run("analyse p.treebank run:1:1 --against run:1:0 --json")
    assert compared["LAS"] == pytest.approx(result["iterations"][1]["LAS"])
