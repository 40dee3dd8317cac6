"""The bundle's entry point. Like Python itself, it takes `-m MODULE`."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

import shipped_kernels

from workbench.__main__ import main
from workbench.interrupts import leaving_at_once


def mend_streams() -> None:
    """Give libraries something to print to: the window's program on Windows has no streams."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def spare_other_programs() -> None:
    """Keep the bundle's libraries from the programs that it starts, such as git, on Linux."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if before := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = before
        # When the bundle starts itself, the new process must then set its path again.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def run_module(name: str, arguments: list[str]) -> None:
    # A bundle ignores PYTHONUTF8 and PYTHONUNBUFFERED, by which its parent asks for this.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    sys.argv = [name, *arguments]
    runpy.run_module(name, run_name="__main__", alter_sys=True)


with leaving_at_once():
    from workbench.extras import bundle

    mend_streams()
    spare_other_programs()
    shipped_kernels.use(Path(sys._MEIPASS, "kernels"))
    bundle.use_libraries()
# Python's helper processes start by running the bundle again.
multiprocessing.freeze_support()
match sys.argv[1:]:
    case ["-m", module, *rest]:
        run_module(module, rest)
    case _:
        main()
