"""These functions examine the shape of a tree, which is given as the head of each word."""

from collections.abc import Iterator, Sequence

ROOT = 0
Heads = Sequence[int | None]


def dependents(heads: Heads) -> list[list[int]]:
    """Return the dependents of the root and of each word, indexed by ID."""
    below: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if head is not None:
            below[head].append(word)
    return below


def _top_down(below: list[list[int]]) -> list[int]:
    """List the root and each word that hangs from it, with each word's subtree right after it."""
    order, waiting = [], [ROOT]
    while waiting:
        order.append(word := waiting.pop())
        waiting += below[word]
    return order


def depths(heads: Heads) -> list[int | None]:
    """Return how many arcs each word is below the top word, or None if it is cut off from it."""
    found = {ROOT: -1}
    for word in _top_down(dependents(heads))[1:]:
        found[word] = found[heads[word - 1] or ROOT] + 1
    return list(map(found.get, range(1, len(heads) + 1)))


def non_projective(heads: Heads) -> set[int]:
    """Return the words whose arc passes over a word that is not below their head."""
    order = _top_down(dependents(heads))
    # `rank` is each word's place in that order and `size` is the size of its subtree. So the words
    # below a head are those whose rank is in `range(rank[head], rank[head] + size[head])`.
    rank, size = [0] * (len(heads) + 1), [1] * (len(heads) + 1)
    long_arcs = []
    for place in range(len(order) - 1, 0, -1):
        word = order[place]
        head = heads[word - 1] or ROOT
        rank[word] = place
        size[head] += size[word]
        if head and not -2 < head - word < 2:
            long_arcs.append((word, head))
    return {
        word
        for word, head in long_arcs
        if min(between := rank[word + 1 : head] or rank[head + 1 : word]) < rank[head]
        or max(between) >= rank[head] + size[head]
    }


def tree_fault(heads: Heads) -> str | None:
    """Say why these heads cannot be part of one tree, or return None. Heads may be missing."""
    if heads.count(ROOT) > 1:
        return "it has more than one root"
    for word in _word_of_each_cycle(heads):
        return f"word {word} is in a cycle"
    return None


def _word_of_each_cycle(heads: Heads) -> Iterator[int]:
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word: int | None = start
        while word and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if word and reached_from[word] == start:
            yield word


def heads_above(heads: Heads, word: int) -> list[int]:
    """Return a word's head, that one's head, and so on, until the root or a cycle ends it."""
    above, seen = [], {word}
    head = heads[word - 1] if word else None
    while head is not None:
        above.append(head)
        if head in seen or not 0 < head <= len(heads):
            break
        seen.add(head)
        head = heads[head - 1]
    return above


def in_cycles(heads: Heads) -> set[int]:
    return {each for word in _word_of_each_cycle(heads) for each in heads_above(heads, word)}
