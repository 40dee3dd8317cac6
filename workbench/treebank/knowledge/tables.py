"""This module reads and writes facts as tables: TSV, CSV, Excel workbooks and Word's tables."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.errors import Fault, FileFaults
from workbench.treebank.io.foreign import Office, office_kind
from workbench.treebank.io.posts.columns import Columns, key_of
from workbench.treebank.io.posts.tables import (
    FORMULA_ERRORS,
    HEADER_ROWS,
    Row,
    quoted_rows,
    text_lines,
)

MAX_ROWS = 500_000

#: A header may give a column one of these other names, which counts if the usual one is absent.
_OTHER_NAMES = {
    "form": ("forms", "word", "word_form", "wordform", "misspelling"),
    "lemma": ("lemmas", "headword"),
    "upos": ("upostag", "pos", "part_of_speech"),
    "feats": ("features",),
    "correct": ("correctform", "correct_form", "correction"),
}
_SEPARATORS = "\t,;|"
#: A spreadsheet would run a cell that begins like this, unless an apostrophe comes before it.
_FORMULA = re.compile(r"'*[=+\-@]")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
#: A table that was copied from a message or a web page may end in such a line.
_CODE_FENCE = ["```"]
_LOST_LETTERS = re.compile(r"\?{2,}")


class TableShape(NamedTuple):
    """These are the columns that a table of some kind of fact has."""

    columns: tuple[str, ...]
    #: A header must name all the columns of one of these groups.
    required: tuple[tuple[str, ...], ...]

    def places(self, header: Sequence[str]) -> dict[str, int]:
        """Say where each column is in this row. The result is empty if the row is no header."""
        names = [key_of(name) for name in header]
        places = {}
        for column in self.columns:
            present = [name for name in (column, *_OTHER_NAMES.get(column, ())) if name in names]
            if present:
                places[column] = names.index(present[0])
        is_header = any(places.keys() >= set(group) for group in self.required)
        return places if is_header else {}


class TableRow(NamedTuple):
    line: int
    #: In a file of several tables, this names the table at the start of each fault.
    where: str
    cells: dict[str, str]


class TableReader:
    """Iterating gives the rows of a file. Then `faults` and `notes` say what was not read."""

    def __init__(self, path: Path, shape: TableShape, encoding: str) -> None:
        self._path, self._shape, self._encoding = path, shape, encoding
        self.faults: list[Fault] = []
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[TableRow]:
        rows: list[TableRow] = []
        headless = []
        has_header = False
        for where, table in self._tables():
            head = islice((row for row in table if "".join(row[1]).strip()), HEADER_ROWS)
            first = None
            for line, cells in head:
                first = first or line
                if self._shape.places(cells):
                    rows += islice(self._below(where, (line, cells), table), MAX_ROWS + 1)
                    has_header = True
                    break
            else:
                headless.append((where, first or 1))
        if not has_header:
            where, line = headless[0] if headless else ("", 1)
            names = ", ".join(self._shape.columns)
            raise self._refusal(line, f"{where}expected a header that names the columns: {names}")
        if len(rows) > MAX_ROWS:
            raise self._refusal(rows[-1].line, f"the table is over the limit of {MAX_ROWS:,} rows")
        self._check_letters(rows)
        self.notes += [f"Nothing was read {where}which has no header." for where, _ in headless]
        return iter(rows)

    def _below(self, where: str, header: Row, rows: Iterator[Row]) -> Iterator[TableRow]:
        header_line, names = header
        places = self._shape.places(names)
        keys = [key_of(name) for name in names]
        for column, place in places.items():
            if keys.count(keys[place]) > 1:
                raise self._refusal(header_line, f"{where}two columns are called {column}")
        others = [name.strip() for at, name in enumerate(names) if at not in places.values()]
        if any(others):
            self.notes.append(f"These columns were not read: {', '.join(filter(None, others))}.")
        for line, cells in rows:
            read = {column: cells[at] if at < len(cells) else "" for column, at in places.items()}
            if "".join(cells[len(names) :]).strip():
                cause = f"expected {len(names)} cells, found {len(cells)}"
                self._fault(line, f"{where}{cause}; a cell that holds the separator needs quotes")
            elif errors := FORMULA_ERRORS.intersection(read.values()):
                cause = f"the spreadsheet took a cell for a formula, and left {min(errors)}"
                self._fault(line, where + cause)
            elif "".join(read.values()).strip() and cells not in (names, _CODE_FENCE):
                yield TableRow(line, where, read)

    def _tables(self) -> Iterator[tuple[str, Iterator[Row]]]:
        kind = office_kind(self._path)
        if kind is None:
            yield "", self._delimited()
            return
        from workbench.treebank.io.posts import excel, word

        first_column = Columns(self._shape.columns[0])
        if kind is Office.WORKBOOK:
            tables = excel.sheets(self._path, first_column, self.notes.append)
        else:
            document = word.WordDocument(self._path)
            self.notes += document.notes()
            tables = document.tables(first_column)
        for table in tables:
            yield table.where, table.rows

    def _delimited(self) -> Iterator[Row]:
        lines = list(islice(text_lines(self._path, self._encoding), 2 * MAX_ROWS))
        start, separator = self._header_of(lines[:HEADER_ROWS])
        rows = list(quoted_rows(lines[start:], separator, start + 1))
        # Spreadsheets quote the cells of a TSV. Scripts do not, and " is a word like any other.
        if separator == "\t" and any(cells is None or "\t" in "".join(cells) for _, cells in rows):
            rows = [(at, line.split("\t")) for at, line in enumerate(lines[start:], start + 1)]
        for line, cells in rows:
            if cells is None:
                self._fault(line, 'a quoted cell is not closed properly; inside one, write " as ""')
            else:
                yield line, cells if separator == "\t" else list(map(_unguarded, cells))

    def _header_of(self, lines: Sequence[str]) -> tuple[int, str]:
        """Return the place of the line that names the most columns, and its separator."""
        best, most = (0, "\t"), 0
        for at, line in enumerate(lines):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if (named := len(self._shape.places(cells))) > most:
                    best, most = (at, separator), named
        return best

    def _check_letters(self, rows: Sequence[TableRow]) -> None:
        lost = [row for row in rows if any(map(_LOST_LETTERS.fullmatch, row.cells.values()))]
        # People write ?? too, so it is a fault only in a table that has much of it.
        if len(lost) > 1 and 2 * len(lost) > len(rows):
            raise self._refusal(
                lost[0].line,
                "its letters have been replaced by ?, as Excel does when it saves plain CSV or "
                "text; use the workbook itself, or save that as “CSV UTF-8”",
            )

    def _fault(self, line: int, cause: str) -> None:
        self.faults.append(Fault(str(self._path), line, cause))

    def _refusal(self, line: int, cause: str) -> FileFaults:
        return FileFaults([Fault(str(self._path), line, cause)])


def tsv_line(cells: Sequence[str]) -> str:
    """Join cells by tabs. Only one that begins with a quote is quoted, as a spreadsheet would."""
    return "\t".join(_quoted(cell) if cell.startswith('"') else cell for cell in cells)


def tsv_cells(line: str) -> list[str]:
    """Read a line that `tsv_line` or a spreadsheet wrote."""
    cells = line.split("\t")
    if '"' not in line:
        return cells
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[str]], suffix: str) -> bytes:
    """Write a table in the format that a file's suffix names, or else as TSV."""
    table = [header, *rows]
    if suffix.lower() == ".xlsx":
        return _workbook(table)
    if suffix.lower() == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows(map(_guarded, row) for row in table)
        # Without the byte-order mark, Excel would not take it for UTF-8.
        return text.getvalue().encode("utf-8-sig")
    return "".join(f"{tsv_line(row)}\n" for row in table).encode()


def _workbook(table: Sequence[Sequence[str]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    for line, row in enumerate(table, 1):
        for column, text in enumerate(row, 1):
            if text:
                book.active.cell(line, column, text).data_type = "s"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
