"""Spelling as the models see it. The user's text is never changed."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import Self

import regex

from workbench.models.arrays import State, stored_texts

# Vowel points, tatweel, joiners, direction marks, emoji presentation and skin tones.
_OPTIONAL = regex.compile(
    r"[\p{Cf}\u0640\u064b-\u065f\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\ufe0e\ufe0f"
    r"\U0001f3fb-\U0001f3ff]"
)
#: The vowel points of the Arabic and Hebrew scripts, which writers may add or leave out.
POINTS = "".join(map(chr, [*range(0x64B, 0x660), 0x670, *range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2]))
_POINT = re.compile(f"[{POINTS}]")
_DIGIT = re.compile(r"\d")
_STRETCHED = re.compile(r"([^0])\1\1+")
_REPEATED = re.compile(r"(.)\1+")
_PICTURE = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_REMEMBERED = 1 << 16
#: What every web address normalises to.
LINK = "http://"


class Spelling:
    """Which spellings are one word. A model stores its own, so that new rules do not change it.

    Each group of letters is written as one text, and all count as its first. The `inner` groups
    hold only before another letter, since at the end of a word they tell words apart.
    """

    def __init__(self, groups: Sequence[str], inner: Sequence[str]) -> None:
        self._groups, self._inner_groups = list(groups), list(inner)
        self._usual = {ord(letter): group[0] for group in groups for letter in group[1:]}
        self._inner = {letter: group[0] for group in inner for letter in group[1:]}
        self._anywhere = {
            code: self._inner.get(usual, usual) for code, usual in self._usual.items()
        }
        self._anywhere |= {ord(letter): usual for letter, usual in self._inner.items()}
        letters = "|".join(map(re.escape, self._inner)) or "(?!)"
        self._inner_letter = re.compile(rf"(?:{letters})(?=[^\W\d_])")
        self.normalise = functools.lru_cache(_REMEMBERED)(self._normalise)
        self.skeleton = functools.lru_cache(_REMEMBERED)(self._skeleton)

    def fold(self, text: str) -> str:
        """The text, letter for letter, with each letter's usual variant."""
        return self._inner_letter.sub(self._usual_inner, text.translate(self._usual))

    def loose(self, text: str) -> str:
        """As `fold`, for a part of a word: the inner variants count at its end too."""
        return text.translate(self._anywhere)

    def plainer(self, lemma: str, form: str) -> str:
        """The lemma without the inner variants, unless the form is written with them."""
        if self._inner_letter.search(form):
            return lemma
        return self._inner_letter.sub(self._usual_inner, lemma)

    def _usual_inner(self, letter: re.Match[str]) -> str:
        return self._inner[letter[0]]

    def cased(self, form: str) -> str:
        """One spelling for the variants that have the same capitals and digits."""
        if form.isascii():
            return form
        return self.fold(_OPTIONAL.sub("", unicodedata.normalize("NFKC", form))) or form

    def _normalise(self, form: str) -> str:
        """One spelling for a word's variants: case, letter variants, digits, stretched letters."""
        if form.isascii():
            text = form.lower()
        else:
            text = unicodedata.normalize("NFKC", form).casefold()
            text = self.fold(_OPTIONAL.sub("", text)) or form
        if not text.isalpha():
            if text.startswith(("http:", "https:", "www.")):
                return LINK
            if text.startswith("@") and len(text) > 1:
                return "@user"
            text = _DIGIT.sub("0", text)
        return _STRETCHED.sub(_unstretched, text)

    def _skeleton(self, form: str) -> str:
        """A looser spelling than `normalise`: no accents, doubled letters, apostrophes or hash."""
        text = self.normalise(form)
        if not text.isascii():
            text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
        return _REPEATED.sub(_first, text.lstrip("#").replace("'", "")) or text

    def state(self) -> State:
        return {"groups": self._groups, "inner": self._inner_groups}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(stored_texts(state, "groups"), stored_texts(state, "inner"))


def unpointed(text: str) -> str:
    return _POINT.sub("", text) or text


def _unstretched(run: re.Match[str]) -> str:
    """An ellipsis is not a full stop, so runs of signs stay apart from single ones."""
    return run[1] if run[1].isalpha() else run[1] * 2


def _first(run: re.Match[str]) -> str:
    return run[1]


#: The letters that keyboards and writers exchange freely, and typographic quotes.
SPELLING = Spelling(
    [
        *("یيىېئ", "کكڪ", "ہهۀۂەھ", "ةۃ", "اأإٱ", "ےۓ", "وؤ"),
        *("её", "ЕЁ", "șş", "ȘŞ", "țţ", "ȚŢ", "ंँ"),
        *("'’‘`ʼ׳", '"“”„«»״'),
    ],
    inner=["یے", "نں"],
)
normalise = SPELLING.normalise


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
_ASCII_KINDS = "".join(_KINDS[code] for code in range(128)).encode().ljust(256)


def shape(form: str) -> str:
    """The runs of a form: X upper, x lower, a caseless, 0 digit, e emoji; signs as they are."""
    if form.isascii():
        return _runs(form.encode().translate(_ASCII_KINDS).decode())
    return _runs(form.translate(_KINDS))


@functools.lru_cache(_REMEMBERED)
def _runs(kinds: str) -> str:
    return _REPEATED.sub(_first, kinds)[:6]
