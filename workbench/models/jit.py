"""The decorators that compile hot loops with numba, and the cache of what they compile.

A kernel runs without the GIL, so several threads can run kernels at once. It checks no bounds.
"""

import functools
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

_KERNEL_IMPORT = re.compile(
    r"^from (workbench\.models\.(?:jit|kernels|nn)[\w.]*) import", re.MULTILINE
)
# These flags let LLVM reorder sums, so that loops vectorise. Infinities keep their meaning.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}


@functools.cache
def _digest(module: str) -> str:
    """A hash that changes whenever this module does, or a module of kernels that it imports."""
    source = (Path(__file__).parents[2] / f"{module.replace('.', '/')}.py").read_text("utf-8")
    imported = "".join(map(_digest, _KERNEL_IMPORT.findall(source)))
    return hashlib.sha256((source + imported).encode()).hexdigest()[:16]


@functools.cache
def _cache_folder() -> Path:
    """The folder for compiled kernels. It is a temporary one if the usual one is read-only."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("treebank-workbench"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="workbench-"))
    return folder / "kernels" / numba.__version__


@functools.cache
def _module_folder(module: str) -> str:
    """Where a module's kernels are kept. It is emptied if a crash or a full disk damaged one."""
    folder = _cache_folder() / f"{module.rpartition('.')[2]}-{_digest(module)}"
    with suppress(OSError):
        # numba's entries are pickles, which end with a full stop.
        if not all(file.read_bytes().endswith(b".") for file in folder.glob("*.nb[ic]")):
            shutil.rmtree(folder)
    return str(folder)


@dataclass(frozen=True)
class CacheLocator:
    """Files a kernel under its source's digest.

    numba's own locators watch one file, which goes stale when a callee in another file
    changes, and they need the installation to be writable.
    """

    module: str
    line: int

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        return cls(function.__module__, function.__code__.co_firstlineno)

    def get_cache_path(self) -> str:
        return _module_folder(self.module)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return _digest(self.module)

    def get_disambiguator(self) -> str:
        return str(self.line)


numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.CacheLocator"
_compile = functools.partial(numba.njit, fastmath=_FASTMATH, error_model="numpy")


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    return cast(F, _compile(nogil=True, cache=True)(function))


def helper(function: F) -> F:
    """Compile a function that only kernels call. Its code is copied into each caller."""
    return cast(F, _compile(forceinline=True)(function))


def primitive(emitter: Callable[..., Any]) -> Callable[..., Any]:
    """Make a numba intrinsic, which is a function for kernels written in LLVM's instructions."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(emitter))


class _CompileListener(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify

    def on_start(self, event: event.Event) -> None:
        self._notify()

    def on_end(self, event: event.Event) -> None:
        pass


def on_compile(notify: Callable[[], None]) -> None:
    """Call `notify`, in the compiling thread, whenever a kernel is not found in the cache."""
    event.register("numba:compile", _CompileListener(notify))
