"""Whether a difference in LAS is more than chance.

The bootstrap resamples whole sentences, whose words' errors go together (Koehn 2004), and its
p-value is two-sided, from the differences shifted to a mean of zero (Berg-Kirkpatrick et al. 2012).
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from workbench.scoring.alignment import UNALIGNED
from workbench.scoring.attachment import BOTH, STANDARD, Conventions, Evaluation
from workbench.treebank.sentence import Sentence

SAMPLES = 10_000
#: A difference is significant at a p of this or less.
LEVEL = 0.05
#: These percentiles are the ends of the 95% interval.
_TAILS = (2.5, 97.5)


@dataclass(frozen=True, slots=True)
class Comparison:
    """How much LAS a system gains over another, with the 95% interval of that gain."""

    gain: float
    p: float
    mcnemar_z: float
    low: float
    high: float
    #: These count the words that only the system has right, and that only the other has right.
    fixed: int = 0
    broken: int = 0

    @property
    def significant(self) -> bool:
        return self.p <= LEVEL

    @property
    def p_text(self) -> str:
        return "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"

    def as_json(self) -> dict[str, float]:
        return asdict(self)

    def __str__(self) -> str:
        verdict = "significant" if self.significant else "not significant"
        return (
            f"{self.gain:+.2f} LAS (95% interval {self.low:+.2f} to {self.high:+.2f}), {verdict}: "
            f"{self.p_text} by paired bootstrap, McNemar's z = {self.mcnemar_z:.2f}. "
            f"Words fixed: {self.fixed:,}; broken: {self.broken:,}."
        )


def compare(
    gold: Sequence[Sentence],
    system: Sequence[Sentence],
    other: Sequence[Sentence],
    seed: int = 0,
    options: Conventions = STANDARD,
) -> Comparison:
    """`gain` is positive when `system` is better than `other`; `mcnemar_z` has no sign."""
    return contrast(Evaluation(gold, system, options), Evaluation(gold, other, options), seed)


def contrast(system: Evaluation, other: Evaluation, seed: int = 0) -> Comparison:
    """Do what `compare` does, for two evaluations against the same gold trees."""
    gain = system.scores.las - other.scores.las
    ours, theirs = _resampled_las([system, other], seed)
    gains = ours - theirs
    as_extreme = int(np.count_nonzero(np.abs(gains - gain) >= abs(gain) - 1e-9))
    low, high = np.percentile(gains, _TAILS).tolist()
    fixed, broken = len(only_right(system, other)), len(only_right(other, system))
    z = max(abs(fixed - broken) - 1, 0) / math.sqrt(fixed + broken or 1)
    # When only a few sentences differ, resampling them understates chance. So p is never less than
    # the chance that this many tossed coins all fall the same way.
    differing = np.any(_by_sentence(system) != _by_sentence(other), axis=1).sum()
    p = max((as_extreme + 1) / (SAMPLES + 1), min(1.0, 2 * 0.5 ** int(differing)))
    return Comparison(gain=gain, p=p, mcnemar_z=z, low=low, high=high, fixed=fixed, broken=broken)


def only_right(system: Evaluation, other: Evaluation) -> list[int]:
    """Return the gold words that `system` has right and `other` has wrong."""
    return [
        i for i, verdict in system.verdicts.items() if verdict == BOTH and other.verdicts[i] != BOTH
    ]


def interval(gold: Sequence[Sentence], system: Sequence[Sentence]) -> tuple[float, float]:
    """Return the 95% interval of LAS."""
    low, high = np.percentile(_resampled_las([Evaluation(gold, system)], 0), _TAILS).tolist()
    return low, high


def _by_sentence(evaluation: Evaluation) -> np.ndarray:
    """Return each gold sentence's numerator and denominator of LAS, shaped (sentences, 2)."""
    words = np.zeros((len(evaluation.partners), 2))
    scored = np.fromiter(evaluation.verdicts, int)
    is_right = np.fromiter(evaluation.verdicts.values(), int) == BOTH
    # LAS is F1 in percent: 200 for each right word, over the number of gold and system words.
    words[scored[is_right], 0] = 200
    words[scored, 1] = 1
    if not len(words):
        return words
    # A system word with no partner belongs to the sentence of the last word before it with one.
    partners = np.array(evaluation.partners)
    aligned = np.flatnonzero(partners != UNALIGNED)
    before = np.searchsorted(partners[aligned], list(evaluation.system_verdicts), side="right")
    np.add.at(words[:, 1], np.concatenate([[0], aligned])[before], 1)
    return np.add.reduceat(words, evaluation.gold.starts[:-1])


def _resampled_las(evaluations: list[Evaluation], seed: int) -> np.ndarray:
    """Return LAS on resampled sentences, shaped (evaluations, SAMPLES).

    Every evaluation is scored on the same draws.
    """
    counts = np.hstack([_by_sentence(each) for each in evaluations])
    size = len(counts)
    if not size:
        return np.zeros((len(evaluations), SAMPLES))
    # Sentences with equal counts are drawn as one kind, so a large corpus costs little more.
    kinds, frequencies = np.unique(counts, axis=0, return_counts=True)
    random = np.random.default_rng(abs(seed))
    batches = (random.multinomial(size, frequencies / size, 100) for _ in range(SAMPLES // 100))
    sums = np.vstack([draws @ kinds for draws in batches]).T
    return sums[0::2] / np.maximum(sums[1::2], 1)
