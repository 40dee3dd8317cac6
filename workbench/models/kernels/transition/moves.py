"""The transition systems: which moves are valid, what they do, and what they cost.

Every system works on a stack and a buffer, and links the stack's top, s, with the buffer's front,
b. Arc-hybrid and link2 also reach the word under s. There is no artificial root: the last word
without a head is the root. A system that ends with several such words goes on to join them with
arc-standard moves. Nivre (2008) describes the arc-eager, arc-standard and Covington systems, and
Nivre (2009) the swap.

Each function works on one sentence:

- `state` is int32 [word, field]. Row 0 stands for "no word", and also holds what concerns the whole
  state, such as the stack's size.
- `gold` is int32 [word, field], and holds what is known of the right tree.
- `costs` is [move], and counts the known arcs that each move would put out of reach.
"""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper
from workbench.models.kernels.columns import COORDINATOR, MARKER, ROLE, UNKNOWN

(
    ARC_EAGER,
    ARC_STANDARD,
    ARC_HYBRID,
    SWAP_EAGER,
    SWAP_LAZY,
    LINK2,
    COVINGTON,
    COVINGTON_PROJECTIVE,
    PLANAR,
    TWO_PLANAR,
) = range(10)

# An oracle that must choose among equally good moves takes the first of this order.
# In Covington's systems REDUCE is "no arc".
LEFT, RIGHT, LEFT2, RIGHT2, SWAP, SHIFT, SWITCH, REDUCE = range(8)
MOVES = 8
INVALID = 1 << 20

# These are the fields of a state. STACK, BUFFER and ASIDE are piles: each is a column that lists
# word IDs from row 1 up to its top. ASIDE holds the words that Covington's systems have passed
# over, or the 2-planar system's other stack. The fields from HEAD on describe the row's own word.
# LEFT_LABELS and RIGHT_LABELS are sets of bits, and MARK is its adposition or conjunction.
(
    STACK,
    BUFFER,
    ASIDE,
    HEAD,
    LABEL,
    LEFTMOST,
    LEFTMOST2,
    RIGHTMOST,
    RIGHTMOST2,
    LEFT_COUNT,
    RIGHT_COUNT,
    LEFT_LABELS,
    RIGHT_LABELS,
    MARK,
    SIZES,
) = range(15)
# The fields from SIZES on are used only in row 0. The size of pile k is at SIZES + k.
SYSTEM, LAST_MOVE, PLANE, DONE = range(SIZES + 3, SIZES + 7)
FIELDS = DONE + 1

# These are the fields of `gold`. The last three guide static oracles, and `oracles.py` fills them.
GOLD_HEAD, GOLD_LABEL, GOLD_ORDER, GOLD_COMPONENT, GOLD_PLANE = range(5)
GOLD_FIELDS = 5
#: `gold[0, GOLD_HEAD]` says how much of the tree is known.
NOTHING, PART, WHOLE = range(3)


@helper
def peek(state: Array, pile: int, depth: int) -> int:
    """The word that lies `depth` places under the top of a pile, or 0 if there is none."""
    return np.int64(state[np.uint64(max(state[0, SIZES + pile] - depth, 0)), pile])


@helper
def _push(state: Array, pile: int, word: int) -> None:
    state[0, SIZES + pile] += 1
    state[state[0, SIZES + pile], pile] = word


@helper
def _pop(state: Array, pile: int) -> int:
    state[0, SIZES + pile] -= 1
    return state[state[0, SIZES + pile] + 1, pile]


@helper
def begin(state: Array, system: int) -> None:
    """Make `state` the first state of a parse, with every word in the buffer."""
    words = len(state) - 1
    for word in range(words + 1):
        for field in range(FIELDS):
            state[word, field] = 0
        state[word, BUFFER] = words + 1 - word if word else 0
    state[0, SIZES + BUFFER] = words
    state[0, SYSTEM] = system
    state[0, LAST_MOVE] = SHIFT
    state[0, DONE] = words == 1


@helper
def attach(state: Array, words: Array, head: int, word: int, label: int) -> None:
    """Add an arc, and update what the state notes of the head's dependents.

    The state holds a label plus one, so that 0 means none.
    """
    state[word, HEAD], state[word, LABEL] = head, label + 1
    left = word < head
    outer, inner = (LEFTMOST, LEFTMOST2) if left else (RIGHTMOST, RIGHTMOST2)
    if not state[head, outer] or (word < state[head, outer]) == left:
        state[head, inner], state[head, outer] = state[head, outer], word
    elif not state[head, inner] or (word < state[head, inner]) == left:
        state[head, inner] = word
    state[head, LEFT_COUNT if left else RIGHT_COUNT] += 1
    state[head, LEFT_LABELS if left else RIGHT_LABELS] |= 1 << (label % 31)
    role = words[word, ROLE]
    if role == MARKER or (role == COORDINATOR and not state[head, MARK]):
        state[head, MARK] = word


@helper
def _bottom_up(system: int) -> bool:
    """Whether the system attaches a word only once it has all its own dependents."""
    return system == ARC_STANDARD or SWAP_EAGER <= system <= LINK2


