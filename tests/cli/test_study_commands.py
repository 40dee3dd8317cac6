import itertools
import json
import multiprocessing

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.experiments.classifier_study import grid
from workbench.treebank.io import conllu

TRAIN, DEV = (asset(f"sample_data/english/{part}.conllu") for part in ("train", "dev"))


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_the_whole_grid_is_the_papers():
    assert len(grid.grid()) == 5 * 12 * 7


def test_crossval_leaves_out_what_is_not_gold(trees, tmp_path, monkeypatch):
    # Windows' own clock is too coarse to time so few trees.
    monkeypatch.setattr("time.thread_time", itertools.count().__next__)
    trees[0].set_comment("workbench_status", "automatic")
    trees[1].words[0].head, trees[1].words[1].head = 2, 1
    conllu.write(tmp_path / "trees.conllu", trees)
    result = run("crossval", tmp_path / "trees.conllu", "--folds=2", "--parser=arc-eager", "--json")
    told = json.loads(result.stdout)
    assert sum(fold["sentences"] for fold in told["folds"]) == len(trees) - 2
    speeds = [fold["seconds_per_relation"] for fold in told["folds"]]
    assert min(speeds) > 0 and told["seconds_per_relation"] == pytest.approx(sum(speeds) / 2)
    assert (
        30 < told["LAS"] <= told["UAS"]
        and "Left out, being marked as a model's: 1 tree" in result.stderr
    )


def test_best_parser_gives_a_verdict():
    told = run("best-parser", TRAIN, "--folds=2", "--parser=arc-eager,best-first").stdout
    assert "Best-first" in told and "significant (p" in told


def test_a_stopped_cell_is_marked_and_a_kept_study_resumes(tmp_path):
    study = "classifiers", TRAIN, "--dev", DEV, "--keep", tmp_path / "study.treebank", "--json"
    cell = "--classifier=ID3", "--features=pos", "--window=4x3"
    (stopped,) = json.loads(run(*study, *cell, "--budget=0.001").stdout)
    assert stopped["stopped"] and stopped["LAS"] is None
    (done,) = json.loads(run(*study, *cell).stdout)
    assert not multiprocessing.active_children()
    assert (done["classifier"], done["features"], done["window"]) == ("id3", "pos", "4x3")
    assert 30 < done["LAS"] <= done["UAS"] and done["accuracy"] > 50
    assert done["seconds_per_relation"] >= 0
    files = [tmp_path / name for name in ("cells.csv", "heat.svg", "scatter.png")]
    saving = "--table", files[0], "--heat-map", files[1], "--scatter", files[2]
    # Equal timings show that the cell was not run again.
    assert json.loads(run(*study, *cell, *saving).stdout) == [done]
    assert "ID3,pos,4x3" in files[0].read_text(encoding="utf-8-sig")
    assert all(file.stat().st_size for file in files)
    run(*study, *cell, "--window=2x2", "--by-window=Accuracy", "--table", files[0])
    header, row = files[0].read_text(encoding="utf-8-sig").splitlines()
    assert header == "Classifier,Features,2x2,4x3"
    assert row.startswith("ID3,pos,") and row.endswith(f",{done['accuracy']:.2f}")
    with pytest.raises(WorkbenchError, match="another seed"):
        run(*study, *cell, "--seed=1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dev", DEV, "--window=9x1"], "is no window"),
        (["--dev", DEV, "--features=lemmas"], "no feature set"),
        (["--dev", DEV, "--table", TRAIN], "also an input"),
        (["--dev", DEV, "--table=cells.xls"], "must end in"),
        (["--dev", DEV, "--by-window=speed"], "no measure"),
        (["--dev", TRAIN], "other than the dev trees"),
    ],
)
def test_the_study_refuses_at_once(options, message):
    with pytest.raises(WorkbenchError, match=message):
        run("classifiers", TRAIN, *options)


def test_steps_saves_each_step(tmp_path):
    arff, rules = tmp_path / "states.arff", tmp_path / "rules.txt"
    told = run("steps", TRAIN, "--text=the cat sat", "--arff", arff, "--rules", rules).stdout
    assert "the cat sat" in told and "SHIFT" in told
    assert "@data" in arff.read_text(encoding="utf-8")
    assert "otherwise" in rules.read_text(encoding="utf-8")
