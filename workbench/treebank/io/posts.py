"""Raw text as users have it: lines, paragraphs, a column of a table, or JSON Lines."""

import csv
import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import groupby, islice
from pathlib import Path

import regex

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.files import read_lines


class Layout(StrEnum):
    LINES = "lines"
    PARAGRAPHS = "paragraphs"
    CSV = "csv"
    TSV = "tsv"
    JSONL = "jsonl"


Numbered = Iterator[tuple[int, str]]

#: The columns that are taken to hold the text when none is chosen, best first.
TEXT_COLUMNS = ("full_text", "text", "tweet", "post", "sentence", "content", "message")

_SUFFIXES = {
    ".csv": Layout.CSV,
    ".tsv": Layout.TSV,
    ".tab": Layout.TSV,
    ".jsonl": Layout.JSONL,
    ".ndjson": Layout.JSONL,
    ".json": Layout.JSONL,
}
#: How far down a table its header may be, below titles and notes.
_HEADER_ROWS = 20
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Cs}]")
_SENTENCE_END = regex.compile(
    r"""
    (?: [۔؟।॥。！？] [۔؟।॥。！？!?.]*+ [\p{Pe}\p{Pf}"']*+
      | (?<! \b (?: \p{Lu} | \p{L}\.\p{L} | Mrs? | Ms | Dr | Prof | St | vs ) (?= \. ) | [.!?…] )
        [.!?…]++ [\p{Pe}\p{Pf}"']*+ (?= \s ) (?! \s++ \p{Ll} )
    )
    (?: \s*+ (?= \p{Extended_Pictographic} | \p{Regional_Indicator} ) \X )*+
    """,
    regex.VERBOSE,
)


def layout_of(path: Path) -> Layout:
    """The layout that a file's name suggests."""
    return _SUFFIXES.get(path.suffix.lower(), Layout.LINES)


def numbered_posts(
    path: Path, layout: Layout | None, column: str | None, encoding: str, faults: list[Fault]
) -> Numbered:
    """Each post that is not blank, with its line. Rows that cannot be read go to `faults`.

    `column` is a name in the header or a JSON key; a number picks from a table with no header.
    """
    layout = layout or layout_of(path)
    if layout is Layout.JSONL:
        posts = _json_posts(path, column, encoding, faults)
    elif layout in (Layout.CSV, Layout.TSV):
        posts = _table_posts(path, layout, column, encoding, faults)
    elif column:
        raise WorkbenchError(f"{path}: only CSV, TSV and JSON Lines have columns; choose one.")
    elif layout is Layout.PARAGRAPHS:
        posts = _paragraph_sentences(_lines(path, encoding))
    else:
        posts = enumerate(_lines(path, encoding), 1)
    return ((line, post.strip()) for line, post in posts if _VISIBLE.search(post, concurrent=False))


def column_names(path: Path, layout: Layout | None = None, encoding: str = "utf-8") -> list[str]:
    """The columns to choose from, the likeliest first. Lines and paragraphs have none."""
    layout = layout or layout_of(path)
    names: list[str] = []
    if layout is Layout.JSONL:
        records = islice(_records(path, encoding, []), _HEADER_ROWS)
        names = [key for _, r in records if isinstance(r, dict) for key in _text_fields(r)]
    elif layout in (Layout.CSV, Layout.TSV):
        names = _header(path, layout, None, encoding)[2]
    names = list(dict.fromkeys(name.strip() for name in names if name.strip()))
    likeliest = _place(names, None)
    return names if likeliest is None else [names.pop(likeliest), *names]


def split_sentences(paragraph: str) -> list[str]:
    """A paragraph's sentences. Closing quotes and emoji stay with the sentence before them."""
    ends = [end.end() for end in _SENTENCE_END.finditer(paragraph)]
    pieces = zip([0, *ends], [*ends, len(paragraph)], strict=True)
    return [sentence for start, end in pieces if (sentence := paragraph[start:end].strip())]


def _lines(path: Path, encoding: str) -> Iterator[str]:
    # Unlike in CoNLL-U, a lone CR ends a line: spreadsheets on a Mac write them.
    return (piece for line in read_lines(path, encoding) for piece in line.split("\r"))


