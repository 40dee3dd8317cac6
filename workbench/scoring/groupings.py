"""The ways to sort words into groups for a breakdown."""

import bisect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from workbench.errors import WorkbenchError
from workbench.scoring.attachment import Side
from workbench.treebank import tree
from workbench.treebank.sentence import EMPTY, MAX_WORDS, ROOT, Sentence

UNATTACHED = "unattached"


class Bins:
    """Ranges of whole numbers, each given by its first: (1, 2, 3, 7) is 1, 2, 3-6 and 7+."""

    def __init__(self, *starts: int) -> None:
        ranges = pairwise(starts)
        closed = [str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in ranges]
        self.names = (*closed, f"{starts[-1]}+")
        self.of = [self.names[bisect.bisect_right(starts, n) - 1] for n in range(MAX_WORDS + 1)]


ARC_LENGTHS = Bins(1, 2, 3, 7)
SENTENCE_LENGTHS = Bins(1, 6, 11, 16, 21, 31, 41)
_POSITIONS = Bins(1, 2, 3, 6, 11, 16, 21, 31)
_DEPTHS = Bins(0, 1, 2, 3, 4, 5, 6)
_BRANCHES = Bins(0, 1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Grouping:
    title: str
    #: This gives the group of every word of a side.
    keys: Callable[[Side], list[str]]
    #: This lists the groups in their natural order. If it is empty, the largest come first.
    order: Sequence[str] = ()
    #: If this is set, a key is several groups joined by "|", and its word counts in each.
    overlapping: bool = False


def _each(keys: Callable[[Sentence], list[str]]) -> Callable[[Side], list[str]]:
    return lambda side: [key for sentence in side.sentences for key in keys(sentence)]


def _column(name: str) -> Callable[[Side], list[str]]:
    return lambda side: [getattr(word, name) for word in side.words]


def _arc_length(word: int, head: int | None) -> str:
    if head is None or head == word:
        return UNATTACHED
    return "root" if head == ROOT else ARC_LENGTHS.of[abs(head - word)]


def _arc_lengths(sentence: Sentence) -> list[str]:
    return [_arc_length(word, head) for word, head in enumerate(sentence.heads, 1)]


def _direction(word: int, head: int | None) -> str:
    """Say before or after, since left and right would mislead in a right-to-left script."""
    if head is None:
        return UNATTACHED
    if head == ROOT:
        return "root"
    return "head before" if head < word else "head after"


def _directions(sentence: Sentence) -> list[str]:
    return [_direction(word, head) for word, head in enumerate(sentence.heads, 1)]


def _sentence_lengths(sentence: Sentence) -> list[str]:
    return [SENTENCE_LENGTHS.of[len(sentence.words)]] * len(sentence.words)


def _positions(sentence: Sentence) -> list[str]:
    return _POSITIONS.of[1 : len(sentence.words) + 1]


def _depths(sentence: Sentence) -> list[str]:
    return [UNATTACHED if n is None else _DEPTHS.of[n] for n in tree.depths(sentence.heads)]


def _branching(sentence: Sentence) -> list[str]:
    return [_BRANCHES.of[len(below)] for below in tree.dependents(sentence.heads)[1:]]


def _projectivity(sentence: Sentence) -> list[str]:
    crossing = tree.non_projective(sentence.heads)
    words = range(1, len(sentence.words) + 1)
    return ["non-projective" if word in crossing else "projective" for word in words]


_FIXED = {
    "deprel": Grouping("Relation", lambda side: side.relations),
    "upos": Grouping("UPOS", _column("upos")),
    "xpos": Grouping("XPOS", _column("xpos")),
    "form": Grouping("Form", _column("form")),
    "lemma": Grouping("Lemma", _column("lemma")),
    "feature": Grouping("Feature", _column("feats"), overlapping=True),
    "feats": Grouping("All features together", _column("feats")),
    "arc-length": Grouping("Arc length", _each(_arc_lengths), ("root", *ARC_LENGTHS.names)),
    "direction": Grouping("Direction", _each(_directions), ("root", "head before", "head after")),
    "sentence-length": Grouping(
        "Sentence length", _each(_sentence_lengths), SENTENCE_LENGTHS.names
    ),
    "position": Grouping("Position", _each(_positions), _POSITIONS.names),
    "depth": Grouping("Depth", _each(_depths), _DEPTHS.names),
    "branching": Grouping("Dependents", _each(_branching), _BRANCHES.names),
    "projectivity": Grouping("Projectivity", _each(_projectivity)),
}
KNOWN = "known"
TITLES = {name: each.title for name, each in _FIXED.items()} | {KNOWN: "Seen in training"}


def grouping(name: str, vocabulary: Collection[str] | None = None) -> Grouping:
    """Return the grouping named by a key of TITLES, or by `feature:Case` for one feature."""
    kind, _, feature = name.strip().partition(":")
    kind = kind.lower().replace("_", "-")
    if kind == "feature" and feature:
        return Grouping(feature, lambda side: _values(side, feature))
    if feature or kind not in TITLES:
        raise WorkbenchError(f"There is no grouping {name!r}. Choose from: {', '.join(TITLES)}.")
    if kind != KNOWN:
        return _FIXED[kind]
    if vocabulary is None:
        raise WorkbenchError("To tell known words from unknown, the training trees are needed.")
    return Grouping(
        TITLES[KNOWN],
        lambda side: ["known" if word.form in vocabulary else "unknown" for word in side.words],
        ("known", "unknown"),
    )


def _values(side: Side, feature: str) -> list[str]:
    examples = {word.feats: word for word in side.words}
    values = {
        feats: {key.lower(): value for key, value in word.features.items()}.get(feature.lower())
        for feats, word in examples.items()
    }
    return [values[word.feats] or EMPTY for word in side.words]
