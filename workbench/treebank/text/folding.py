"""Comparing text as a reader would. Nothing stores these results; for that, see `frozen.py`."""

import re
import unicodedata
from collections.abc import Callable

from workbench.treebank.text.letters import (
    INVISIBLE,
    LETTERS,
    POINTS,
    RARE_POINTS,
    TATWEEL,
    VARIATION_SELECTORS,
    LetterTable,
    usual_letters,
)

#: This gives the spellings under which a search finds a text.
Readings = Callable[[str], tuple[str, ...]]
#: Folding makes this of the capital İ.
DOTTED_I = "i\u0307"


class _Replacer:
    """Replaces letters. Where few are met, that is several times quicker than `str.translate`."""

    def __init__(self, replacements: dict[str, str]) -> None:
        self._replacements = replacements
        self._letter = re.compile(f"[{re.escape(''.join(replacements))}]")

    def __call__(self, text: str) -> str:
        return self._letter.sub(lambda found: self._replacements[found[0]], text)


class Folding:
    """Takes out of a text the differences that a table of letters says are none."""

    def __init__(self, table: LetterTable) -> None:
        unseen = dict.fromkeys(INVISIBLE + TATWEEL + VARIATION_SELECTORS, "")
        self._same = _Replacer(unseen | usual_letters(table.same))
        usual = usual_letters(table.same + table.alike + table.sought_together)
        #: A search puts these in the place of variant letters and ligatures.
        self.sought_as = dict(usual)
        for ligature, written_out in table.ligatures:
            self.sought_as[ligature] = written_out.translate(str.maketrans(usual))
        self._alike = _Replacer(dict.fromkeys(POINTS + RARE_POINTS, "") | self.sought_as)

    def fold(self, text: str) -> str:
        """The text without the differences that a reader would not call a different wording."""
        if text.isascii():
            return text.lower()
        return self._same(unicodedata.normalize("NFKC", text).casefold())

    def fold_loosely(self, text: str) -> str:
        """As `fold`, without vowel points, and with one letter for those that look alike."""
        text = self.fold(text)
        return self._alike(text) or text

    def without_variants(self, text: str) -> str:
        """As `fold_loosely`, but capitals stay."""
        text = self._same(unicodedata.normalize("NFKC", text))
        return self._alike(text) or text

    def readings(self, text: str) -> tuple[str, ...]:
        """What a search compares: the text folded loosely and, if it has an I, also as Turkish.

        In Turkish the small letter of I is ı, and that of İ is i.
        """
        if text.isascii() and text.isalnum() and "I" not in text:
            return (text.lower(),)
        text = unicodedata.normalize("NFC", text)
        spellings = [text]
        if "I" in text:
            spellings.append(text.replace("I", "ı"))
        return tuple(self.fold_loosely(each).replace(DOTTED_I, "i") for each in spellings)


FOLDING = Folding(LETTERS)
fold = FOLDING.fold
readings = FOLDING.readings
