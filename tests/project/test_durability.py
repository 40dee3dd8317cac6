"""A commit is on the disk when it returns, which no test that only kills a process can show."""

from workbench.project.project import Project

#: SQLite's number for the setting that also waits until the journal's removal is on the disk.
EXTRA = 3


def settings_of_the_writer(project):
    with project.transaction() as writer:
        names = ("synchronous", "fullfsync", "journal_mode")
        return [writer.execute(f"PRAGMA {name}").fetchone()[0] for name in names]


def test_the_writer_waits_for_the_disk(project, bring, trees):
    assert settings_of_the_writer(project) == [EXTRA, 1, "delete"]
    bring(trees, "train")
    assert settings_of_the_writer(project) == [EXTRA, 1, "delete"]
    project.close()
    with Project.open(project.path) as reopened:
        assert settings_of_the_writer(reopened) == [EXTRA, 1, "delete"]
