"""Inside-outside over projective trees with sibling factors (McDonald and Pereira 2006).

A tree weighs the product of its factors. The arrays describe one sentence:

- `factors` is [kind, word, other]. The kinds are an ARC from `other` to `word`, `word` being the
  FIRST or the LAST dependent of `other` on its side, and `word` following the SIBLING `other`.
- `triples` is [side, head's tag, word's tag, sibling's tag], and gives one more factor.
- `tags` is [word].
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel

ARC, FIRST, LAST, SIBLING = range(4)
KINDS = 4
# These are the kinds of span. An open one runs from a head to its dependent, a closed one from a
# head to the end of its subtree on one side, and a gap from one sibling to the next.
_OPEN, _CLOSED, _GAP = range(3)
_TINY = 1e-6


@helper
def _inside(factors: Array, triples: Array, tags: Array, chart: Array) -> float:
    """Fill `chart` [kind of span, head, other end], and return the summed weight of all trees."""
    size = len(tags)
    opened, closed, gap = chart[_OPEN], chart[_CLOSED], chart[_GAP]
    for word in range(size):
        closed[word, word] = 1.0
    for width in range(1, size - 1):
        for low in range(1, size - width):
            high, total = low + width, 0.0
            for cut in range(np.uint64(low), np.uint64(high)):
                total += closed[low, cut] * closed[high, cut + np.uint64(1)]
            gap[low, high] = total * factors[SIBLING, low, high]
            gap[high, low] = total * factors[SIBLING, high, low]
            for side in range(2):
                head, word, step = (low, high, 1) if side else (high, low, -1)
                by_tag = triples[side, tags[head], tags[word]]
                total = closed[word, head + step] * factors[FIRST, word, head]
                rest = 0.0
                for cut in range(np.uint64(low + 1), np.uint64(high)):
                    total += opened[head, cut] * gap[word, cut] * by_tag[tags[cut]]
                    rest += opened[head, cut] * factors[LAST, cut, head] * closed[cut, word]
                opened[head, word] = total * factors[ARC, word, head]
                closed[head, word] = rest + opened[head, word] * factors[LAST, word, head]
    total = 0.0
    for word in range(1, size):
        total += factors[ARC, word, 0] * closed[word, 1] * closed[word, size - 1]
    return total


@kernel
def projective_marginals(
    factors: Array, triples: Array, tags: Array, sign: float, out: Array, triple_out: Array
) -> bool:
    """Add `sign` times each factor's expected count to `out` and `triple_out`.

    These have the shapes of `factors` and `triples`. The result is False, and nothing is added, if
    the trees' summed weight is out of range. The outside pass is the derivative of the inside pass
    (Eisner 2016).
    """
    size = len(tags)
    chart, gradients = np.zeros((3, size, size)), np.zeros((3, size, size))
    whole = _inside(factors, triples, tags, chart)
    if not 1e-280 < whole < 1e280:
        return False
    opened, closed, gap = chart[_OPEN], chart[_CLOSED], chart[_GAP]
    d_opened, d_closed, d_gap = gradients[_OPEN], gradients[_CLOSED], gradients[_GAP]
    for word in range(1, size):
        gradient = sign * factors[ARC, word, 0] / whole
        out[ARC, word, 0] += gradient * closed[word, 1] * closed[word, size - 1]
        d_closed[word, 1] += gradient * closed[word, size - 1]
        d_closed[word, size - 1] += gradient * closed[word, 1]
    for width in range(size - 2, 0, -1):
        for low in range(1, size - width):
            high = low + width
            for side in range(2):
                head, word, step = (low, high, 1) if side else (high, low, -1)
                gradient = d_closed[head, word]
                # Most spans are all but impossible, and passing them by saves most of the work.
                if abs(gradient * closed[head, word]) > _TINY:
                    for cut in range(np.uint64(low + side), np.uint64(high + side)):
                        last = gradient * factors[LAST, cut, head]
                        d_opened[head, cut] += last * closed[cut, word]
                        d_closed[cut, word] += last * opened[head, cut]
                        out[LAST, cut, head] += last * opened[head, cut] * closed[cut, word]
                share = d_opened[head, word] * opened[head, word]
                out[ARC, word, head] += share
                if abs(share) > _TINY:
                    gradient = d_opened[head, word] * factors[ARC, word, head]
                    first = gradient * factors[FIRST, word, head]
                    d_closed[word, head + step] += first
                    out[FIRST, word, head] += first * closed[word, head + step]
                    by_tag = triples[side, tags[head], tags[word]]
                    counts = triple_out[side, tags[head], tags[word]]
                    for cut in range(np.uint64(low + 1), np.uint64(high)):
                        later = gradient * by_tag[tags[cut]]
                        d_opened[head, cut] += later * gap[word, cut]
                        d_gap[word, cut] += later * opened[head, cut]
                        counts[tags[cut]] += later * opened[head, cut] * gap[word, cut]
            forward, backward = d_gap[high, low] * gap[high, low], d_gap[low, high] * gap[low, high]
            out[SIBLING, high, low] += forward
            out[SIBLING, low, high] += backward
            if abs(forward + backward) > _TINY:
                gradient = d_gap[high, low] * factors[SIBLING, high, low]
                gradient += d_gap[low, high] * factors[SIBLING, low, high]
                for cut in range(low, high):
                    d_closed[low, cut] += gradient * closed[high, cut + 1]
                    d_closed[high, cut + 1] += gradient * closed[low, cut]
    return True
