"""The installed fonts that draw a text."""

from functools import cache
from pathlib import Path

import regex
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

#: Each letter is drawn in the first of these that has it. DejaVu, which comes with matplotlib,
#: lacks letters of Urdu, and a word drawn in two fonts does not join, so it is the last.
_USUAL = ("Noto Sans", "Noto Naskh Arabic", "Segoe UI", "Arial", "Geeza Pro", "DejaVu Sans")
_VISIBLE = regex.compile(r"[^\p{Default_Ignorable_Code_Point}\s]")


def font_families(text: str = "") -> list[str]:
    """The usual fonts in order of preference, then any others that `text` needs."""
    families = [name for name in _USUAL if name in _installed()]
    for character in _VISIBLE.findall(text):
        if not any(ord(character) in _characters(name) for name in families):
            families += _family_with(character)
    return families


def best_first(text: str) -> list[str]:
    """`font_families`, led by the one with most of the text, for viewers that read no further."""
    return sorted(
        font_families(text), key=lambda name: sum(ord(c) not in _characters(name) for c in text)
    )


@cache
def _family_with(character: str) -> list[str]:
    return next(([name] for name in _installed() if ord(character) in _characters(name)), [])


@cache
def _installed() -> dict[str, str]:
    """The file of each upright family; first those that match the usual fonts."""
    fonts = sorted(
        font_manager.fontManager.ttflist,
        key=lambda font: (not font.name.startswith("Noto Sans"), font.name, font.fname),
    )
    return {
        font.name: font.fname
        for font in fonts
        # Last Resort has a box for every character. matplotlib's list outlives a removed font.
        if (font.style, font.weight) == ("normal", 400)
        and not font.name.replace(" ", "").lstrip(".").startswith("LastResort")
        and Path(font.fname).exists()
    }


@cache
def _characters(family: str) -> frozenset[int]:
    return frozenset(FT2Font(_installed()[family]).get_charmap())
