"""Installing the optional extras into the running environment, with the tool that made it."""

import importlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.wording import sized

#: Each extra of pyproject.toml maps the modules that it needs to the requirements that bring them.
EXTRAS = {
    "encoder": {
        "torch": "torch>=2.13",
        "transformers": "transformers>=5.0",
        "huggingface_hub": "huggingface_hub>=1.3",
    },
    "cluster": {"distributed": "dask[distributed]>=2025.1"},
}
_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
#: The encoder extra downloads roughly this much, without and with the libraries for a GPU.
_CPU_BYTES, _GPU_BYTES = 250_000_000, 3_000_000_000
_UNITS = {"kB": 1e3, "KiB": 2**10, "MB": 1e6, "MiB": 2**20, "GB": 1e9, "GiB": 2**30}
_FETCHING = re.compile(
    r"(?:Downloading|Using cached) (?:\S*/)?([\w.]+)\S*(?<!metadata) \(([\d.]+) ?(\w+)\)"
)
_FETCHED = re.compile(r"Progress (\d+) of")
_UNPACKING = re.compile(r"Installing collected packages|Prepared \d+ package")
_CAUSES = {
    r"No space left|Errno 28": "The disk is full. Free some space and try again.",
    r"Permission denied|Access is denied|Read-only file|externally.managed": (
        "You may not change this installation of Python. Ask whoever looks after it."
    ),
    r"Retrying|Connection|timed out|Failed to fetch|SSL|dns error": (
        "Check the internet connection and try again."
    ),
    r"No matching distribution|No solution found": (
        "No version was found for this computer and its Python."
    ),
}


def is_installed(extra: str) -> bool:
    return all(map(importlib.util.find_spec, EXTRAS[extra]))


def obstacle() -> str:
    """Say why nothing can be installed here, or return "" if something can."""
    if getattr(sys, "frozen", False):
        return (
            "The desktop bundle cannot add it. Install the workbench with Python instead, as the "
            "manual's page “Installing” says; your projects open there unchanged."
        )
    if not _uv() and not importlib.util.find_spec("pip"):
        return f"Neither pip nor uv was found. To add pip, run: {_quoted(*python_command('ensurepip'))}"
    return ""


def advice(extra: str) -> str:
    """Say how to install an extra by hand, into this very environment."""
    if reason := obstacle():
        return reason
    command = _install_command(extra)
    if _wants_cpu_torch(extra) and not _uv():
        command += ["--extra-index-url", _CPU_INDEX]
    return f"To install it yourself, run: {_quoted(*command)}"


def download_size() -> int:
    """Return roughly the bytes that installing the encoder extra fetches."""
    return _GPU_BYTES if sys.platform == "linux" and _has_gpu() else _CPU_BYTES


def install(extra: str, progress: Progress) -> None:
    """Download and install an extra.

    If it is cancelled, the environment is left either as it was or with the whole extra.
    """
    if is_installed(extra):
        return
    if reason := obstacle():
        raise WorkbenchError(reason)
    progress.step(0, "Looking for the libraries")
    command, options, output = _install_command(extra), _options(), _Output(progress)
    with tempfile.TemporaryDirectory(prefix="workbench-") as name:
        folder = Path(name)
        if _wants_cpu_torch(extra) and not _uv():
            # Only the CPU index is named. Offered both, pip takes the GPU build if this one is
            # down.
            source = "--no-deps", "--index-url", _CPU_INDEX, "--dest", name
            _run(
                python_command("pip", "download", EXTRAS[extra]["torch"], *source, *options), output
            )
            command += map(str, folder.glob("*.whl"))
        _run([*command, *options], output)
    importlib.invalidate_caches()
    if not is_installed(extra):
        raise WorkbenchError("The libraries are installed. Start the workbench again to use them.")
    progress.step(1, "The libraries are installed")


