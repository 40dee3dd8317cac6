"""Pseudo-projective parsing (Nivre and Nilsson 2005, the Head encoding).

A crossing arc is lifted for training, and its label is marked with its real head's label. After
parsing, a word with such a label is lowered to the nearest word that has that label.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.transition import oracles
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import Parse

#: Each label after the treebank's own stands for a word's relation and that of its real head.
Marks = list[tuple[int, int]]


def lifted(batch: Batch) -> Batch:
    """The batch with projective trees and its labels as they were."""
    heads = batch.heads.copy()
    oracles.lift(heads, batch.starts)
    return replace(batch, heads=heads)


def lifted_and_marked(batch: Batch) -> tuple[Batch, Marks]:
    """The batch with projective trees and a marked label on each lifted arc, and those marks."""
    projective = lifted(batch)
    labels = batch.labels.copy()
    marks: dict[tuple[int, int], int] = {}
    for row in np.flatnonzero(projective.heads != batch.heads):
        pair = int(batch.labels[row]), int(batch.labels[batch.firsts[row] + batch.heads[row]])
        if UNKNOWN not in pair:
            labels[row] = marks.setdefault(pair, len(batch.relations) + len(marks))
    return replace(projective, labels=labels), list(marks)


def lower(batch: Batch, parse: Parse, marks: Marks) -> None:
    """Undo the lifting in a parse, in place."""
    marked = np.flatnonzero(parse.labels >= len(batch.relations))
    wanted = [marks[label - len(batch.relations)] for label in parse.labels[marked]]
    parse.labels[marked] = [relation for relation, _ in wanted]
    for row, (_, head_relation) in zip(marked, wanted, strict=True):
        sentence = np.searchsorted(batch.starts, row, side="right")
        rows = slice(batch.starts[sentence - 1], batch.starts[sentence])
        heads, labels, word = parse.heads[rows], parse.labels[rows], row - rows.start
        queue = deque([heads[word]])
        while queue:
            below = [other for other in np.flatnonzero(heads == queue.popleft()) if other != word]
            if found := [other for other in below if labels[other] == head_relation]:
                heads[word] = min(found, key=lambda other: abs(other - word))
                break
            queue.extend(below)
