"""How far two annotators agree on the same sentences."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from workbench.scoring.attachment import MEASURES, Scores, percent, score
from workbench.treebank.sentence import EMPTY, Cell, Sentence, Word


@dataclass(frozen=True)
class Agreement:
    """How far two annotators agree.

    A figure is None where it has no meaning: there is nothing to compare, or only ever one label.
    """

    sentences: int
    scores: Scores
    #: Each annotator accepted this many of the compared trees just as they were proposed.
    unchanged: tuple[int, int] = (0, 0)
    #: Both annotators accepted this many trees unchanged.
    both_unchanged: int = 0
    #: This is the LAS of the other trees, or None unless there are trees of both kinds.
    las_of_the_rest: float | None = None
    relation_kappa: float | None = None
    tag_kappa: float | None = None
    feature_kappa: float | None = None
    #: These are the percentages of words that both gave the same lemma, and the same features.
    lemmas: float | None = None
    features: float | None = None

    @property
    def is_meaningful(self) -> bool:
        """Return whether each annotator changed a tree. If not, the figures measure the model."""
        return self.sentences > max(self.unchanged)

    def as_json(self) -> dict[str, float | None]:
        figures: dict[str, float | None] = {"sentences": self.sentences, **self.scores.as_json()}
        if not self.is_meaningful:
            figures |= dict.fromkeys(MEASURES)
        return figures | {
            "relation_kappa": self.relation_kappa,
            "upos_kappa": self.tag_kappa,
            "LEMMA": self.lemmas,
            "FEATS": self.features,
            "feats_kappa": self.feature_kappa,
            "unchanged_by_first": self.unchanged[0],
            "unchanged_by_second": self.unchanged[1],
            "unchanged_by_both": self.both_unchanged,
            "LAS_of_the_rest": self.las_of_the_rest,
        }


def kappa(labels: Sequence[tuple[str, str]]) -> float | None:
    """Return cohen's (1960) kappa of pairs of labels, over the words that both have labelled."""
    labels = [pair for pair in labels if EMPTY not in pair]
    ours, theirs = Counter(a for a, _ in labels), Counter(b for _, b in labels)
    possible = len(labels) ** 2
    observed = len(labels) * sum(a == b for a, b in labels)
    by_chance = sum(times * theirs[label] for label, times in ours.items())
    return (observed - by_chance) / (possible - by_chance) if possible > by_chance else None


def agreement(
    ours: Sequence[Sentence],
    theirs: Sequence[Sentence],
    is_unchanged: Callable[[Sentence], bool] = lambda tree: False,
    unannotated: Collection[Cell] = (),
) -> Agreement:
    """Compare two versions of the same words, over the sentences that both have fully attached."""
    done = [(a, b) for a, b in zip(ours, theirs, strict=True) if None not in (*a.heads, *b.heads)]
    unchanged = [(is_unchanged(a), is_unchanged(b)) for a, b in done]
    rest = [pair for pair, flags in zip(done, unchanged, strict=True) if not all(flags)]
    counts = Agreement(
        len(done),
        _scores(done),
        unchanged=(sum(a for a, _ in unchanged), sum(b for _, b in unchanged)),
        both_unchanged=len(done) - len(rest),
    )
    if not counts.is_meaningful:
        return counts
    words = [pair for a, b in done for pair in zip(a.words, b.words, strict=True)]
    features = [] if Cell.FEATS in unannotated else _features(words)
    lemmas = [] if Cell.LEMMA in unannotated else [(a.lemma, b.lemma) for a, b in words]
    return replace(
        counts,
        las_of_the_rest=_scores(rest).las if counts.both_unchanged else None,
        relation_kappa=kappa([(a.deprel, b.deprel) for a, b in words]),
        tag_kappa=kappa([(a.upos, b.upos) for a, b in words]),
        feature_kappa=kappa(features),
        lemmas=_same([pair for pair in lemmas if EMPTY not in pair]),
        features=_same(features),
    )


def _scores(pairs: Sequence[tuple[Sentence, Sentence]]) -> Scores:
    return score([a for a, _ in pairs], [b for _, b in pairs])


def _same(labels: Sequence[tuple[str, str]]) -> float | None:
    return percent(sum(a == b for a, b in labels), len(labels)) if labels else None


def _features(words: Sequence[tuple[Word, Word]]) -> list[tuple[str, str]]:
    """Return the two annotators' features of each word, as labels for kappa.

    Having no features is a label too, unless an annotator gave none to any word.
    """
    if all(a.feats == EMPTY for a, _ in words) or all(b.feats == EMPTY for _, b in words):
        return []

    def label(word: Word) -> str:
        return "none" if word.feats == EMPTY else "|".join(sorted(word.feats.split("|")))

    return [(label(a), label(b)) for a, b in words]
