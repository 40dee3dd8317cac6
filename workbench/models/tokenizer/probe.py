"""The encoder's opinion of the gaps that are in doubt."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.models.arrays import Array, State, rounded, stored
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.encoder.vectors import Encoder, standardisation
from workbench.models.tokenizer.lattice import SETTLED
from workbench.models.tokenizer.letters import INSIDE, START, Letters
from workbench.progress import Progress

_DOUBT = 5.5
#: How much of the letters' own score is kept beside the probe's.
_KEPT = 0.5
_PENALTY = 0.03
_FOLDS = 4
_MOST_GAPS = 12_000
# A gap between two of the encoder's words; 1, 2 or more letters into one; 1 or more from its end.
_PLACES = 6


@dataclass(frozen=True)
class GapProbe:
    """Logistic regression on the vectors either side of a gap, with weights for each place."""

    encoder: Encoder
    weights: Array
    bias: Array

    @classmethod
    def fit(
        cls, encoder: Encoder, letters: Letters, scores: Array, cut: Array, progress: Progress
    ) -> "GapProbe | None":
        """Also revises `scores`, in place, each with weights that did not learn its post."""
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
    """Let it vote, in place, on these gaps. Posts with none in doubt are not read."""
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
    """The vectors on the left and right of each gap, and its place. Other posts are not read.

    Scripts without spaces are read a letter at a time.
    """
    alone = letters.unspaced & (letters.shapes != ord("m"))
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
    return np.hstack([vectors[right - (into == 0)], vectors[right]]), places


def _regression(inputs: Array, priors: Array, cut: Array) -> Array:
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
