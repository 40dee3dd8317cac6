"""This module reads Excel workbooks with openpyxl, and Word documents with python-docx."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, time
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.treebank.io.foreign import Office
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.tables import Row, SourceTable, table_of

MAX_UNPACKED_BYTES = 250_000_000
#: This limits a document's text and markup, which unlike a sheet are held in memory, at many times
#: their size.
MAX_DOCUMENT_BYTES = 60_000_000
#: This is Excel's own limit.
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 1_000

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
#: This finds text that was deleted or moved away with changes tracked, and the second copy of a
#: text box.
_UNSEEN = ".//w:del | .//w:moveFrom | .//*[local-name() = 'Fallback']"


@contextmanager
def _opened(path: Path, kind: Office) -> Iterator[BinaryIO]:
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


def sheets(path: Path, columns: Columns) -> Iterator[SourceTable]:
    """Give the sheets that are not hidden. Each must be read before the next is asked for."""
    import openpyxl

    # openpyxl's warnings are about styles and extensions, which only saving would lose.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _opened(path, Office.WORKBOOK) as file, ExitStack() as stack:

        @cache
        def book(*, results: bool) -> Any:
            opened = openpyxl.load_workbook(
                file, read_only=True, data_only=results, keep_links=False
            )
            return stack.enter_context(closing(opened))

        def rows(title: str) -> Iterator[Row]:
            with _opened(path, Office.WORKBOOK):
                results = None
                for number, cells in _numbered(path, book(results=False)[title]):
                    values = [cell.value for cell in cells]
                    if any(cell.data_type == "f" for cell in cells):
                        results = results or _numbered(path, book(results=True)[title])
                        shown = next(row for at, row in results if at == number)
                        values = list(map(_result, cells, shown))
                    while values and values[-1] is None:
                        values.pop()
                    yield number, list(map(_cell_text, values))

        for sheet in book(results=False).worksheets:
            if sheet.sheet_state == "visible":
                yield from table_of(f"on sheet {sheet.title!r}, ", rows(sheet.title), columns)


def _numbered(path: Path, sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs declare a size that leaves rows out.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise WorkbenchError(f"{path}: a sheet is over the limit of {_MAX_ROWS:,} rows.")
        yield number, cells[:_MAX_COLUMNS]


def _result(written: Any, shown: Any) -> object:
    """Return a formula's result, or its text if it has never been worked out.

    A script that saves a post such as `=)` makes a formula of it, which has no result.
    """
    never_worked_out = shown.value is None and shown.data_type == "n"
    return written.value if never_worked_out else shown.value


def _cell_text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else unescape(str(value))


class WordDocument:
    """This is a document's body, with tracked changes accepted. Its paragraphs count as lines."""

    def __init__(self, path: Path) -> None:
        import docx

        with _opened(path, Office.DOCUMENT) as file:
            self._body = body = docx.Document(file).element.body
            for unseen in body.xpath(_UNSEEN):
                unseen.getparent().remove(unseen)
            self._texts = dict.fromkeys(body.iter(f"{_WORD}p"), "")
            for run in body.iter(f"{_WORD}r"):
                self._texts[next(run.iterancestors(f"{_WORD}p"))] += run.text

    @property
    def paragraphs(self) -> list[str]:
        """Return the paragraphs in order, including those inside tables."""
        return list(self._texts.values())

    @property
    def is_mostly_tables(self) -> bool:
        rows = (cells for table in self._tables() for _, cells in table if len(cells) > 1)
        return 2 * sum(len("".join(cells)) for cells in rows) > sum(map(len, self.paragraphs))

    def tables(self, columns: Columns) -> Iterator[SourceTable]:
        for number, rows in enumerate(self._tables(), 1):
            yield from table_of(f"in table {number}, ", rows, columns)

    def _tables(self) -> Iterator[Iterator[Row]]:
        for table in self._body.xpath(".//w:tbl[not(ancestor::w:tbl)]"):
            yield enumerate(map(self._cells, table.iterchildren(f"{_WORD}tr")), 1)

    def _cells(self, row: Any) -> list[str]:
        cells = []
        for cell in row.iterchildren(f"{_WORD}tc"):
            text = "\n".join(self._texts[each] for each in cell.iter(f"{_WORD}p"))
            cells += [text] + [""] * (min(cell.grid_span, _MAX_COLUMNS) - 1)
        return cells
