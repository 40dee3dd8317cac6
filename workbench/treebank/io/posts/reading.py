"""These functions read the posts of a file, in whichever format and layout."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

import regex

from workbench.errors import Fault, WorkbenchError
from workbench.treebank.io.foreign import Office, office_kind
from workbench.treebank.io.posts import paragraphs, records, tables
from workbench.treebank.io.posts.columns import Columns, Post
from workbench.treebank.io.posts.layouts import Layout, layout_of, possible_layouts
from workbench.treebank.io.posts.word import WordDocument
from workbench.wording import Tell, tell_nobody

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Cs}]")
_LOST_WORD = regex.compile(r"(?<![\w?])\?{2,}+(?!\w)")
_KEPT_WORD = regex.compile(r"(?<!\S)(?!RT\b|http)\p{L}")
_POSTS_TO_JUDGE = 200
_LOST = (
    "its letters have been replaced by ?, as Excel does when it saves plain CSV or text; "
    "use the workbook itself, or save that as “CSV UTF-8”"
)


def read_posts(
    path: Path,
    layout: Layout | None,
    columns: Columns,
    encoding: str,
    faults: list[Fault],
    *,
    divide: paragraphs.Divide,
    tell: Tell = tell_nobody,
) -> Iterator[Post]:
    """Give each post that is not blank. Rows that cannot be read go to `faults`.

    `divide` finds the sentences of running text, and `tell` hears what was left out.
    """
    layout = _checked(path, layout)
    if layout is Layout.JSONL:
        posts = records.posts(path, columns, encoding, faults)
    elif layout not in (Layout.LINES, Layout.PARAGRAPHS):
        found = _tables(path, layout, columns, encoding, faults, tell)
        posts = tables.posts(path, found, columns, faults, tell)
    elif columns.text or any(columns.comments or ()):
        raise WorkbenchError(f"{path}: only tables and JSON have columns; choose such a layout.")
    elif layout is Layout.LINES:
        posts = (Post(*line) for line in _lines(path, encoding, tell))
    elif office_kind(path):
        posts = paragraphs.sentences(_lines(path, encoding, tell), divide)
    else:
        posts = paragraphs.sentences(paragraphs.pieces_of(path, encoding), divide)
    return _legible(path, _visible(posts), faults)


def _visible(posts: Iterable[Post]) -> Iterator[Post]:
    """Give the posts in which anything can be seen, without the spaces around them."""
    for line, text, comments, runs_on in posts:
        text = text.strip()
        if text and (text[0].isprintable() or _VISIBLE.search(text, concurrent=False)):
            yield Post(line, text, comments, runs_on)


def column_names(path: Path, layout: Layout | None = None, encoding: str = "utf-8") -> list[str]:
    """Return the columns to choose from, the likeliest to be the text first.

    Plain text has none. A table that may have no header offers its columns by number too.
    """
    layout = _checked(path, layout)
    found: dict[str, str] = {}
    likeliest = ""
    if layout is Layout.JSONL:
        found = records.first_fields(path, encoding)
    elif layout not in (Layout.LINES, Layout.PARAGRAPHS):
        for table in _tables(path, layout, Columns(), encoding, [], tell_nobody):
            place, rows = tables.text_column(table, Columns())
            fields = _first_fields(table._replace(rows=rows))
            if place is not None:
                found, likeliest = fields, table.header[1][place].strip()
                break
            found = found or fields
    names = [name for name in found if name]
    if names and not likeliest:
        place = Columns().place(names)
        wordiest = max(names, key=lambda name: len(found[name].split()))
        likeliest = wordiest if place is None else names[place]
    return sorted(names, key=lambda name: name != likeliest)


def _first_fields(table: tables.SourceTable) -> dict[str, str]:
    """Map each column's name to the text below it, and its number too if no name is a usual one."""
    header = [name.strip() for name in table.header[1]]
    rows = (cells for _, cells in islice(table.rows, tables.HEADER_ROWS))
    texts = [" ".join(column) for column in zip_longest(*rows, fillvalue="")]
    named = dict(zip(header, texts, strict=False))
    if Columns().place(header) is not None:
        return named
    numbered = {str(number): text for number, text in enumerate(texts, 1)}
    return numbered | named if tables.is_post(header) else named | numbered


def _checked(path: Path, layout: Layout | None) -> Layout:
    if layout is None:
        return layout_of(path)
    if layout not in (possible := possible_layouts(path)):
        raise WorkbenchError(
            f"{path}: this is {office_kind(path) or 'a text file'}, so its layout is "
            f"{' or '.join(possible)}, not {layout}."
        )
    return layout


def _tables(
    path: Path, layout: Layout, columns: Columns, encoding: str, faults: list[Fault], tell: Tell
) -> Iterable[tables.SourceTable]:
    if layout is not Layout.TABLE:
        separators = "\t,;|" if layout is Layout.TSV else ",;\t|"
        return [tables.delimited(path, separators, columns, encoding, faults)]
    if office_kind(path) is Office.WORKBOOK:
        from workbench.treebank.io.posts import excel

        return excel.sheets(path, columns, tell)
    return _document(path, tell, tables_only=True).tables(columns)


def _lines(path: Path, encoding: str, tell: Tell) -> Iterator[tuple[int, str]]:
    if office_kind(path):
        texts = _document(path, tell, tables_only=False).paragraphs
        return enumerate(map(paragraphs.unwrapped, texts), 1)
    return enumerate(tables.text_lines(path, encoding), 1)


def _document(path: Path, tell: Tell, *, tables_only: bool) -> WordDocument:
    document = WordDocument(path)
    for note in document.notes(tables_only):
        tell(note)
    return document


def _legible(path: Path, posts: Iterator[Post], faults: list[Fault]) -> Iterator[Post]:
    """Turn into faults the posts whose letters were replaced by question marks.

    People write `?? ??` too, so it is a fault only in a file that has much of it.
    """
    head = list(islice(posts, _POSTS_TO_JUDGE))
    is_spoilt = 10 * sum(_is_lost(post.text, fewest=2) for post in head) >= len(head)
    for post in chain(head, posts):
        if is_spoilt and _is_lost(post.text, fewest=1):
            faults.append(Fault(str(path), post.line, _LOST))
        else:
            yield post


def _is_lost(text: str, fewest: int) -> bool:
    """Say whether runs of question marks outnumber its words."""
    lost = len(_LOST_WORD.findall(text)) if "??" in text else 0
    return lost >= fewest and lost > len(_KEPT_WORD.findall(text))
