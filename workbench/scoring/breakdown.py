"""Scores by group of words, with precision and recall (McDonald and Nivre 2007)."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass

from workbench.scoring.attachment import BOTH, HEAD, RELATION, Evaluation, percent
from workbench.scoring.groupings import Grouping


@dataclass(slots=True)
class Group:
    """The counts of one group of words. A word is right when its head and relation both are."""

    #: These count the words that the gold trees put in the group, and how many of them are right.
    gold: int = 0
    right_arcs: int = 0
    right_heads: int = 0
    right_relations: int = 0
    #: These count the words that the system's trees put in the group, and how many are right.
    system: int = 0
    system_right: int = 0

    @property
    def precision(self) -> float:
        return percent(self.system_right, self.system)

    @property
    def recall(self) -> float:
        """This is also the group's LAS."""
        return percent(self.right_arcs, self.gold)

    @property
    def uas(self) -> float:
        return percent(self.right_heads, self.gold)

    @property
    def la(self) -> float:
        return percent(self.right_relations, self.gold)

    def as_json(self) -> dict[str, float]:
        sizes = {"gold": self.gold, "system": self.system}
        rates = {"precision": self.precision, "recall": self.recall}
        return sizes | rates | {"LAS": self.recall, "UAS": self.uas, "LA": self.la} | asdict(self)


class Breakdown:
    def __init__(self, evaluation: Evaluation, grouping: Grouping) -> None:
        self.evaluation, self.grouping = evaluation, grouping
        self._gold_keys = grouping.keys(evaluation.gold)
        self._system_keys = grouping.keys(evaluation.system)
        groups: defaultdict[str, Group] = defaultdict(Group)
        for name, verdict, words in self._tally(self._gold_keys, evaluation.verdicts):
            group = groups[name]
            group.gold += words
            if verdict == BOTH:
                group.right_arcs += words
            if verdict & HEAD:
                group.right_heads += words
            if verdict & RELATION:
                group.right_relations += words
        for name, verdict, words in self._tally(self._system_keys, evaluation.system_verdicts):
            groups[name].system += words
            if verdict == BOTH:
                groups[name].system_right += words
        place = {name: number for number, name in enumerate(grouping.order)}
        names = sorted(groups, key=lambda n: (place.get(n, len(place)), -groups[n].gold, n))
        self.groups = {name: groups[name] for name in names}

    def _names(self, key: str) -> set[str]:
        return set(key.split("|")) if self.grouping.overlapping else {key}

    def _tally(self, keys: list[str], verdicts: dict[int, int]) -> list[tuple[str, int, int]]:
        counts = Counter(zip(map(keys.__getitem__, verdicts), verdicts.values(), strict=True))
        return [
            (name, verdict, words)
            for (key, verdict), words in counts.items()
            for name in self._names(key)
        ]

    @property
    def sides_differ(self) -> bool:
        """Return whether the two sides group any word differently. If not, precision is recall."""
        return self._gold_keys != self._system_keys

    def by_group(self, words: list[int]) -> defaultdict[str, list[int]]:
        """Sort some gold words into their groups."""
        found = defaultdict(list)
        for index in words:
            for name in self._names(self._gold_keys[index]):
                found[name].append(index)
        return found

    def gold_words(self, name: str) -> list[int]:
        return [i for i in self.evaluation.verdicts if name in self._names(self._gold_keys[i])]

    def system_words(self, name: str) -> list[int]:
        """Return the gold words that stand for the system's words of a group."""
        evaluation = self.evaluation
        return [
            evaluation.gold_word_at(index)
            for index in evaluation.system_verdicts
            if name in self._names(self._system_keys[index])
        ]