@helper
def arc_of(state: Array, move: int) -> tuple[int, int]:
    """The head and the dependent that a move links, or (0, 0)."""
    s, under, b = peek(state, STACK, 0), peek(state, STACK, 1), peek(state, BUFFER, 0)
    if move == LEFT:
        return b, s
    if move == RIGHT:
        return (under, s) if state[0, SYSTEM] == ARC_HYBRID else (s, b)
    if move == LEFT2:
        return b, under
    if move == RIGHT2:
        return under, b
    return 0, 0


@helper
def _may_attach(state: Array, head: int, word: int) -> bool:
    """Whether both words exist, `word` has no head yet, and the arc would close no cycle."""
    if not head or not word or state[word, HEAD]:
        return False
    while state[head, HEAD]:
        head = state[head, HEAD]
    return head != word


@helper
def apply(state: Array, words: Array, move: int, label: int) -> None:
    """Make a valid move. `label` counts only if the move makes an arc."""
    system = state[0, SYSTEM]
    head, word = arc_of(state, move)
    if word:
        attach(state, words, head, word, label)
    state[0, LAST_MOVE] = move
    if move == SHIFT:
        if system == TWO_PLANAR:
            _push(state, ASIDE, peek(state, BUFFER, 0))
        else:
            while state[0, SIZES + ASIDE]:
                _push(state, STACK, _pop(state, ASIDE))
        _push(state, STACK, _pop(state, BUFFER))
    elif move == SWITCH:
        for row in range(1, max(state[0, SIZES + STACK], state[0, SIZES + ASIDE]) + 1):
            state[row, STACK], state[row, ASIDE] = state[row, ASIDE], state[row, STACK]
        active, other = state[0, SIZES + STACK], state[0, SIZES + ASIDE]
        state[0, SIZES + STACK], state[0, SIZES + ASIDE] = other, active
        state[0, PLANE] ^= 1
    elif move == SWAP:
        b = _pop(state, BUFFER)
        _push(state, BUFFER, _pop(state, STACK))
        _push(state, BUFFER, b)
    elif move == LEFT2:
        s = _pop(state, STACK)
        state[state[0, SIZES + STACK], STACK] = s
    elif system == COVINGTON or (system == COVINGTON_PROJECTIVE and move == REDUCE):
        _push(state, ASIDE, _pop(state, STACK))
    elif system >= PLANAR:
        if move == REDUCE:
            _pop(state, STACK)
    else:
        state[0, SIZES + ASIDE] = 0
        if move in (LEFT, REDUCE) or system == ARC_HYBRID:
            _pop(state, STACK)
        elif _bottom_up(system):
            _pop(state, BUFFER)
            _push(state, BUFFER, _pop(state, STACK))
        else:
            _push(state, STACK, _pop(state, BUFFER))
    _see_to_the_end(state)


@helper
def _see_to_the_end(state: Array) -> None:
    """Once the buffer is empty, go on to join the words without a head, or mark the state DONE."""
    if not state[0, SIZES + BUFFER] and state[0, SYSTEM] != ARC_HYBRID:
        state[0, SYSTEM] = ARC_STANDARD
        state[0, SIZES + STACK] = state[0, SIZES + ASIDE] = 0
        for word in range(1, len(state)):
            if not state[word, HEAD]:
                _push(state, STACK, word)
        _push(state, BUFFER, _pop(state, STACK))
    if state[0, SYSTEM] == ARC_HYBRID or _bottom_up(state[0, SYSTEM]):
        state[0, DONE] = state[0, SIZES + STACK] + state[0, SIZES + BUFFER] == 1


@helper
def _holds(state: Array, pile: int, word: int) -> int:
    """1 if the word is in the pile, and otherwise 0."""
    for row in range(1, state[0, SIZES + pile] + 1):
        if state[row, pile] == word:
            return 1
    return 0


@helper
def _waiting(state: Array, gold: Array, pile: int, head: int, plane: int) -> int:
    """How many words of a pile still wait to be attached to `head`."""
    count = 0
    for row in range(1, state[0, SIZES + pile] + 1):
        word = state[row, pile]
        if gold[word, GOLD_HEAD] == head:
            count += not state[word, HEAD] and gold[word, GOLD_PLANE] == plane
    return count


@helper
def _head_in(state: Array, gold: Array, pile: int, word: int, plane: int) -> int:
    """1 if `word` still waits for a head that is in the pile, and otherwise 0."""
    waits = not state[word, HEAD] and gold[word, GOLD_PLANE] == plane
    return _holds(state, pile, gold[word, GOLD_HEAD]) if waits else 0


@helper
def _links(state: Array, gold: Array, pile: int, word: int, plane: int) -> int:
    """How many right arcs between `word` and the words of a pile are still to be made."""
    return _waiting(state, gold, pile, word, plane) + _head_in(state, gold, pile, word, plane)


