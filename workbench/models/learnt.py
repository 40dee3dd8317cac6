"""The record of which sentences a model has learnt from. It holds digests, not their text."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from workbench.treebank.repeats import is_repeat, keys, plain_words
from workbench.treebank.sentence import Sentence

#: A sentence's start or end is recorded only if it has at least so many words.
_SHORTEST_HALF = 2
#: A shingle is so many words in a row (Broder 1997, "On the resemblance and containment of
#: documents"). No shorter piece from the middle of a sentence is recognised.
_SHINGLE = 3
#: A learnt sentence is recognised inside a longer one only if it has at least so many words.
#: A shorter one may be a common phrase.
_SHORTEST_WITHIN = 6
_PIECES = ("halves", "shingles", "wholes")
#: This is taken from each digest of a piece, so that it can be stored as a signed 32-bit number.
_SIGN = 1 << 31


@dataclass(frozen=True)
class Learnt:
    #: These are the sentences' repeat keys, from `treebank/repeats.py`.
    keys: frozenset[int] = frozenset()
    #: Where a model's sentences were never recorded, these are their forms. Any sentence made of
    #: these alone may have been learnt, and counts as learnt.
    unrecorded: frozenset[str] = frozenset()
    #: Every start and every end of each sentence has a digest here. So half of a sentence that was
    #: split in two is recognised even in a file, which has no history of the split.
    halves: frozenset[int] = frozenset()
    #: These are the digests of each sentence's shingles, and of all its words together. By them a
    #: middle piece is recognised, and so is a sentence that was merged from others.
    shingles: frozenset[int] = frozenset()
    wholes: frozenset[int] = frozenset()

    @classmethod
    def of(cls, sentences: Iterable[Sentence], inherited: Iterable["Learnt"] = ()) -> Self:
        """These sentences, and all that the models behind `inherited` have learnt."""
        own, others = list(sentences), list(inherited)
        words = list(map(_words, own))
        return cls(
            keys=frozenset().union(*map(keys, own), *(each.keys for each in others)),
            unrecorded=frozenset().union(*(each.unrecorded for each in others)),
            halves=frozenset().union(*map(_halves, words), *(each.halves for each in others)),
            shingles=frozenset().union(*map(_shingles, words), *(each.shingles for each in others)),
            wholes=frozenset(map(_digest, words)).union(*(each.wholes for each in others)),
        )

    def __contains__(self, sentence: Sentence) -> bool:
        words = _words(sentence)
        return (
            is_repeat(sentence, self.keys)
            or _digest(words) in self.halves
            or self._shares_a_stretch(words)
            or self._is_merged_from_short(words)
            or bool(self.unrecorded and self._may_hold(sentence, words))
        )

    def _shares_a_stretch(self, words: list[bytes]) -> bool:
        """Whether the words are a piece of a learnt sentence, or hold a whole one."""
        start, digests = 0, _shingles(words)
        if self.shingles.isdisjoint(digests):
            return False
        for known, shingles in groupby(map(self.shingles.__contains__, digests)):
            count = len(list(shingles))
            stretch = words[start : start + count + _SHINGLE - 1]
            if known and (len(stretch) == len(words) or self._holds_whole(stretch)):
                return True
            start += count
        return False

    def _holds_whole(self, words: list[bytes]) -> bool:
        """Whether the words begin or end with a whole learnt sentence.

        By coincidence, the known shingles may run on past the sentence on its other side.
        """
        return any(
            _digest(words[:length]) in self.wholes or _digest(words[-length:]) in self.wholes
            for length in range(_SHORTEST_WITHIN, len(words) + 1)
        )

    def _is_merged_from_short(self, words: list[bytes]) -> bool:
        """Whether the words are short learnt sentences laid end to end."""
        # The list grows as it is gone through, by each place where such a sentence ends.
        starts = [0]
        for start in starts:
            digest = 0
            for end, word in enumerate(words[start : start + _SHORTEST_WITHIN - 1], start + 1):
                digest = zlib.crc32(word, digest)
                if digest in self.wholes and end not in starts:
                    starts.append(end)
        return bool(words) and len(words) in starts

    def _may_hold(self, sentence: Sentence, words: list[bytes]) -> bool:
        """Whether the sentence is made of `unrecorded` forms alone, as spelt or as plain words."""
        known = self.unrecorded
        if all(form in known or veiled(form.encode()) in known for form in sentence.forms):
            return True
        return bool(words) and all(word in self._plain or veiled(word) in known for word in words)

    @cached_property
    def _plain(self) -> frozenset[bytes]:
        return frozenset(word.encode() for form in self.unrecorded for word in plain_words(form))

    def state(self) -> dict[str, Any]:
        digests = np.array(sorted(self.keys), np.int64)
        pieces = {
            name: (np.array(sorted(getattr(self, name)), np.int64) - _SIGN).astype(np.int32)
            for name in _PIECES
        }
        return {"keys": digests, "unrecorded": sorted(self.unrecorded), **pieces}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        pieces = {
            name: frozenset((np.array(state[name], np.int64) + _SIGN).tolist()) for name in _PIECES
        }
        return cls(
            keys=frozenset(map(int, state["keys"])),
            unrecorded=frozenset(map(str, state["unrecorded"])),
            **pieces,
        )


def veiled(word: bytes) -> str:
    """What stands for a private word among the `unrecorded`, in a file for other people."""
    return f"~{_digest([word]):x}"


def _words(sentence: Sentence) -> list[bytes]:
    return " ".join(plain_words(" ".join(sentence.forms))).encode().split()


def _digest(words: list[bytes]) -> int:
    return zlib.crc32(b"".join(words))


def _shingles(words: list[bytes]) -> list[int]:
    """The `_digest` of every `_SHINGLE` words in a row."""
    rows = zip(*[words[start:] for start in range(_SHINGLE)], strict=False)
    return list(map(zlib.crc32, map(b"".join, rows)))


def _halves(words: list[bytes]) -> Iterator[int]:
    for length in range(_SHORTEST_HALF, len(words)):
        yield _digest(words[:length])
        yield _digest(words[-length:])
