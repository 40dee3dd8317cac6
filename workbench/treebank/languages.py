"""Languages by name. UD's code for one is ISO 639-1 where there is one, and else ISO 639-3."""

import difflib
import functools
import re
import unicodedata
from collections import defaultdict
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from iso639 import Language


_CODE = re.compile(r"([a-z]{2,3})|.* \(([a-z]{2,3})\)")
#: Common names that ISO does not list.
_ALSO = {"farsi": {"fa"}}


@functools.cache
def languages() -> dict[str, str]:
    """Each code with its title, such as "Urdu (ur)". Two-letter codes come first."""
    codes = {each.part1 or each.part3: each.name for each in _listed()}
    return {code: f"{name} ({code})" for code, name in codes.items()}


def language_code(typed: str) -> str:
    """The code for an English name, a code or a title, in any letter case; empty for nothing.

    Any two or three letters may be a code, since ISO leaves some for private use.
    """
    text = typed.strip()
    if not text or text in languages():
        return text
    meanings = _codes_by_name().get(_plain(text), set())
    found = sorted({code for code in meanings if len(code) == 2} or meanings)
    code = _CODE.fullmatch(text.lower())
    if code and (not found or (text.isupper() and text.lower() in languages())):
        return code[1] or code[2]
    if len(found) == 1:
        return found[0]
    if not found:
        near = difflib.get_close_matches(_plain(text), _codes_by_name(), 4, 0.75)
        found = sorted({code for name in near for code in _codes_by_name()[name]}, key=len)
    offers = ", ".join(languages()[code] for code in found)
    advice = f"Did you mean: {offers}?" if offers else "Give its English name or its ISO 639 code."
    raise WorkbenchError(f"It is not clear which language “{text}” is. {advice}")


def _listed() -> "list[Language]":
    from iso639 import ALL_LANGUAGES

    active = [each for each in ALL_LANGUAGES if each.status == "A"]
    return sorted(active, key=lambda each: (not each.part1, each.name))


@functools.cache
def _codes_by_name() -> dict[str, set[str]]:
    """Also by a name's first part, as Greek for "Greek, Modern", unless that is a whole name."""
    whole, short = defaultdict(set), defaultdict(set)
    for each in _listed():
        others = [
            name for other in each.other_names or () for name in (other.print, other.inverted)
        ]
        for name in (each.name, *others, *[each.part3] * bool(each.part1)):
            whole[_plain(name)].add(each.part1 or each.part3)
            short[_plain(re.split(r",| \(", name)[0])].add(each.part1 or each.part3)
    return short | whole | _ALSO


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
