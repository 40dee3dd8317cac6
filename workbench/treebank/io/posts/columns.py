"""This module makes a post of a table's row or a JSON record, by finding its text and comments."""

import html
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.treebank.sentence import POST_ID

#: When no column is chosen, the first of these that is there is taken to hold the text.
TEXT_COLUMNS = ("full_text", "text", "tweet", "post", "sentence", "content", "message")
_ID_COLUMNS = ("id_str", "tweet_id", "post_id", "status_id", "id", "sent_id")
_USUAL_COMMENTS = re.compile(r"translation(_\w+)?|text_[a-z]{2,3}|gloss|speaker|date|created_at")
#: These comments mean something else to CoNLL-U or to the workbench, so a column of such a name
#: gets a prefix.
_RESERVED = re.compile(rf"text|sent_id|{POST_ID}|new(doc|par).*|workbench_.*")
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|#39);")
_NOT_IN_KEYS = re.compile(r"[\s=#.\-\x00-\x1f]+")
_NOT_IN_VALUES = re.compile(r"[\s\x00-\x1f\ud800-\udfff]+")


class Post(NamedTuple):
    line: int
    text: str
    comments: tuple[str, ...] = ()
    #: In running text, this is true if no space stands between it and the next sentence.
    runs_on: bool = False


class Columns(NamedTuple):
    """These are the columns that the user chose. What is None is found by its usual names."""

    text: str | None = None
    #: Each is COLUMN, or COLUMN=KEY for a comment of another name.
    comments: Sequence[str] | None = None

    def place(self, names: Iterable[str], unfit: Container[int] = ()) -> int | None:
        """Return where the text's column is among these names, or None if it is not.

        A column at an `unfit` place is taken only if it was chosen, or no other has a usual name.
        """
        names = list(names)
        fit = [name if place not in unfit else "" for place, name in enumerate(names)]
        if not self.text and (place := _first(fit, TEXT_COLUMNS)) is not None:
            return place
        # A number is a name only in a header that counts from 0. Elsewhere it is some post's id.
        if (self.text or "").isdecimal() and not ("0" in names and "".join(names).isdecimal()):
            return None
        return _first(names, (self.text,) if self.text else TEXT_COLUMNS)

    def numbered(self, width: int) -> int | None:
        """Return where the text is in a table with no header, if it was chosen by its number."""
        return next((at for at in range(width) if self.text == str(at + 1)), None)

    def kept(self, names: Sequence[str], place: int) -> dict[str, int]:
        """Map the key of each comment to the place of its column. `place` is the text's."""
        keys = {POST_ID: _first(names, _ID_COLUMNS)}
        for choice in usual_comments(names) if self.comments is None else self.comments:
            column, _, key = choice.partition("=")
            key = key_of(key or column)
            if _RESERVED.fullmatch(key):
                key = f"source_{key}"
            keys[key] = _first(names, [column])
        return {key: at for key, at in keys.items() if key and at is not None and at != place}

    def unknown(self, names: Iterable[str]) -> str | None:
        """Return a column that was chosen as a comment and is not among these, if any."""
        chosen = (choice.partition("=")[0] for choice in self.comments or () if choice)
        return next((column for column in chosen if _first(names, [column]) is None), None)


def key_of(name: str) -> str:
    """Return a column's name without differences of case and spacing."""
    return _NOT_IN_KEYS.sub("_", unicodedata.normalize("NFC", name).casefold()).strip("_")


def usual_comments(names: Iterable[str]) -> list[str]:
    return [name for name in names if _USUAL_COMMENTS.fullmatch(key_of(name))]


def is_id(name: str) -> bool:
    return key_of(name) in _ID_COLUMNS


def _first(names: Iterable[str], wanted: Iterable[str]) -> int | None:
    keys = [key_of(name) for name in names]
    return next((keys.index(key) for key in map(key_of, wanted) if key in keys), None)


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(" ".join(name.split())[:30]) for name in islice(names, 30)) or "none"


def no_column(column: str | None, names: Iterable[str]) -> str:
    lack = f"there is no column {column!r}" if column else "choose the column that holds the text"
    return f"{lack}; the columns are: {listed(names)}"


def post_of(line: int, text: str, cells: Sequence[str], kept: Mapping[str, int]) -> Post:
    values = ((key, _one_line(cells[at])) for key, at in kept.items() if at < len(cells))
    return Post(line, _unescaped(text), tuple(f"# {key} = {v}" for key, v in values if v))


def _one_line(value: str) -> str:
    return unicodedata.normalize("NFC", _NOT_IN_VALUES.sub(" ", _unescaped(value)).strip())


def _unescaped(text: str) -> str:
    """Undo only the escapes that Twitter makes, since others would spoil a link with `&copy=1`."""
    return _ESCAPE.sub(lambda found: html.unescape(found[0]), text)
