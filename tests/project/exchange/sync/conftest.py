from contextlib import ExitStack

import pytest

from tests.project.exchange.sync.users import DEV, User, trees
from workbench.project.project import Project


@pytest.fixture
def user(tmp_path):
    with ExitStack() as stack:

        def make(name):
            (tmp_path / name).mkdir(exist_ok=True)
            project = stack.enter_context(Project.create(tmp_path / f"{name}.treebank"))
            return User(project, tmp_path / name)

        yield make


@pytest.fixture
def ana(user):
    ana = user("ana")
    ana.write(trees("a", "b", "c", "d"))
    ana.write(trees("x", "y"), DEV)
    ana.sync()
    return ana


@pytest.fixture
def ben(ana, user):
    for step in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "Begin"]):
        ana.git(*step)
    ana.git("clone", "-q", ".", ana.folder.with_name("ben"))
    ben = user("ben")
    ben.sync()
    return ben
