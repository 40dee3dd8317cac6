"""Running pip or uv, with what they print turned into progress and plain errors."""

import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.wording import sized

_UNITS = {"kB": 1e3, "KiB": 2**10, "MB": 1e6, "MiB": 2**20, "GB": 1e9, "GiB": 2**30}
_FETCHING = re.compile(
    r"(?:Downloading|Using cached) (?:\S*/)?([\w.]+)\S*(?<!metadata) \(([\d.]+) ?(\w+)\)"
)
_FETCHED = re.compile(r"Progress (\d+) of")
_UNPACKING = re.compile(r"Installing collected packages|Prepared \d+ package")
#: Downloading takes this share of the progress bar, and unpacking the rest.
_DOWNLOADING = 0.85
_CAUSES = {
    r"No space left|Errno 28": "The disk is full. Free some space and try again.",
    r"Permission denied|Access is denied|Read-only file|externally.managed": (
        "You may not change this installation of Python. Ask whoever looks after it."
    ),
    r"Retrying|Connection|timed out|Failed to fetch|SSL|dns error": (
        "Check the internet connection and try again."
    ),
    r"No matching distribution|No solution found|ResolutionImpossible": (
        "No version was found for this computer and its Python."
    ),
}


class Installer:
    """Follows the commands of one installation, which downloads about `expected_bytes`.

    They keep their temporary files in `scratch`. If they unpack `in_place`, into an environment
    that is in use, unpacking is never stopped, since that would leave a library half there.
    """

    def __init__(
        self, progress: Progress, expected_bytes: int, scratch: Path, in_place: bool
    ) -> None:
        self.scratch = scratch
        self._progress, self._expected, self._in_place = progress, expected_bytes, in_place
        self._printed = ""
        self._must_finish = False
        #: These are the library being fetched, the bytes of those before it, and its own bytes.
        self._name, self._before, self._size = "", 0.0, 0.0

    def follow(self, command: list[str]) -> None:
        """Run a command to its end. Raise an error that says why, if it fails."""
        plain = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "NO_COLOR": "1"}
        # The installer writes to a file, not a pipe, and has a session of its own, so that it can
        # finish unpacking if the workbench is closed.
        path = self.scratch / "log"
        with path.open("wb") as log, path.open(encoding="utf-8", errors="replace") as printed:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=self.scratch,
                    env=os.environ | plain | {"TMPDIR": str(self.scratch)},
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise _failure(str(error)) from None
            self._wait(process, printed.read)
        if process.returncode:
            raise _failure(self._printed)

    def _wait(self, process: subprocess.Popen[bytes], read: Callable[[], str]) -> None:
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
                self._take(read())
        finally:
            if not self._must_finish:
                process.terminate()
            process.wait()

    def _take(self, text: str) -> None:
        self._printed += text
        if _UNPACKING.search(self._printed):
            self._must_finish = self._in_place
            if not (self._must_finish and self._progress.cancelled):
                self._progress.step(_DOWNLOADING, "Unpacking the libraries")
            return
        self._progress.check()
        for line in text.splitlines():
            if found := _FETCHING.search(line):
                self._before += self._size
                self._name, self._size = found[1], float(found[2]) * _UNITS.get(found[3], 1)
                self._report(0)
            elif found := _FETCHED.match(line):
                self._report(int(found[1]))

    def _report(self, fetched: float) -> None:
        done = _DOWNLOADING * min(1, (self._before + fetched) / self._expected)
        size = f" ({sized(self._size)})" if self._size >= 1e6 else ""
        self._progress.step(done, f"Downloading {self._name}{size}")


def _failure(printed: str) -> WorkbenchError:
    """Return the error that says what an installer's output means for the user."""
    lines = [line.strip() for line in printed.splitlines() if line.strip()]
    # If pip itself crashes, it says only "ERROR: Exception:", and the cause comes last.
    errors = [line for line in lines if re.match("(?i)error(?!: exception:$)", line)] or lines
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, printed))
    detail = errors and f"({errors[-1][:300]})"
    parts = "The libraries could not be installed.", next(causes, ""), detail or ""
    return WorkbenchError(" ".join(filter(None, parts)))
