"""Reading text by line, and writing files so that a crash leaves the old one whole."""

import codecs
import io
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import webencodings

from workbench.errors import Fault, FileFaults, WorkbenchError, WrongEncoding
from workbench.in_use import cause_of, patiently, remove

MAX_LINE = 100_000
# A block is smaller than `MAX_LINE`, so only a line that spans blocks can be too long.
_BLOCK = 1 << 16
_OPENING = 1 << 13
#: Each write to the disk gives up the GIL, which is slow to get back beside busy threads.
_WRITE_BUFFER = 1 << 20


@contextmanager
def cannot_be(verb: str, path: Path) -> Iterator[None]:
    """Turn a failure of the system's into "PATH: cannot be VERB (its cause)"."""
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be {verb} ({cause_of(error)}).") from None


def read_lines(
    path: Path, encoding: str = "utf-8", limit: int = MAX_LINE, lone_cr: bool = False
) -> Iterator[str]:
    """Yield the lines of a file without their endings.

    Only LF ends a line, since forms may hold other line separators such as U+2028. With `lone_cr`,
    CR ends a line too. A byte-order mark overrides `encoding`.
    """
    for passage in read_passages(path, encoding, limit, lone_cr=lone_cr):
        yield from passage.split("\n")


def read_passages(
    path: Path, encoding: str = "utf-8", limit: int = MAX_LINE, lone_cr: bool = False
) -> Iterator[str]:
    """Read as `read_lines` does, but yield many lines at a time, with LF between them."""
    # `done` counts the lines that were yielded, and `held` the characters of the unfinished line.
    done = held = 0
    unfinished: list[str] = []
    for text in read_blocks(path, encoding, lone_cr=lone_cr):
        held += text.find("\n") if "\n" in text else len(text)
        if held > limit:
            cause = f"the line is longer than the limit of {limit:,} characters"
            raise FileFaults([Fault(str(path), done + 1, cause)])
        whole, ended, rest = text.rpartition("\n")
        if ended:
            yield _bare("".join([*unfinished, whole]))
            done, held, unfinished = done + text.count("\n"), len(rest), []
        unfinished.append(rest)
    if held:
        yield _bare("".join(unfinished))


def read_blocks(path: Path, encoding: str = "utf-8", lone_cr: bool = False) -> Iterator[str]:
    """Yield a file's text in blocks of bounded size, which may end anywhere."""
    lines, decoder = 0, _decoder(encoding)
    try:
        for text in _decoded(path, decoder, lone_cr=lone_cr):
            if "\0" in text:
                cause = "this holds a NUL character; save it as UTF-8 or choose its encoding"
                number = lines + 1 + text.count("\n", 0, text.index("\0"))
                raise WrongEncoding([Fault(str(path), number, cause)])
            yield text
            lines += text.count("\n")
    except UnicodeError as error:
        codec = decoder.encoding.name
        if isinstance(error, UnicodeDecodeError):
            lines += error.object[: error.start].decode(codec, "replace").count("\n")
        cause = f"this is not {codec.upper()} text; save it as UTF-8 or choose its encoding"
        raise WrongEncoding([Fault(str(path), lines + 1, cause)]) from None


def _bare(passage: str) -> str:
    """Remove CRs from the ends of lines, and the byte-order marks left by joining files."""
    if "\r" not in passage and "\ufeff" not in passage:
        return passage
    return "\n".join([line.rstrip("\r").removeprefix("\ufeff") for line in passage.split("\n")])


def _decoder(encoding: str, errors: str = "strict") -> webencodings.IncrementalDecoder:
    try:
        "".encode(encoding)  # Some of Python's codecs, such as zlib, are not for text.
    except (LookupError, ValueError):
        raise WorkbenchError(f"There is no text encoding called {encoding!r}.") from None
    named = webencodings.Encoding(encoding, codecs.lookup(encoding))
    return webencodings.IncrementalDecoder(named, errors)


def _decoded(path: Path, decoder: webencodings.IncrementalDecoder, lone_cr: bool) -> Iterator[str]:
    endings = io.IncrementalNewlineDecoder(None, translate=lone_cr)
    with cannot_be("read", path), path.open("rb") as file:
        while block := file.read(_BLOCK):
            yield endings.decode(decoder.decode(block))
    yield endings.decode(decoder.decode(b"", final=True), final=True)


class FileStart(NamedTuple):
    """The start of a file: enough to tell its format."""

    data: bytes
    #: In the text, a replacement character stands for any bytes that are not valid in `encoding`.
    text: str
    #: This is the encoding that the byte-order mark names, or else the one that was asked for.
    encoding: str


def opening(path: Path, encoding: str = "utf-8") -> FileStart:
    """Read the start of a file. For a pipe, which can be read only once, it is empty."""
    data, decoder = b"", _decoder(encoding, "replace")
    if path.is_file():
        with cannot_be("read", path), path.open("rb") as file:
            data = file.read(_OPENING)
    text = ""
    with suppress(UnicodeError):  # Reading the file will report it.
        text = decoder.decode(data, final=True)
    return FileStart(data, text, decoder.encoding.name)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only when the block ends without an error.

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
        with nameless or draft.open("xb", buffering=_WRITE_BUFFER) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                # This gives the nameless file a name. Python follows the link in /proc only if it
                # is passed a directory descriptor, though the descriptor is not used.
                os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
        if target.exists():
            # On Windows a draft with this mode could neither replace the file nor be deleted.
            if sys.platform == "win32" and not os.access(target, os.W_OK):
                raise WorkbenchError(f"{path}: cannot be written (it is read-only).")
            shutil.copymode(target, draft)
        _put_in_place(draft, target)
        sync_folder(target.parent)
        for left in target.parent.glob(f"{prefix}*.part"):
            with suppress(OSError):
                left.unlink()
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be written ({cause_of(error)}).") from None
    finally:
        with suppress(OSError):
            remove(draft)


def _put_in_place(draft: Path, target: Path) -> None:
    """Replace `target`, unless the program that has it open changes it during the wait."""
    dates_seen: set[int] = set()

    def replace() -> None:
        with suppress(FileNotFoundError):
            dates_seen.add(target.stat().st_mtime_ns)
        if len(dates_seen) > 1:
            raise WorkbenchError(
                f"{target} was changed by another program just now, and is left as it is."
            )
        draft.replace(target)

    patiently(replace)


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    with atomic_write(path) as file:
        file.writelines(parts)


def _nameless_file(folder: Path) -> BinaryIO | None:
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
            return os.fdopen(descriptor, "wb", buffering=_WRITE_BUFFER)
    return None


def sync_folder(folder: Path) -> None:
    """Make a new name in a folder outlast a power cut, on systems that can sync folders."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