@helper
def _arc_cost(state: Array, gold: Array, move: int) -> int:
    """How many right arcs a move that makes an arc puts out of reach."""
    system = state[0, SYSTEM]
    head, word = arc_of(state, move)
    right = gold[word, GOLD_HEAD]
    from_buffer = word == peek(state, BUFFER, 0)
    cost = 0
    if right >= 0 and right != head:
        in_reach = right == 0 or _holds(state, BUFFER, right) > 0
        if from_buffer or _bottom_up(system):
            in_reach = in_reach or _holds(state, STACK, right) > 0
        elif system == ARC_HYBRID:
            in_reach = in_reach or right == peek(state, STACK, 1)
        cost += in_reach or system == TWO_PLANAR
    if system == COVINGTON or system >= PLANAR:
        return cost + (gold[head, GOLD_HEAD] == word and not state[head, HEAD])
    if from_buffer or _bottom_up(system):
        cost += _waiting(state, gold, STACK, word, state[0, PLANE])
    if not from_buffer or _bottom_up(system):
        cost += _waiting(state, gold, BUFFER, word, state[0, PLANE])
    for row in range(1, state[0, SIZES + ASIDE] + 1):
        cost += _waiting(state, gold, BUFFER, state[row, ASIDE], state[0, PLANE])
    return cost


@helper
def move_costs(state: Array, gold: Array, costs: Array) -> None:
    """Fill in each move's cost in known arcs, or INVALID.

    Arc-eager's and arc-hybrid's are the dynamic oracles of Goldberg and Nivre (2013). The
    bottom-up systems' costs are exact only on the way to the right tree.
    """
    system = state[0, SYSTEM]
    s, b = peek(state, STACK, 0), peek(state, BUFFER, 0)
    for move in range(MOVES):
        costs[move] = INVALID
    for move in range(RIGHT2 + 1 if system == LINK2 else RIGHT + 1):
        head, word = arc_of(state, move)
        if _may_attach(state, head, word):
            costs[move] = _arc_cost(state, gold, move) if gold[0, GOLD_HEAD] else 0
    # A bottom-up system never shifts its last word, since an arc needs a word in the buffer.
    if state[0, SIZES + BUFFER] > (1 if _bottom_up(system) else 0):
        costs[SHIFT] = 0
    if s and system in (SWAP_EAGER, SWAP_LAZY) and s < b:
        costs[SWAP] = 0
    if s and (system == ARC_EAGER or system >= COVINGTON):
        needs_head = system in (ARC_EAGER, COVINGTON_PROJECTIVE)
        costs[REDUCE] = INVALID if needs_head and not state[s, HEAD] else 0
    if system == TWO_PLANAR and state[0, LAST_MOVE] != SWITCH:
        costs[SWITCH] = 0
    if gold[0, GOLD_HEAD] and b:
        if _bottom_up(system):
            _bottom_up_costs(state, gold, costs)
        else:
            _passing_costs(state, gold, costs)


@helper
def _bottom_up_costs(state: Array, gold: Array, costs: Array) -> None:
    """Fill in the costs of SHIFT and SWAP, which are wrong while a right arc can be made."""
    s, b, after = peek(state, STACK, 0), peek(state, BUFFER, 0), peek(state, BUFFER, 1)
    due = False
    for move in range(RIGHT2 + 1):
        head, word = arc_of(state, move)
        if costs[move] == 0 and gold[word, GOLD_HEAD] == head:
            # In a partial tree, b may yet take dependents that nobody has told us of.
            due = due or word != b or not _waiting(state, gold, BUFFER, UNKNOWN, state[0, PLANE])
    if costs[SWAP] == 0 and gold[0, GOLD_HEAD] == WHOLE:
        # A lazy swap waits until b's projective component is built (Nivre, Kuhlmann and Hall 2009).
        ripe = not after or gold[b, GOLD_COMPONENT] != gold[after, GOLD_COMPONENT]
        costs[SWAP] = due or not (ripe and gold[s, GOLD_ORDER] > gold[b, GOLD_ORDER])
        due = due or costs[SWAP] == 0
    costs[SHIFT] += due


@helper
def _passing_costs(state: Array, gold: Array, costs: Array) -> None:
    """Fill in the costs of SHIFT, REDUCE and SWITCH, which part words for good."""
    system, plane = state[0, SYSTEM], state[0, PLANE]
    s, b = peek(state, STACK, 0), peek(state, BUFFER, 0)
    behind = _links(state, gold, STACK, b, plane)
    costs[SHIFT] += behind - (system == ARC_HYBRID and s > 0 and gold[b, GOLD_HEAD] == s)
    if system == TWO_PLANAR:
        elsewhere = _links(state, gold, ASIDE, b, 1 - plane)
        costs[SHIFT] += elsewhere
        costs[SWITCH] += behind > 0 or not elsewhere
    if costs[REDUCE] == INVALID:
        return
    if system in (COVINGTON, COVINGTON_PROJECTIVE):
        costs[REDUCE] = gold[s, GOLD_HEAD] == b or gold[b, GOLD_HEAD] == s or not behind
    else:
        costs[REDUCE] = _links(state, gold, BUFFER, s, plane)
