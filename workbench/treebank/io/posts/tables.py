"""This module reads the posts in a column of a table, and the tables of CSV and TSV files."""

import csv
import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.files import read_lines
from workbench.treebank.io.posts import tweets
from workbench.treebank.io.posts.columns import Columns, Post, listed, no_column, post_of
from workbench.wording import Tell

#: A table's header is looked for in this many rows, since titles and notes may come before it.
HEADER_ROWS = 20
#: A spreadsheet leaves one of these in a cell whose text it took for a formula.
FORMULA_ERRORS = frozenset(("#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#N/A", "#ERROR!"))
_LIKE_AN_ID = re.compile(r"[\w.+-]*\d[\w.+-]*")

Row = tuple[int, list[str]]


class MergedCell(str):
    """This is the text of a cell that began in an earlier row, and is merged down into this one."""


class SourceTable(NamedTuple):
    #: In a file of several tables, this names the table at the start of each fault.
    where: str
    #: This is the row that names the column, or else the first of the widest rows.
    header: Row
    #: These are the rows from the header on.
    rows: Iterator[Row]
    #: These are the places of the columns that a spreadsheet does not show.
    hidden: Container[int] = ()


def posts(
    path: Path, tables: Iterable[SourceTable], columns: Columns, faults: list[Fault], tell: Tell
) -> Iterator[Post]:
    """Give the posts of every table that has the column."""
    lacking, headless, names, widths = [], [], [], set()
    passed_over = []
    for table in tables:
        where, (header_line, header) = table.where, table.header
        place, rows = text_column(table, columns)
        is_named = place is not None
        place = place if is_named else columns.numbered(len(header))
        if place is None:
            lacking.append(Fault(str(path), header_line, where + no_column(columns.text, header)))
            if is_post(header):
                headless.append((where, header_line, len(header)))
            passed_over.append(f"Nothing was read {where}since {_lack(columns.text, header)}.")
            continue
        own = [name.strip().casefold() if is_named else str(n) for n, name in enumerate(header, 1)]
        kept = columns.kept(own, place)
        names += own
        widths.add(len(header))
        for line, cells in rows:
            if is_named and (line == header_line or cells == header):
                continue
            fields = dict(zip(own, cells, strict=False))
            fields[own[place]] = cell = cells[place] if place < len(cells) else ""
            if cell in FORMULA_ERRORS:
                cause = f"{where}the spreadsheet took this text for a formula, and left {cell}"
                faults.append(Fault(str(path), line, cause))
            elif not isinstance(cell, MergedCell):
                text = tweets.with_line_breaks(tweets.whole_text(fields, own[place]), fields)
                yield post_of(line, text, cells, kept)
    if lacking and not names:
        raise FileFaults(lacking)
    for note in passed_over:
        tell(note)
    cause = "these rows look like more posts but have no header; add it, or remove them"
    faults += (
        Fault(str(path), at, where + cause) for where, at, n in headless if n in widths - {1}
    )
    if names and (unknown := columns.unknown(names)):
        raise WorkbenchError(f"{path}: {no_column(unknown, names)}")


def text_column(table: SourceTable, columns: Columns) -> tuple[int | None, Iterator[Row]]:
    """Return the place of the column that is named for the text, and all of the table's rows.

    A hidden column, or one of numbers, is passed over for another with a usual name.
    """
    header, head = table.header[1], list(islice(table.rows, HEADER_ROWS))
    unfit = [
        place
        for place in range(len(header))
        if place in table.hidden
        or not any(map(str.isalpha, "".join(c for _, r in head[1:] for c in r[place : place + 1])))
    ]
    return columns.place(header, unfit), chain(head, table.rows)


def _lack(column: str | None, header: list[str]) -> str:
    wanted = f"the name {column!r}" if column else "a usual name for text"
    return f"none of its columns has {wanted}: {listed(header)}"


def is_post(first_row: list[str]) -> bool:
    """Say whether the first row is a post and not a header, by its having a sentence or number."""
    return any(cell.strip().isdecimal() or len(cell.split()) > 2 for cell in first_row)


