"""The spans of letters that may be pieces, given how likely a cut is at each gap."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels import segmenting
from workbench.models.tokenizer.letters import INSIDE, Letters

#: Log odds of a cut: what the rules' verdict is worth, and the score of a gap that is settled.
_RULES, SETTLED = 4.0, 8.0
#: Below the first of these a gap is never cut, and above the second always.
UNLIKELY, CERTAIN = -5.5, 7.0
# How many possible cuts a piece may pass over, unless it is a whole token.
_REACH = 6


def rule_scores(letters: Letters, gaps: Array) -> Array:
    return np.where(letters.gaps[gaps] == INSIDE, -_RULES, _RULES)


@dataclass(frozen=True)
class Lattice:
    #: Each span's first and end nodes, and its first and end rows.
    spans: Array
    first: Array
    end: Array
    #: The first span of each post, and then the number of spans.
    starts: Array

    @classmethod
    def of(cls, letters: Letters, scores: Array, cut: Array | None = None) -> "Lattice":
        """In training, `cut` says where the trees cut, and their pieces are among the spans."""
        possible, certain = scores > UNLIKELY, scores > CERTAIN
        if cut is not None:
            possible, certain = possible | cut, certain & cut
        nodes = np.flatnonzero(possible)
        wholes = [letters.around(np.maximum(nodes - 1, 0))[0]]
        if cut is not None:
            cuts = np.flatnonzero(cut)
            wholes.append(np.where(cut[nodes], cuts[np.searchsorted(cuts, nodes) - 1], nodes))
        spans = segmenting.list_spans(nodes, certain[nodes], np.stack(wholes, axis=1), _REACH)
        first, end = nodes[spans[:, 0]], nodes[spans[:, 1]]
        return cls(spans, first, end, np.searchsorted(end, letters.starts, "right"))
