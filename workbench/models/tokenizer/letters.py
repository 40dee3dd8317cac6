"""Posts as arrays with a row per letter. A row also stands for the gap before its letter."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import regex

from workbench.models.arrays import Array
from workbench.models.tokenizer.rules import Post
from workbench.treebank.text.folding import fold

#: What the rules make of a gap: inside a token, between two, at a space, or before a post.
INSIDE, BETWEEN, SPACE, START = range(4)
#: What a tree makes of a gap: nothing, a cut inside a multiword token, or the end of a token.
UNCUT, JOINED, CUT = range(3)
UNKNOWN = -1

_BASE = 0x9E3779B97F4A7C15
_SKIPPED = "\0"
# Invisible marks, tatweel and vowel points, which a writer may leave out.
_OPTIONAL = regex.compile(r"[\p{Cf}\u0640\u064b-\u065f\u0670\u0591-\u05bd\u05bf\u05c1\u05c2]")
_UNSPACED = regex.compile(r"[[\p{lb=ID}\p{lb=CJ}\p{lb=SA}]&&[\p{L}\p{M}]]", regex.VERSION1)


class _Table(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = self._convert(chr(code))
        return self[code]

    def codes(self, text: str) -> Array:
        return np.frombuffer(text.translate(self).encode("utf-32-le"), np.uint32)


def _folded(character: str) -> str:
    if _OPTIONAL.match(character):
        return _SKIPPED
    folded = "0" if character.isdecimal() else fold(character)
    return folded if len(folded) == 1 else character


def _shape(character: str) -> str:
    """Upper or lower case, digit, mark, or a caseless letter's script. Signs are themselves."""
    category = unicodedata.category(character)
    if category in ("Lo", "Lm"):
        script = unicodedata.name(character, "?").split()[0]
        return "n" if character.isnumeric() else chr(0x4E00 + sum(script.encode()))
    shapes = {"Lu": "X", "Lt": "X", "Ll": "x", "So": "e"}
    return shapes.get(category) or {"M": "m", "N": "0"}.get(category[0], character)


_FOLDED, _SHAPES = _Table(_folded), _Table(_shape)
_SPACING = _Table(lambda character: "\1" if _UNSPACED.match(character) else "\0")


class Letters:
    """Spaces and optional marks have no row. One more row closes the last post."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self.text = "".join([f"{post.text} " for post in posts]) + "."
        #: Where each post begins in `text`.
        self.origins = np.cumsum([0, *(len(post.text) + 1 for post in posts)])
        counts = [len(post.tokens) for post in posts]
        tokens = np.array([*(token for post in posts for token in post.tokens), (0, 1, 0)])
        origins = np.repeat(self.origins, [*counts, 1])
        begins, ends = tokens[:, 0] + origins, tokens[:, 1] + origins

        codes = _FOLDED.codes(self.text)
        kept = (codes != ord(_SKIPPED)) & (codes != ord(" "))
        kept[begins[np.add.reduceat(kept, begins) == 0]] = True
        #: Where each row's text begins.
        self.offsets = np.flatnonzero(kept)
        self.codes = codes[self.offsets].astype(np.uint64) + np.uint64(1)
        self.shapes = _SHAPES.codes(self.text)[self.offsets]
        firsts = np.searchsorted(self.offsets, begins)
        self.offsets[firsts] = begins
        size = len(self.offsets)

        #: The first row of each post, and then the closing row.
        self.starts = firsts[np.cumsum([0, *counts])]
        self.gaps = np.full(size, INSIDE)
        self.gaps[firsts[1:]] = np.where(begins[1:] > ends[:-1], SPACE, BETWEEN)
        self.gaps[self.starts] = START
        lengths = np.diff(firsts, append=size)
        #: The number of the rules' token that holds each row; each token's first and end rows.
        self.tokens = np.repeat(np.arange(len(firsts)), lengths)
        self.firsts, self.ends = firsts, firsts + lengths
        self.kinds = tokens[self.tokens, 2]
        #: Each letter, told apart by whether a space comes before it.
        self.spaced = self.codes * np.uint64(2) + (self.gaps >= SPACE)
        self.posts = np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=size))

        self._inverses = np.cumprod(np.full(size + 1, pow(_BASE, -1, 1 << 64), np.uint64))
        powers = np.cumprod(np.full(size, _BASE, np.uint64))
        self._sums = np.zeros(size + 1, np.uint64)
        np.cumsum(self.codes * powers, out=self._sums[1:])

    def __len__(self) -> int:
        return len(self.offsets)

    @cached_property
    def unspaced(self) -> Array:
        """Whether each letter is of a script without spaces, and in no link or the like."""
        return (_SPACING.codes(self.text)[self.offsets] > 0) & (self.kinds == 0)

    def keys(self, first: Array, end: Array) -> Array:
        """A polynomial hash of the letters in each range of rows; 0 for an empty range."""
        return (self._sums[end] - self._sums[first]) * self._inverses[first]

    def spellings(self, first: Array, end: Array) -> list[str]:
        places = zip(self.offsets[first].tolist(), self.offsets[end].tolist(), strict=True)
        return [self.text[start:stop].rstrip(" ") for start, stop in places]

    def around(self, rows: Array) -> tuple[Array, Array]:
        """The first and end rows of the tokens that hold these rows."""
        return self.firsts[self.tokens[rows]], self.ends[self.tokens[rows]]

    def beside(self, values: Array, rows: Array, offset: int) -> Array:
        """The values `offset` rows further on, and 1 beyond the post."""
        others = rows + offset
        within = self.posts.take(others, mode="clip") == self.posts[rows]
        return np.where(within & (others >= 0), values.take(others, mode="clip"), 1)
