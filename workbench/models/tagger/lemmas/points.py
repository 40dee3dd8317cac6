"""Adds vowel points, for treebanks whose lemmas have them where the text has none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, stored_texts
from workbench.models.kernels.tagging import ABSENT, OUTSIDE
from workbench.models.spelling import POINTS, unpointed
from workbench.models.tagger.crf import Crf, Schedule
from workbench.models.tagger.keys import Templates, hashed, shifted, starts_of
from workbench.progress import SILENT

#: This matches a letter and the points that follow it.
_POINTED = re.compile(f"(.)([{POINTS}]*)", re.DOTALL)
_EPOCHS = 8
#: Only so many of the commonest combinations of points are learnt.
_MAX_LABELS = 24
_TELLING_LETTERS = 5
#: The attributes that these join are made by `_features`.
_TEMPLATES = [
    *("letter", "letter@1", "letter@-1", "letter letter@1", "letter letter@-1", "left upos"),
    *("letter@-1 letter letter@1", "kind@-1 kind kind@1 kind@2", "kind kind@1 left"),
    *("place pattern", "place pattern upos", "left ending upos", "place beginning upos"),
    *("place form_pattern", "place length upos", "place length first upos", "left ending"),
    *("place beginning", "place start", "place form_pattern upos"),
]


class Unpointed(NamedTuple):
    """A lemma without its points, with the UPOS and the form of its word."""

    lemma: str
    upos: str
    form: str


@dataclass(frozen=True, kw_only=True)
class Pointer:
    """A CRF that labels each letter with the points after it."""

    #: These are the combinations of points that can follow a letter.
    labels: list[str]
    #: These letters say most about the points. A word's pattern keeps them, and has C for others.
    telling: str
    templates: Templates
    crf: Crf

    @classmethod
    def fit(cls, lemmas: Sequence[Unpointed], *, pointed: Sequence[str], seed: int) -> Self:
        """`pointed` has each of the lemmas with its points."""
        split = [pair for lemma in pointed for pair in _POINTED.findall(lemma.lstrip(POINTS))]
        counts = Counter(points for _, points in split)
        labels = [points for points, _ in counts.most_common(_MAX_LABELS)]
        numbers = {points: number for number, points in enumerate(labels)}
        gold = np.array([numbers.get(points, ABSENT) for _, points in split], np.int32)
        telling, templates = _telling(split), Templates(_TEMPLATES)
        keys, starts = _features(lemmas, telling, templates)
        crf = Crf.fit(
            [keys],
            starts=starts,
            labels=gold,
            label_count=len(labels),
            importance=np.ones(len(lemmas), np.float32),
            schedule=Schedule(epochs=_EPOCHS),
            seed=seed,
            progress=SILENT,
        )
        return cls(labels=labels, telling=telling, templates=templates, crf=crf)

    def point(self, lemmas: Sequence[Unpointed]) -> list[tuple[str, float]]:
        """Return each lemma with its points, and their probability."""
        keys, starts = _features(lemmas, self.telling, self.templates)
        nothing_given = np.full(len(keys), ABSENT, np.int32)
        marginals = self.crf.marginals(self.crf.scores([keys]), starts=starts, given=nothing_given)
        points = iter(marginals.argmax(axis=1).tolist())
        sure = np.multiply.reduceat(marginals.max(axis=1), starts[:-1]).tolist()
        spelt = ["".join([c + self.labels[next(points)] for c in lemma]) for lemma, _, _ in lemmas]
        return list(zip(spelt, sure, strict=True))

    def state(self) -> State:
        own = {"labels": self.labels, "telling": self.telling, "templates": self.templates.written}
        return own | self.crf.state()

    @classmethod
    def restore(cls, state: State) -> Self:
        labels = stored_texts(state, "labels")
        return cls(
            labels=labels,
            telling=str(state["telling"]),
            templates=Templates.restore(state, "templates"),
            crf=Crf.restore(state, len(labels)),
        )


def _telling(split: list[tuple[str, str]]) -> str:
    """Return the letters with most mutual information about the points on either side of them.

    `split` has every letter of the lemmas with the points that follow it.
    """
    written, after = [letter for letter, _ in split], [points for _, points in split]
    around = list(pairwise(["", *after]))
    letters, sides = Counter(written), Counter(around)
    information: dict[str, float] = dict.fromkeys(letters, 0)
    for (letter, side), n in Counter(zip(written, around, strict=True)).items():
        information[letter] += n * np.log(n * len(split) / letters[letter] / sides[side])
    return "".join(sorted(information, key=information.__getitem__)[-_TELLING_LETTERS:])


def _features(
    lemmas: Sequence[Unpointed], telling: str, templates: Templates
) -> tuple[Array, Array]:
    """Return the keys [letter, template], and where the letters of each lemma begin."""
    other = re.compile(f"[^{re.escape(telling)}]")
    patterns = [other.sub("C", lemma) for lemma, _, _ in lemmas]
    lengths = np.array([len(pattern) for pattern in patterns], np.int64)
    starts = starts_of(lengths)
    # [letter] These count the letters before it in its lemma, and those from it to the end.
    place = np.arange(starts[-1]) - np.repeat(starts[:-1], lengths)
    left = np.repeat(lengths, lengths) - place
    of_lemmas = {
        "pattern": hashed(patterns),
        "form_pattern": hashed(other.sub("C", unpointed(form)) for _, _, form in lemmas),
        "upos": hashed(upos for _, upos, _ in lemmas),
        "first": hashed(lemma[:1] for lemma, _, _ in lemmas),
        "start": hashed(lemma[:3] for lemma, _, _ in lemmas),
        "length": lengths,
    }
    found = {
        **{name: np.repeat(values, lengths) for name, values in of_lemmas.items()},
        "letter": np.array([ord(c) for lemma, _, _ in lemmas for c in lemma], np.uint64),
        "kind": np.array([ord(c) for pattern in patterns for c in pattern], np.uint64),
        "beginning": hashed(each[: n + 2] for each in patterns for n in range(len(each))),
        "ending": hashed(each[n:] for each in patterns for n in range(len(each))),
        "place": place + 1,
        "left": left,
    }

    def read(name: str) -> Array:
        attribute, _, offset = name.partition("@")
        if not offset:
            return found[name]
        inside = (place + int(offset) >= 0) & (int(offset) < left)
        return np.where(inside, shifted(found[attribute], int(offset)), OUTSIDE)

    return templates.keys(read, len(place)), starts
