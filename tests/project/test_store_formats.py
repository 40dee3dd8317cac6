import shutil
from pathlib import Path

import pytest

from workbench.models.storage import load_model
from workbench.project import datasets, runs
from workbench.project.entry import Filter, Split
from workbench.project.store import Project
from workbench.treebank import conllu

FIXTURES = Path(__file__).with_name("format1")


@pytest.fixture
def old(tmp_path):
    with Project.open(Path(shutil.copy(FIXTURES / "project.treebank", tmp_path))) as project:
        yield project


def test_a_project_of_format_1_keeps_its_work_and_its_history(old):
    (entry,) = old.entries(Filter(flagged=True))
    assert (entry.status, entry.note) == ("in-progress", "ask about this")
    assert entry.sentence.is_tree and entry.sentence.words[0].checked
    assert (old.undo_label, old.redo_label, old.get("language")) == ("Attach", "Remove", "en")
    old.undo()
    assert old.entry(entry.id).status == "raw"


def test_a_project_of_format_1_keeps_its_run_and_its_model(old):
    (run,) = runs.list_runs(old)
    assert len(run.iterations) == 2 and run.outcome
    model = old.models.load(old.models.current_id)
    assert all(tree.is_tree for tree in model.parse(datasets.gold_trees(old, Split.DEV)))
    assert {stored.recipe.parser for stored in old.models.list()} == {"arc-eager"}


def test_a_model_of_format_1_parses_as_it_did():
    then = conllu.read(FIXTURES / "parsed.conllu")
    now = load_model(FIXTURES / "default.model").parse([t.unparsed(keep_tags=False) for t in then])
    same = [
        (a.upos, a.head, a.deprel) == (b.upos, b.head, b.deprel)
        for old, new in zip(then, now, strict=True)
        for a, b in zip(old.words, new.words, strict=True)
    ]
    # Another processor may round a near tie the other way.
    assert sum(same) >= 0.98 * len(same)
