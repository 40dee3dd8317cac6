"""The record of which sentences a model has learnt from. It holds digests, not their text."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.treebank.repeats import is_repeat, keys, plain_words
from workbench.treebank.sentence import Sentence


@dataclass(frozen=True)
class Learnt:
    #: The repeat keys of the sentences.
    keys: frozenset[int] = frozenset()
    #: The forms of sentences that went unrecorded, as in format 1. Any sentence made of these
    #: alone may have been learnt, and counts as learnt.
    unrecorded: frozenset[str] = frozenset()

    @classmethod
    def of(cls, sentences: Iterable[Sentence], inherited: Iterable["Learnt"] = ()) -> Self:
        """These sentences, and all that the models behind `inherited` have learnt."""
        others = list(inherited)
        return cls(
            frozenset().union(*map(keys, sentences), *(each.keys for each in others)),
            frozenset().union(*(each.unrecorded for each in others)),
        )

    def __contains__(self, sentence: Sentence) -> bool:
        return is_repeat(sentence, self.keys) or bool(self.unrecorded and self._may_hold(sentence))

    def _may_hold(self, sentence: Sentence) -> bool:
        words = plain_words(" ".join(sentence.forms))
        return self.unrecorded.issuperset(sentence.forms) or bool(
            words and self._plain.issuperset(words)
        )

    @cached_property
    def _plain(self) -> frozenset[str]:
        return frozenset(word for form in self.unrecorded for word in plain_words(form))

    def state(self) -> dict[str, Any]:
        digests = np.array(sorted(self.keys), np.int64)
        return {"keys": digests, "unrecorded": sorted(self.unrecorded)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(frozenset(map(int, state["keys"])), frozenset(map(str, state["unrecorded"])))
