"""The errors that a user is meant to read."""

from collections.abc import Sequence
from dataclasses import dataclass


class WorkbenchError(Exception):
    """Something the user can put right. Its text is shown as it is, with no traceback."""


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing wrong in a file."""

    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


class FileFaults(WorkbenchError):
    """Everything that is wrong in a file, by line."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(faults)
        self.faults = list(faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class WrongEncoding(FileFaults):
    """A file is not text in the encoding it was read with; the user can choose another."""
