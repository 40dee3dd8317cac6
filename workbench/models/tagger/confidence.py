"""How likely each predicted cell is to be right.

The passes' own probabilities are too high, and those of the other cells hold only if the UPOS is
right. A logistic regression for each cell corrects both.
"""

import numpy as np

from workbench.models.arrays import Array

#: [cell, kind of evidence] for the lemma, UPOS, XPOS and FEATS. Printed by
#: `python -m scripts.fit_tag_confidence`.
CALIBRATION = np.array(
    [
        [-0.12, 0.1, 0.43, 0.26, 1.16, -0.08, -0.67],
        [0.16, 0.63, 0.0, 0.0, 0.0, 0.0, -0.88],
        [-0.54, 0.14, 0.1, 0.45, 1.46, -0.38, -0.75],
        [-0.73, 0.04, 0.13, 0.59, 2.61, -0.26, -0.11],
    ],
    np.float32,
)
#: The kinds of evidence, of which the second is the UPOS's own probability.
KINDS, OF_TAG = 7, 1
_MARGIN = 1e-4


def evidence(of_tag: Array, of_cells: Array, plain: Array, unseen: Array) -> Array:
    """[cell, word, kind]

    `of_cells` is [cell, word], given the UPOS. `plain` says, likewise, how far the value would
    hold with any UPOS, and `unseen` which words the training trees lacked.
    """
    tag = _log_odds(of_tag)
    kinds = 1, tag, _log_odds(of_cells), _log_odds(of_tag * of_cells), plain, plain * tag, unseen
    return np.stack(np.broadcast_arrays(*kinds), axis=-1, dtype=np.float32)


def calibrated(evidence: Array, calibration: Array) -> Array:
    """[cell, word]"""
    return 1 / (1 + np.exp(-(evidence @ calibration[:, :, None])[..., 0]))


def _log_odds(probabilities: Array) -> Array:
    return np.log((probabilities + _MARGIN) / (1 + _MARGIN - np.minimum(probabilities, 1)))
