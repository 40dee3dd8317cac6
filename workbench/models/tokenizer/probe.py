"""The encoder's opinion of the gaps that are in doubt."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.models.arrays import Array, State, rounded, stored
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.encoder.vectors import Encoder, standardisation
from workbench.models.tokenizer.lattice import SETTLED
from workbench.models.tokenizer.letters import INSIDE, MARK, START, Letters
from workbench.progress import Progress

# A gap is in doubt if its score is nearer to 0 than this.
_DOUBT = 5.5
# This share of the letters' own score is kept beside the probe's.
_KEPT = 0.5
# The regression has an L2 penalty of this weight.
_PENALTY = 0.03
_FOLDS = 4
_MOST_GAPS = 12_000
# A gap has one of six places. It is between two of the encoder's words, or one, two or more letters
# into a word, or one or more letters from the word's end.
_PLACES = 6


@dataclass(frozen=True)
class GapProbe:
    """Logistic regression on the vectors either side of a gap, with weights for each place."""

    encoder: Encoder
    #: [place, 2 * width] These weigh the vectors on the left and on the right of a gap.
    weights: Array
    #: [place] This is added to the score.
    bias: Array

    @classmethod
    def fit(
        cls, encoder: Encoder, letters: Letters, scores: Array, cut: Array, progress: Progress
    ) -> "GapProbe | None":
        """Learn from where the trees `cut` [row], unless too few gaps are in doubt.

        It also revises `scores` [row] in place, each with weights that did not learn its post.
        """
        gaps = np.flatnonzero(abs(scores) < _DOUBT)[:_MOST_GAPS]
        if min(cut[gaps].sum(), (~cut[gaps]).sum()) < 20:
            return None
        vectors, places = _read(encoder, letters, gaps, progress.part(0, 0.8))
        mean, scale = standardisation(vectors)
        scale /= np.sqrt(len(scale))
        weights = np.zeros((_PLACES, len(scale)), np.float32)
        for place in np.unique(places):
            progress.step(0.8 + 0.2 * place / _PLACES)
            own, inputs = gaps[places == place], (vectors[places == place] - mean) * scale
            priors = _KEPT * scores[own]
            for fold in range(_FOLDS):
                held = letters.posts[own] % _FOLDS == fold
                learnt = _regression(inputs[~held], priors[~held], cut[own[~held]])
                scores[own[held]] = priors[held] + inputs[held] @ learnt
                weights[place] += learnt * scale / _FOLDS
        weights = rounded(weights)
        return cls(encoder, weights, -weights @ mean)

    def revise(self, letters: Letters, scores: Array) -> None:
        """Change, in place, those of the `scores` [row] that are in doubt."""
        gaps = np.flatnonzero(abs(scores) < _DOUBT)
        if len(gaps):
            vectors, places = _read(self.encoder, letters, gaps, Progress())
            opinions = np.einsum("gv,pv->gp", vectors, self.weights) + self.bias
            scores[gaps] = _KEPT * scores[gaps] + opinions[np.arange(len(gaps)), places]

    def state(self) -> State:
        weights = self.weights.astype(np.float16)
        return {"encoder": self.encoder.state(), "weights": weights, "bias": self.bias}

    @classmethod
    def restore(cls, state: State) -> "GapProbe":
        encoder = Encoder.restore(state["encoder"])
        weights = stored(state, "weights", np.float32, _PLACES, 2 * encoder.width)
        return cls(encoder, weights, stored(state, "bias", np.float32, _PLACES))


def revise_by_tuned(tuned: TunedEncoder, letters: Letters, scores: Array, gaps: Array) -> None:
    """Let the tuned encoder vote on these gaps, changing their `scores` [row] in place.

    Posts in which none of them is in doubt are not read.
    """
    gaps = gaps[letters.gaps[gaps] != START]
    posts = np.unique(letters.posts[gaps[abs(scores[gaps]) < _DOUBT]])
    spans = [slice(letters.origins[post], letters.origins[post + 1] - 1) for post in posts]
    odds = np.zeros(len(letters.text), np.float32)
    for span, own in zip(spans, tuned.cuts([letters.text[span] for span in spans]), strict=True):
        odds[span] = own
    gaps = gaps[np.isin(letters.posts[gaps], posts)]
    voted = tuned.votes.letters * scores[gaps] + tuned.votes.cuts * odds[letters.offsets[gaps] - 1]
    scores[gaps] = voted.clip(-SETTLED, SETTLED)


def _read(
    encoder: Encoder, letters: Letters, gaps: Array, progress: Progress
) -> tuple[Array, Array]:
    """The vectors on either side of each gap [gap, 2 * width], and its place [gap].

    Only the posts of these gaps are read. Scripts without spaces are read a letter at a time.
    """
    alone = letters.unspaced & (letters.shapes != MARK)
    begins = (letters.gaps != INSIDE) | alone | (np.roll(letters.unspaced, 1) & ~letters.unspaced)
    bounds = np.flatnonzero(begins)
    read = np.isin(letters.posts[bounds[:-1]], letters.posts[gaps])
    first, end = bounds[:-1][read], bounds[1:][read]
    forms = letters.spellings(first, end)
    starts = [*np.unique(letters.posts[first], return_index=True)[1], len(forms)]
    posts = [tuple(forms[start:stop]) for start, stop in pairwise(starts)]
    vectors = encoder.vectors(posts, progress)
    right = np.searchsorted(first, gaps, "right") - 1
    into, rest = gaps - first[right], end[right] - gaps
    places = np.where(into <= rest, np.minimum(into, 3), 3 + np.minimum(rest, 2))
    left = np.where(into == 0, right - 1, right)
    return np.hstack([vectors[left], vectors[right]]), places


def _regression(inputs: Array, priors: Array, cut: Array) -> Array:
    """The weights [input] that best tell `cut` [gap] from `inputs` [gap, input] and `priors`."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: Array) -> tuple[float, Array]:
        scores = inputs @ weights.astype(np.float32) + priors
        gradient = (expit(scores) - cut).astype(np.float32) @ inputs + _PENALTY * weights
        penalty = _PENALTY * weights @ weights / 2
        return (np.logaddexp(0, scores) - cut * scores).sum() + penalty, gradient

    start = np.zeros(inputs.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 15})
    return np.asarray(found.x, np.float32)
