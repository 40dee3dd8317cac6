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
    """Return the usual fonts in order of preference, then any others that `text` needs."""
    families = [name for name in _USUAL if name in _installed()]
    for character in _VISIBLE.findall(text):
        if not any(ord(character) in _characters(name) for name in families):
            families += _family_with(character)
    return families


def best_first(text: str) -> list[str]:
    """Return `font_families`, starting with the font that has most of the text's characters.

    Some viewers use only the first font of a list.
    """
    return sorted(
        font_families(text), key=lambda name: sum(ord(c) not in _characters(name) for c in text)
    )


@cache
def _family_with(character: str) -> list[str]:
    return next(([name] for name in _installed() if ord(character) in _characters(name)), [])


@cache
def _installed() -> dict[str, str]:
    """Return the file of each upright font family, with the Noto Sans families first."""
    fonts = sorted(
        font_manager.fontManager.ttflist,
        key=lambda font: (not font.name.startswith("Noto Sans"), font.name, font.fname),
    )
    return {
        font.name: font.fname
        for font in fonts
        # The Last Resort font draws a box for every character, and matplotlib still lists fonts
        # that were uninstalled. Both are left out.
        if (font.style, font.weight) == ("normal", 400)
        and not font.name.replace(" ", "").lstrip(".").startswith("LastResort")
        and Path(font.fname).exists()
    }


@cache
def _characters(family: str) -> frozenset[int]:
    return frozenset(FT2Font(_installed()[family]).get_charmap())
