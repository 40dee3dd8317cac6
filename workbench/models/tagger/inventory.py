"""The analyses that a tagger can give, grouped by tag and laid out for the kernels."""

import functools
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.keys import hashed
from workbench.treebank.sentence import EMPTY, pairs

#: UPOS, XPOS and FEATS.
Analysis = tuple[str, str, str]

MAX_TAGS = 250
#: How many features of other words a word's own may be made to agree with.
AGREEING = 5
_MAX_PARTS = 96
_MAX_SHARED = 128


class Inventory:
    """The tag of an analysis is its UPOS or, in a treebank without any, the start of its XPOS."""

    def __init__(self, analyses: Iterable[Analysis]) -> None:
        self.analyses = sorted(analyses)
        self.numbers = {analysis: number for number, analysis in enumerate(self.analyses)}
        sizes = Counter(_tags(self.analyses))
        self.tags = {tag: number for number, tag in enumerate(sizes)}
        #: Where each tag's analyses begin, and each analysis's tag.
        self.bounds = np.cumsum([0, *sizes.values()])
        self.tag_of = np.repeat(np.arange(len(sizes), dtype=np.int32), np.diff(self.bounds))
        numbered, of_tags = [], []
        for first, end in zip(self.bounds, self.bounds[1:], strict=False):
            named = [
                dict.fromkeys([(xpos,), *feats.split("|"), (xpos, feats)])
                for _, xpos, feats in self.analyses[first:end]
            ]
            common = Counter(part for parts in named for part in parts).most_common(_MAX_PARTS)
            numbers = {part: number for number, (part, _) in enumerate(common)}
            numbered += [[numbers[part] for part in parts if part in numbers] for parts in named]
            of_tags.append(numbers)
        #: Each analysis's parts, numbered within its tag, and how many parts each tag has.
        self.parts = _padded(numbered)
        self.widths = np.array([len(parts) for parts in of_tags], np.int64)
        uses = Counter(part for parts in of_tags for part in parts if "=" in part)
        shared = [part for part, count in uses.most_common(_MAX_SHARED) if count > 1]
        columns = {part: column for column, part in enumerate(shared)}
        #: [tag, part] the number of a feature's value among those that several tags have.
        self.columns = _padded([[columns.get(part, ABSENT) for part in each] for each in of_tags])
        self.shared = len(shared)

    @functools.cached_property
    def values(self) -> Array:
        """[analysis, column] numbers that are equal where the XPOS, or the FEATS, is."""
        cells = np.array([each[1:] for each in self.analyses], object)
        return np.unique(cells, return_inverse=True)[1].reshape(-1, 2)

    @functools.cached_property
    def spread(self) -> Array:
        """[analysis, column] the share of the other tags that also have its XPOS, or its FEATS."""
        shares = []
        for values in self.values.T:
            pairs = np.unique(values * len(self.tags) + self.tag_of)
            shares.append((np.bincount(pairs // len(self.tags))[values] - 1) / len(self.tags))
        return np.column_stack(shares)

    @functools.cached_property
    def feature_keys(self) -> Array:
        """[feature, analysis] a key for the value of each of the commonest features, or 0."""
        features = self._features
        names = [name for name, _ in Counter(chain(*features)).most_common(AGREEING)]
        keys = np.zeros((AGREEING, len(features)), np.uint64)
        for row, name in zip(keys, names, strict=False):
            row[:] = hashed(f"{name}={own[name]}" if name in own else "" for own in features)
        return keys

    def starts(self, tags: Array) -> Array:
        """Where each tag's analyses begin, and the last end, if they are laid end to end."""
        return np.concatenate([[0], np.cumsum(np.diff(self.bounds)[tags])])

    def differences(self, xpos: str | None, feats: str | None) -> tuple[Array, Array]:
        """For each analysis: how many of these cells it lacks, and how many features it
        contradicts. None is any value."""
        cells = [
            (xpos not in (None, own[1])) + (feats not in (None, own[2])) for own in self.analyses
        ]
        wanted = pairs(feats or EMPTY).items()
        features = [
            sum(own.get(name, value) != value for name, value in wanted) for own in self._features
        ]
        return np.array(cells), np.array(features)

    @functools.cached_property
    def _features(self) -> list[dict[str, str]]:
        return [pairs(feats) for _, _, feats in self.analyses]


def _tags(analyses: list[Analysis]) -> list[str]:
    if any(upos != EMPTY for upos, _, _ in analyses):
        return [upos for upos, _, _ in analyses]
    tags = [xpos for _, xpos, _ in analyses]
    while len(set(tags)) > MAX_TAGS:
        shorter = max(map(len, tags)) - 1
        tags = [tag[:shorter] for tag in tags]
    return tags


def _padded(rows: list[list[int]]) -> Array:
    table = np.full((len(rows), max(map(len, rows), default=0)), ABSENT, np.int32)
    for row, numbers in zip(table, rows, strict=True):
        row[: len(numbers)] = numbers
    return table
