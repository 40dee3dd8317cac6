"""Choosing with few keys: how a list narrows as the user types, and the letters under words."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

from workbench.treebank.descriptions import main_relation

#: This is the help of the last row, which holds the typed text when no choice is spelt so.
AS_TYPED = "as typed"
_DIGITS = 9
_LISTED = 60
_SHORT_START = 2
#: The first nine words go by their own numbers, and the next by the alphabet.
_HINT_LETTERS = "123456789abcdefghijklmnopqrstuvwxyz"


class PickerRow(NamedTuple):
    value: str
    #: The mark is a probability or a tick.
    mark: str = ""
    help: str = ""


def matching(choices: Sequence[PickerRow], typed: str) -> list[PickerRow]:
    """List the choices that have the typed letters in order, as "acl:relcl" has "aclr".

    An exact match comes first, and then those that begin with the letters.
    A relation comes before its subtypes, unless the letters reach into the subtype.
    """
    wanted = typed.strip().casefold()
    begun = {c.value for c in choices if wanted and c.value.casefold().startswith(wanted)}

    def rank(choice: PickerRow) -> tuple[bool, ...]:
        value, main = choice.value.casefold(), main_relation(choice.value)
        is_subtype = main != choice.value and main in begun
        return value != wanted, not value.startswith(wanted), wanted not in value, is_subtype

    def has_letters(choice: PickerRow) -> bool:
        rest = iter(choice.value.casefold())
        return all(letter in rest for letter in wanted)

    found = sorted(filter(has_letters, choices), key=rank)
    if wanted and not any(choice.value == typed.strip() for choice in found):
        found.append(PickerRow(typed.strip(), "", AS_TYPED))
    return found[:_LISTED]


def digits_pick(choices: Sequence[PickerRow], typed: str) -> bool:
    """Say whether a digit takes a row of the narrowed list, and is not part of a label.

    It does at first, and after the first letters of a choice, unless labels here have digits.
    """
    if not typed:
        return True
    values = [choice.value.casefold() for choice in choices]
    is_start = len(typed) <= _SHORT_START and any(v.startswith(typed.casefold()) for v in values)
    return is_start and not any(map(str.isdigit, "".join(values)))


def rows_in_sight(choices: int, *, listed_only: bool) -> int:
    """Return how many rows show without scrolling, in a list of so many choices."""
    return min(_DIGITS, choices if listed_only else choices + 1)


def nearest(choices: Sequence[PickerRow], value: str) -> list[PickerRow]:
    """Return the choices that may have been meant by a value that is none of them."""
    known = {choice.value.casefold(): choice for choice in choices}
    return [known[name] for name in get_close_matches(value.casefold(), known, n=3, cutoff=0.7)]


def hints(ranked: Sequence[int]) -> dict[int, str]:
    """Give each candidate a short code that begins no other. The first get one key."""
    size = len(_HINT_LETTERS)
    if len(ranked) > size * size:
        return dict(zip(ranked, map("".join, product(_HINT_LETTERS, repeat=3)), strict=False))
    # Each letter that is a whole code leaves `size` fewer codes of two letters for the others.
    singles = max(0, min(size, (size * size - len(ranked)) // (size - 1)))
    pairs = (first + second for first in _HINT_LETTERS[singles:] for second in _HINT_LETTERS)
    return dict(zip(ranked, [*_HINT_LETTERS[:singles], *pairs], strict=False))
