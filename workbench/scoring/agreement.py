"""How far two annotators agree on the same sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.scoring.attachment import Scores, score
from workbench.treebank.sentence import EMPTY, Sentence


@dataclass(frozen=True)
class Agreement:
    """A kappa is None where it has no meaning: no labels to compare, or only ever one."""

    sentences: int
    scores: Scores
    relation_kappa: float | None
    tag_kappa: float | None

    def as_json(self) -> dict[str, float | None]:
        return {
            "sentences": self.sentences,
            **self.scores.as_json(),
            "relation_kappa": self.relation_kappa,
            "upos_kappa": self.tag_kappa,
        }


def kappa(labels: Sequence[tuple[str, str]]) -> float | None:
    """Cohen's (1960) kappa of pairs of labels, over the words that both have labelled."""
    labels = [pair for pair in labels if EMPTY not in pair]
    ours, theirs = Counter(a for a, _ in labels), Counter(b for _, b in labels)
    possible = len(labels) ** 2
    observed = len(labels) * sum(a == b for a, b in labels)
    by_chance = sum(times * theirs[label] for label, times in ours.items())
    return (observed - by_chance) / (possible - by_chance) if possible > by_chance else None


def agreement(ours: Sequence[Sentence], theirs: Sequence[Sentence]) -> Agreement:
    """Of two versions of the same words, over the sentences that both have attached in full."""
    done = [(a, b) for a, b in zip(ours, theirs, strict=True) if None not in (*a.heads, *b.heads)]
    words = [pair for a, b in done for pair in zip(a.words, b.words, strict=True)]
    return Agreement(
        len(done),
        score([a for a, _ in done], [b for _, b in done]),
        kappa([(a.deprel, b.deprel) for a, b in words]),
        kappa([(a.upos, b.upos) for a, b in words]),
    )
