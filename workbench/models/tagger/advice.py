"""A tagger that learnt from borrowed trees advises the user's, which learns when to follow it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored, within
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.inventory import Inventory, tag_attribute
from workbench.models.tagger.keys import KeyTable
from workbench.models.tagger.passes import PassResult
from workbench.models.tagger.text import EncodedText

#: Templates can read these attributes of an advised text.
ADVICE_ATTRIBUTES = ("advised", "advised_sure", "advised_analysis")
#: The adviser's log probabilities of the tags are multiplied by this.
_TRUST = 0.8
#: This is added to each of its probabilities, so that it rules no tag out.
_FLOOR = 1e-3
#: These probabilities divide its advice into four levels of confidence.
_LEVELS = [0.6, 0.9, 0.99]
#: This is added to the score of the analysis that it advises.
_ANALYSIS_BONUS = 3.5
#: This is added to the score of the tag that the user gave a word against the advice.
_OVERRULING = 6.0


@dataclass(frozen=True, kw_only=True)
class BorrowedAdvice:
    """Puts what the borrowed tagger says into the terms of the user's."""

    #: These are the analyses of the borrowed tagger, and those of the user's.
    theirs: Inventory
    own: Inventory
    #: [its analysis] This is the analysis of the user's tagger that each stands for, or ABSENT.
    analyses: Array
    #: [her analysis] These numbers are equal where only columns or features that the borrowed trees
    #: lack tell two analyses apart. Advice for one is advice for all.
    gists: Array
    #: These are the words whose tag the user has put right.
    overruled: KeyTable = field(default_factory=lambda: KeyTable(np.zeros(0, np.uint64)))
    #: [overruled word] This is the tag that she gave.
    instead: Array = field(default_factory=lambda: np.zeros(0, np.int32))

    def added_to(self, text: EncodedText, result: PassResult) -> EncodedText:
        """Return the text with the advice, given the borrowed tagger's `result` for it.

        Besides the attributes, it gains "advised_scores" [word, tag] and "advice" [word], which is
        the advised analysis or ABSENT.
        """
        theirs, own, best = self.theirs, self.own, result.best.analyses
        # [its tag, her tag] This is 1 where the one stands for the other.
        same = np.zeros((len(theirs.tags), len(own.tags)), np.float32)
        usable = self.analyses != ABSENT
        same[theirs.tag_of[usable], own.tag_of[self.analyses[usable]]] = 1
        scores = np.float32(_TRUST) * np.log(result.marginals @ same + _FLOOR)
        rows = self.overruled.find(text["word"])
        is_overruled = rows != ABSENT
        scores[is_overruled, self.instead[rows[is_overruled]]] += _OVERRULING
        return text.adding(
            {
                "advised": tag_attribute(theirs.tag_of[best]),
                "advised_sure": tag_attribute(np.digitize(result.marginals.max(axis=1), _LEVELS)),
                "advised_analysis": tag_attribute(best),
                "advised_scores": scores,
                "advice": self.analyses[best],
            }
        )

    def scores(self, text: EncodedText, places: Array, tags: Array) -> Array:
        """Return a list of scores that favours the advised analyses of the words at `places`."""
        advised = text["advice"][places]
        gists = np.where(advised == ABSENT, ABSENT, self.gists[advised])
        agrees = self.gists[self.own.listed(tags)] == np.repeat(gists, self.own.sizes[tags])
        return np.float32(_ANALYSIS_BONUS) * agrees

    def overruled_by(self, text: EncodedText, tags: Array) -> Self:
        """Note the words that always have one tag in `tags` [word], but were often advised another.

        `text` must hold the advice. This lets a single correction count, although one example is
        too few for a word to get weights of its own.
        """
        known, scores = tags != ABSENT, text["advised_scores"]
        keys, words = np.unique(text["word"][known], return_inverse=True)
        counts = np.zeros((len(keys), scores.shape[1]), np.int32)
        np.add.at(counts, (words, tags[known]), 1)
        wrong = np.bincount(words, (scores.argmax(axis=1) != tags)[known], len(keys))
        has_one_tag = (counts > 0).sum(axis=1) == 1
        chosen = has_one_tag & (2 * wrong >= counts.sum(axis=1)) & (keys != 0)
        instead = counts[chosen].argmax(axis=1).astype(np.int32)
        return replace(self, overruled=KeyTable(keys[chosen]), instead=instead)

    def state(self) -> State:
        return {
            "analyses": self.analyses,
            "gists": self.gists,
            "overruled": self.overruled.keys,
            "instead": self.instead,
        }

    @classmethod
    def restore(cls, state: State, *, theirs: Inventory, own: Inventory) -> Self:
        analyses = stored(state, "analyses", np.int32, len(theirs.analyses))
        require(within(analyses, ABSENT, len(own.analyses)))
        # In an older model, each analysis is advised by itself.
        gists = np.arange(len(own.analyses), dtype=np.int32)
        if "gists" in state:
            gists = stored(state, "gists", np.int32, len(own.analyses))
        overruled = KeyTable(stored(state, "overruled", np.uint64, None))
        instead = stored(state, "instead", np.int32, len(overruled))
        require(within(instead, 0, len(own.tags)))
        return cls(
            theirs=theirs,
            own=own,
            analyses=analyses,
            gists=gists,
            overruled=overruled,
            instead=instead,
        )
