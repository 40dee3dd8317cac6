"""How the relations of a borrowed model give way to the user's own."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.models.parsers.batch import Codebook
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.models.steps.step import Pipeline
from workbench.treebank.sentence import EMPTY, Sentence

#: The borrowed model labels at most so many of the user's newest trees, to compare the labels.
_MOST_TREES = 300
#: Among so many arcs, a relation that the user has never used is not one of theirs.
_ENOUGH_ARCS = 2000
#: A borrowed relation gives way once the user has put another in its place this often. Less is
#: needed if the two differ only in their subtypes.
_OVERRULED = 3
_SUBTYPE_OVERRULED = 2


def continued_codebook(
    borrowed: TreeBuilder, borrowed_steps: Pipeline, own: Codebook, trees: Sequence[Sentence]
) -> Codebook:
    """The borrowed numbering, in which a relation that gives way bears the user's name for it.

    So what the borrowed parser knows of `nsubj` serves a scheme that calls it `subj`.
    """
    used = Counter(
        word.deprel for tree in trees for word in tree.words if word.head and word.deprel != EMPTY
    )
    old_names = borrowed.codebook.relations
    instead = _labels_instead(borrowed_steps, trees[-_MOST_TREES:])
    shared_arcs = sum(used[name] for name in set(old_names))
    # The user's scheme is clear once she has many arcs, or once most have names of her own.
    scheme_is_clear = used.total() >= _ENOUGH_ARCS or 2 * shared_arcs < used.total()
    successors = [_successor(name, used, instead[name], scheme_is_clear) for name in old_names]

    # A relation with no successor takes that of the relation that is most like it.
    names = []
    for successor, alike in zip(successors, _most_alike(borrowed), strict=True):
        candidates = (successor, *(successors[other] for other in alike), own.relations[0])
        names.append(next(name for name in candidates if name))

    def fitness(number: int) -> tuple[bool, int, int]:
        old, new = old_names[number], names[number]
        return old == new, instead[old][new], -number

    # Of the numbers that now share a name, training goes on with the one that best fits it.
    learnt = {names[number]: number for number in sorted(range(len(names)), key=fitness)}
    retired = sorted(set(range(len(names))) - set(learnt.values()))
    return borrowed.codebook.continued(own, names, retired)


def _successor(
    name: str, used: Counter[str], instead: Counter[str], scheme_is_clear: bool
) -> str | None:
    """The user's name for a borrowed relation, or None if nothing shows what it is.

    `used` counts her relations, and `instead` those that she gave where the model gives this one.
    """
    if name in used:
        return name
    universal, commonest = name.partition(":")[0], None
    if instead:
        commonest, count = instead.most_common(1)[0]
        is_subtype = commonest.partition(":")[0] == universal
        needed = _SUBTYPE_OVERRULED if is_subtype else _OVERRULED
        if count >= needed and 2 * count > instead.total():
            return commonest
    if not scheme_is_clear:
        return name
    return universal if universal in used else commonest


def _most_alike(borrowed: TreeBuilder) -> list[list[int]]:
    """For each borrowed relation, all their numbers, by how far they join the same tags."""
    # These are [pair of tags and direction, relation], without the arcs from the root.
    counts = borrowed.prior.counts[:, 1:].reshape(-1, len(borrowed.codebook.relations))
    profiles = np.sqrt(counts / np.maximum(counts.sum(axis=0), 1))
    return np.argsort(-profiles.T @ profiles, axis=1, kind="stable").tolist()


def _labels_instead(borrowed: Pipeline, trees: Sequence[Sentence]) -> dict[str, Counter[str]]:
    """For each borrowed relation, the user's labels on the arcs to which the model gives it."""
    unlabelled = [tree.copy() for tree in trees]
    for tree in unlabelled:
        for word in tree.words:
            word.deprel = EMPTY
    instead: dict[str, Counter[str]] = defaultdict(Counter)
    for tree, guess in zip(trees, borrowed.parse(unlabelled, keep_heads=True), strict=True):
        for word, guessed in zip(tree.words, guess.words, strict=True):
            if word.head and word.deprel != EMPTY:
                instead[guessed.deprel][word.deprel] += 1
    return instead
