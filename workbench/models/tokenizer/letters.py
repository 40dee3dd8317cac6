"""Posts as arrays with a row for each letter. A row also stands for the gap before its letter.

In this package, an array's shape is given in brackets: `[row]` has a value for each row, and
`[span, label]` one for each span and label. A range of rows runs from `first` up to, and not
including, `end`.
"""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import regex

from workbench.models.arrays import Array
from workbench.models.tokenizer.rules import SplitPost, TokenKind
from workbench.treebank.knowledge.writing import Capitals, Writing
from workbench.treebank.text import frozen
from workbench.treebank.text.letters import OPTIONAL

#: To the rules a gap is inside a token, between two that touch, at a space, or before a post.
INSIDE, BETWEEN, SPACE, START = range(4)
#: To a tree a gap is nothing, a cut inside a multiword token, or the end of a token.
UNCUT, JOINED, CUT = range(3)
#: Among remembered cuts, this is the end of a token after which the writer left out a space.
MISSING_SPACE = 3
UNKNOWN = -1
#: A combining mark has this shape.
MARK = ord("m")

_BASE = 0x9E3779B97F4A7C15
_INVERSE_OF_BASE = pow(_BASE, -1, 1 << 64)
_SKIPPED = 0
_OPTIONAL = regex.compile(f"[{OPTIONAL}]")
_UNSPACED = regex.compile(r"[[\p{lb=ID}\p{lb=CJ}\p{lb=SA}]&&[\p{L}\p{M}]]", regex.VERSION1)
_SHAPE_BY_CATEGORY = {"Lu": "X", "Lt": "X", "Ll": "x", "So": "e"}
_SHAPE_BY_MAIN_CATEGORY = {"M": "m", "N": "0"}


class _CharacterProperty:
    """A number for each character, which is worked out when the character is first met."""

    def __init__(self, compute: Callable[[str], int]) -> None:
        self._compute = compute
        # Each number is kept with 1 added, so that 0 stands for a character not yet met.
        self._known = np.zeros(sys.maxunicode + 1, np.uint32)

    def of(self, characters: Array) -> Array:
        """The number for each of these code points."""
        found = self._known.take(characters)
        if not found.all():
            for code in set(characters[found == 0].tolist()):
                self._known[code] = self._compute(chr(code)) + 1
            found = self._known.take(characters)
        return found - np.uint32(1)


def _folded(character: str) -> int:
    """The code point that stands for this character. Stored tokenizers hold hashes of these."""
    if _OPTIONAL.match(character):
        return _SKIPPED
    if character.isdecimal():
        return ord("0")
    folded = frozen.fold(character)
    return ord(folded if len(folded) == 1 else character)


def _shape(character: str) -> int:
    """Upper or lower case, digit, mark, or a caseless letter's script. Signs are themselves."""
    category = unicodedata.category(character)
    if category in ("Lo", "Lm"):
        if character.isnumeric():
            return ord("n")
        script = unicodedata.name(character, "?").split()[0]
        # The scripts are numbered among the Chinese characters, where no sign can be.
        return 0x4E00 + sum(script.encode())
    if category in _SHAPE_BY_CATEGORY:
        return ord(_SHAPE_BY_CATEGORY[category])
    return ord(_SHAPE_BY_MAIN_CATEGORY.get(category[0], character))


_FOLDED = _CharacterProperty(_folded)
_SHAPES = _CharacterProperty(_shape)
_IS_LETTER = _CharacterProperty(lambda character: unicodedata.category(character)[0] in "LM")
_IS_UNSPACED = _CharacterProperty(lambda character: _UNSPACED.match(character) is not None)


def letter_readings(writing: Writing, one_apostrophe: bool) -> dict[str, str]:
    """The character as which each of some others is read."""
    read_as = dict(writing.usual_letters)
    if writing.case is Capitals.DOTLESS:
        read_as |= {"I": "ı", "İ": "I"}
    if one_apostrophe:
        read_as["’"] = "'"
    return read_as


