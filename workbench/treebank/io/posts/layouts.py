"""This module tells how the posts of a file are laid out."""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from workbench.files import cannot_be, opening
from workbench.treebank.io.foreign import Office, office_kind
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.records import ASSIGNMENT
from workbench.treebank.io.posts.tables import HEADER_ROWS


class Layout(StrEnum):
    LINES = "lines"
    PARAGRAPHS = "paragraphs"
    CSV = "csv"
    TSV = "tsv"
    #: This is JSON in any arrangement, not only a value to a line.
    JSONL = "jsonl"
    #: This is the sheets of a workbook, or the tables of a Word document.
    TABLE = "table"


_TEXT = (Layout.LINES, Layout.PARAGRAPHS)
_POSSIBLE = {
    None: (*_TEXT, Layout.CSV, Layout.TSV, Layout.JSONL),
    Office.WORKBOOK: (Layout.TABLE,),
    Office.DOCUMENT: (*_TEXT, Layout.TABLE),
}
_SUFFIXES = {
    ".csv": Layout.CSV,
    ".tsv": Layout.TSV,
    ".tab": Layout.TSV,
    ".jsonl": Layout.JSONL,
    ".ndjson": Layout.JSONL,
    ".json": Layout.JSONL,
    ".js": Layout.JSONL,
}
#: A first line of so many bytes is running text.
_ENDLESS = 20_000
#: Few posts or sentences have more characters than this.
_LONG_POST = 400
_WRAPPING_WIDTHS = range(55, 125)
_LONE_HEADERS = ("text", "tweet")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^\n]*?"\s*,\s*"')
_NAMES = re.compile(r'"?[\w.]*"?(?:[,;]"?\w[\w. ]*"?)+')


def possible_layouts(path: Path) -> tuple[Layout, ...]:
    return _POSSIBLE[office_kind(path)]


def layout_of(path: Path) -> Layout:
    """Return the layout that a file's kind, name or first lines suggest."""
    if kind := office_kind(path):
        from workbench.treebank.io.posts.word import WordDocument

        is_table = kind is Office.WORKBOOK or WordDocument(path).is_mostly_tables
        return Layout.TABLE if is_table else Layout.LINES
    if named := _SUFFIXES.get(path.suffix.lower()):
        return named
    text = opening(path).text
    if ASSIGNMENT.match(text) or _JSON.match(text):
        return Layout.JSONL
    lines = [line for line in text.splitlines() if line.strip()][:HEADER_ROWS]
    if not lines:
        return Layout.LINES
    if len(lines) == 1 and _is_endless(path):
        return Layout.PARAGRAPHS
    # Excel names its tab-separated text `.txt`.
    rows = [line.replace('"', "").split("\t") for line in lines if "\t" in line.strip()]
    is_named = any(Columns().place(row) is not None for row in rows)
    if is_named or (
        len(lines) > 1 and (2 * len(rows) > len(lines) or lines[0].casefold() in _LONE_HEADERS)
    ):
        return Layout.TSV
    names = re.split("[,;]", lines[0].replace('"', ""))
    is_csv = _NAMES.fullmatch(lines[0]) and Columns().place(names) is not None
    return Layout.CSV if is_csv else Layout.LINES


def look_like_prose(lines: Sequence[str]) -> bool:
    """Say whether these lines are mostly whole paragraphs, or were wrapped at one width."""
    lengths = [len(line.strip()) for line in lines]
    if 2 * sum(length for length in lengths if length > _LONG_POST) > sum(lengths):
        return True
    width = max(lengths, default=0)
    full = sum(length > 0.85 * width for length in lengths)
    return width in _WRAPPING_WIDTHS and 2 * full > max(len(lines), 10)


def _is_endless(path: Path) -> bool:
    """Say whether the file's text begins with a line that is far too long for a post."""
    with cannot_be("read", path), path.open("rb") as file:
        start = file.read(_ENDLESS)
    return len(start) == _ENDLESS and not re.search(rb"[\r\n]", start[4:].strip())
