"""Which letters of a misspelling stand for which word of its right spelling."""

import functools
import unicodedata
from itertools import accumulate, pairwise
from typing import NamedTuple

#: Each side of a spelling may have so many letters, in so many words.
MAX_LETTERS, MAX_PARTS = 60, 6
#: Beside a wrong letter, which costs 1, this is the cost of a space that is missing or stray.
_WRONG_SPACE = 0.6


class WrittenWord(NamedTuple):
    """One word of the right spelling, as it was written."""

    #: There are several pieces if stray spaces broke the word up.
    pieces: tuple[str, ...]
    correct: str
    #: This is true if the next word of the right spelling was written on to this one.
    lacks_space: bool = False


def edit_distance(first: str, second: str) -> int:
    """Count the letters to add, drop, replace or swap with a neighbour, to make one the other."""
    older: list[int] = []
    last = list(range(len(second) + 1))
    for i, letter in enumerate(first, 1):
        row = [i]
        for j, other in enumerate(second, 1):
            cost = min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (letter != other))
            if i > 1 and j > 1 and letter == second[j - 2] and other == first[i - 2]:
                cost = min(cost, older[j - 2] + 1)
            row.append(cost)
        older, last = last, row
    return last[-1]


@functools.lru_cache(maxsize=4096)
def aligned(written: str, correct: str) -> tuple[WrittenWord, ...]:
    """Share out the written letters among the right words, so that the fewest are wrong.

    If there are too few letters to go round, or too many, they stand for the whole right spelling.
    """
    chunks, words = written.split(" "), correct.split(" ")
    letters = "".join(chunks)
    spaces = set(accumulate(map(len, chunks[:-1])))
    is_short = max(len(written), len(correct)) <= MAX_LETTERS and len(words) <= MAX_PARTS
    cuts = _cheapest_cuts(letters, spaces, words) if is_short and len(words) > 1 else None
    if cuts is None:
        return (WrittenWord(tuple(chunks), correct),)
    found = []
    for word, (start, end) in zip(words, pairwise(cuts), strict=True):
        edges = [start, *sorted(place for place in spaces if start < place < end), end]
        pieces = tuple(letters[left:right] for left, right in pairwise(edges))
        # A word that is only in presentation forms is not misspelt, whatever its neighbour is.
        is_right = len(pieces) == 1 and unicodedata.normalize("NFKC", pieces[0]) == word
        lacks_space = end < len(letters) and end not in spaces
        found.append(WrittenWord(pieces, pieces[0] if is_right else word, lacks_space))
    return tuple(found)


def _cheapest_cuts(letters: str, spaces: set[int], words: list[str]) -> list[int] | None:
    """Return where each word begins and where the last one ends, or None if there is no way."""
    # An accent or a vowel sign stays with its letter.
    ends = [
        place
        for place in range(1, len(letters))
        if place in spaces or not unicodedata.category(letters[place]).startswith("M")
    ]
    # For each place at which the words so far may end, this has their cost and their cuts.
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}
    for number, word in enumerate(words, 1):
        reached: dict[int, tuple[float, list[int]]] = {}
        for start, (cost, cuts) in best.items():
            for end in ends if number < len(words) else [len(letters)]:
                if end <= start:
                    continue
                wrong_spaces = sum(start < place < end for place in spaces)
                wrong_spaces += start > 0 and start not in spaces
                part = unicodedata.normalize("NFKC", letters[start:end]).casefold()
                total = cost + edit_distance(part, word.casefold()) + _WRONG_SPACE * wrong_spaces
                if end not in reached or total < reached[end][0]:
                    reached[end] = total, [*cuts, end]
        best = reached
    return best[len(letters)][1] if best else None