class _Output:
    """Turns what pip or uv prints into progress."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.text = ""
        #: Once files are being unpacked, stopping would leave a library that is half there.
        self.unpacking = False
        self._name, self._before, self._size = "", 0.0, 0.0
        self._expected = download_size()

    def read(self, text: str) -> None:
        self.text += text
        self.unpacking = bool(self.unpacking or _UNPACKING.search(self.text))
        if self.unpacking:
            if not self.progress.cancelled:
                self.progress.step(0.85, "Unpacking the libraries")
            return
        self.progress.check()
        for line in text.splitlines():
            if found := _FETCHING.search(line):
                self._before += self._size
                self._name, self._size = found[1], float(found[2]) * _UNITS.get(found[3], 1)
                self._report(0)
            elif found := _FETCHED.match(line):
                self._report(int(found[1]))

    def _report(self, fetched: float) -> None:
        done = 0.85 * min(1, (self._before + fetched) / self._expected)
        size = f" ({sized(self._size)})" if self._size >= 1e6 else ""
        self.progress.step(done, f"Downloading {self._name}{size}")


def _run(command: list[str], output: _Output) -> None:
    # The installer writes to a file, not a pipe, and has a session of its own, so that it can
    # finish unpacking if the workbench is closed.
    with tempfile.TemporaryDirectory(prefix="workbench-") as folder:
        path = Path(folder, "log")
        with path.open("wb") as log, path.open(encoding="utf-8", errors="replace") as printed:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=folder,
                    env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "NO_COLOR": "1"},
                    start_new_session=True,
                )
            except OSError as error:
                raise _failure(str(error)) from None
            _follow(process, printed.read, output)
    if process.returncode:
        raise _failure(output.text)


def _follow(process: subprocess.Popen[bytes], read: Callable[[], str], output: _Output) -> None:
    try:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            output.read(read())
    finally:
        if not output.unpacking:
            process.terminate()
        process.wait()


def _failure(printed: str) -> WorkbenchError:
    lines = [line.strip() for line in printed.splitlines() if line.strip()]
    errors = [line for line in lines if line.lower().startswith("error")] or lines
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, printed))
    detail = errors and f"({errors[-1][:300]})"
    parts = "The libraries could not be installed.", next(causes, ""), detail or ""
    return WorkbenchError(" ".join(filter(None, parts)))


def _install_command(extra: str) -> list[str]:
    wanted = EXTRAS[extra].values()
    if uv := _uv():
        command = [uv, "pip", "install", "--python", sys.executable, *wanted]
        if _wants_cpu_torch(extra):
            command += ["--torch-backend", "cpu"]
        return command
    return python_command("pip", "install", *wanted)


def _options() -> list[str]:
    if _uv():
        return []
    from importlib.metadata import version

    counts_bytes = tuple(map(int, version("pip").split(".")[:2])) >= (24, 1)
    bar = "raw" if counts_bytes else "off"
    return ["--no-input", "--disable-pip-version-check", "--progress-bar", bar]


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module in a process that can import the extras."""
    return [sys.executable, "-m", module, *arguments]


def _uv() -> str | None:
    """Return the path of uv, if it made this environment or there is no pip."""
    made_by_uv = False
    with suppress(OSError):
        made_by_uv = b"\nuv = " in Path(sys.prefix, "pyvenv.cfg").read_bytes()
    if importlib.util.find_spec("pip") and not made_by_uv:
        return None
    # Started from a menu, the workbench may not have the user's own folders on its PATH.
    return shutil.which("uv") or shutil.which("uv", path=Path.home() / ".local/bin")


def _has_gpu() -> bool:
    return shutil.which("nvidia-smi") is not None


def _wants_cpu_torch(extra: str) -> bool:
    """Only on Linux does the usual build bring gigabytes of libraries for a GPU."""
    missing = "torch" in EXTRAS[extra] and not importlib.util.find_spec("torch")
    return missing and sys.platform == "linux" and not _has_gpu()


def _quoted(*command: str) -> str:
    if os.name == "nt":
        return " ".join(f'"{part}"' if re.search(r"[ >]", part) else part for part in command)
    return shlex.join(command)