class Letters:
    """The letters of some posts. Spaces and optional marks have no row.

    A full stop is added as one more post, so that the last real post has a gap after it.
    """

    def __init__(self, posts: Sequence[SplitPost], read_as: Mapping[str, str]) -> None:
        """`read_as` comes from `letter_readings`."""
        #: This holds all the posts, with a space after each.
        self.text = "".join([f"{post.text} " for post in posts]) + "."
        #: [post + 1] Each post begins at this place in `text`.
        self.origins = np.cumsum([0, *(len(post.text) + 1 for post in posts)])
        written = np.frombuffer(self.text.encode("utf-32-le"), np.uint32)
        characters = written.copy()
        for variant, usual in read_as.items():
            characters[written == ord(variant)] = ord(usual)
        first_tokens = np.cumsum([0, *(len(post.forms) for post in posts)])
        begins, ends = _token_bounds(posts, characters)

        codes = _FOLDED.of(characters)
        has_row = (codes != _SKIPPED) & (codes != ord(" "))
        # A token that consists of optional marks still needs one row.
        has_row[begins[~np.logical_or.reduceat(has_row, begins)]] = True
        #: [row] Each row's text begins at this place in `text`.
        self.offsets = np.flatnonzero(has_row)
        self._written = written
        #: [row] These are the folded letters. They are never 0, which means "no feature".
        self.codes = codes[self.offsets].astype(np.uint64) + np.uint64(1)
        #: [row] See `_shape`.
        self.shapes = _SHAPES.of(characters[self.offsets])
        #: [token] Each of the rules' tokens has this first row.
        self.firsts = np.searchsorted(self.offsets, begins)
        self.offsets[self.firsts] = begins
        size = len(self.offsets)
        lengths = np.diff(self.firsts, append=size)
        #: [token] Each of the rules' tokens has this end row.
        self.ends = self.firsts + lengths

        #: [post + 1] Each post has this first row. The last value is the closing row.
        self.starts = self.firsts[first_tokens]
        #: [row] The gap before each row is INSIDE, BETWEEN, SPACE or START.
        self.gaps = np.full(size, INSIDE)
        self.gaps[self.firsts[1:]] = np.where(begins[1:] > ends[:-1], SPACE, BETWEEN)
        self.gaps[self.starts] = START
        #: [row] Each row lies in the token with this number.
        self.tokens = np.repeat(np.arange(len(lengths)), lengths)
        #: [row] Each row lies in a token of this `TokenKind`.
        self.kinds = np.repeat(_token_kinds(posts, first_tokens), lengths)
        #: [row] These are `codes`, told apart by whether a space comes before the letter.
        self.spaced = self.codes * np.uint64(2) + (self.gaps >= SPACE)
        #: [row] Each row lies in the post with this number.
        self.posts = np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=size))

        # With these running sums, `keys` hashes any range of rows in constant time.
        self._inverses = np.cumprod(np.full(size + 1, _INVERSE_OF_BASE, np.uint64))
        powers = np.cumprod(np.full(size, _BASE, np.uint64))
        self._sums = np.zeros(size + 1, np.uint64)
        np.cumsum(self.codes * powers, out=self._sums[1:])

    def __len__(self) -> int:
        return len(self.offsets)

    @cached_property
    def unspaced(self) -> Array:
        """[row] Whether each letter is of a script without spaces, and in no link or the like."""
        is_unspaced = _IS_UNSPACED.of(self._written[self.offsets]) > 0
        return is_unspaced & (self.kinds == TokenKind.PLAIN)

    @cached_property
    def between_letters(self) -> Array:
        """[row] Whether each gap is inside a plain word of a script that writes spaces."""
        is_letter = (_IS_LETTER.of(self._written[self.offsets]) > 0) & ~self.unspaced
        is_inside = (self.gaps == INSIDE) & (self.kinds == TokenKind.PLAIN)
        return np.asarray(is_letter & np.roll(is_letter, 1) & is_inside)

    def beside_any(self, marks: Iterable[str]) -> Array:
        """[row] Whether each gap touches one of these marks."""
        is_mark = np.isin(self._written[self.offsets], [ord(mark) for mark in marks])
        return np.asarray((is_mark | np.roll(is_mark, 1)) & (self.gaps < SPACE))

    def keys(self, first: Array, end: Array) -> Array:
        """[range] A polynomial hash of the letters in each range of rows, or 0 if it is empty."""
        return (self._sums[end] - self._sums[first]) * self._inverses[first]

    def spellings(self, first: Array, end: Array) -> list[str]:
        """The text of each range of rows, as it was written."""
        places = zip(self.offsets[first].tolist(), self.offsets[end].tolist(), strict=True)
        return [self.text[start:stop].rstrip(" ") for start, stop in places]

    def around(self, rows: Array) -> tuple[Array, Array]:
        """For each of `rows`, the first row and the end row of the token that holds it."""
        tokens = self.tokens[rows]
        return self.firsts[tokens], self.ends[tokens]

    def beside(self, values: Array, rows: Array, offset: int) -> Array:
        """For each of `rows`, the one of `values` [row] that is `offset` rows further on.

        Beyond the row's own post, the value is 1.
        """
        others = rows + offset
        within = self.posts.take(others, mode="clip") == self.posts[rows]
        return np.where(within & (others >= 0), values.take(others, mode="clip"), 1)


def _token_bounds(posts: Sequence[SplitPost], characters: Array) -> tuple[Array, Array]:
    """[token] Where each token begins and ends among the `characters` of the joined posts."""
    forms = chain(*(post.forms for post in posts), ["."])
    lengths = np.fromiter(map(len, forms), np.int64)
    # The tokens hold all the characters that are not spaces, in order.
    not_spaces = np.flatnonzero(characters != ord(" "))
    begins = not_spaces[np.cumsum(lengths) - lengths]
    return begins, begins + lengths


def _token_kinds(posts: Sequence[SplitPost], first_tokens: Array) -> Array:
    """[token] The `TokenKind` of each token, given the number of each post's first token."""
    kinds = np.full(first_tokens[-1] + 1, TokenKind.PLAIN.value)
    for post, first in zip(posts, first_tokens.tolist(), strict=False):
        for place, kind in post.kinds.items():
            kinds[first + place] = kind
    return kinds
