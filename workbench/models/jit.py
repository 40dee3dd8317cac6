"""The `kernel` decorator: numba without the GIL, cached in the user's own folder."""

import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

_KERNEL_IMPORT = re.compile(
    r"^from (workbench\.models\.(?:jit|kernels|nn)[\w.]*) import", re.MULTILINE
)
# Sums may be reordered, so that loops vectorise; infinities keep their meaning.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}


@functools.cache
def _digest(module: str) -> str:
    """Changes whenever this module, or one with kernels that it imports from, does."""
    source = (Path(__file__).parents[2] / f"{module.replace('.', '/')}.py").read_text("utf-8")
    imported = "".join(map(_digest, _KERNEL_IMPORT.findall(source)))
    return hashlib.sha256((source + imported).encode()).hexdigest()[:16]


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
        self._module = function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator | None":
        return cls(function, file) if function.__module__.startswith(__package__) else None

    def get_cache_path(self) -> str:
        return str(_cache_folder() / f"{Path(self._py_file).stem}-{_digest(self._module)}")

    def get_source_stamp(self) -> str:
        return _digest(self._module)

    def get_disambiguator(self) -> str:
        return str(self._line)


caching.CacheImpl._locator_classes.insert(0, _Locator)


class _Cache(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Compiled code needs only numba's runtime.

        numba would first import its whole compiler, and SciPy, which is a third of a short command.
        """
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # A damaged file can fail in any way. The kernel is compiled afresh.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """A cache that cannot be written costs only another compilation."""
        with suppress(Exception):
            super().save_overload(signature, compiled)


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
