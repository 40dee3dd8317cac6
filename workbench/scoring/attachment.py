"""Attachment scores: a verdict on every word, and the counts that give LAS, UAS and LA."""

import bisect
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property
from itertools import accumulate

from workbench.scoring.alignment import UNALIGNED, align
from workbench.treebank.sentence import ROOT, Cell, Sentence, Word

MEASURES = ("LAS", "UAS", "LA")

#: These stand in `Side.heads` for a word whose head is the root, or that has no head.
AT_ROOT, UNATTACHED = -2, -3

#: A word's verdict has one bit for each thing that is right about it, and is 0 if neither is.
HEAD, RELATION = 1, 2
BOTH = HEAD | RELATION


@dataclass(frozen=True, slots=True)
class Conventions:
    """Whether punctuation is scored, and whether `nmod:poss` differs from `nmod`."""

    punctuation: bool = True
    subtypes: bool = True
    #: A difference in one of these columns does not make a word one to fix.
    unannotated: frozenset[Cell] = frozenset()

    def ignoring(self, columns: Iterable[Cell]) -> "Conventions":
        return replace(self, unannotated=self.unannotated.union(columns))

    def counts(self, word: Word) -> bool:
        return self.punctuation or not (word.upos == "PUNCT" or word.deprel == "punct")


STANDARD = Conventions()


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(frozen=True, slots=True)
class Scores:
    """Counts of words. Where the two sides are tokenised differently, the rates are F1."""

    words: int = 0
    system_words: int = 0
    right_arcs: int = 0
    right_heads: int = 0
    right_relations: int = 0

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def _rate(self, right: int) -> float:
        return percent(2 * right, self.words + self.system_words)

    @property
    def las(self) -> float:
        return self._rate(self.right_arcs)

    @property
    def uas(self) -> float:
        return self._rate(self.right_heads)

    @property
    def la(self) -> float:
        return self._rate(self.right_relations)

    def as_json(self) -> dict[str, float]:
        return {"LAS": self.las, "UAS": self.uas, "LA": self.la} | asdict(self)


class Side:
    """The gold trees or a system's trees, as one list of words.

    A word is known by its index in that list, so that texts whose sentences are divided differently
    can be compared. `starts` has the index at which each sentence begins, and `heads` the index of
    each word's head.
    """

    def __init__(self, sentences: Sequence[Sentence], options: Conventions = STANDARD) -> None:
        self.sentences = sentences
        self.words = [word for sentence in sentences for word in sentence.words]
        self.starts = [0, *accumulate(len(sentence.words) for sentence in sentences)]
        self.heads: list[int] = []
        for start, sentence in zip(self.starts, sentences, strict=False):
            for word in sentence.words:
                if word.head is None:
                    self.heads.append(UNATTACHED)
                elif word.head == ROOT:
                    self.heads.append(AT_ROOT)
                else:
                    self.heads.append(start + word.head - 1)
        self.relations = [
            word.deprel if options.subtypes else word.deprel.partition(":")[0]
            for word in self.words
        ]

    def place(self, index: int) -> tuple[int, int]:
        """Return the number of a word's sentence, from 0, and the word's ID in it."""
        number = bisect.bisect_right(self.starts, index) - 1
        return number, index - self.starts[number] + 1


class Evaluation:
    """A system's trees judged against gold ones. Gold words without a head are not scored.

    `verdicts` and `system_verdicts` hold the scored words of each side, by index.
    """

    def __init__(
        self, gold: Sequence[Sentence], system: Sequence[Sentence], options: Conventions = STANDARD
    ) -> None:
        self.options = options
        self.gold, self.system = Side(gold, options), Side(system, options)
        self.partners = align(gold, system)
        self.verdicts = {
            index: self._verdict(index)
            for index, word in enumerate(self.gold.words)
            if word.head is not None and options.counts(word)
        }
        self.system_verdicts = {self.partners[i]: verdict for i, verdict in self.verdicts.items()}
        self.system_verdicts.pop(UNALIGNED, None)
        unaligned = sorted(set(range(len(self.system.words))).difference(self.partners))
        self.system_verdicts |= {i: 0 for i in unaligned if options.counts(self.system.words[i])}

    def _verdict(self, index: int) -> int:
        partner = self.partners[index]
        if partner == UNALIGNED:
            return 0
        head, relation = self.gold.heads[index], self.gold.relations[index]
        wanted = self.partners[head] if head >= 0 else head
        verdict = 0
        if wanted == self.system.heads[partner]:
            verdict |= HEAD
        if relation == self.system.relations[partner]:
            verdict |= RELATION
        return verdict

    @property
    def scores(self) -> Scores:
        verdicts = list(self.verdicts.values())
        both = verdicts.count(BOTH)
        heads, relations = both + verdicts.count(HEAD), both + verdicts.count(RELATION)
        return Scores(
            words=len(verdicts),
            system_words=len(self.system_verdicts),
            right_arcs=both,
            right_heads=heads,
            right_relations=relations,
        )

    @cached_property
    def _aligned(self) -> list[int]:
        return [index for index, partner in enumerate(self.partners) if partner != UNALIGNED]

    def gold_word_at(self, system_index: int) -> int:
        """Return a system word's gold partner or, without one, the gold word near its place."""
        before = bisect.bisect_right(self._aligned, system_index, key=self.partners.__getitem__)
        if not before:
            return 0
        index = self._aligned[before - 1]
        if self.partners[index] == system_index:
            return index
        return min(index + 1, len(self.partners) - 1)

    def system_sentence(self, number: int) -> Sentence:
        """Return the system's sentence that covers the start of gold sentence `number`."""
        later = (self.partners[i] for i in range(self.gold.starts[number], len(self.partners)))
        partner = next((p for p in later if p != UNALIGNED), len(self.system.words) - 1)
        return self.system.sentences[self.system.place(partner)[0]]


def score(
    gold: Sequence[Sentence], system: Sequence[Sentence], options: Conventions = STANDARD
) -> Scores:
    return Evaluation(gold, system, options).scores
