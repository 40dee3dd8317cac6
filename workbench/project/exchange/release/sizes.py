"""UD's rules on the sizes of train, dev and test, and a split that meets them."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from workbench.project.entry import Split
from workbench.wording import counted

SETS = (Split.TRAIN, Split.DEV, Split.TEST)
_FEWEST_SENTENCES, _FEWEST_WORDS = 20, 100
#: In a treebank of more words than the first number, the set needs as many as the second.
_NEEDS = {Split.TEST: (10_000, 10_000), Split.TRAIN: (20_000, 10_000), Split.DEV: (30_000, 5_000)}
_TRIES = 50


def too_small(sentences: int, words: int) -> list[str]:
    if sentences >= _FEWEST_SENTENCES and words >= _FEWEST_WORDS:
        return []
    return [
        f"UD needs {_FEWEST_SENTENCES} sentences and {_FEWEST_WORDS} words. "
        f"This has {counted(sentences)} and {counted(words, 'word')}."
    ]


def faults(words: Mapping[Split, int]) -> Iterator[str]:
    """What is wrong with sets of so many words."""
    total = sum(words.values())
    if not words.get(Split.TEST):
        yield "UD needs a test set."
    if words.get(Split.DEV) and not words.get(Split.TRAIN):
        yield "UD allows a dev set only beside a train set."
    for split, least in _least(total).items():
        if words.get(split, 0) < least:
            yield (
                f"With {total:,} words in all, UD needs {least:,} in {split}, "
                f"which has {words.get(split, 0):,}."
            )


def _least(total: int) -> dict[Split, int]:
    return {split: least for split, (above, least) in _NEEDS.items() if total > above}


def meet_rules(words: Sequence[int], homes: Sequence[Split]) -> list[Split] | None:
    """A set for each group of so many `words`: its home, unless a set that is short needs it."""
    if not any(faults(_totals(words, homes))):
        return list(homes)
    least = _least(sum(words))
    if Split.TRAIN not in least:
        return [Split.TEST] * len(words)
    # Dev before train, since no model has learnt it, and runs of neighbours before a scatter.
    order = sorted(range(len(words)), key=lambda group: (homes[group] == Split.TRAIN, -group))
    chance = random.Random(0)
    for attempt in range(_TRIES):
        placed = list(homes) if attempt < _TRIES // 2 else [Split.TRAIN] * len(words)
        totals = _totals(words, placed)
        for split in least:
            for group in order:
                donor = placed[group]
                spare = totals[donor] - least.get(donor, 0)
                if totals[split] < least[split] and words[group] <= spare:
                    totals[donor] -= words[group]
                    totals[split] += words[group]
                    placed[group] = split
        if not any(faults(totals)):
            return placed
        chance.shuffle(order)
    return None


def _totals(words: Sequence[int], sets: Sequence[Split]) -> Counter[Split]:
    totals: Counter[Split] = Counter()
    for count, split in zip(words, sets, strict=True):
        totals[split] += count
    return totals
