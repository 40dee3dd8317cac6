"""This module opens Excel workbooks and Word documents safely, for `excel.py` and `word.py`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.treebank.io.foreign import Office

MAX_UNPACKED_BYTES = 250_000_000
#: This limits a document's text and markup, which unlike a sheet are held in memory, at many times
#: their size.
MAX_DOCUMENT_BYTES = 60_000_000
MAX_COLUMNS = 1_000


@contextmanager
def opened(path: Path, kind: Office) -> Iterator[BinaryIO]:
    with cannot_be("read", path):
        file = path.open("rb")
    with file:
        try:
            _check_size(path, ZipFile(file), kind)
            yield file
        except WorkbenchError:
            raise
        except Exception as error:  # The libraries raise whatever the damage leads them to.
            raise WorkbenchError(
                f"{path}: this is {kind}, but is damaged. Open it, and save it again."
            ) from error


def _check_size(path: Path, archive: ZipFile, kind: Office) -> None:
    """Refuse an archive that would unpack to too much.

    The sizes that it declares can be trusted, since `zipfile` will unpack no more than those.
    """
    members = archive.infolist()
    sizes = {MAX_UNPACKED_BYTES: sum(member.file_size for member in members)}
    if kind is Office.DOCUMENT:
        sizes[MAX_DOCUMENT_BYTES] = sum(m.file_size for m in members if "/media/" not in m.filename)
    for limit, size in sizes.items():
        if size > limit:
            raise WorkbenchError(
                f"{path}: this is {kind} that unpacks to {size // 10**6:,} MB, over the limit of "
                f"{limit // 10**6:,} MB. Divide it, or save it as text."
            )
