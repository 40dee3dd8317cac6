"""The sentences behind a bar of a chart or a cell of a table."""

from collections import defaultdict
from dataclasses import dataclass

from workbench.scoring.attachment import BOTH, Evaluation


@dataclass(frozen=True)
class Case:
    """A gold sentence, by its number, with the IDs of its chosen words and of the wrong ones."""

    number: int
    words: list[int]
    wrong: list[int]

    @property
    def first(self) -> int:
        return (self.wrong or self.words)[0]


@dataclass(frozen=True)
class ChosenWords:
    """Some gold words, and the evaluation whose trees show what became of them."""

    title: str
    evaluation: Evaluation
    words: list[int]

    def cases(self) -> list[Case]:
        """Return the sentences, with those that have most wrong words first, then the shortest."""
        gold, verdicts = self.evaluation.gold, self.evaluation.verdicts
        found: defaultdict[int, list[tuple[int, bool]]] = defaultdict(list)
        for index in sorted(set(self.words)):
            number, word = gold.place(index)
            found[number].append((word, verdicts.get(index) != BOTH))
        cases = [
            Case(number, [word for word, _ in words], [word for word, wrong in words if wrong])
            for number, words in found.items()
        ]
        return sorted(cases, key=lambda c: (-len(c.wrong), len(gold.sentences[c.number].words)))
