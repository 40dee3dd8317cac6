"""Comparing text as a reader would. Projects store its results, so it must not change."""

import re
import unicodedata

# Tatweel, soft hyphen, joiners, direction marks and variation selectors.
_UNSEEN = re.compile("[\u0640\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]")
# Letters that look the same and differ by keyboard.
_SAME = (("ي", "ی"), ("ى", "ی"), ("ك", "ک"), ("ه", "ہ"), ("’", "'"), ("“", '"'), ("”", '"'))
# The vowel and cantillation marks of Hebrew, Arabic and Syriac, which a writer may leave out.
_VOWEL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f\u0670"
    "\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed\u0711\u0730-\u074a]"
)
# Not ھ, آ or ے, which tell common words apart: کھا is "eat", and کہا "said".
_ALIKE = dict(zip("ةۃەۀۂأإٱ٠١٢٣٤٥٦٧٨٩", "ہہہہہااا۰۱۲۳۴۵۶۷۸۹", strict=True)) | {"ۓ": "ئے"}
_ALIKE_LETTER = re.compile(f"[{''.join(_ALIKE)}]")
#: What folding makes of the capital İ.
DOTTED_I = "i\u0307"


def fold(text: str) -> str:
    """Text without the differences that a reader would not call a different wording."""
    if text.isascii():
        return text.lower()
    text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).casefold()
    for letter, usual in _SAME:
        text = text.replace(letter, usual)
    return text


def fold_loosely(text: str) -> str:
    """For searching: folded, without vowel marks, and with one letter for those that look alike."""
    text = fold(text)
    return _ALIKE_LETTER.sub(lambda found: _ALIKE[found[0]], _VOWEL_MARKS.sub("", text)) or text


def readings(text: str) -> tuple[str, ...]:
    """For searching: the text folded loosely and, if it has a capital I, also as Turkish.

    There the small letter of I is ı, and that of İ is i. Nothing stores these results.
    """
    if text.isascii() and "I" not in text:
        return (text.lower(),)
    text = unicodedata.normalize("NFC", text)
    spellings = [text, text.replace("I", "ı")] if "I" in text else [text]
    return tuple(fold_loosely(each).replace(DOTTED_I, "i") for each in spellings)
