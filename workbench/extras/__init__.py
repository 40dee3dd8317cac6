"""Installing the optional extras: into the running environment, or beside the desktop bundle."""

import importlib
import importlib.util
import os
import re
import shlex
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.extras import bundle, installer, torch_builds
from workbench.progress import Progress

#: Each extra of pyproject.toml maps the modules that it needs to the requirements that bring them.
EXTRAS = {
    "encoder": {
        "torch": "torch>=2.13",
        "transformers": "transformers>=5.0",
        "huggingface_hub": "huggingface_hub>=1.3",
    },
    "cluster": {"distributed": "dask[distributed]>=2025.1"},
}


def is_installed(extra: str) -> bool:
    return all(map(importlib.util.find_spec, EXTRAS[extra]))


def obstacle(extra: str = "encoder") -> str:
    """Say why an extra cannot be installed here, or return "" if it can."""
    if _lacks_torch(extra) and (reason := torch_builds.obstacle()):
        return reason
    if bundle.is_running():
        if extra == "encoder":
            return ""
        return (
            "The desktop bundle cannot add it. Install the workbench with Python instead, as the "
            "manual's page “Installing” says; your projects open there unchanged."
        )
    if not _uv() and not importlib.util.find_spec("pip"):
        adding = _quoted(*python_command("ensurepip"))
        return f"Neither pip nor uv was found. To add pip, run: {adding}"
    return ""


def advice(extra: str) -> str:
    """Say how to install an extra by hand, into this very environment."""
    if reason := obstacle(extra):
        return reason
    if bundle.is_running():
        return f"The desktop bundle keeps them in {destination()}."
    command = _install_command(extra)
    if _wants_cpu_torch(extra) and not _uv():
        command += ["--extra-index-url", torch_builds.CPU_INDEX]
    return f"To install it yourself, run: {_quoted(*command)}"


def download_size() -> int:
    """Return roughly the bytes that installing the encoder extra fetches.

    The first call may wait a second for the graphics card's driver, so make it in a job.
    """
    return torch_builds.GPU_BYTES if torch_builds.can_use_cuda() else torch_builds.CPU_BYTES


def destination() -> Path:
    """Return the folder into which extras are installed."""
    return bundle.libraries_home() if bundle.is_running() else Path(sys.prefix)


def install(extra: str, progress: Progress) -> None:
    """Download and install an extra.

    If it is cancelled, the environment is left either as it was or with the whole extra.
    """
    if is_installed(extra):
        return
    if reason := obstacle(extra):
        raise WorkbenchError(reason)
    progress.step(0, "Looking for the libraries")
    if bundle.is_running():
        with bundle.adding_libraries() as draft:
            run = installer.Installer(progress, download_size(), draft.scratch, in_place=False)
            _install_with(run, extra, draft.pip_options)
    else:
        with tempfile.TemporaryDirectory(prefix="workbench-") as scratch:
            run = installer.Installer(progress, download_size(), Path(scratch), in_place=True)
            _install_with(run, extra, [])
    importlib.invalidate_caches()
    if not is_installed(extra):
        raise WorkbenchError("The libraries are installed. Start the workbench again to use them.")
    progress.step(1, "The libraries are installed")


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module in a process that can import the extras."""
    python = str(bundle.console_program()) if bundle.is_running() else sys.executable
    return [python, "-m", module, *arguments]


def _install_with(run: installer.Installer, extra: str, more_options: list[str]) -> None:
    command, options = _install_command(extra), _options()
    if _wants_cpu_torch(extra) and not _uv():
        # Only the CPU index is named. Offered both, pip takes the GPU build if this one is down.
        source = "--no-deps", "--index-url", torch_builds.CPU_INDEX, "--dest", str(run.scratch)
        run.follow(python_command("pip", "download", EXTRAS[extra]["torch"], *source, *options))
        command += map(str, run.scratch.glob("*.whl"))
    run.follow([*command, *options, *more_options])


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


def _uv() -> str | None:
    """Return the path of uv, if it made this environment or there is no pip."""
    made_by_uv = False
    with suppress(OSError):
        made_by_uv = b"\nuv = " in Path(sys.prefix, "pyvenv.cfg").read_bytes()
    if importlib.util.find_spec("pip") and not made_by_uv:
        return None
    # Started from a menu, the workbench may not have the user's own folders on its PATH.
    return shutil.which("uv") or shutil.which("uv", path=Path.home() / ".local/bin")


def _lacks_torch(extra: str) -> bool:
    return "torch" in EXTRAS[extra] and not importlib.util.find_spec("torch")


def _wants_cpu_torch(extra: str) -> bool:
    """Only on Linux does the usual build bring gigabytes of libraries for a GPU."""
    return _lacks_torch(extra) and sys.platform == "linux" and not torch_builds.can_use_cuda()


def _quoted(*command: str) -> str:
    if os.name == "nt":
        return " ".join(f'"{part}"' if re.search(r"[ >]", part) else part for part in command)
    return shlex.join(command)
