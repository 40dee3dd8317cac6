"""The spans of letters that may be pieces, given how likely a cut is at each gap."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels import segmenting
from workbench.models.tokenizer.letters import INSIDE, Letters

# A gap's score is the log odds of a cut there. The verdict of the rules is worth this much.
_RULES = 4.0
#: A gap that is settled has this score, or its negative.
SETTLED = 8.0
#: A gap with a lower score than this is never cut.
UNLIKELY = -5.5
#: A gap with a higher score than this is always cut.
CERTAIN = 7.0
# A piece may pass over so many possible cuts, unless it is a whole token.
_REACH = 6


def rule_scores(letters: Letters, gaps: Array) -> Array:
    """[gap] The score that the rules give to the gap before each of these rows."""
    return np.where(letters.gaps[gaps] == INSIDE, -_RULES, _RULES)


@dataclass(frozen=True)
class Lattice:
    """Its nodes are the gaps that may be cut, and its spans are sorted by where they end."""

    #: [span, 2] Each span runs between these two nodes.
    spans: Array
    #: [span] Each span has this first row and this end row.
    first: Array
    end: Array
    #: [post + 1] Each post has this first span. The last value is the number of spans.
    starts: Array

    @classmethod
    def of(cls, letters: Letters, scores: Array, cut: Array | None = None) -> "Lattice":
        """The lattice for the `scores` [row] of the gaps.

        In training, `cut` [row] says where the trees cut, and their pieces are among the spans.
        """
        possible, certain = scores > UNLIKELY, scores > CERTAIN
        if cut is not None:
            possible, certain = possible | cut, certain & cut
        nodes = np.flatnonzero(possible)
        # However long it is, the token that ends at a node is a span, and so is a tree's piece.
        wholes = [letters.around(np.maximum(nodes - 1, 0))[0]]
        if cut is not None:
            cuts = np.flatnonzero(cut)
            wholes.append(np.where(cut[nodes], cuts[np.searchsorted(cuts, nodes) - 1], nodes))
        spans = segmenting.list_spans(nodes, certain[nodes], np.stack(wholes, axis=1), _REACH)
        first, end = nodes[spans[:, 0]], nodes[spans[:, 1]]
        starts = np.searchsorted(end, letters.starts, side="right")
        return cls(spans=spans, first=first, end=end, starts=starts)

    def has_several_paths(self) -> Array:
        """[post] Whether each post can be cut in more than one way."""
        passes_a_node = self.spans[:, 1] - self.spans[:, 0] > 1
        return np.asarray(np.logical_or.reduceat(passes_a_node, self.starts[:-1]))

    def of_posts(self, wanted: Array) -> tuple[Array, "Lattice"]:
        """The numbers of the spans of the `wanted` [post] posts, and a lattice of only those."""
        counts = np.diff(self.starts)
        kept = np.flatnonzero(np.repeat(wanted, counts))
        starts = np.append(0, np.cumsum(counts[wanted]))
        part = Lattice(
            spans=self.spans[kept], first=self.first[kept], end=self.end[kept], starts=starts
        )
        return kept, part
