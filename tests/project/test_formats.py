"""Projects and models as each format stored them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from workbench.experiments.silver import estimate, source
from workbench.learning.training import current_scores
from workbench.models.storage import load_model
from workbench.project import datasets
from workbench.project.checking import project_rules
from workbench.project.entry import Filter, Split
from workbench.project.exchange.team import comparing
from workbench.project.project import Project
from workbench.project.stored import runs, silver
from workbench.treebank.io import conllu


@pytest.fixture(params=["format1", "format2"])
def stored(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def old(stored, tmp_path):
    with Project.open(Path(shutil.copy(stored / "project.treebank", tmp_path))) as project:
        yield project


def test_a_stored_project_keeps_its_work_and_its_history(old):
    (entry,) = old.entries(Filter(flagged=True))
    assert (entry.status, entry.note) == ("in-progress", "ask about this")
    assert entry.sentence.is_tree and entry.sentence.words[0].checked
    assert (old.undo_label, old.redo_label, old.get("language")) == ("Attach", "Remove", "en")
    old.undo()
    assert old.entry(entry.id).status == "raw"


def test_migration_folds_the_text_for_the_filter_anew(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format1") / "project.treebank", tmp_path))
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            "UPDATE versions SET folded = 'stale'; UPDATE sentences SET folded = 'stale'"
        )
    with Project.open(path) as project:
        (entry,) = project.entries(Filter(text="ASK about this"))
        project.undo()
        assert entry.id in project.ids(Filter(text=entry.sentence.text))
        assert project.ids(Filter(text="stale")) == []


def test_a_stored_project_keeps_its_run_and_its_model(old):
    (run,) = runs.list_runs(old)
    assert len(run.iterations) == 2 and run.outcome
    model = old.models.load(old.models.current_id)
    assert all(tree.is_tree for tree in model.parse(datasets.gold_trees(old, Split.DEV)))
    assert {stored.recipe.parser for stored in old.models.list()} == {"arc-eager"}


def test_a_stored_model_parses_as_it_did(stored):
    then = conllu.read(stored / "parsed.conllu")
    now = load_model(stored / "default.model").parse([t.unparsed(keep_tags=False) for t in then])
    same = [
        (a.upos, a.head, a.deprel) == (b.upos, b.head, b.deprel)
        for old, new in zip(then, now, strict=True)
        for a, b in zip(old.words, new.words, strict=True)
    ]
    # Another processor may round a near tie the other way.
    assert sum(same) >= 0.98 * len(same)


@pytest.mark.parametrize("stored", ["format2"], indirect=True)
def test_a_stored_project_keeps_its_silver_its_colleague_and_its_authors(old):
    assert len(list(silver.silver_trees(old))) == len(old.ids(Filter(Split.POOL)))
    (difference,) = comparing.review(old, "Sana").differences
    assert difference.other.words[0].deprel == "vocative"
    assert old.query("SELECT author FROM steps WHERE label = 'Attach'") == [("Amna",)]


def test_a_stored_project_opens_with_every_column_of_a_new_one(old, project):
    columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
    assert set(old.query(columns)) == set(project.query(columns))


@pytest.mark.parametrize(("name", "code"), [("Urdu", "ur"), ("My own dialect", "My own dialect")])
def test_a_language_stored_by_name_gets_its_code(stored, tmp_path, name, code):
    path = Path(shutil.copy(stored / "project.treebank", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE preferences SET value = ? WHERE key = 'language'", (f'"{name}"',))
    with Project.open(path) as project:
        assert project_rules(project).language == code


@pytest.mark.parametrize("made_in_format_1", [False, True])
def test_a_stored_silver_treebank_has_an_estimate_only_if_its_judges_are_known(
    tmp_path, made_in_format_1
):
    path = Path(shutil.copy(Path(__file__).with_name("format2") / "project.treebank", tmp_path))
    if made_in_format_1:
        with closing(sqlite3.connect(path)) as db, db:
            record = json.loads(db.execute("SELECT record FROM silver_source").fetchone()[0])
            del record["versions"], record["basis"]
            db.execute("UPDATE silver_source SET record = ?", (json.dumps(record),))
    with Project.open(path) as project:
        found = estimate(source(project), silver.confidences(project), threshold=0)
    assert ("Make them again" in str(found)) == made_in_format_1
    assert (found.las is None) == made_in_format_1
    assert "proposal" not in found.notes


def test_scores_that_were_stored_under_older_rules_are_not_shown(old):
    assert old.models.list() and not current_scores(old)