def _paragraph_sentences(lines: Iterable[str]) -> Numbered:
    for filled, group in groupby(enumerate(lines, 1), lambda line: bool(line[1].strip())):
        if filled:
            numbers, texts = zip(*group, strict=True)
            paragraph = " ".join(text.strip() for text in texts)
            yield from ((numbers[0], sentence) for sentence in split_sentences(paragraph))


def _place(names: Iterable[str], column: str | None) -> int | None:
    """Where the chosen column, or else the likeliest, is among these names."""
    folded = [name.strip().casefold() for name in names]
    wanted = (column.strip().casefold(),) if column else TEXT_COLUMNS
    return next((folded.index(name) for name in wanted if name in folded), None)


def _no_column(column: str | None, names: Iterable[str]) -> str:
    listed = ", ".join(repr(name[:30]) for name in islice(names, 30)) or "none"
    lack = f"there is no column {column!r}" if column else "choose the column that holds the text"
    return f"{lack}; the columns are: {listed}"


def _header(
    path: Path, layout: Layout, column: str | None, encoding: str
) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the row that names the column, or else of the widest."""
    candidates = [
        (separator, number, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(islice(_lines(path, encoding), _HEADER_ROWS), 1)
        for separator in ("\t,;|" if layout is Layout.TSV else ",;\t|")
        if line.strip()
    ]
    if naming := [row for row in candidates if _place(row[2], column) is not None]:
        return max(naming, key=lambda row: (len(row[2]) > 1, -row[1], len(row[2])))
    first = [row for row in candidates if row[1] == candidates[0][1]]
    return max(first, key=lambda row: len(row[2]), default=(",", 1, []))


def _table_posts(
    path: Path, layout: Layout, column: str | None, encoding: str, faults: list[Fault]
) -> Numbered:
    separator, header_line, header = _header(path, layout, column, encoding)
    place, start = _place(header, column), header_line
    if place is None and column and column in map(str, range(1, len(header) + 1)):
        place, start = int(column) - 1, 0
    if place is None:
        raise FileFaults([Fault(str(path), header_line, _no_column(column, header))])

    def rows() -> Iterator[tuple[int, list[str] | None]]:
        return _rows(islice(_lines(path, encoding), start, None), separator, start)

    table = rows()
    # Spreadsheets quote the cells of a TSV; scripts do not, and a post may begin with a quote.
    if separator == "\t" and any(cells is None for _, cells in rows()):
        lines = islice(enumerate(_lines(path, encoding), 1), start, None)
        table = ((number, line.split(separator)) for number, line in lines)
    for number, cells in table:
        if cells is None:
            cause = 'a quoted cell is not closed properly; inside one, write " as ""'
            faults.append(Fault(str(path), number, cause))
        elif (start and cells == header) or not "".join(cells).strip():
            continue
        elif len(cells) <= place or "".join(cells[len(header) :]).strip():
            cause = (
                f"expected {len(header)} cells, found {len(cells)}; "
                f"a text that holds {separator!r} or a line break must be in quotes"
            )
            faults.append(Fault(str(path), number, cause))
        else:
            yield number, cells[place]


def _rows(
    lines: Iterable[str], separator: str, above: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with the line on which it starts; None for one whose quotes are broken."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = above + reader.line_num + 1
        try:
            yield number, next(reader)
        except csv.Error:
            yield number, None
        except StopIteration:
            return


def _records(path: Path, encoding: str, faults: list[Fault]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            cause = "this is not JSON Lines, which has one whole JSON object on each line"
            faults.append(Fault(str(path), number, cause))


def _text_fields(record: dict[str, object], depth: int = 3) -> dict[str, str]:
    """A record's strings, those of inner objects under keys like `data.text`."""
    fields = {}
    for key, value in record.items():
        if isinstance(value, str | None):
            fields[key] = value or ""
        elif isinstance(value, dict) and depth:
            fields |= {f"{key}.{k}": text for k, text in _text_fields(value, depth - 1).items()}
    return fields


def _json_posts(path: Path, column: str | None, encoding: str, faults: list[Fault]) -> Numbered:
    for number, record in _records(path, encoding, faults):
        if isinstance(record, str):
            yield number, record
        elif not isinstance(record, dict):
            faults.append(Fault(str(path), number, "expected one JSON object, in { }, on the line"))
        elif (place := _place(fields := _text_fields(record), column)) is None:
            faults.append(Fault(str(path), number, _no_column(column, fields)))
        else:
            yield number, list(fields.values())[place]
