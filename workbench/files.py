"""Reading text by line, and writing files so that a crash leaves the old one whole."""

import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench.errors import Fault, FileFaults, WorkbenchError, WrongEncoding

MAX_LINE = 100_000


@contextmanager
def cannot_be(verb: str, path: Path) -> Iterator[None]:
    """Turn a failure of the system's into "PATH: cannot be VERB (its cause)"."""
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be {verb} ({error.strerror}).") from None


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a file without their endings. Only LF ends a line: forms may hold U+2028."""
    number = 0
    try:
        with path.open(encoding=encoding, newline="\n") as file:
            while line := file.readline(MAX_LINE + 1):
                number += 1
                if len(line) > MAX_LINE:
                    cause = f"the line is longer than the limit of {MAX_LINE:,} characters"
                    raise FileFaults([Fault(str(path), number, cause)])
                if "\0" in line:
                    cause = "this holds a NUL character; save it as UTF-8 or choose its encoding"
                    raise WrongEncoding([Fault(str(path), number, cause)])
                yield line.rstrip("\r\n").removeprefix("\ufeff")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        cause = f"this is not {encoding.upper()} text; save it as UTF-8 or choose its encoding"
        raise WrongEncoding([Fault(str(path), number + 1, cause)]) from None
    except LookupError:
        raise WorkbenchError(f"There is no text encoding called {encoding!r}.") from None
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read ({error.strerror}).") from None


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only when the block ends without an error.

    Where the system allows, it has no name until then, so that a kill leaves nothing behind.
    Elsewhere the next write to `path` removes what was left.
    """
    target = path.resolve()
    prefix = f".{zlib.crc32(os.fsencode(target.name)):08x}-"
    draft = target.with_name(f"{prefix}{secrets.token_hex(4)}.part")
    try:
        if target.exists() and not target.is_file():
            raise WorkbenchError(f"{path}: cannot be written (it is not a plain file).")
        nameless = _nameless_file(target.parent)
        with nameless or draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                # Only with a directory descriptor, here unused, does Python follow the link.
                os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
        sync_folder(target.parent)
        for left in target.parent.glob(f"{prefix}*.part"):
            with suppress(OSError):
                left.unlink()
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        if draft.exists():
            draft.unlink()


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    with atomic_write(path) as file:
        file.writelines(parts)


def _nameless_file(folder: Path) -> BinaryIO | None:
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def sync_folder(folder: Path) -> None:
    """Make a new name in it outlast a power cut, where folders can be synced."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
