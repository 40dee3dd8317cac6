"""The record of which sentences a model has learnt from. It holds digests, not their text."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.treebank.repeats import is_repeat, keys, plain_words
from workbench.treebank.sentence import Sentence

_SHORTEST_HALF = 2


@dataclass(frozen=True)
class Learnt:
    #: The repeat keys of the sentences.
    keys: frozenset[int] = frozenset()
    #: The forms of sentences that went unrecorded, as in format 1. Any sentence made of these
    #: alone may have been learnt, and counts as learnt.
    unrecorded: frozenset[str] = frozenset()
    #: Digests of what splitting one of the sentences in two could leave. They know a half even
    #: in a file, which has no history.
    halves: frozenset[int] = frozenset()

    @classmethod
    def of(cls, sentences: Iterable[Sentence], inherited: Iterable["Learnt"] = ()) -> Self:
        """These sentences, and all that the models behind `inherited` have learnt."""
        own, others = list(sentences), list(inherited)
        return cls(
            frozenset().union(*map(keys, own), *(each.keys for each in others)),
            frozenset().union(*(each.unrecorded for each in others)),
            frozenset().union(*map(_halves, own), *(each.halves for each in others)),
        )

    def __contains__(self, sentence: Sentence) -> bool:
        return (
            is_repeat(sentence, self.keys)
            or _digest(_words(sentence)) in self.halves
            or bool(self.unrecorded and self._may_hold(sentence))
        )

    def _may_hold(self, sentence: Sentence) -> bool:
        words = _words(sentence)
        return self.unrecorded.issuperset(sentence.forms) or bool(
            words and self._plain.issuperset(words)
        )

    @cached_property
    def _plain(self) -> frozenset[str]:
        return frozenset(word for form in self.unrecorded for word in plain_words(form))

    def state(self) -> dict[str, Any]:
        digests = np.array(sorted(self.keys), np.int64)
        halves = np.array(sorted(self.halves), np.int32)
        return {"keys": digests, "unrecorded": sorted(self.unrecorded), "halves": halves}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(
            frozenset(map(int, state["keys"])),
            frozenset(map(str, state["unrecorded"])),
            frozenset(map(int, state.get("halves", ()))),
        )


def _words(sentence: Sentence) -> list[str]:
    return plain_words(" ".join(sentence.forms))


def _digest(words: list[str]) -> int:
    return zlib.crc32("".join(words).encode(errors="replace")) - (1 << 31)


def _halves(sentence: Sentence) -> Iterator[int]:
    words = _words(sentence)
    for length in range(_SHORTEST_HALF, len(words)):
        yield _digest(words[:length])
        yield _digest(words[-length:])
