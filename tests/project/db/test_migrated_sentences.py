"""What the migration from format 1 makes of versions that the fixture does not hold."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.models.storage import load_model
from workbench.project.db.rows import checksum
from workbench.project.entry import Status
from workbench.project.project import Project
from workbench.treebank.io import conllu

FORMAT1 = Path(__file__).parents[1] / "format1"


def with_an_unannotated_word(folder, checksum_follows):
    """A project of format 1 in which an edit left a word of an accepted tree as `dep`."""
    path = Path(shutil.copy(FORMAT1 / "project.treebank", folder))
    with closing(sqlite3.connect(path)) as db, db:
        id, version, text, old_sum, status, note, confidence, layout = db.execute(
            "SELECT s.id, v.id, conllu, checksum, v.status, v.note, confidence, v.columns"
            " FROM sentences s JOIN versions v ON v.id = version WHERE v.status = 'accepted'"
        ).fetchone()
        (tree,) = conllu.loads(text)
        next(word for word in tree.words if word.head).deprel = "dep"
        text = conllu.dump(tree)
        checked = "".join(str(int(word.deprel != "dep")) for word in tree.words)
        new_sum = checksum(text.encode(), status, note, checked, confidence, layout)
        db.execute(
            "UPDATE versions SET (conllu, checked, checksum) = (?, ?, ?) WHERE id = ?",
            (text, checked, new_sum if checksum_follows else old_sum, version),
        )
    return path, id


def test_a_tree_with_a_word_that_nobody_annotated_is_no_longer_gold(tmp_path):
    path, id = with_an_unannotated_word(tmp_path, checksum_follows=True)
    with Project.open(path) as project:
        assert project.entry(id).status == Status.IN_PROGRESS


def test_a_damaged_version_is_not_made_to_look_sound(tmp_path):
    path, id = with_an_unannotated_word(tmp_path, checksum_follows=False)
    with pytest.raises(WorkbenchError, match="damaged"), Project.open(path) as project:
        project.entry(id)


def test_a_model_of_format_1_keeps_the_constants_that_it_was_trained_with():
    model = load_model(FORMAT1 / "default.model")
    assert (model.builder.prior_share, model.tagger.state()["usual"]["bonus"]) == (0.005, 0.8)
