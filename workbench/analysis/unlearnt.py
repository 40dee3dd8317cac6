"""Leaving out of a file's score the sentences that its model had learnt."""

from collections.abc import Collection, Sequence
from itertools import accumulate

from workbench.scoring.alignment import characters
from workbench.scoring.attachment import Evaluation
from workbench.treebank.gold import was_learnt
from workbench.treebank.sentence import Sentence


def without_learnt(
    evaluations: Sequence[Evaluation], wanted: Collection[int], *, keep_marked: bool = False
) -> tuple[list[Evaluation], list[int]]:
    """Leave the same gold trees out of each evaluation, and return the places of those kept too.

    A gold tree stays if its place is `wanted` and no system's tree of it is marked as learnt. Where
    the sides divide sentences differently, the whole stretch around one that goes is left out.
    With `keep_marked`, the marks are ignored.
    """
    if not evaluations:
        return [], sorted(wanted)
    gold = evaluations[0].gold.sentences
    sides = [gold, *(each.system.sentences for each in evaluations)]
    heeds_marks = not keep_marked and any(was_learnt(tree) for side in sides[1:] for tree in side)
    if len(wanted) == len(gold) and not heeds_marks:
        return list(evaluations), sorted(wanted)
    stretches = _stretches(sides)
    learnt = {
        stretch
        for side, numbers in zip(sides[1:], stretches[1:], strict=True)
        for tree, stretch in zip(side, numbers, strict=True)
        if heeds_marks and was_learnt(tree)
    }
    learnt |= {stretch for place, stretch in enumerate(stretches[0]) if place not in wanted}
    places = [[n for n, each in enumerate(side) if each not in learnt] for side in stretches]
    gold, *systems = ([side[n] for n in kept] for side, kept in zip(sides, places, strict=True))
    return [Evaluation(gold, system, evaluations[0].options) for system in systems], places[0]


def _stretches(sides: list[Sequence[Sentence]]) -> list[list[int]]:
    """Number each side's sentences by their stretch.

    A stretch ends where all sides end a sentence.
    """
    sizes = [[len(characters(tree)) for tree in side] for side in sides]
    if len(set(map(sum, sizes))) > 1:
        # The sides have the same words but spell different texts, as when one file has no multiword
        # tokens. So their sentences are measured in words.
        sizes = [[len(tree.words) for tree in side] for side in sides]
    starts = [[0, *accumulate(side)][:-1] for side in sizes]
    shared = set.intersection(*map(set, starts))
    return [list(accumulate(int(start in shared) for start in side)) for side in starts]
