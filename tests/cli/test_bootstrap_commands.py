"""`bootstrap`, `runs`, `silver` and `forecast`."""

import json
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.treebank.io import conllu

QUICK = ("--parser", "arc-eager", "--set", "parser.epochs=3", "--batch", 5, "--json")


def workbench(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def project(tmp_path, trees):
    path = tmp_path / "my.treebank"
    conllu.write(tmp_path / "train.conllu", trees[:12])
    conllu.write(tmp_path / "pool.conllu", trees[12:])
    workbench("new", path)
    for name in ("train", "pool"):
        workbench("import", path, tmp_path / f"{name}.conllu", "--as", name)
    for name in ("dev", "test"):
        workbench("import", path, asset(f"sample_data/english/{name}.conllu"), "--as", name)
    return path


def test_bootstrap_prints_each_iteration_and_the_test(project, tmp_path):
    options = ("--strategy", "supervised", "--iterations", 2, "--correct", 2)
    answers = ("--answers", tmp_path / "pool.conllu")
    result = json.loads(workbench("bootstrap", project, *options, *answers, *QUICK))
    assert [each["sentences"] for each in result["iterations"]] == [12, 14, 16]
    words = [each["words_checked"] for each in result["iterations"]]
    assert 0 == words[0] < words[1] < words[2]
    for scores in (*result["iterations"], result["test"]["before"], result["test"]["after"]):
        assert 0 < scores["LAS"] <= min(scores["UAS"], scores["LA"])
    assert 0 < result["test"]["p"] <= 1
    again = json.loads(workbench("runs", project, 1, "--repeat", "--json"))
    assert (again["iterations"], again["test"]) == (result["iterations"], result["test"])
    assert len(workbench("runs", project).splitlines()) == 3


def test_a_partner_takes_settings_and_is_tested_as_it_would_be_alone(project):
    partner = "--set", "partner=arc-standard", "--set", "Partner.features=basic"
    co = "--strategy", "co", "--iterations", 1, *partner, *QUICK
    result = json.loads(workbench("bootstrap", project, *co))
    settings = [each["settings"] for each in result["plan"]["learners"]]
    assert settings == [{"epochs": 3}, {"features": "basic"}]
    student, second = result["test"]["parsers"].values()
    assert student.items() <= result["test"].items()
    alone = "--parser", "arc-standard", "--set", "parser.features=basic", "--seed", 1, "--json"
    baseline = workbench("bootstrap", project, "--strategy", "self", "--iterations", 0, *alone)
    assert second["before"] == json.loads(baseline)["test"]["before"]
    assert second["gain"] == pytest.approx(second["after"]["LAS"] - second["before"]["LAS"])
    lead = second["after"]["LAS"] - student["after"]["LAS"]
    assert second["against_student"]["gain"] == pytest.approx(lead)
    shown = workbench("runs", project, 1)
    assert "McNemar" in shown and "That of arc-standard went from" in shown


def test_without_answers_the_run_waits_and_is_not_started_twice(project):
    command = ("bootstrap", project, "--strategy", "supervised", "--correct", 2, *QUICK)
    first, second = (json.loads(workbench(*command)) for _ in range(2))
    assert first == second
    assert (first["state"], first["test"], len(first["waiting_for"])) == ("waiting", None, 2)


def test_silver_follows_a_run_or_a_file_of_posts(project, tmp_path, trees):
    out = tmp_path / "silver.conllu"
    with pytest.raises(WorkbenchError, match="no silver treebank yet"):
        workbench("export", project, "--set", "silver", "-o", out)
    workbench("bootstrap", project, "--strategy", "self", "--iterations", 1, *QUICK)
    workbench("export", project, "--set", "silver", "-o", out)
    assert [tree.forms for tree in conllu.read(out)] == [tree.forms for tree in trees[12:]]
    (tmp_path / "posts.txt").write_text("I like tea.\n\nSo do we!\n", encoding="utf-8-sig")
    assert json.loads(workbench("silver", project, tmp_path / "posts.txt", "--json"))["trees"] == 2
    workbench("export", project, "--set", "silver", "-o", out)
    assert [tree.text for tree in conllu.read(out)] == ["I like tea.", "So do we!"]


def test_the_same_command_finishes_a_killed_run(project):
    command = ("bootstrap", project, "--strategy", "self", "--iterations", 5, *QUICK)
    with subprocess.Popen([sys.executable, "-m", "workbench", *map(str, command)]) as process:
        while process.poll() is None and not stored_iterations(project):
            time.sleep(0.02)
        process.kill()
    assert 0 < len(stored_iterations(project)) < 6
    resumed, fresh = (json.loads(workbench(*command)) for _ in range(2))
    assert (resumed["run"], fresh["run"]) == (1, 2)
    assert (resumed["iterations"], resumed["test"]) == (fresh["iterations"], fresh["test"])


def stored_iterations(path):
    with Project.open(path, read_only=True) as project:
        return [each for run in runs.list_runs(project) for each in run.iterations]
