"""CoNLL-U and CoNLL-U Plus, in and out. What was not edited is written back as it was read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from workbench.errors import Fault, FileFaults
from workbench.files import read_passages, write_whole
from workbench.treebank.sentence import (
    COLUMNS,
    EMPTY,
    MAX_WORDS,
    EmptyNode,
    MultiwordToken,
    Sentence,
    Word,
)

MAX_FAULTS = 10_000
DECLARATION = "global.columns"

#: A sentence may have so many rows, counting multiword tokens and empty nodes.
_MAX_ROWS = 3 * MAX_WORDS
_NUMBERS = [str(number) for number in range(MAX_WORDS + 2)]
_IDS = _NUMBERS[1:]
_HEADS: dict[str, int | None] = {EMPTY: None} | {text: int(text) for text in _NUMBERS}
_RANGE = re.compile(r"([1-9][0-9]{0,5})-([1-9][0-9]{0,5})")
_FIRST_ID = re.compile(r"1(-[0-9]+)?\t|0\.1\t")
_LATER_DIGITS = frozenset("23456789")
_DECLARES = re.compile(r"#\s*global\.columns\s*=(.*)")
_CR_ENDINGS = "lines end in a lone carriage return; save the file with Unix or Windows line endings"
#: This finds a line that ends in a tab or a space.
_ENDS_LOOSELY = re.compile(r"\n(?<=[\t ]\n)")


class _SentenceLines(NamedTuple):
    """The lines of one sentence, before its rows are taken apart."""

    comments: list[str]
    rows: list[str]
    #: The line numbers, in the file, of the sentence's first line and of its first row.
    start: int
    first_row: int


class _BadLine(Exception):
    """A fault in a sentence. It is raised with the line's number and the cause."""


def stream(
    path: Path, encoding: str = "utf-8", faults: list[Fault] | None = None
) -> Iterator[Sentence]:
    """The sentences of a file, one at a time.

    Faults are raised together after the last sound sentence, or added to `faults` if given.
    """
    lines = chain.from_iterable(each.split("\n") for each in _passages(path, encoding))
    return _sentences(_blocks(lines), str(path), COLUMNS, kept=faults)


def _passages(path: Path, encoding: str) -> Iterator[str]:
    """The file's text, many whole lines at a time, with each line `trimmed`."""
    for passage in read_passages(path, encoding):
        is_loose = _ENDS_LOOSELY.search(passage + "\n")
        yield "\n".join(map(trimmed, passage.split("\n"))) if is_loose else passage


def trimmed(line: str) -> str:
    """The line without the tabs that spreadsheets leave at its end, or a space after a row."""
    if line[-1:] not in "\t ":
        return line
    line = line.rstrip("\t")
    bare = line.rstrip("\t ")
    # A comment keeps its spaces, and so does a cell that has nothing else.
    return bare if line[:1] != "#" and "\t" not in line[len(bare) :] else line


