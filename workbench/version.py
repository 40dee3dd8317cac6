"""The workbench's version number, whose one source is pyproject.toml."""

import tomllib
from importlib import metadata
from pathlib import Path

_NAME = "treebank-workbench"
_PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


def version() -> str:
    """Return the version of the code that is running.

    A checkout's own file comes first, since its installed metadata stays old when it is updated.
    """
    if _PYPROJECT.is_file():
        project = tomllib.loads(_PYPROJECT.read_text(encoding="utf-8")).get("project", {})
        if project.get("name") == _NAME:
            return str(project["version"])
    return metadata.version(_NAME)
