"""Output never takes the place of an input or a project."""

from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.identity import belongs_to_project


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work is done, a file that must not or cannot be written."""
    try:
        if output.exists() and any(p and p.exists() and output.samefile(p) for p in inputs):
            raise WorkbenchError(f"{output}: this is also an input. Choose another name.")
        if belongs_to_project(output):
            raise WorkbenchError(f"{output}: this would overwrite a project. Choose another name.")
        if not output.parent.is_dir():
            raise WorkbenchError(f"{output}: cannot be written (its folder does not exist).")
    except OSError as error:
        raise WorkbenchError(f"{output}: cannot be written ({error.strerror}).") from None
