import pytest

from workbench.project.project import Project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.treebank") as made:
        yield made


@pytest.fixture
def tree(trees):
    return max(trees, key=lambda each: len(each.words))
