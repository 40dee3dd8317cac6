"""Marks that some languages write inside their words, as in col·lecció, ka:m, !gâi or =iji."""

import enum
import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping

#: Whatever is said of the first of these holds for both.
APOSTROPHES = "'’"
# A mark is next to a letter even if so many other marks of the word stand between them.
_MOST_BETWEEN = 2


class Place(enum.StrEnum):
    """Where a mark stands among letters."""

    FIRST = "first"
    INSIDE = "inside"
    LAST = "last"


class MarkRole(enum.StrEnum):
    """What a mark does, if it is not simply a letter in some places."""

    #: It begins a new word, as = does in kaːm=iji.
    OPENS = "opens"
    #: It ends its word, as the tsheg of Tibetan does.
    CLOSES = "closes"
    #: It is never a part of a word.
    APART = "apart"
    #: The tokenizer treats it as it would in any language.
    USUAL = "usual"


def usual_mark(mark: str) -> str:
    return APOSTROPHES[0] if mark in APOSTROPHES else mark


def is_mark(text: str) -> bool:
    """Say whether this is one punctuation mark or symbol."""
    return len(text) == 1 and unicodedata.category(text)[0] in "PS"


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


class Marks:
    """Finds some marks among letters. Each has a value, which is a `MarkRole` or some `Place`s."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = dict(values)
        if APOSTROPHES[0] in values:
            self.values.update(dict.fromkeys(APOSTROPHES, values[APOSTROPHES[0]]))
        self._all = "".join(self.values)

    def __bool__(self) -> bool:
        return bool(self.values)

    @functools.cached_property
    def _mark(self) -> re.Pattern[str]:
        return re.compile(f"[{re.escape(self._all)}]" if self._all else "(?!)")

    def occur_in(self, text: str) -> bool:
        return self._mark.search(text) is not None

    def places(self, text: str) -> Iterator[tuple[int, Place]]:
        """Give the offset and the place of each of the marks that touches a letter."""
        for found in self._mark.finditer(text):
            at = found.start()
            before = text[max(at - _MOST_BETWEEN - 1, 0) : at].rstrip(self._all)[-1:] or " "
            after = text[at + 1 : at + _MOST_BETWEEN + 2].lstrip(self._all)[:1] or " "
            if _is_letter(before) and _is_letter(after):
                yield at, Place.INSIDE
            elif _is_letter(before) and not after.isdigit():
                yield at, Place.LAST
            elif _is_letter(after) and not before.isdigit():
                yield at, Place.FIRST

    def is_in_word(self, mark: str, place: Place) -> bool:
        value = self.values[mark]
        if value == MarkRole.OPENS:
            return place is not Place.LAST
        if value == MarkRole.CLOSES:
            return place is not Place.FIRST
        return place in value.split()
