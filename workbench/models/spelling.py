"""Spelling as the models see it. The user's text is never changed.

Which letters count as one, and what a link is, are decided in `treebank/text/`. A model takes a
copy of those tables when it is trained, so that later changes to them leave it as it was.
"""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import Self

import regex

from workbench.models.arrays import State, require, stored_rows, stored_texts
from workbench.treebank.text import letters, tokens
from workbench.treebank.text.letters import LETTERS, Digraph, LetterTable, usual_letters
from workbench.treebank.text.tokens import TOKEN_CLASSES, TokenClasses

POINTS = letters.POINTS
# A model also reads past the marks that choose an emoji's style and its skin tone.
_OPTIONAL = regex.compile(rf"[{letters.OPTIONAL}{letters.VARIATION_SELECTORS}\p{{Emoji_Modifier}}]")
_POINT = re.compile(f"[{POINTS}]")
_DIGIT = re.compile(r"\d")
_STRETCHED = re.compile(r"([^0])\1\1+")
_REPEATED = re.compile(r"(.)\1+")
_PICTURE = regex.compile(tokens.PICTOGRAPH)
_ACCENT = re.compile(r"[\u0300-\u036f]")
_BEFORE_LETTER = r"(?=[^\W\d_])"
_REMEMBERED = 1 << 16
#: Every web address normalises to this, but a bare name such as Amazon.com keeps its spelling.
LINK = "http://"


