"""This module has UD's rules on the sizes of train, dev and test, and finds a split to fit."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.project.entry import Split
from workbench.wording import counted

SETS = (Split.TRAIN, Split.DEV, Split.TEST)
_FEWEST_SENTENCES, _FEWEST_WORDS = 20, 100
#: In a treebank of more words than the first number, the set needs as many as the second.
#: Dev needs only a tenth of the words outside test, where that is fewer.
_NEEDS = {Split.TEST: (10_000, 10_000), Split.TRAIN: (20_000, 10_000), Split.DEV: (30_000, 9_000)}
#: UD lets a set be smaller in these treebanks, which are given as patterns for their names after
#: `UD_`.
_EXEMPT = {
    Split.TRAIN: (
        ".+-(PUD|PUDLUW|ParTUT) Akkadian-RIAO French-FQB German-LIT Old_East_Slavic-Birchbark"
    ),
    Split.DEV: ".+-(PUD|PUDLUW|ParTUT) English-Atis German-LIT Turkish-(Atis|Penn)",
    Split.TEST: (
        ".+-ParTUT Armenian-ArmTDP English-(Atis|ESL|ESLSpok|GUMReddit) Faroese-FarPaHC"
        " French-(ParisStories|Rhapsodie|Spoken) Hebrew-IAHLTknesset Hindi_English-HIENCS"
        " Italian-TWITTIRO Maghrebi_Arabic_French-Arabizi Pomak-Philotis Sanskrit-Vedic"
        " Scottish_Gaelic-ARCOSG Thai-TUD Turkish-(Atis|FrameNet|Penn)"
    ),
}
_TRIES = 50


def too_small(sentences: int, words: int) -> list[str]:
    if sentences >= _FEWEST_SENTENCES and words >= _FEWEST_WORDS:
        return []
    return [
        f"UD needs {_FEWEST_SENTENCES} sentences and {_FEWEST_WORDS} words. "
        f"This has {counted(sentences)} and {counted(words, 'word')}."
    ]


@dataclass(frozen=True)
class SizeRules:
    """These are the size rules for one treebank, whose `exempt` sets may be of any size."""

    exempt: frozenset[Split] = field(default_factory=frozenset)

    @classmethod
    def of(cls, repository: str) -> "SizeRules":
        """Return the rules for a treebank with a name such as UD_Turkish-PUD."""
        exempt = (
            split
            for split, patterns in _EXEMPT.items()
            if any(re.fullmatch(f"UD_{each}", repository) for each in patterns.split())
        )
        return cls(frozenset(exempt))

    def least(self, words: Mapping[Split, int]) -> dict[Split, int]:
        """Return the fewest words that each set may have, when the sets have these `words`."""
        total = sum(words.values())
        least = {
            split: needed
            for split, (above, needed) in _NEEDS.items()
            if total > above and split not in self.exempt
        }
        if Split.DEV in least:
            tenth = (total - words.get(Split.TEST, 0) + 5) // 10
            least[Split.DEV] = min(least[Split.DEV], tenth)
        return least

    def allows_all_as_test(self, words: Mapping[Split, int]) -> bool:
        return not any(self.faults({Split.TEST: sum(words.values())}))

    def faults(self, words: Mapping[Split, int]) -> Iterator[str]:
        """Give what is wrong with sets that have these numbers of words."""
        if not words.get(Split.TEST):
            yield "UD needs a test set."
        if words.get(Split.DEV) and not words.get(Split.TRAIN):
            yield "UD allows a dev set only beside a train set."
        for split, least in self.least(words).items():
            if words.get(split, 0) < least:
                yield (
                    f"With {sum(words.values()):,} words in all, UD needs {least:,} in {split}, "
                    f"which has {words.get(split, 0):,}."
                )

    def meet(
        self, words: Sequence[int], homes: Sequence[Split], fixed: Mapping[Split, int]
    ) -> list[Split] | None:
        """Return a set for each group of trees so that the rules are met, or None if none is found.

        `words` has each group's size. A group stays in its home unless a set that is short needs
        it. `fixed` has the words in each set that cannot move.
        """
        for placed in (list(homes), [Split.TEST] * len(words)):
            totals = _totals(words, placed, fixed)
            if not any(self.faults(totals)):
                return placed
            if not self.allows_all_as_test(totals):
                break
        # The first try moves held-out groups before those of train, which a model may have learnt,
        # and takes neighbours from the end. Later tries are shuffled.
        order = sorted(range(len(words)), key=lambda group: (homes[group] == Split.TRAIN, -group))
        chance = random.Random(0)
        for attempt in range(_TRIES):
            placed = list(homes) if attempt < _TRIES // 2 else [Split.TRAIN] * len(words)
            totals = _totals(words, placed, fixed)
            for split in _NEEDS:
                for group in order:
                    least, donor = {Split.TEST: 1} | self.least(totals), placed[group]
                    if totals[split] >= least.get(split, 0):
                        break
                    if words[group] <= totals[donor] - least.get(donor, 0):
                        totals[donor] -= words[group]
                        totals[split] += words[group]
                        placed[group] = split
            if not any(self.faults(totals)):
                return placed
            chance.shuffle(order)
        return None


def _totals(
    words: Sequence[int], sets: Sequence[Split], fixed: Mapping[Split, int]
) -> Counter[Split]:
    totals = Counter(fixed)
    for count, split in zip(words, sets, strict=True):
        totals[split] += count
    return totals
