"""How likely each predicted cell is to be right.

The passes' own probabilities are too high, and those of the other cells hold only if the UPOS is
right. A logistic regression for each cell corrects both. The cells are in the order
lemma, UPOS, XPOS and FEATS.
"""

import numpy as np

from workbench.models.arrays import Array

#: [cell, kind of evidence] These are the weights of the regressions.
#: `python -m scripts.fit_tag_confidence` fits and prints them.
CALIBRATION = np.array(
    [
        [-0.22, 0.16, 0.47, 0.19, 1.12, -0.1, -0.74],
        [0.05, 0.6, 0.0, 0.0, 0.0, 0.0, -0.82],
        [-0.74, 0.16, 0.1, 0.41, 1.71, -0.36, -0.63],
        [-0.95, 0.07, 0.09, 0.62, 3.0, -0.31, -0.01],
    ],
    np.float32,
)
#: There are so many kinds of evidence, which `evidence` lists.
KINDS = 7
#: This kind of evidence is the probability of the UPOS.
OF_TAG = 1
#: This keeps the odds finite where a probability is 0 or 1.
_MARGIN = 1e-4


def evidence(*, of_tag: Array, of_cells: Array, with_any_tag: Array, unseen: Array) -> Array:
    """Return what the regressions read, as [cell, word, kind].

    `of_tag` [word] is the probability of the UPOS, and `of_cells` [cell, word] that of each cell
    given the UPOS. `with_any_tag` [cell, word] says, from 0 to 1, how far the cell's value would
    be the same with another UPOS. `unseen` [word] marks the words that training never showed.
    """
    tag = _log_odds(of_tag)
    kinds = (
        1,
        tag,
        _log_odds(of_cells),
        _log_odds(of_tag * of_cells),
        with_any_tag,
        with_any_tag * tag,
        unseen,
    )
    return np.stack(np.broadcast_arrays(*kinds), axis=-1, dtype=np.float32)


def calibrated(evidence: Array, calibration: Array) -> Array:
    """Return the confidences [cell, word] that follow from the result of `evidence`."""
    return 1 / (1 + np.exp(-(evidence @ calibration[:, :, None])[..., 0]))


def softened(marginals: Array, calibration: Array) -> Array:
    """Raise the CRF's overconfident probabilities [tag] to a power that makes them more even.

    The power is the weight that the regression for the UPOS gives to the CRF's own probability.
    The results no longer add up to 1.
    """
    return np.asarray(marginals.astype(float) ** float(calibration[1, OF_TAG]))


def _log_odds(probabilities: Array) -> Array:
    return np.log((probabilities + _MARGIN) / (1 + _MARGIN - np.minimum(probabilities, 1)))
