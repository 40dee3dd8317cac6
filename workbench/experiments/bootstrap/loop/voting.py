"""One tree from several models' parses of a sentence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from workbench.models.kernels.graph.trees import best_trees
from workbench.treebank.provenance import copy_cells
from workbench.treebank.sentence import ARC, TAGS, Cell, Sentence, Word

T = TypeVar("T")

#: A vote counts for its confidence plus this, so that even unsure parses gain by agreeing.
_LEAST_VOTE = 0.25
#: This score keeps the decoder from arcs that no parse has. It can always do without them, since
#: each parse is itself a tree.
_NOT_PROPOSED = -1e4


def vote(parses: Sequence[Sentence]) -> Sentence:
    """Return the tree whose heads, relations and tags have the most support."""
    if len(parses) == 1:
        return parses[0]
    tree, size = parses[0].copy(), len(parses[0].words) + 1
    # `support[word, head]` sums the votes for that arc. Row and column 0 are the root.
    support = np.zeros((size, size), np.float32)
    for parse in parses:
        arcs = np.arange(1, size), np.array(parse.heads)
        support[arcs] += [_weight(word.confidence) for word in parse.words]
    support[support == 0] = _NOT_PROPOSED
    given = np.full(size, -1, np.int32)
    heads, _ = best_trees(support.ravel(), np.array([0, size]), given)
    for place, (word, head) in enumerate(zip(tree.words, heads[1:].tolist(), strict=True)):
        votes = [parse.words[place] for parse in parses]
        upos = _winner((each.upos, each.confidences[Cell.UPOS]) for each in votes)
        tagged = [each for each in votes if each.upos == upos]
        tags = _winner((_tags(each), each.confidences[Cell.FEATS]) for each in tagged)
        copy_cells(next(each for each in tagged if _tags(each) == tags), word, TAGS)
        attached = [each for each in votes if each.head == head]
        relation = _winner((each.deprel, each.confidence) for each in attached)
        agreeing = [each for each in attached if each.deprel == relation]
        copy_cells(agreeing[0], word, ARC)
        word.confidence = sum(each.confidence or 0.0 for each in agreeing) / len(parses)
    return tree


def _tags(word: Word) -> tuple[str, str, str]:
    return word.lemma, word.xpos, word.feats


def _weight(confidence: float | None) -> float:
    return _LEAST_VOTE + (confidence or 0.0)


def _winner(votes: Iterable[tuple[T, float | None]]) -> T:
    totals: defaultdict[T, float] = defaultdict(float)
    for choice, confidence in votes:
        totals[choice] += _weight(confidence)
    return max(totals, key=totals.__getitem__)