def table_of(
    where: str, rows: Iterator[Row], columns: Columns, hidden: Container[int] = ()
) -> Iterator[SourceTable]:
    """Give the one table of these rows, or none if no row has text."""
    filled = (row for row in rows if "".join(row[1]).strip())
    if head := list(islice(filled, HEADER_ROWS)):
        naming = [row for row in head if columns.place(row[1]) is not None]
        header = max(
            naming or head, key=lambda row: min(_filled(row), 2) if naming else len(row[1])
        )
        start = head.index(header) if naming else 0
        yield SourceTable(where, header, chain(head[start:], filled), hidden)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    # Unlike in CoNLL-U, a lone CR ends a line: spreadsheets on a Mac write them.
    return read_lines(path, encoding, lone_cr=True)


def delimited(
    path: Path, separators: str, columns: Columns, encoding: str, faults: list[Fault]
) -> SourceTable:
    """Read the table of a text file, whose cells are divided by one of `separators`.

    The likeliest separator must come first.
    """
    separator, (start, header) = _header(
        islice(text_lines(path, encoding), HEADER_ROWS), separators, columns
    )
    place = columns.place(header) or columns.numbered(len(header)) or 0

    def lines() -> Iterator[str]:
        return islice(text_lines(path, encoding), start - 1, None)

    def rows() -> Iterator[Row]:
        table = quoted_rows(lines(), separator, start)
        # Spreadsheets quote the cells of a TSV; scripts do not, and a post may begin with a quote.
        if separator == "\t" and any(c is None for _, c in quoted_rows(lines(), separator, start)):
            table = ((number, line.split(separator)) for number, line in enumerate(lines(), start))
        for number, cells in table:
            if cells is None or _swallows_rows(cells, separator, len(header)):
                cause = 'a quoted cell is not closed properly; inside one, write " as ""'
                faults.append(Fault(str(path), number, cause))
            elif not "".join(cells).strip():
                continue
            elif len(cells) <= place or "".join(cells[len(header) :]).strip():
                cause = (
                    f"expected {len(header)} cells, found {len(cells)}; "
                    f"a text that holds {separator!r} or a line break must be in quotes"
                )
                faults.append(Fault(str(path), number, cause))
            else:
                yield number, cells

    return SourceTable("", (start, header), rows())


def _header(lines: Iterable[str], separators: str, columns: Columns) -> tuple[str, Row]:
    """Return the separator, and the row that names the column or else the first."""
    candidates = [
        (separator, (number, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
        for number, line in enumerate(lines, 1)
        for separator in separators
        if line.strip()
    ]
    if naming := [each for each in candidates if columns.place(each[1][1]) is not None]:
        return max(naming, key=lambda each: (len(each[1][1]) > 1, -each[1][0], len(each[1][1])))
    first = candidates[: len(separators)]
    return max(first, key=lambda each: len(each[1][1]), default=(",", (1, [])))


def quoted_rows(
    lines: Iterable[str], separator: str, start: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Give each row with the line on which it starts, or None for one with broken quotes."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = start + reader.line_num
        try:
            yield number, next(reader)
        except csv.Error:
            yield number, None
        except StopIteration:
            return


def _swallows_rows(cells: list[str], separator: str, width: int) -> bool:
    """Say whether the later lines of a quoted cell are really rows.

    That happens when one post has a stray opening quote and a later one a closing quote.
    """
    later = [line.split(separator) for line in separator.join(cells).split("\n")[1:]]
    if width < 2 or not later or not any(separator in c and "\n" in c for c in cells):
        return False
    if any(len(row) < width for row in later if row != [""]):
        return False
    ids = [at for at, cell in enumerate(cells[:width]) if _LIKE_AN_ID.fullmatch(cell)]
    return separator == "\t" or any(
        all(_LIKE_AN_ID.fullmatch(row[at]) for row in later if row != [""]) for at in ids
    )
