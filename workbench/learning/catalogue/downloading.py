"""Downloading a treebank of the catalogue into the user's cache, and checking what arrives."""

import gzip
import hashlib
import os
import ssl
import zlib
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from platformdirs import user_cache_path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.learning.catalogue.treebanks import ListedFile, ListedTreebank
from workbench.progress import Progress
from workbench.wording import sized

#: This environment variable gives an address to use in place of `_HOME`.
MIRROR_VARIABLE = "WORKBENCH_UD_MIRROR"
_HOME = "https://raw.githubusercontent.com/UniversalDependencies"
_PATIENCE_SECONDS = 15
_BLOCK = 1 << 16
#: A file is refused once it is this many times its listed size, which may be an estimate.
_OVERSIZED = 3
#: These are the ways in which a connection, or the compressed stream in it, can break.
_BROKEN = (OSError, HTTPException, EOFError, zlib.error)


class Unreachable(WorkbenchError):
    """The host did not answer, so asking it for more is no use."""


def treebank_host() -> str:
    return urlsplit(_base_address()).netloc.rpartition("@")[2] or _base_address()


def downloads_folder() -> Path:
    return user_cache_path("treebank-workbench") / "treebanks"


def missing_size(treebank: ListedTreebank) -> int:
    """Return the bytes of its files that have not been downloaded whole."""
    folder = _folder(treebank)
    return sum(file.size for file in treebank.files if not (folder / file.name).is_file())


def download_treebank(treebank: ListedTreebank, progress: Progress) -> Path:
    """Return the folder of its files. Only those that are missing are downloaded."""
    folder, done = _folder(treebank), 0
    with cannot_be("written", folder):
        folder.mkdir(parents=True, exist_ok=True)
        for file in treebank.files:
            path = folder / file.name
            if not path.is_file():
                address = f"{_base_address()}/{treebank.repository}/{treebank.commit}/{file.name}"
                part = progress.part(done / treebank.size, (done + file.size) / treebank.size)
                message = f"Downloading {treebank.title} ({sized(treebank.size)})"
                _download(address, file, path, part.named(message))
            elif not _is_sound(path, file):
                path.unlink()
                raise WorkbenchError("The copy on this computer was damaged, and is now removed.")
            done += file.size
    return folder


def _base_address() -> str:
    return (os.environ.get(MIRROR_VARIABLE) or _HOME).rstrip("/")


def _folder(treebank: ListedTreebank) -> Path:
    return downloads_folder() / treebank.commit[:12] / treebank.repository


def _download(address: str, file: ListedFile, path: Path, progress: Progress) -> None:
    """Write the file at `path` once it is whole and sound. Until then it is kept beside that."""
    part = path.with_name(f"{path.name}.part")
    part.touch()
    progress.step(0)
    is_resumed = part.stat().st_size > 0
    _receive(address, file, part, progress)
    if is_resumed and not _is_sound(part, file):
        # The fault may lie in what was kept from before.
        part.write_bytes(b"")
        _receive(address, file, part, progress)
    if not _is_sound(part, file):
        part.unlink()
        raise WorkbenchError(f"What arrived as {file.name} is damaged, or is another file.")
    part.replace(path)


def _receive(address: str, file: ListedFile, part: Path, progress: Progress) -> None:
    """Add to `part` what it still lacks."""
    if (response := _request(address, start=part.stat().st_size)) is None:
        return
    with response:
        # A server that cannot send the rest of a file sends all of it.
        goes_on = response.status == HTTPStatus.PARTIAL_CONTENT
        is_compressed = response.headers.get("Content-Encoding") == "gzip"
        stream = gzip.GzipFile(fileobj=response) if is_compressed else response
        block = _next_block(stream)
        if not goes_on and block.lstrip().startswith(b"<"):
            raise Unreachable("A web page came instead. This network may want you to sign in.")
        # Once it is cancelled it writes no more, since another try may have begun on this file.
        progress.check()
        with part.open("ab" if goes_on else "wb", buffering=0) as written:
            while block and written.tell() <= _OVERSIZED * file.size:
                progress.step(min((written.tell() + len(block)) / file.size, 1))
                written.write(block)
                block = _next_block(stream)
        if block:
            part.unlink()
            raise WorkbenchError(f"What arrived as {file.name} is far too large.")
        if response.length:
            raise _broken_off()


def _request(address: str, start: int) -> HTTPResponse | None:
    """Ask for a file from byte `start` on. Return None if it has no bytes there."""
    import truststore

    # Trees shrink to a fraction of their size, but only an uncompressed file can be resumed.
    headers = {"Range": f"bytes={start}-"} if start else {"Accept-Encoding": "gzip"}
    # The system's certificates are used, since some builds of Python have none of their own.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not address.startswith(("https://", "http://")):
        raise Unreachable(f"{MIRROR_VARIABLE} must begin with https:// or http://.")
    try:
        return urlopen(
            Request(address, headers=headers), timeout=_PATIENCE_SECONDS, context=context
        )
    except HTTPError as error:
        error.close()
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return None
        raise WorkbenchError(f"{treebank_host()} answered “{error.code} {error.reason}”.") from None
    except (*_BROKEN, ValueError) as error:
        if isinstance(getattr(error, "reason", None), ssl.SSLError):
            raise Unreachable(
                f"The connection to {treebank_host()} is not secure. "
                "This network may want you to sign in."
            ) from None
        raise Unreachable(f"There is no connection to {treebank_host()}.") from None


def _next_block(stream: HTTPResponse | gzip.GzipFile) -> bytes:
    try:
        return stream.read1(_BLOCK)
    except _BROKEN:
        raise _broken_off() from None


def _broken_off() -> WorkbenchError:
    return WorkbenchError("The connection broke. Another try will go on from where this stopped.")


def _is_sound(path: Path, file: ListedFile) -> bool:
    """Git's digest of a file covers its length too."""
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.sha1(header))
    return digest.hexdigest() == file.digest
