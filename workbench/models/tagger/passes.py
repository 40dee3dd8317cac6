"""One pass over a text: the probabilities of the tags, and then of the chosen tag's analyses."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.kernels import tagging
from workbench.models.tagger.crf import Crf
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.keys import Templates
from workbench.models.tagger.morphology import Morphology
from workbench.models.tagger.text import EncodedText


class Constraints(NamedTuple):
    """What is known of the words before they are tagged."""

    #: Each word's tag, or ABSENT.
    tags: Array
    #: Each word's row of `penalties`, which has one for every analysis.
    rows: Array
    penalties: Array


class Choice(NamedTuple):
    """For each of some words with their tags, the best analysis."""

    analyses: Array
    #: [word, column] the probability, given the tag, of that analysis's XPOS and of its FEATS.
    shares: Array
    #: The scores and the probabilities of all the analyses of each tag, laid end to end.
    scores: Array
    probabilities: Array


@dataclass(frozen=True)
class Pass:
    templates: Templates
    crf: Crf
    morphology: Morphology

    def marginals(self, text: EncodedText, evidence: Array, constraints: Constraints) -> Array:
        """[word, tag]"""
        given, rows, penalties = constraints
        of_tags = np.minimum.reduceat(penalties, self.morphology.inventory.bounds[:-1], axis=1)
        keys = text.keys(self.templates, np.arange(len(text)))
        return self.crf.marginals(keys, text.starts, given, evidence - of_tags[rows])

    def state(self) -> State:
        own = {"templates": self.templates.written, "morphology": self.morphology.state()}
        return own | self.crf.state()

    @classmethod
    def restore(cls, state: State, inventory: Inventory) -> Self:
        return cls(
            Templates.restore(state, "templates"),
            Crf.restore(state, len(inventory.tags)),
            Morphology.restore(state["morphology"], inventory),
        )


def choose(
    inventory: Inventory, scores: Array, places: Array, tags: Array, constraints: Constraints
) -> Choice:
    choice = Choice(
        np.empty(len(tags), np.int32), np.empty((len(tags), 2), np.float32), scores, scores.copy()
    )
    tagging.choose_analyses(
        choice.probabilities,
        inventory.starts(tags),
        inventory.bounds[tags],
        constraints.rows[places],
        constraints.penalties,
        inventory.values,
        *choice[:2],
    )
    return choice
