"""Which word of one version of a sentence is which word of another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.treebank.identity import is_edit
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.text.folding import fold

#: Pairing one more word outweighs any likeness of the cells, which only breaks ties.
_SAME_FORM = 10_000


class Gap(NamedTuple):
    """Words that were deleted, inserted, split or joined: their places before and after."""

    old: range
    new: range


def nodes_of(sentence: Sentence) -> list[tuple[str, Word]]:
    """List the words and empty nodes in order, with their IDs. A *place* is an index into this."""
    return [(name, row) for name, row in conllu.rows_of(sentence) if "-" not in name]


class Lineup:
    """Words are paired by their forms and order. Among equal forms, their cells decide."""

    def __init__(self, before: Sentence, after: Sentence) -> None:
        self.old, self.new = nodes_of(before), nodes_of(after)
        #: The new place of each word that is still there, perhaps in another spelling.
        self.places: dict[int, int] = {}
        #: The old places of words that could as well be paired otherwise, like "!" in "! !".
        self.unsure: set[int] = set()
        self.gaps: list[Gap] = []
        self._pair_equal_forms(before, after)
        self._find_gaps()

    @property
    def replaced(self) -> list[int]:
        """Return the old places of the words that were replaced, and not just respelt."""
        return [
            old
            for old, new in self.places.items()
            if not _is_respelling(self.old[old][1], self.new[new][1])
        ]

    def _pair_equal_forms(self, before: Sentence, after: Sentence) -> None:
        old, new = _forms(self.old), _forms(self.new)
        if old == new:
            self.places = {place: place for place in range(len(old))}
            return
        # The words that both share at either end need no search, unless they could slide.
        shortest = min(len(old), len(new))
        start, end = _shared(old, new), _shared(old[::-1], new[::-1])
        start, end = min(start, shortest - end), min(end, shortest - start)
        olds, news = range(start, len(old) - end), range(start, len(new) - end)
        old_cells, new_cells = _cells(before, self.old), _cells(after, self.new)
        weights = [
            [
                _SAME_FORM + _likeness(old_cells[i], new_cells[j]) if old[i] == new[j] else 0
                for j in news
            ]
            for i in olds
        ]
        early, late = _best_pairs(weights)
        self.places = {place: place for place in range(start)}
        self.places |= {start + i: start + j for i, j in sorted(early)}
        self.places |= {olds.stop + n: news.stop + n for n in range(end)}
        self.unsure = {start + i for i, _ in early ^ late}

    def _find_gaps(self) -> None:
        last_old = last_new = -1
        for old, new in [*self.places.items(), (len(self.old), len(self.new))]:
            gap = Gap(range(last_old + 1, old), range(last_new + 1, new))
            if self._is_word_for_word(gap):
                self.places |= dict(zip(gap.old, gap.new, strict=True))
            else:
                self.gaps.append(gap)
            last_old, last_new = old, new

    def _is_word_for_word(self, gap: Gap) -> bool:
        """Return whether each old word became one new word, and no letters passed between words."""
        olds, news = [self.old[n] for n in gap.old], [self.new[n] for n in gap.new]
        if ["." in name for name, _ in olds] != ["." in name for name, _ in news]:
            return False
        if len(olds) <= 1:
            return True
        pairs = [(old, new) for (_, old), (_, new) in zip(olds, news, strict=True)]
        if "".join(old.form for old, _ in pairs) == "".join(new.form for _, new in pairs):
            return False
        return all(
            _is_respelling(old, new) or (old.upos, old.deprel) == (new.upos, new.deprel)
            for old, new in pairs
        )


def _is_respelling(old: Word, new: Word) -> bool:
    return old.form == new.form or is_edit(fold(old.form), fold(new.form))


def _forms(nodes: Sequence[tuple[str, Word]]) -> list[tuple[bool, str]]:
    """Return each node's form, with a flag that keeps an empty node from matching a word."""
    return [("." in name, row.form) for name, row in nodes]


def _shared(first: Sequence[object], second: Sequence[object]) -> int:
    """Count the items at the start that are the same in both sequences."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(first), len(second)))


def _cells(sentence: Sentence, nodes: Sequence[tuple[str, Word]]) -> list[tuple[object, ...]]:
    """Describe each node by what tells it from others of the same form.

    Heads and dependents are given by their forms, so that renumbering changes nothing.
    """
    dependents = defaultdict(list)
    for word in sentence.words:
        dependents[str(word.head)].append(word.form)
    found: list[tuple[object, ...]] = []
    for name, row in nodes:
        head = sentence.words[row.head - 1].form if row.head else None
        tags = row.lemma, row.upos, row.xpos, row.feats
        found.append((*tags, row.deprel, row.misc, head, dependents[name]))
    return found


def _likeness(first: Sequence[object], second: Sequence[object]) -> int:
    return sum(one == other for one, other in zip(first, second, strict=True))


def _best_pairs(weights: list[list[int]]) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """Pair old words with new ones, in order, so that the total weight is greatest.

    Several pairings may tie, so the two that differ most are returned.

    `weights` has a row for each old word and a column for each new one; 0 forbids the pair.
    """
    height, width = len(weights), len(weights[0]) if weights else 0
    best = [[0] * (width + 1) for _ in range(height + 1)]
    for i in range(height):
        for j in range(width):
            best[i + 1][j + 1] = max(best[i][j] + weights[i][j], best[i][j + 1], best[i + 1][j])

    def trace(skip_old_first: bool) -> set[tuple[int, int]]:
        pairs, i, j = set(), height, width
        while i and j:
            may_skip_old, may_skip_new = best[i - 1][j] == best[i][j], best[i][j - 1] == best[i][j]
            weight = weights[i - 1][j - 1]
            if may_skip_old and skip_old_first:
                i -= 1
            elif may_skip_new and not skip_old_first:
                j -= 1
            elif weight and best[i - 1][j - 1] + weight == best[i][j]:
                i, j = i - 1, j - 1
                pairs.add((i, j))
            elif may_skip_old:
                i -= 1
            else:
                j -= 1
        return pairs

    return trace(skip_old_first=True), trace(skip_old_first=False)
