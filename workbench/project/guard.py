"""A project is never read as text, and output never takes the place of an input or a project."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.in_use import await_free
from workbench.project.file.identity import belongs_to_project, is_project


def check_input(path: Path) -> None:
    """Refuse a project where a file of trees or text is wanted."""
    if is_project(path):
        raise WorkbenchError(f"{path} is a project. Export from it, and use that file.")


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work is done, a file that must not or cannot be written."""
    with cannot_be("written", output):
        with suppress(FileNotFoundError, NotADirectoryError):
            _check_replaceable(output, inputs)
        if belongs_to_project(output):
            raise WorkbenchError(f"{output}: this would overwrite a project. Choose another name.")
        if not output.parent.is_dir():
            raise WorkbenchError(f"{output}: cannot be written (its folder does not exist).")
        if not os.access(output.resolve().parent, os.W_OK):
            raise WorkbenchError(f"{output}: cannot be written (its folder is read-only).")
        await_free(output)


def _check_replaceable(output: Path, inputs: tuple[Path | None, ...]) -> None:
    old = output.stat()
    if not stat.S_ISREG(old.st_mode) or _is_stdout(old):
        raise WorkbenchError(f"{output}: cannot be written (it is not a plain file).")
    if any(path and path.exists() and output.samefile(path) for path in inputs):
        raise WorkbenchError(f"{output}: this is also an input. Choose another name.")
    if not os.access(output, os.W_OK):
        raise WorkbenchError(f"{output}: cannot be written (it is read-only).")


def _is_stdout(file: os.stat_result) -> bool:
    """Say whether this is the file that standard output goes to.

    Output replaces its file, so `-o /dev/stdout >> all.conllu` would lose what all.conllu held.
    """
    with suppress(OSError, ValueError):
        return bool(sys.stdout) and os.path.samestat(file, os.fstat(sys.stdout.fileno()))
    return False
