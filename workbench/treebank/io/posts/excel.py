"""This module reads the cells that Excel shows of a workbook, with openpyxl."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cache
from pathlib import Path
from typing import Any
from xml.parsers import expat

from workbench.errors import WorkbenchError
from workbench.treebank.io.foreign import Office
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.office import MAX_COLUMNS, opened
from workbench.treebank.io.posts.tables import MergedCell, Row, SourceTable, table_of
from workbench.wording import Tell, counted

#: This is Excel's own limit.
_MAX_ROWS = 1_048_576


@dataclass
class _SheetView:
    """What openpyxl does not say of a sheet that it reads row by row."""

    hidden_rows: set[int] = field(default_factory=set)
    #: Columns are known by their places, counted from 0.
    hidden_columns: set[int] = field(default_factory=set)
    #: For the first row of each merged cell, this has the cell's column and its last row.
    merged: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, sheet: Any) -> "_SheetView":
        from openpyxl.utils import range_boundaries

        view, row = cls(), 0

        def note(name: str, attributes: dict[str, str]) -> None:
            nonlocal row
            name, is_hidden = name.rpartition(":")[2], attributes.get("hidden") in ("1", "true")
            if name == "row":
                row = int(attributes.get("r", row + 1))
                if is_hidden:
                    view.hidden_rows.add(row)
            elif name == "col" and is_hidden:
                last = min(int(attributes["max"]), MAX_COLUMNS)
                view.hidden_columns.update(range(int(attributes["min"]) - 1, last))
            elif name == "mergeCell":
                column, first, _, last = range_boundaries(attributes["ref"])
                view.merged[first].append((column - 1, last))

        parser = expat.ParserCreate()
        parser.StartElementHandler = note
        with sheet._get_source() as source:
            parser.ParseFile(source)
        return view

    def shown(self, rows: Iterator[Row], title: str, tell: Tell) -> Iterator[Row]:
        """Give the rows that are not hidden, with each merged cell in all of its rows."""
        reaching: dict[int, tuple[MergedCell, int]] = {}
        left_out = 0
        for number, cells in rows:
            reaching = {place: each for place, each in reaching.items() if each[1] >= number}
            is_filled = any(cells)
            for place, (text, _) in reaching.items() if is_filled else ():
                cells += [""] * (place + 1 - len(cells))
                cells[place] = text
            for place, last in self.merged.get(number, ()):
                if place < len(cells):
                    reaching[place] = MergedCell(cells[place]), last
            if number in self.hidden_rows:
                left_out += is_filled
            else:
                yield number, cells
        if left_out:
            tell(f"Left out of sheet {title!r}, as hidden or filtered: {counted(left_out, 'row')}.")


def sheets(path: Path, columns: Columns, tell: Tell) -> Iterator[SourceTable]:
    """Give the sheets that are not hidden. Each must be read before the next is asked for."""
    import openpyxl

    # openpyxl's warnings are about styles and extensions, which only saving would lose.
    warnings.filterwarnings("ignore", module="openpyxl")
    with opened(path, Office.WORKBOOK) as file, ExitStack() as stack:

        @cache
        def book(*, results: bool) -> Any:
            loaded = openpyxl.load_workbook(
                file, read_only=True, data_only=results, keep_links=False
            )
            return stack.enter_context(closing(loaded))

        def rows(title: str) -> Iterator[Row]:
            with opened(path, Office.WORKBOOK):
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
            if sheet.sheet_state != "visible":
                tell(f"Left out, as hidden: sheet {sheet.title!r}.")
                continue
            view = _SheetView.of(sheet)
            shown = view.shown(rows(sheet.title), sheet.title, tell)
            yield from table_of(f"on sheet {sheet.title!r}, ", shown, columns, view.hidden_columns)


def _numbered(path: Path, sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs declare a size that leaves rows out.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise WorkbenchError(f"{path}: a sheet is over the limit of {_MAX_ROWS:,} rows.")
        yield number, cells[:MAX_COLUMNS]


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