class Spelling:
    """Says which spellings are one word to a model, and which class a token has.

    From the strictest to the loosest, the spellings are `cased`, `normalise` and `skeleton`.
    """

    def __init__(
        self, table: LetterTable, classes: TokenClasses, words: Sequence[str] = ()
    ) -> None:
        """For `words`, see `knowing`."""
        self._table = table
        self._classes = classes
        self._words = words
        self._groups = table.same + table.alike
        self._usual = str.maketrans(usual_letters(self._groups))
        self._inner = usual_letters(table.inner)
        digraphs = tuple(digraph.plain + digraph.letter for digraph in table.digraphs)
        self._anywhere = str.maketrans(usual_letters(self._groups + table.inner + digraphs))
        self._inner_letter = re.compile(tokens.one_of(list(self._inner)) + _BEFORE_LETTER)
        self._lone_letters = [
            (digraph, re.compile(f"(?<![{digraph.after}]){digraph.letter}"))
            for digraph in table.digraphs
        ]
        self.token_class = classes.of
        self.normalise = functools.lru_cache(_REMEMBERED)(self._normalise)
        self.skeleton = functools.lru_cache(_REMEMBERED)(self._skeleton)

    def knowing(self, words: Sequence[str]) -> "Spelling":
        """A copy that settles a doubtful letter by these normalised words, the commonest first.

        An Arabic keyboard has ه for both ہ and ھ, so only the words show that تها is تھا while
        بهت is بہت. In an unknown word it is taken for ہ.
        """
        return Spelling(self._table, self._classes, words)

    def fold(self, text: str) -> str:
        """The text, letter for letter, with each letter's usual variant."""
        is_doubtful = any(digraph.either in text for digraph in self._table.digraphs)
        for digraph, outside_digraph in self._lone_letters:
            if digraph.letter in text:
                text = outside_digraph.sub(digraph.plain, text)
        text = self._inner_letter.sub(self._usual_inner, text.translate(self._usual))
        if is_doubtful:
            return self._commonest.get(self._without_digraphs(text), text)
        return text

    @functools.cached_property
    def _commonest(self) -> dict[str, str]:
        """For a spelling without digraphs, the commonest known word that it may stand for."""
        return {self._without_digraphs(word): word for word in reversed(self._words)}

    def _without_digraphs(self, text: str) -> str:
        for digraph in self._table.digraphs:
            text = text.replace(digraph.letter, digraph.plain)
        return text

    def loose(self, text: str) -> str:
        """As `fold`, for a part of a word, where the letters on either side are not known."""
        return text.translate(self._anywhere)

    def plainer(self, lemma: str, form: str) -> str:
        """The lemma without the inner variants, unless the form is written with them."""
        if self._inner_letter.search(form):
            return lemma
        return self._inner_letter.sub(self._usual_inner, lemma)

    def _usual_inner(self, letter: re.Match[str]) -> str:
        return self._inner[letter[0]]

    def _plain_letters(self, text: str) -> str:
        for ligature, written_out in self._table.ligatures:
            text = text.replace(ligature, written_out)
        # Keeping the GIL is quicker than waiting to get it back beside a busy thread.
        return self.fold(_OPTIONAL.sub("", text, concurrent=False))

    def cased(self, form: str) -> str:
        """One spelling for the variants that have the same capitals and digits."""
        if form.isascii():
            return form
        return self._plain_letters(unicodedata.normalize("NFKC", form)) or form

    def _normalise(self, form: str) -> str:
        """One spelling for a word's variants: case, letter variants, digits, stretched letters."""
        if form.isascii():
            text = form.lower()
        else:
            text = self._plain_letters(unicodedata.normalize("NFKC", form).casefold()) or form
        if not text.isalpha():
            if text.startswith(tokens.WEB_OPENINGS):
                return LINK
            if text.startswith("@") and len(text) > 1:
                return "@user"
            text = _DIGIT.sub("0", text)
        return _STRETCHED.sub(_unstretched, text)

    def _skeleton(self, form: str) -> str:
        """As `normalise`, without accents, digraphs, doubled letters, apostrophes or a hash."""
        text = self.normalise(form)
        if not text.isascii():
            text = _ACCENT.sub("", unicodedata.normalize("NFD", self._without_digraphs(text)))
        return _REPEATED.sub(_first, text.lstrip("#").replace("'", "")) or text

    def state(self) -> State:
        return {
            "groups": list(self._groups),
            "inner": list(self._table.inner),
            "ligatures": [list(ligature) for ligature in self._table.ligatures],
            "digraphs": [list(digraph) for digraph in self._table.digraphs],
            "domains": list(self._classes.domains),
            "faces": list(self._classes.faces),
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        ligatures = stored_rows(state, "ligatures", str, str)
        table = LetterTable(
            same=(),
            alike=tuple(stored_texts(state, "groups")),
            sought_together=(),
            ligatures=tuple((ligature, written_out) for ligature, written_out in ligatures),
            inner=tuple(stored_texts(state, "inner")),
            digraphs=tuple(
                Digraph(*row) for row in stored_rows(state, "digraphs", str, str, str, str)
            ),
        )
        for after, *single_letters in table.digraphs:
            require(
                after.isalpha()
                and all(len(letter) == 1 and letter.isalpha() for letter in single_letters)
            )
        classes = TokenClasses(stored_texts(state, "domains"), stored_texts(state, "faces"))
        return cls(table, classes)


def unpointed(text: str) -> str:
    return _POINT.sub("", text) or text


def _unstretched(run: re.Match[str]) -> str:
    """An ellipsis is not a full stop, so runs of signs stay apart from single ones."""
    if run[1].isalpha():
        return run[1]
    return run[1] + run[1]


def _first(run: re.Match[str]) -> str:
    return run[1]


#: A new model takes this spelling.
SPELLING = Spelling(LETTERS, TOKEN_CLASSES)
normalise = SPELLING.normalise


class _ShapeTable(dict[int, str]):
    """A table for `str.translate` that gives each character's letter in a `shape`."""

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


_SHAPES = _ShapeTable()
_ASCII_SHAPES = "".join(_SHAPES[code] for code in range(128)).encode().ljust(256)


def shape(form: str) -> str:
    """The runs of a form: X upper, x lower, a caseless, 0 digit, e emoji; signs as they are."""
    if form.isascii():
        return _runs(form.encode().translate(_ASCII_SHAPES).decode())
    return _runs(form.translate(_SHAPES))


@functools.lru_cache(_REMEMBERED)
def _runs(kinds: str) -> str:
    return _REPEATED.sub(_first, kinds)[:6]
