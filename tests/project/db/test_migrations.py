"""How a file of an older format is opened. What it must still hold is in `test_formats.py`."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.project import archive, backups
from workbench.project.db.database import DamagedProject
from workbench.project.file.identity import FORMAT, format_in, stamp_of
from workbench.project.file.lock import ProjectInUse
from workbench.project.home import folder_for
from workbench.project.project import Project

FIXTURE = Path(__file__).parents[1] / "format1" / "project.treebank"
# Writes as the first release did, and dies with the edit in the log.
CRASH = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA journal_mode = WAL")
db.execute("REPLACE INTO preferences VALUES ('note', '1')")
db.execute("UPDATE steps SET label = label || '!'")
os._exit(0)
"""
# Writes as the second release did, and dies once part of the write has reached the file.
HALF_WRITTEN = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA cache_size = 2; BEGIN; UPDATE identity SET stamp = stamp || ''")
(stamp,) = db.execute("SELECT stamp FROM identity").fetchone()
*start, state, _ = stamp.split()
db.execute("UPDATE identity SET stamp = ?", (" ".join([*start, "f" * 16, state]),))
db.execute("UPDATE sentences SET removed = 1")
db.execute("UPDATE versions SET note = zeroblob(3000)")
os._exit(0)
"""
KILLED = """
import os, sys, pathlib
from workbench.project.db import migrations
from workbench.project.project import Project
upgrade = migrations.upgrade
migrations.upgrade = lambda db: (upgrade(db), db.execute("COMMIT"), os._exit(0))
Project.open(pathlib.Path(sys.argv[1]))
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "old").mkdir()
    return Path(shutil.copy(FIXTURE, tmp_path / "old"))


@pytest.fixture(params=[1, 2])
def either(request, path):
    """A project of either older format."""
    return Path(shutil.copy(FIXTURE.parents[1] / f"format{request.param}" / FIXTURE.name, path))


@pytest.fixture
def second(path):
    return Path(shutil.copy(FIXTURE.parents[1] / "format2" / FIXTURE.name, path))


def run(script, path):
    subprocess.run([sys.executable, "-c", script, path], check=True)


def schema(project):
    """Tables column by column, as ALTER TABLE words them differently; all else by its text."""
    columns = project.query(
        'SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk, t.wr, t.strict'
        " FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.schema = 'main'"
    )
    objects = project.query(
        "SELECT name, iif(type = 'table', sql LIKE '%AUTOINCREMENT%', sql) FROM sqlite_schema"
    )
    keys = project.query(
        "SELECT t.name, k.* FROM sqlite_schema t, pragma_foreign_key_list(t.name) k"
    )
    pragmas = ("user_version", "application_id", "page_size", "auto_vacuum", "journal_mode")
    return (
        set(columns),
        {name: "".join(str(sql).split()) for name, sql in objects},
        set(keys),
        [project.query(f"PRAGMA {pragma}") for pragma in pragmas],
    )


def test_a_migrated_project_has_the_schema_of_a_new_one(either, project):
    path = either
    with Project.open(path) as migrated:
        assert schema(migrated) == schema(project)
        named = dict(migrated.query("SELECT id, sent_id FROM corpus"))
        assert named == {e.id: e.sentence.comment("sent_id") for e in migrated.entries()}
    assert list(path.parent.iterdir()) == [path] and format_in(path.read_bytes()) == FORMAT


def test_the_backup_made_first_and_earlier_ones_outlast_renaming_and_rotation(path):
    (folder := folder_for("backups", path)).mkdir(parents=True)
    shutil.copy(FIXTURE, folder / "2020-01-01 00.00.00.000000.treebank")
    Project.open(path).close()
    with Project.open(path) as project:
        for number in range(7):
            project.put("note", number)
            backups.back_up(project)
    path = path.rename(path.with_name("renamed"))
    *later, first, earlier = backups.list_backups(path)
    assert len(later) == 5
    for backup in (first, earlier):
        assert backups.restore(backup, path).read_bytes() == FIXTURE.read_bytes()


