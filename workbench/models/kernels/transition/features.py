"""The feature extractor of all transition parsers.

An address names a word of the state, such as the leftmost dependent of the stack's top. An atom is
one attribute of one addressed word, and a template joins up to four atoms into one feature. `state`
is one sentence's table, as `moves.py` describes it.
"""

from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper
from workbench.models.kernels.columns import ATTRIBUTES, PREDICATE, PUNCTUATION, ROLE
from workbench.models.kernels.linear import scramble
from workbench.models.kernels.transition.moves import (
    ASIDE,
    BUFFER,
    HEAD,
    LABEL,
    LAST_MOVE,
    LEFT_COUNT,
    LEFT_LABELS,
    LEFTMOST,
    LEFTMOST2,
    MARK,
    RIGHT_COUNT,
    RIGHT_LABELS,
    RIGHTMOST,
    RIGHTMOST2,
    SIZES,
    STACK,
    peek,
)

#: An address starts at one of these words. The letter s stands for the stack and b for the buffer,
#: and h and d are the head and the dependent of an arc that is being labelled.
ANCHORS = ("s0", "s1", "s2", "s3", "b0", "b1", "b2", "b3", "aside", "h", "d")
PREVIOUS, NEXT = -1, -2
#: An address goes on by these steps. Most of them follow a field of the state.
STEPS = {
    "head": HEAD,
    "left": LEFTMOST,
    "left2": LEFTMOST2,
    "right": RIGHTMOST,
    "right2": RIGHTMOST2,
    "mark": MARK,
    "prev": PREVIOUS,
    "next": NEXT,
}

# An atom's attribute is a column of the word table, a field of the state, or computed.
FROM_STATE = len(ATTRIBUTES)
COMPUTED = FROM_STATE + 32
POSITION, START, END, DISTANCE, DIRECTION, BETWEEN, LAST, DEPTH = range(COMPUTED, COMPUTED + 8)
WORD_ATTRIBUTES = {name: column for column, name in enumerate(ATTRIBUTES)} | {
    "deprel": FROM_STATE + LABEL,
    "left_count": FROM_STATE + LEFT_COUNT,
    "right_count": FROM_STATE + RIGHT_COUNT,
    "left_deprels": FROM_STATE + LEFT_LABELS,
    "right_deprels": FROM_STATE + RIGHT_LABELS,
    "position": POSITION,
    "start": START,
    "end": END,
}
#: These atoms have no address. They describe the two words that may be linked, or the whole state.
PAIR_ATTRIBUTES = {
    "distance": DISTANCE,
    "direction": DIRECTION,
    "between": BETWEEN,
    "last": LAST,
    "depth": DEPTH,
}
ANCHOR_COUNT = len(ANCHORS)


class Plan(NamedTuple):
    """A list of features, in the form that `extract` reads."""

    #: Each address as [address, 2]: an earlier address, and the step that leads on from it.
    #: The first lines stand for the `ANCHORS`, and are not read.
    addresses: Array
    #: Each atom as [atom, 2]: its address and its attribute. Atom 0 always has the value 0.
    atoms: Array
    #: The atoms that each template joins, as [template, 4], filled up with atom 0.
    templates: Array


@helper
def distance_class(distance: int) -> int:
    """Sort a distance of 1 or more into one of the classes 0 to 6."""
    return distance - 1 if distance < 5 else 4 + (distance > 6) + (distance > 11)


@helper
def locate(state: Array, addresses: Array, head: int, word: int, found: Array) -> None:
    """Fill `found` [address] with the ID of the word at each address, or 0 where there is none."""
    for depth in range(4):
        found[depth] = peek(state, STACK, depth)
        found[4 + depth] = peek(state, BUFFER, depth)
    found[8], found[9], found[10] = peek(state, ASIDE, 0), head, word
    for k in range(np.uint64(ANCHOR_COUNT), np.uint64(len(addresses))):
        origin, step = found[np.uint64(addresses[k, 0])], addresses[k, 1]
        if step >= 0:
            found[k] = state[np.uint64(origin), np.uint64(step)]
        else:
            neighbour = origin - 1 if step == PREVIOUS else origin + 1
            found[k] = neighbour if origin and neighbour < len(state) else 0


@helper
def _computed(state: Array, words: Array, attribute: int, word: int, one: int, other: int) -> int:
    """The value of an attribute that no table holds, for `word` or for the pair `one`, `other`."""
    if attribute <= END:
        side = LEFTMOST if attribute == START else RIGHTMOST
        while attribute != POSITION and state[word, side]:
            word = state[word, side]
        return word
    if attribute == LAST:
        return state[0, LAST_MOVE] + 1
    if attribute == DEPTH:
        headless = 0
        for row in range(1, state[0, SIZES + STACK]):
            headless += not state[state[row, STACK], HEAD]
        return 1 + min(headless, 3)
    if not one or not other:
        return 0
    if attribute == DIRECTION:
        return 1 + (one < other)
    if attribute == DISTANCE:
        return 1 + distance_class(abs(one - other))
    verbs = stops = 0
    for between in range(min(one, other) + 1, max(one, other)):
        verbs += words[between, ROLE] == PREDICATE
        stops += words[between, ROLE] == PUNCTUATION
    return 1 + min(verbs, 2) + 3 * min(stops, 2)


@helper
def extract(
    state: Array, words: Array, plan: Plan, head: int, word: int, scratch: Array, out: Array
) -> None:
    """Fill `out` [template] with each template's hash, which is 0 if all its atoms are absent.

    `head` and `word` are the arc to be labelled, or 0 when a move is to be chosen. `scratch` needs
    a place for each address and each atom.
    """
    addresses, atoms, templates = plan
    values, found = scratch[: len(atoms)], scratch[len(atoms) :]
    locate(state, addresses, head, word, found)
    one, other = (head, word) if word else (found[0], found[4])
    values[0] = 0
    for k in range(np.uint64(1), np.uint64(len(atoms))):
        at, attribute = np.uint64(found[np.uint64(atoms[k, 0])]), atoms[k, 1]
        if attribute < FROM_STATE:
            values[k] = words[at, np.uint64(attribute)]
        elif attribute < COMPUTED:
            values[k] = state[at, np.uint64(attribute - FROM_STATE)]
        else:
            values[k] = _computed(state, words, attribute, np.int64(at), one, other)
    for k in range(len(templates)):
        total = values[templates[k, 0]] * 0x1B873593 + values[templates[k, 1]] * 0x0C9E2D51
        if templates[k, 2]:
            total += values[templates[k, 2]] * 0x165667B1 + values[templates[k, 3]] * 0x07FEB353
        out[k] = total


@helper
def to_places(hashes: Array, count: int, mask: int) -> None:
    """Turn the templates' hashes into places in a table of weights."""
    for k in range(count):
        hashes[k] = scramble(hashes[k] + (k + 1) * 0x9E3779B97F4A7) & mask
