"""What the static oracles need to know of a tree beforehand, and pseudo-projective lifting.

`gold` is one sentence's [word, field] table, as `moves.py` describes it. The other arrays that the
helpers take are scratch space, with a place for each word.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.transition.moves import (
    GOLD_COMPONENT,
    GOLD_HEAD,
    GOLD_ORDER,
    GOLD_PLANE,
    WHOLE,
)


@helper
def _is_projective(heads: Array, word: int) -> bool:
    """Whether the word's head may dominate all the words between the two."""
    head = heads[word]
    for between in range(min(head, word) + 1, max(head, word)):
        above = between
        while above > 0 and above != head:
            above = heads[above]
        if above == 0:
            return False
    return True


@kernel
def lift(all_heads: Array, starts: Array) -> None:
    """Make `all_heads` [row] projective in place, as Nivre and Nilsson (2005) do.

    The shortest non-projective arc is moved up to its head's head, until none is left.
    """
    for sentence in range(len(starts) - 1):
        heads = all_heads[starts[sentence] : starts[sentence + 1]]
        while True:
            shortest = 0
            for word in range(1, len(heads)):
                shorter = not shortest or abs(heads[word] - word) < abs(heads[shortest] - shortest)
                if heads[word] > 0 and shorter and not _is_projective(heads, word):
                    shortest = word
            if not shortest:
                break
            heads[shortest] = heads[heads[shortest]]


@helper
def _projective_order(gold: Array, sizes: Array, first: Array, queue: Array) -> None:
    """Fill in GOLD_ORDER, each word's place when every subtree is kept together (Nivre 2009)."""
    queue[0], first[0], filled = 0, 0, 1
    for word in range(len(gold)):
        sizes[word] = 0
    for word in range(1, len(gold)):
        while word:
            sizes[word] += 1
            word = gold[word, GOLD_HEAD]
    for done in range(len(gold)):
        head = queue[done]
        place = first[head]
        for word in range(1, len(gold)):
            if word == head:
                gold[word, GOLD_ORDER] = place
                place += 1
            elif gold[word, GOLD_HEAD] == head:
                first[word], queue[filled] = place, word
                place += sizes[word]
                filled += 1


@helper
def _components(gold: Array, waiting: Array, stack: Array) -> None:
    """Fill in GOLD_COMPONENT, which names the largest subtree around a word that needs no swap.

    A subtree is named by the ID of its first word.
    """
    for word in range(len(gold)):
        waiting[word] = 0
    for word in range(1, len(gold)):
        waiting[gold[word, GOLD_HEAD]] += 1
    size = 0
    for last in range(1, len(gold)):
        top, first = last, last
        while size:
            under = stack[size - 1]
            head, word = (top, under) if gold[under, GOLD_HEAD] == top else (under, top)
            if gold[word, GOLD_HEAD] != head or waiting[word]:
                break
            waiting[head] -= 1
            top, first, size = head, gold[under, GOLD_COMPONENT], size - 1
        stack[size] = top
        size += 1
        for word in range(first, last + 1):
            gold[word, GOLD_COMPONENT] = first


@helper
def _planes(gold: Array, seen: Array, queue: Array) -> None:
    """Fill in GOLD_PLANE, so that crossing arcs differ in it (Gómez-Rodríguez and Nivre 2010)."""
    for word in range(len(gold)):
        seen[word] = word == 0 or gold[word, GOLD_HEAD] == 0
    for first in range(1, len(gold)):
        queue[0], done, filled = first, 0, 0 if seen[first] else 1
        seen[first] = True
        while done < filled:
            word = queue[done]
            low, high = min(word, gold[word, GOLD_HEAD]), max(word, gold[word, GOLD_HEAD])
            for other in range(1, len(gold)):
                a, b = min(other, gold[other, GOLD_HEAD]), max(other, gold[other, GOLD_HEAD])
                if not seen[other] and (low < a < high < b or a < low < b < high):
                    seen[other], queue[filled] = True, other
                    gold[other, GOLD_PLANE] = 1 - gold[word, GOLD_PLANE]
                    filled += 1
            done += 1


@kernel
def prepare(all_gold: Array, starts: Array, lazy: bool, planes: bool) -> None:
    """Fill in the fields that guide the swap oracles or, with `planes`, the 2-planar oracle.

    `all_gold` is [row, field]. A sentence whose tree is not whole is left as it is.
    """
    scratch = np.zeros((3, len(all_gold)), np.int64)
    for sentence in range(len(starts) - 1):
        gold = all_gold[starts[sentence] : starts[sentence + 1]]
        if gold[0, GOLD_HEAD] != WHOLE:
            continue
        if planes:
            _planes(gold, scratch[0], scratch[1])
            continue
        _projective_order(gold, scratch[0], scratch[1], scratch[2])
        for word in range(len(gold)):
            gold[word, GOLD_COMPONENT] = word
        if lazy:
            _components(gold, scratch[0], scratch[1])