def read(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    return list(stream(path, encoding))


def loads(text: str, columns: tuple[str, ...] = COLUMNS, source: str = "text") -> list[Sentence]:
    return list(_sentences(_blocks(text.split("\n"), columns), source, columns, kept=None))


def _sentences(
    blocks: Iterable[_SentenceLines],
    source: str,
    columns: tuple[str, ...],
    kept: list[Fault] | None,
) -> Iterator[Sentence]:
    """Read each block. Faults are added to `kept` if it is given, or else raised at the end."""
    faults = [] if kept is None else kept
    for block in blocks:
        try:
            columns = _declared_columns(block.comments, block.start) or columns
            sentence = _sentence(block, columns)
        except _BadLine as bad:
            faults.append(Fault(source, *bad.args))
            if len(faults) >= MAX_FAULTS:
                raise FileFaults(faults) from None
        else:
            yield sentence
    if faults and kept is None:
        raise FileFaults(faults)


def _blocks(lines: Iterable[str], columns: tuple[str, ...] = COLUMNS) -> Iterator[_SentenceLines]:
    """Group the lines into sentences."""
    comments: list[str] = []
    rows: list[str] = []
    start = first_row = 0
    for number, line in enumerate(lines, 1):
        # Most lines are a later row of the present sentence, and need none of the tests below.
        if rows and line[:1] in _LATER_DIGITS and len(rows) <= _MAX_ROWS:
            rows.append(line)
            continue
        blank = not line or line.isspace()
        # Where rows do not begin with their ID, one may begin with a hashtag or a number.
        numbered = columns[0] == "ID"
        is_comment = line[:1] == "#" and (numbered or not (rows or "\t" in line))
        # A comment, or IDs that start again, begin a sentence even with no blank line before.
        if rows and (blank or is_comment or (numbered and _starts_again(line, rows))):
            yield _SentenceLines(comments, rows, start, first_row)
            comments, rows, start = [], [], 0
        if blank:
            continue
        start = start or number
        if is_comment:
            comments.append(line)
            if DECLARATION in line and (declared := _DECLARES.match(line)):
                columns = tuple(declared[1].upper().split()) or columns
        elif not rows:
            first_row = number
            rows.append(line)
        elif len(rows) <= _MAX_ROWS:
            rows.append(line)
    if comments or rows:
        yield _SentenceLines(comments, rows, start, first_row)


def _starts_again(line: str, rows: list[str]) -> bool:
    """Whether the line has a first word's ID, although `rows` already has a second word."""
    return (
        line.startswith(("1\t", "1-", "0."))
        and _FIRST_ID.match(line) is not None
        and len(rows) > 1
        and any(row.startswith("2\t") for row in rows)
    )


def _declared_columns(comments: list[str], number: int) -> tuple[str, ...] | None:
    """The columns that these comments declare, if any. A fault is reported at line `number`."""
    for comment in comments:
        if DECLARATION in comment and (declared := _DECLARES.match(comment)):
            columns = tuple(declared[1].upper().split())
            if "FORM" not in columns or len(set(columns)) < len(columns):
                raise _BadLine(number, f"{DECLARATION} must name FORM, and no column twice")
            return columns
    return None


def _sentence(block: _SentenceLines, columns: tuple[str, ...]) -> Sentence:
    comments, rows, start, first_row = block
    words: list[Word] = []
    sentence = Sentence(words, comments, columns=columns, line=start)
    width, plain = len(columns), columns == COLUMNS
    # A head or a range may point past the last word, which is known only at the end.
    furthest, furthest_line, furthest_name = 0, 0, ""
    for number, row in enumerate(rows, first_row):
        cells = row.split("\t")
        if len(cells) != width or "" in cells:
            raise _BadLine(number, _shape_fault(cells, columns))
        extra: tuple[str, ...] = ()
        if not plain:
            named = {"ID": _NUMBERS[len(words) + 1], **dict(zip(columns, cells, strict=True))}
            cells = [named.pop(name, EMPTY) for name in COLUMNS]
            extra = tuple(named.values())
        name, form, lemma, upos, xpos, feats, head_text, deprel, deps, misc = cells
        if head_text not in _HEADS:
            raise _BadLine(
                number, f"HEAD is {head_text[:20]!r}, which is not a word of the sentence"
            )
        head = _HEADS[head_text]
        word = Word(form, lemma, upos, xpos, feats, head, deprel, deps, misc, extra)
        if name == _NUMBERS[len(words) + 1]:
            if len(words) == MAX_WORDS:
                raise _BadLine(number, f"the sentence is over the limit of {MAX_WORDS:,} words")
            words.append(word)
            if head and head > furthest:
                furthest, furthest_line, furthest_name = head, number, f"HEAD {head}"
        elif (last := _add_other_row(sentence, name, word, number)) > furthest:
            furthest, furthest_line, furthest_name = last, number, f"the range {name}"
    if not words:
        raise _BadLine(
            start, _CR_ENDINGS if "\r" in "".join(comments) else "no words follow this line"
        )
    if len(rows) > _MAX_ROWS:
        raise _BadLine(start, f"the sentence is over the limit of {_MAX_ROWS:,} rows")
    if furthest > len(words):
        raise _BadLine(furthest_line, f"{furthest_name} is past the last word, {len(words)}")
    return sentence


def _add_other_row(sentence: Sentence, name: str, row: Word, number: int) -> int:
    """Add a multiword token or an empty node; return the last word that it needs."""
    count = len(sentence.words)
    tokens, nodes = sentence.multiword_tokens, sentence.empty_nodes
    if span := _RANGE.fullmatch(name):
        first, last = int(span[1]), int(span[2])
        if first != count + 1 or last <= first or (tokens and tokens[-1].last >= first):
            cause = (
                f"the range {name} must start at the next word, span two or more and not overlap"
            )
            raise _BadLine(number, cause)
        tokens.append(MultiwordToken(first, last, row))
        return last
    place = nodes[-1].number + 1 if nodes and nodes[-1].after == count else 1
    if name != f"{count}.{place}" or (tokens and tokens[-1].first > count):
        raise _BadLine(number, f"the ID is {name[:20]!r} where {count + 1} should come")
    nodes.append(EmptyNode(count, place, row))
    return count


def _shape_fault(cells: list[str], columns: tuple[str, ...]) -> str:
    """Say what is wrong with a row that has an empty cell or the wrong number of cells."""
    if len(cells) > len(columns) and "\r" in "".join(cells):
        return _CR_ENDINGS
    if len(cells) != len(columns):
        return f"expected {len(columns)} columns separated by tabs, found {len(cells)}"
    return f"{columns[cells.index('')]} is empty; write _ for no value"


def rows_of(sentence: Sentence) -> list[tuple[str, Word]]:
    """Every row with its ID, in the order of the file."""
    rows = list(zip(_IDS, sentence.words, strict=False))
    if not (sentence.multiword_tokens or sentence.empty_nodes):
        return rows
    # Each of the other rows goes before some word. There an empty node precedes a multiword token.
    others = [(t.first - 1, 1, f"{t.first}-{t.last}", t.row) for t in sentence.multiword_tokens]
    others += [(n.after, 0, f"{n.after}.{n.number}", n.row) for n in sentence.empty_nodes]
    for place, _, name, row in sorted(others, key=lambda other: other[:2])[::-1]:
        rows.insert(place, (name, row))
    return rows


def own_columns(sentence: Sentence) -> tuple[str, ...]:
    """The sentence's columns, and any standard one that its file lacked but is now filled."""
    if sentence.columns == COLUMNS:
        return COLUMNS
    columns = list(sentence.columns)
    if "ID" not in columns and (sentence.multiword_tokens or sentence.empty_nodes):
        columns.insert(0, "ID")
    for name in COLUMNS[1:]:
        if name in columns:
            continue
        if any(getattr(word, name.lower()) not in (EMPTY, None) for word in sentence.words):
            columns.append(name)
    return tuple(columns)


def common_columns(layouts: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Columns that hold sentences of all these layouts in one file."""
    distinct = list(dict.fromkeys(layouts))
    if len(distinct) == 1:
        return distinct[0]
    return tuple(dict.fromkeys(name for layout in (COLUMNS, *distinct) for name in layout))


def dump(sentence: Sentence, columns: tuple[str, ...] | None = None) -> str:
    """One sentence and its closing blank line, in `columns` (by default, `own_columns`)."""
    return "\n".join([*sentence.comments, *_row_lines(sentence, columns), "\n"])


def _row_lines(sentence: Sentence, columns: tuple[str, ...] | None) -> list[str]:
    lines = [
        f"{name}\t{w.form}\t{w.lemma}\t{w.upos}\t{w.xpos}\t{w.feats}"
        f"\t{EMPTY if w.head is None else w.head}\t{w.deprel}\t{w.deps}\t{w.misc}"
        for name, w in rows_of(sentence)
    ]
    columns = columns or own_columns(sentence)
    if columns == COLUMNS:
        return lines
    names = COLUMNS + sentence.extra_columns
    rows = (
        dict(zip(names, (*line.split("\t"), *word.extra), strict=False))
        for line, (_, word) in zip(lines, rows_of(sentence), strict=True)
    )
    return ["\t".join(row.get(name, EMPTY) for name in columns) for row in rows]


def dump_all(
    sentences: Iterable[Sentence], columns: tuple[str, ...] | None = None
) -> Iterator[str]:
    """The text of a file, a sentence at a time, with the columns declared once at the top.

    A stream is written in its first sentence's columns unless `columns` says otherwise.
    """
    if columns is None and isinstance(sentences, Sequence):
        columns = common_columns(map(own_columns, sentences))
    for place, sentence in enumerate(sentences):
        columns = columns or own_columns(sentence)
        comments = sentence.comments
        declared = _declared_columns(comments, sentence.line)
        if (declared or (COLUMNS if place == 0 else columns)) != columns:
            comments = [line for line in comments if not _DECLARES.match(line)]
            if place == 0:
                comments.insert(0, f"# {DECLARATION} = {' '.join(columns)}")
        yield "\n".join([*comments, *_row_lines(sentence, columns), "\n"])


def dumps(sentences: Iterable[Sentence]) -> str:
    return "".join(dump_all(sentences))


def write(
    path: Path, sentences: Iterable[Sentence], columns: tuple[str, ...] | None = None
) -> None:
    """Write a file whole or not at all."""
    write_whole(path, (text.encode() for text in dump_all(sentences, columns)))
