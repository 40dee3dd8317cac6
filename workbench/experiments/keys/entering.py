"""The fewest keys that pick a value from the picker's list, or change the text in its line."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations

import regex

from workbench.annotation.picking import PickerRow, digits_pick, matching, nearest, rows_in_sight

#: She may skip letters, as in "aclr", when she types no more than this many. Longer, it is a start.
_MOST_CHOSEN_LETTERS = 3


def pick(values: Iterable[str], wanted: str) -> list[str]:
    """Return the keys that take a value from a list, or that enter it if it is not there."""
    return list(_pick(tuple(values), wanted))


@lru_cache(maxsize=2000)
def _pick(values: tuple[str, ...], wanted: str) -> list[str]:
    if not values:
        return [*wanted, "Return"]
    if wanted not in values:
        return _as_new(list(map(PickerRow, values)), wanted)
    in_sight = rows_in_sight(len(values), listed_only=False)
    if (place := values.index(wanted)) < in_sight:
        return [str(place + 1)]
    # Leaving out the values that lack a typed letter changes nothing, and is much quicker.
    letters = [(value, set(value.casefold())) for value in values]
    best = [*wanted, "Return"]
    for typed in _abbreviations(wanted):
        if len(typed) + 1 >= len(best):
            break
        needed = set(typed.casefold())
        choices = [PickerRow(value) for value, has in letters if needed <= has]
        shown = [row.value for row in matching(choices, typed)]
        if wanted in shown:
            place = shown.index(wanted)
            ending = [*["Down"] * place, "Return"]
            if 0 < place < in_sight and digits_pick(list(map(PickerRow, values)), typed):
                ending = [str(place + 1)]
            best = min(best, [*typed, *ending], key=len)
    return best


def _abbreviations(value: str) -> Iterator[str]:
    """Yield what she might type of a value, shortest first. A digit first would pick a row."""
    letters = value.lower()
    for length in range(1, len(letters)):
        ways = [letters[:length]]
        if length <= _MOST_CHOSEN_LETTERS:
            ways += map("".join, combinations(letters, length))
        yield from (way for way in dict.fromkeys(ways) if not way[0].isdigit())


def _as_new(choices: Sequence[PickerRow], value: str) -> list[str]:
    """Type the value, go to its row, and answer the question whether it was meant."""
    downs = ["Down"] * (len(matching(choices, value)) - 1)
    return [*value, *downs, "Return", str(len(nearest(choices, value)) + 1)]


def retype(old: str, new: str, *, is_selected: bool) -> list[str]:
    """Return the keys that change a line's text, and Enter. Unless selected, it is typed on."""
    afresh = list(new) if is_selected or not old else ["Ctrl+A", *new]
    ways = [afresh]
    if _runs_from_the_right(old) == _runs_from_the_right(new):
        ways.append(["Home", *_edited_forwards(old, new)])
        ways.append([*(["End"] if is_selected else []), *_edited_backwards(old, new)])
    return [*min(ways, key=len), "Return"]


def _edited_forwards(old: str, new: str) -> list[str]:
    arrow = "Left" if _runs_from_the_right(old) else "Right"
    keys: list[str] = []
    cursor = 0
    for start, gone, typed in _differences(old, new):
        keys += [*[arrow] * (start - cursor), *["Delete"] * len(gone), *"".join(typed)]
        cursor = start + len(gone)
    return keys


def _edited_backwards(old: str, new: str) -> list[str]:
    arrow = "Right" if _runs_from_the_right(old) else "Left"
    keys: list[str] = []
    cursor = len(_letters(old))
    for start, gone, typed in reversed(_differences(old, new)):
        # Backspace takes off one accent at a time, unlike Delete and the arrows.
        erasing = ["Backspace"] * len("".join(gone))
        keys += [*[arrow] * (cursor - start - len(gone)), *erasing, *"".join(typed)]
        cursor = start + len(typed)
    return keys


def _differences(old: str, new: str) -> list[tuple[int, list[str], list[str]]]:
    """Return where each change begins in the old text, the letters that go, and those that come."""
    before, after = _letters(old), _letters(new)
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [
        (start, before[start:end], after[first:last])
        for kind, start, end, first, last in changes
        if kind != "equal"
    ]


def _letters(text: str) -> list[str]:
    return list(regex.findall(r"\X", text))


def _runs_from_the_right(text: str) -> bool:
    """A line of text takes the direction of its first letter, and its arrows follow that."""
    kinds = map(unicodedata.bidirectional, text)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"
