"""How the relations of a borrowed stage give way to the user's own."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.models.model import Model
from workbench.models.parsers.batch import Codebook
from workbench.treebank.sentence import EMPTY, Sentence

_MOST_TREES = 300
#: Among so many arcs, a relation that the user has never used is not one of theirs.
_ENOUGH_ARCS = 2000
#: How often the user must have put one label in another's place, or in that of its subtype.
_OVERRULED = 3
_SUBTYPE_OVERRULED = 2


def continued_codebook(stage: Model, own: Codebook, trees: Sequence[Sentence]) -> Codebook:
    """The stage's numbering, in which a relation that gives way bears the user's name for it.

    So what the stage knows of `nsubj` serves a scheme that calls it `subj`.
    """
    used = Counter(w.deprel for tree in trees for w in tree.words if w.head and w.deprel != EMPTY)
    borrowed, instead = stage.codebook.relations, _labels_instead(stage, trees[-_MOST_TREES:])
    shared = sum(used[name] for name in set(borrowed))
    settled = used.total() >= _ENOUGH_ARCS or 2 * shared < used.total()

    def successor(name: str) -> str | None:
        if name in used:
            return name
        universal, labels = name.partition(":")[0], instead[name]
        label, count = labels.most_common(1)[0] if labels else (None, 0)
        subtype = label is not None and label.partition(":")[0] == universal
        if count >= (_SUBTYPE_OVERRULED if subtype else _OVERRULED) and 2 * count > labels.total():
            return label
        if not settled:
            return name
        return universal if universal in used else label

    found = [successor(name) for name in borrowed]
    names = [
        name or next(filter(None, (found[other] for other in alike)), own.relations[0])
        for name, alike in zip(found, _most_alike(stage), strict=True)
    ]
    # Of the numbers that now share a name, training goes on with the one that best fits it.
    fit = [
        (old == new, instead[old][new], -number)
        for number, (old, new) in enumerate(zip(borrowed, names, strict=True))
    ]
    learnt = {names[number]: number for number in sorted(range(len(names)), key=fit.__getitem__)}
    retired = sorted(set(range(len(names))) - set(learnt.values()))
    return stage.codebook.continued(own, names, retired)


def _most_alike(stage: Model) -> list[list[int]]:
    """For each of the stage's relations, all of them, by how far they join the same tags."""
    counts = stage.prior.counts[:, 1:].reshape(-1, len(stage.codebook.relations))
    profiles = np.sqrt(counts / np.maximum(counts.sum(axis=0), 1))
    return np.argsort(-profiles.T @ profiles, axis=1, kind="stable").tolist()


def _labels_instead(stage: Model, trees: Sequence[Sentence]) -> dict[str, Counter[str]]:
    """For each of the stage's relations, the user's labels on the arcs to which it gives it."""
    unlabelled = [tree.copy() for tree in trees]
    for tree in unlabelled:
        for word in tree.words:
            word.deprel = EMPTY
    instead: dict[str, Counter[str]] = defaultdict(Counter)
    for tree, guess in zip(trees, stage.parse_in_place(unlabelled, keep_heads=True), strict=True):
        for word, guessed in zip(tree.words, guess.words, strict=True):
            if word.head and word.deprel != EMPTY:
                instead[guessed.deprel][word.deprel] += 1
    return instead
