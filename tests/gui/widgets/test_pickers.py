import pytest

from workbench.errors import WorkbenchError
from workbench.gui.widgets import pick_output


def test_output_never_replaces_a_project(project, pick):
    pick(project.path)
    with pytest.raises(WorkbenchError, match="overwrite a project"):
        pick_output(None, "Save", "out.conllu", "*")
