"""A pass over a text finds the probabilities of the tags, and then the best tag's analyses."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.kernels import tagging
from workbench.models.tagger.constraints import Constraints
from workbench.models.tagger.crf import Crf
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.keys import Templates
from workbench.models.tagger.morphology import Morphology
from workbench.models.tagger.text import EncodedText


class BestAnalyses(NamedTuple):
    """The outcome of choosing an analysis for some words whose tags have been chosen."""

    #: [word] This is the best analysis of each word's tag.
    analyses: Array
    #: [word, 2] These are the probabilities, given the tag, of its XPOS and of its FEATS.
    shares: Array
    #: These are lists with a number for every analysis of each word's tag: see `Inventory.starts`.
    scores: Array
    probabilities: Array


class PassResult(NamedTuple):
    #: [word, tag] This is the probability of each tag.
    marginals: Array
    best: BestAnalyses
    #: The text has gained the first pass's tags as the attribute "tag".
    text: EncodedText


@dataclass(frozen=True, kw_only=True)
class Pass:
    #: These are the CRF's templates. The morphology has its own.
    templates: Templates
    crf: Crf
    morphology: Morphology

    def marginals(self, text: EncodedText, evidence: Array, constraints: Constraints) -> Array:
        """Return the probabilities [word, tag]. `evidence` [word, tag] adds to the CRF's scores."""
        # Most templates read only the form, so they are scored once for all its occurrences.
        of_form, of_context = self.templates.split(frozenset(text.of_forms.keys() - text.of_words))
        scores = self.crf.scores(text.keys(of_context, np.arange(len(text))))
        scores += self.crf.scores(text.form_keys(of_form))[text.words]
        scores += evidence
        # A tag is penalised only as much as its least penalised analysis.
        firsts = self.morphology.inventory.bounds[:-1]
        scores -= np.minimum.reduceat(constraints.penalties, firsts, axis=1)[constraints.rows]
        return self.crf.marginals(scores, starts=text.starts, given=constraints.tags)

    def check(self, text: EncodedText) -> None:
        """Raise KeyError if a template names an attribute that this text lacks."""
        morphology = self.morphology
        for templates in (self.templates, morphology.templates, morphology.shared_templates):
            list(text.keys(templates, np.arange(len(text))))

    def state(self) -> State:
        own = {"templates": self.templates.written, "morphology": self.morphology.state()}
        return own | self.crf.state()

    @classmethod
    def restore(cls, state: State, inventory: Inventory) -> Self:
        return cls(
            templates=Templates.restore(state, "templates"),
            crf=Crf.restore(state, len(inventory.tags)),
            morphology=Morphology.restore(state["morphology"], inventory),
        )


def choose(
    inventory: Inventory, scores: Array, *, places: Array, tags: Array, constraints: Constraints
) -> BestAnalyses:
    """Choose an analysis for the words at `places`, from the list of scores for their `tags`."""
    best = BestAnalyses(
        analyses=np.empty(len(tags), np.int32),
        shares=np.empty((len(tags), 2), np.float32),
        scores=scores,
        probabilities=scores.copy(),
    )
    tagging.choose_analyses(
        scores=best.probabilities,
        starts=inventory.starts(tags),
        firsts=inventory.bounds[tags],
        constraints=constraints.rows[places],
        penalties=constraints.penalties,
        values=inventory.values,
        best=best.analyses,
        shares=best.shares,
    )
    return best
