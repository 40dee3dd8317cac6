"""Which letters count as one, for search, the lexicon and the models alike.

The tables are data. Whatever uses them takes a `LetterTable`, and `LETTERS` is only the default.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple


def _run(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


#: The stroke that stretches a word in Arabic script.
TATWEEL = "\u0640"
#: The marks that ask for a sign to be drawn as text or as an emoji.
VARIATION_SELECTORS = "\ufe0e\ufe0f"
#: The soft hyphen, the joiners, the marks of direction and the byte order mark.
INVISIBLE = "\xad\u061c\ufeff" + _run(0x200B, 0x200F) + _run(0x202A, 0x202E) + _run(0x2060, 0x2069)
#: The vowel points of the Arabic and Hebrew scripts, which writers may add or leave out.
POINTS = _run(0x64B, 0x65F) + "\u0670" + _run(0x591, 0x5BD) + "\u05bf\u05c1\u05c2"
#: The further marks of scripture in Hebrew and Arabic, and the points of Syriac.
RARE_POINTS = (
    "\u05c4\u05c5\u05c7\u06e7\u06e8\u0711"
    + _run(0x610, 0x61A)
    + _run(0x6D6, 0x6DC)
    + _run(0x6DF, 0x6E4)
    + _run(0x6EA, 0x6ED)
    + _run(0x730, 0x74A)
)
#: What a model reads past in a word, as the inside of a character class of the `regex` package.
#: The words in stored models were spelt without exactly these.
OPTIONAL = rf"\p{{Cf}}{TATWEEL}{POINTS}"


class Digraph(NamedTuple):
    """A letter that makes one sound with certain others, and elsewhere stands for a plain letter.

    In Urdu, ھ makes an aspirate of the consonant before it: کھا is "eat", and کہا is "said".
    Where no aspirate is possible it is only a way to type ہ, as in ھے for ہے.
    """

    #: The letters that it may follow in a digraph.
    after: str
    letter: str
    plain: str
    #: The letter that is typed for both of them on a keyboard that has neither.
    either: str


@dataclass(frozen=True)
class LetterTable:
    """Each group of letters is written as one text, and all of them count as its first."""

    #: These look the same and differ only by keyboard, so they never tell two words apart.
    same: tuple[str, ...]
    #: Writers exchange these. Search and the models take them for one, but the lexicon does not.
    alike: tuple[str, ...]
    #: Search also takes these for one, since it should rather find too much than too little.
    sought_together: tuple[str, ...]
    #: Each of these letters is written for the two that are given with it.
    ligatures: tuple[tuple[str, str], ...]
    #: These are one only before another letter, since at the end they tell words apart. Search
    #: cannot use them or the digraphs, because what was typed may be any part of a word.
    inner: tuple[str, ...]
    digraphs: tuple[Digraph, ...]

    def without(self, letters: Collection[str]) -> "LetterTable":
        """A copy in whose groups these letters count as no other."""

        def reduced(groups: tuple[str, ...]) -> tuple[str, ...]:
            return tuple("".join(one for one in group if one not in letters) for group in groups)

        return replace(
            self,
            same=reduced(self.same),
            alike=reduced(self.alike),
            sought_together=reduced(self.sought_together),
        )


def usual_letters(groups: tuple[str, ...]) -> dict[str, str]:
    """The letter that each variant counts as. A later group may take in an earlier one's letter."""
    usual: dict[str, str] = {}
    for group in groups:
        first, variants = group[:1], group[1:]
        for letter, counted_as in usual.items():
            if counted_as in variants:
                usual[letter] = first
        usual.update(dict.fromkeys(variants, first))
    return usual


LETTERS = LetterTable(
    same=("یيى", "کك", "ہه", "'’", '"“”'),
    alike=(
        *("یېئ", "کڪ", "ہۀۂە", "ةۃ", "اأإٱ", "وؤ"),
        *("её", "ЕЁ", "șş", "ȘŞ", "țţ", "ȚŢ", "ंँ"),
        *("'‘`ʼ׳", '"„«»״'),
    ),
    sought_together=("ہة", "۰٠", "۱١", "۲٢", "۳٣", "۴٤", "۵٥", "۶٦", "۷٧", "۸٨", "۹٩"),
    ligatures=(("ۓ", "ئے"),),
    inner=("یے", "نں"),
    digraphs=(Digraph(after="بپتٹجچدڈڑکگ", letter="ھ", plain="ہ", either="ه"),),
)
