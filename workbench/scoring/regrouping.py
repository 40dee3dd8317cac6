"""Laying trees that were parsed from running text along the gold sentences."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from workbench.scoring.alignment import characters
from workbench.treebank.sentence import ROOT, MultiwordToken, Sentence, Word


def along(gold: Sequence[Sentence], system: Sequence[Sentence]) -> list[Sentence]:
    """Return the system's words in one sentence for each gold one. Both must spell the same text.

    Every word scores as it did: a head in another gold sentence is wrong, and becomes no head. A
    sentence may so have several roots or none. A token that runs over a gold end is cut there, and
    its parts count as wrong.
    """
    ends = list(accumulate(len(characters(tree)) for tree in gold))
    found = [Sentence([], list(tree.comments)) for tree in gold]
    at = 0
    for sentence in system:
        multiword = {token.first: token for token in sentence.multiword_tokens}
        # For the ID of each word that is kept, this has its gold sentence and its copy's ID there.
        places: dict[int, tuple[int, int]] = {}
        first = 1
        for row in sentence.tokens:
            last = multiword[first].last if first in multiword else first
            letters, number = characters(Sentence([row])), bisect_right(ends, at)
            own = found[number]
            if at + len(letters) > ends[number]:
                _add_cut(found, ends, at, letters)
            else:
                if last > first:
                    start = len(own.words) + 1
                    own.multiword_tokens.append(MultiwordToken(start, start + last - first, row))
                for id in range(first, last + 1):
                    own.words.append(sentence.words[id - 1].copy())
                    places[id] = number, len(own.words)
            at, first = at + len(letters), last + 1
        for number, id in places.values():
            word = found[number].words[id - 1]
            if word.head != ROOT:
                heads_sentence, head = places.get(word.head or 0, (None, None))
                word.head = head if heads_sentence == number else None
    return found


def _add_cut(found: list[Sentence], ends: list[int], at: int, letters: str) -> None:
    """Add a token's letters as a bare word to each gold sentence that has some of them."""
    while letters:
        number = bisect_right(ends, at)
        part, letters = letters[: ends[number] - at], letters[ends[number] - at :]
        found[number].words.append(Word(part))
        at += len(part)