def test_a_killed_migration_leaves_the_old_format(either):
    path, before = either, either.read_bytes()
    run(KILLED, path)
    assert path.read_bytes() == before
    Project.open(path).close()
    assert list(path.parent.iterdir()) == [path]


def test_reading_leaves_the_old_format_as_it_is(either):
    path, before = either, either.read_bytes()
    with Project.open(path, read_only=True) as project:
        ids = project.ids()
        made = backups.back_up(project)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
    with Project.open(backups.restore(made, path)) as restored:
        assert restored.ids() == ids != []


def test_a_damaged_project_is_not_migrated(either):
    path = either
    path.write_bytes(damaged := path.read_bytes()[:100_000])
    with pytest.raises(DamagedProject):
        Project.open(path)
    assert path.read_bytes() == damaged and list(path.parent.iterdir()) == [path]


def test_a_project_open_in_the_first_release_is_not_migrated(path):
    with closing(sqlite3.connect(f"{path}-lock", isolation_level=None)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        with pytest.raises(ProjectInUse):
            Project.open(path)


@pytest.mark.parametrize("read_only", [False, True])
def test_a_crashed_project_gives_up_the_edits_in_its_log(path, read_only):
    run(CRASH, path)
    with Project.open(path, read_only) as project:
        assert project.get("note") == 1
    assert read_only or list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("read_only", [False, True])
def test_a_log_is_not_replayed_into_a_copy_put_back_later(path, read_only):
    run(CRASH, path)
    shutil.copy(FIXTURE, path)
    os.utime(path, (time.time() + 60,) * 2)
    with Project.open(path, read_only) as project:
        assert project.get("note") is None


def test_a_log_is_not_replayed_into_a_file_with_another_history(path, tmp_path):
    other = shutil.copy(FIXTURE, tmp_path / "other")
    with closing(sqlite3.connect(other)) as db, db:
        db.execute("UPDATE steps SET time = time + 1")
    run(CRASH, path)
    other.replace(path)
    with Project.open(path) as project:
        assert project.get("note") is None and project.undo_label == "Attach"


def test_a_log_is_not_replayed_into_a_copy_from_before_it_began(path):
    step = "INSERT INTO steps (label, time, state, is_import) VALUES ('Edit', 0, 'settled', 0)"
    with closing(sqlite3.connect(path)) as db, db:
        for _ in range(5):
            db.execute(step)
    run(CRASH, path)
    time.sleep(0.02)
    shutil.copy2(FIXTURE, path)
    with Project.open(path) as project:
        assert project.get("note") is None


def test_format_2_keeps_its_id_and_its_backups(second, own_home):
    before, id = second.read_bytes(), stamp_of(second).project
    earlier = archive.add(id, second, archive.copier(second))
    with Project.open(second) as project:
        assert project.database.id == stamp_of(second).project == id
        assert second.read_bytes().count(b"TBWB stamp") == 1
        assert not backups.gone_back(project)
        for number in range(7):
            project.put("note", number)
            backups.back_up(project)
    assert backups.list_backups(second)[-1] == earlier
    assert backups.restore(earlier, second).read_bytes() == before


def test_format_2_put_back_over_later_work_has_gone_back(second, own_home):
    before = second.read_bytes()
    with Project.open(second) as project:
        project.commit("Delete", removed=project.ids()[:1])
        made = backups.back_up(project)
    second.write_bytes(before)
    with Project.open(second) as project:
        assert backups.gone_back(project) == made


@pytest.mark.parametrize("read_only", [False, True])
def test_half_a_write_to_format_2_is_taken_back_first(second, read_only):
    with Project.open(second, read_only=True) as project:
        entries, before = list(project.entries()), second.read_bytes()
    run(HALF_WRITTEN, second)
    assert second.read_bytes() != before
    with Project.open(second, read_only) as project:
        assert list(project.entries()) == entries
    assert list(second.parent.iterdir()) == [second]


def test_format_2_in_a_read_only_folder_is_read_unless_it_is_half_written(second, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with Project.open(second, read_only=True) as project:
        assert project.ids()
    run(HALF_WRITTEN, second)
    with pytest.raises(WorkbenchError, match="with its -journal file"):
        Project.open(second, read_only=True)
