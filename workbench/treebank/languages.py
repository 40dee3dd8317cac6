"""This module finds languages by name.

UD's code for a language is its ISO 639-1 code if it has one, and otherwise its ISO 639-3 code.
"""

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
#: ISO does not list these common names.
_ALSO = {"farsi": {"fa"}}
_OFFERS = 5


@functools.cache
def languages() -> dict[str, str]:
    """Map each code to its title, such as "Urdu (ur)". Two-letter codes come first."""
    codes = {each.part1 or each.part3: each.name for each in _listed()}
    return {code: f"{name} ({code})" for code, name in codes.items()}


@functools.cache
def titles_by_any_name() -> dict[str, str]:
    """Map a title for each name of each language, such as "Punjabi (pa)", to its code.

    Those with two-letter codes come first, since they are the most widely written.
    """
    titles = {f"{name.title()} ({code})": code for name in _ALSO for code in _ALSO[name]}
    for each in _listed():
        code = each.part1 or each.part3
        titles |= {f"{name} ({code})": code for name in _names(each)}
    return dict(sorted(titles.items(), key=lambda item: (len(item[1]), _plain(item[0]))))


def language_code(typed: str) -> str:
    """Return the code for an English name, a code or a title, in any letter case.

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
    offers = ", ".join([languages()[code] for code in found] or _nearest_titles(text))
    advice = f"Did you mean: {offers}?" if offers else "Give its English name or its ISO 639 code."
    raise WorkbenchError(f"It is not clear which language “{text}” is. {advice}")


def language_name(code: str) -> str:
    """Return a language's plain name, such as "Malay" for "Malay (macrolanguage) (ms)"."""
    return languages().get(code, code).partition(" (")[0]


def macrolanguage(code: str) -> str:
    """Return the code of the language of which ISO counts this one a variety, or an empty text."""
    return _macrolanguages().get(code, "")


@functools.cache
def _macrolanguages() -> dict[str, str]:
    listed = _listed()
    codes = {each.part3: each.part1 or each.part3 for each in listed}
    return {codes[each.part3]: codes[each.macrolanguage] for each in listed if each.macrolanguage}


def _nearest_titles(text: str) -> list[str]:
    """Return a few titles that begin with the text or are spelt like it, two-letter codes first."""
    typed, found = _plain(text), dict[str, str]()
    for title, code in titles_by_any_name().items():
        if _plain(title).startswith(typed):
            found.setdefault(code, title)
    near = difflib.get_close_matches(typed, _codes_by_name(), n=_OFFERS, cutoff=0.75)
    for code in sorted({code for name in near for code in _codes_by_name()[name]}):
        found.setdefault(code, languages()[code])
    return [found[code] for code in sorted(found, key=len)][:_OFFERS]


def _names(language: "Language") -> list[str]:
    others = language.other_names or ()
    return [language.name, *(name for other in others for name in (other.print, other.inverted))]


def _listed() -> "list[Language]":
    from iso639 import ALL_LANGUAGES

    active = [each for each in ALL_LANGUAGES if each.status == "A"]
    return sorted(active, key=lambda each: (not each.part1, each.name))


@functools.cache
def _codes_by_name() -> dict[str, set[str]]:
    """Map each name to the codes that it may mean.

    The first part of a name counts too, as Greek for "Greek, Modern", unless it is a whole name.
    """
    whole, short = defaultdict(set), defaultdict(set)
    for each in _listed():
        names = _names(each)
        if each.part1:
            # A language with a two-letter code can also be found by its three-letter one.
            names.append(each.part3)
        for name in names:
            whole[_plain(name)].add(each.part1 or each.part3)
            short[_plain(re.split(r",| \(", name)[0])].add(each.part1 or each.part3)
    return short | whole | _ALSO


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
