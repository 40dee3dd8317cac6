"""This module reads posts in JSON: a value on each line, an array, pages, or X's archive."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workbench.errors import Fault, WorkbenchError
from workbench.files import opening, read_lines
from workbench.treebank.io.posts import tweets
from workbench.treebank.io.posts.columns import Columns, Post, no_column, post_of

#: This limits a file that is one value, or a line of JSON Lines, since either is held in memory.
MAX_JSON_BYTES = 250_000_000
#: X's archive is a script that assigns an array.
ASSIGNMENT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=")

_BETWEEN = re.compile(r"[\s,;]*")
# Numbers stay as they were written, so that no id is rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_RECORDS_TO_LIST = 50

_Values = Iterator[tuple[int, Any]]


def posts(path: Path, columns: Columns, encoding: str, faults: list[Fault]) -> Iterator[Post]:
    @lru_cache(1024)
    def plan(names: tuple[str, ...]) -> tuple[int | None, dict[str, int]]:
        place = _inner(columns, names).place(names)
        return place, {} if place is None else columns.kept(names, place)

    seen: dict[str, str] = {}
    for line, record in _records(path, encoding, faults):
        if isinstance(record, str):
            yield post_of(line, record, (), {})
        elif not isinstance(record, dict):
            faults.append(Fault(str(path), line, "expected a JSON object, in { }, for each post"))
        else:
            fields = _fields(tweets.with_original(record))
            names = tuple(fields)
            place, kept = plan(names)
            if columns.comments:
                seen |= fields
            if place is None:
                faults.append(Fault(str(path), line, no_column(columns.text, names)))
            else:
                yield post_of(
                    line, tweets.whole_text(fields, names[place]), [*fields.values()], kept
                )
    if seen and (unknown := columns.unknown(seen)):
        raise WorkbenchError(f"{path}: {no_column(unknown, seen)}")


def first_fields(path: Path, encoding: str) -> dict[str, str]:
    """Return the fields of the first records, each with its longest value."""
    found: dict[str, str] = {}
    for _, record in islice(_records(path, encoding, []), _RECORDS_TO_LIST):
        if isinstance(record, dict):
            for key, value in _fields(record).items():
                found[key] = max(found.get(key, ""), value, key=len)
    return found


def _inner(columns: Columns, names: tuple[str, ...]) -> Columns:
    """Let a choice such as `data.text` name the text even after `data` has been unwrapped."""
    wrapper, _, inner = (columns.text or "").partition(".")
    is_off = inner and wrapper.casefold() in tweets.WRAPPERS and columns.place(names) is None
    return Columns(inner) if is_off else columns


def _fields(record: dict[str, Any], depth: int = 3) -> dict[str, str]:
    """Return a record's strings and numbers, with inner ones under keys like `user.name`."""
    fields = {}
    for key, value in record.items():
        if isinstance(value, str | None):
            fields[key] = value or ""
        elif isinstance(value, dict) and depth:
            fields |= {f"{key}.{k}": text for k, text in _fields(value, depth - 1).items()}
    return fields


def _records(path: Path, encoding: str, faults: list[Fault]) -> _Values:
    for first_line, text in _documents(path, encoding):
        for line, value in _values(path, text, first_line, faults):
            yield from ((line, record) for record in tweets.records_in(value))


def _documents(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Give each line of JSON Lines, so that a broken one spoils no other, or else all the text."""
    lines = enumerate(read_lines(path, encoding, MAX_JSON_BYTES), 1)
    is_large = path.is_file() and path.stat().st_size > MAX_JSON_BYTES
    if is_large and not opening(path).text.lstrip().startswith("{"):
        raise _too_large(path)
    head = list(islice(((number, line) for number, line in lines if line.strip()), 2))
    if len(head) < 2 or (
        head[0][1].strip()[-1] not in "[{=,:" and any(_is_value(line) for _, line in head)
    ):
        yield from chain(head, lines)
    elif is_large:
        raise _too_large(path)
    else:
        blanks = "\n" * (head[1][0] - head[0][0])
        start = blanks.join(line for _, line in head)
        yield head[0][0], "\n".join(chain([start], (line for _, line in lines)))


def _too_large(path: Path) -> WorkbenchError:
    return WorkbenchError(
        f"{path}: this is over the limit of {MAX_JSON_BYTES // 10**6} MB for JSON. Divide it, or "
        "save it as JSON Lines, which has no limit."
    )


def _is_value(line: str) -> bool:
    try:
        _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _values(path: Path, text: str, line: int, faults: list[Fault]) -> _Values:
    """Give each value with its line. An array gives its items, so only one is built at a time."""
    at = assigned.end() if (assigned := ASSIGNMENT.match(text)) else 0
    counted, in_array = 0, False
    while True:
        at = gap.end() if (gap := _BETWEEN.match(text, at)) else at
        line, counted = line + text.count("\n", counted, at), at
        if at == len(text) and not in_array:
            return
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
        except (json.JSONDecodeError, RecursionError) as error:
            line += text.count("\n", at, getattr(error, "pos", at))
            detail = getattr(error, "msg", "nested too deeply").removesuffix(" at").lower()
            cause = f"this is not JSON, or is cut short ({detail})"
            faults.append(Fault(str(path), line, cause))
            return
        yield line, value
