"""The `kernel` decorator: numba without the GIL, cached in the user's own folder."""

import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])
Array = np.ndarray[Any, Any]

_KERNEL_IMPORT = re.compile(rb"^from workbench\.models\.kernels\.(\w+) import", re.MULTILINE)
# Sums may be reordered, so that loops vectorise; infinities keep their meaning.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}


@functools.cache
def _digest(file: Path) -> str:
    """Changes whenever this file, or a kernel file that it imports from, does."""
    source = file.read_bytes()
    imported = [file.with_name(f"{name.decode()}.py") for name in _KERNEL_IMPORT.findall(source)]
    return hashlib.sha256(source + "".join(map(_digest, imported)).encode()).hexdigest()[:16]


@functools.cache
def _cache_folder() -> Path:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("treebank-workbench"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="workbench-"))
    return folder / "kernels" / numba.__version__


class _Locator(caching._CacheLocator):
    """Files a kernel under its source's digest.

    numba's own locators watch one file's date, which goes stale when a callee in another
    file changes, and they need the installation to be writable.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._line = function.__code__.co_firstlineno
        self._source = Path(__file__).with_name(Path(file).name)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator | None":
        return cls(function, file) if function.__module__.startswith(__package__) else None

    def get_cache_path(self) -> str:
        return str(_cache_folder() / f"{self._source.stem}-{_digest(self._source)}")

    def get_source_stamp(self) -> str:
        return _digest(self._source)

    def get_disambiguator(self) -> str:
        return str(self._line)


caching.CacheImpl._locator_classes.insert(0, _Locator)


class _Cache(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Compiled code needs only numba's runtime.

        numba would first import its whole compiler, and SciPy, which is a third of a short command.
        """
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    compiled = numba.njit(nogil=True, fastmath=_FASTMATH, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compile a function that only kernels call and that allocates nothing.

    It skips the reference counting of its arrays, which costs more than a small function does.
    """
    compiled = numba.njit(
        fastmath=_FASTMATH,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )(function)
    # numba would compile it again for each constant and each width of integer that it is given.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: typed(tuple(map(_widened, kinds)), named)
    return cast(F, compiled)


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind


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
