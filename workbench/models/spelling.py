"""Spelling as the models see it. The user's text is never changed."""

import functools
import re
import unicodedata

import regex

# Letters that keyboards and writers exchange freely, and typographic quotes.
_VARIANTS = str.maketrans("يىېكڪهۀۂەۃأإٱۓ’‘`“”„«»", 'یییککہہہہةاااے\'\'\'"""""')
# Vowel points, tatweel, joiners, direction marks, emoji presentation and skin tones.
_OPTIONAL = regex.compile(
    r"[\p{Cf}\u0640\u064b-\u065f\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\ufe0e\ufe0f"
    r"\U0001f3fb-\U0001f3ff]"
)
_DIGIT = re.compile(r"\d")
_STRETCHED = re.compile(r"([^0])\1{2,}")
_REPEATED = re.compile(r"(.)\1+")
_PICTURE = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_REMEMBERED = 1 << 16
#: What every web address normalises to.
LINK = "http://"


@functools.lru_cache(_REMEMBERED)
def normalise(form: str) -> str:
    """One spelling for a word's variants: case, letter variants, digits, stretched letters."""
    if form.isascii():
        text = form.lower()
    else:
        text = unicodedata.normalize("NFKC", form).casefold()
        text = _OPTIONAL.sub("", text).translate(_VARIANTS) or form
    if not text.isalpha():
        if text.startswith(("http:", "https:", "www.")):
            return LINK
        if text.startswith("@") and len(text) > 1:
            return "@user"
        text = _DIGIT.sub("0", text)
    return _STRETCHED.sub(_unstretched, text)


def _unstretched(run: re.Match[str]) -> str:
    """An ellipsis is not a full stop, so runs of signs stay apart from single ones."""
    return run[1] if run[1].isalpha() else run[1] * 2


@functools.lru_cache(_REMEMBERED)
def skeleton(form: str) -> str:
    """A looser spelling than `normalise`: no accents, doubled letters, apostrophes or hash."""
    text = normalise(form)
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return _REPEATED.sub(_first, text.lstrip("#").replace("'", "")) or text


def _first(run: re.Match[str]) -> str:
    return run[1]


class _Kinds(dict[int, str]):
    """A table for `str.translate` that gives each character's kind."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if _PICTURE.match(character):
            kind = "e"
        elif category[0] == "M" or _OPTIONAL.match(character):
            kind = ""
        elif category[0] == "L":
            kind = {"Lu": "X", "Lt": "X", "Ll": "x"}.get(category, "a")
        else:
            kind = "0" if category[0] == "N" else character
        self[code] = kind
        return kind


_KINDS = _Kinds()


def shape(form: str) -> str:
    """The runs of a form: X upper, x lower, a caseless, 0 digit, e emoji; signs as they are."""
    return _runs(form.translate(_KINDS))


@functools.lru_cache(_REMEMBERED)
def _runs(kinds: str) -> str:
    return _REPEATED.sub(_first, kinds)[:6]
