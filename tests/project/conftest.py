import pytest

from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.treebank.io import conllu


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "میرا project #1 100%.treebank") as project:
        yield project


@pytest.fixture
def bring(project, tmp_path):
    """Import sentences, or the text of a file, into the project."""

    def bring(content, into, name="in.conllu", **options):
        path = tmp_path / name
        path.write_bytes((content if isinstance(content, str) else conllu.dumps(content)).encode())
        return import_file(project, InputFile(path), into, **options)

    return bring
