"""Tables of results as CSV, LaTeX and HTML, in which users' text stays text."""

import csv
import html
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.figures.text import latex
from workbench.figures.text.characters import printable
from workbench.files import write_whole

#: Floats are shown with two decimals; None is an empty cell.
Cell = str | int | float | None

#: These invisible marks set the direction of text on the screen, and are left out of files.
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u2067\u2068\u2069"))
_WIDEST = 40
_FORMULA_STARTS = ("=", "+", "-", "@")


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:.2f}" if isinstance(cell, float) else str(cell)


def _spreadsheet_text(cell: Cell) -> str:
    """A leading apostrophe keeps a spreadsheet from running `=1+1` or `@name` as a formula."""
    text = cell_text(cell).translate(_DIRECTION_MARKS)
    if isinstance(cell, str) and text.lstrip().startswith(_FORMULA_STARTS):
        return "'" + text
    return text


def kind_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("csv", "tex"):
        raise WorkbenchError(f"{path}: a table's name must end in .csv or .tex.")
    return kind


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def numeric(self) -> list[bool]:
        """Return whether each column holds only numbers, and so is aligned to the right."""
        return [
            not any(isinstance(row[column], str) for row in self.rows)
            for column in range(len(self.headers))
        ]

    def hidden(self, hide: Callable[[str], str] | None) -> "Table":
        """Return the table with each text passed through `hide`, which replaces private words."""
        if hide is None:
            return self
        rows = [
            [hide(c.translate(_DIRECTION_MARKS)) if isinstance(c, str) else c for c in row]
            for row in self.rows
        ]
        return Table(self.headers, rows)

    def as_json(self) -> dict[str, object]:
        return {"headers": self.headers, "rows": self.rows}

    def to_text(self) -> str:
        """Return the table in aligned columns, for a terminal."""
        cells = [[cell_text(cell) for cell in row] for row in [self.headers, *self.rows]]
        widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
        specs = [f"{'>' if n else '<'}{w}" for n, w in zip(self.numeric, widths, strict=True)]
        return "\n".join("  ".join(map(format, row, specs)).rstrip() for row in cells)

    def to_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text).writerows(map(_spreadsheet_text, r) for r in [self.headers, *self.rows])
        return text.getvalue()

    def to_latex(self) -> str:
        """Return a `tabular` to `\\input`. In Latin letters it needs no package."""
        header, *rows = (
            " & ".join(latex.typeset(cell_text(cell)) for cell in row) + r" \\"
            for row in [self.headers, *self.rows]
        )
        columns = "".join("r" if number else "l" for number in self.numeric)
        lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows]
        return "\n".join([*latex.definitions(lines), *lines, r"\hline", r"\end{tabular}", ""])

    def to_html(self) -> str:
        classes = [' class="number"' if number else "" for number in self.numeric]

        def line(row: Sequence[Cell], tag: str) -> str:
            cells = (
                f"<{tag}{kind}><bdi>{html.escape(printable(cell_text(cell)))}</bdi></{tag}>"
                for cell, kind in zip(row, classes, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>\n"

        body = "".join(line(row, "td") for row in self.rows)
        return f"<table>\n<thead>{line(self.headers, 'th')}</thead><tbody>\n{body}</tbody></table>"

    def save(self, path: Path) -> None:
        """Write CSV or LaTeX, as the name's ending says."""
        kind = kind_of(path)
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        data = self.to_csv().encode("utf-8-sig") if kind == "csv" else self.to_latex().encode()
        write_whole(path, [data])
