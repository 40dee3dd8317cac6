"""Comparing text as a reader would. Projects store its results, so it must not change."""

import re
import unicodedata

# Tatweel, soft hyphen, joiners, direction marks and variation selectors.
_UNSEEN = re.compile("[\u0640\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]")
# Letters that look the same and differ by keyboard.
_SAME = (("ي", "ی"), ("ى", "ی"), ("ك", "ک"), ("ه", "ہ"), ("’", "'"), ("“", '"'), ("”", '"'))


def fold(text: str) -> str:
    """Text without the differences that a reader would not call a different wording."""
    if text.isascii():
        return text.lower()
    text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).casefold()
    for letter, usual in _SAME:
        text = text.replace(letter, usual)
    return text
