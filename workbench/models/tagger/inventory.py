"""The analyses that a tagger can give, grouped by tag and laid out for the kernels.

An analysis is scored by its parts: its XPOS, each of its features, and the two columns as a whole.
So a rare analysis gains from what was learnt of the common ones that share a part with it.
"""

import functools
from collections import Counter
from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.keys import hashed, starts_of
from workbench.treebank.sentence import EMPTY, pairs

#: An analysis is a UPOS, an XPOS and FEATS.
Analysis = tuple[str, str, str]

MAX_TAGS = 250
#: To learn agreement, a template can read another word's FEATS, but only this many of the
#: commonest features.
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
        #: [tag + 1] Tag n has the analyses `bounds[n]` to `bounds[n + 1]`.
        self.bounds = np.cumsum([0, *sizes.values()])
        #: [tag] This is the number of analyses that each tag has.
        self.sizes = np.diff(self.bounds)
        #: [analysis] This is each analysis's tag.
        self.tag_of = np.repeat(np.arange(len(sizes), dtype=np.int32), self.sizes)

        of_analyses, of_tags = [], []
        for first, end in pairwise(self.bounds):
            # The tuples keep an XPOS apart from a feature that happens to be spelt the same.
            named = [
                dict.fromkeys([(xpos,), *feats.split("|"), (xpos, feats)])
                for _, xpos, feats in self.analyses[first:end]
            ]
            common = Counter(part for parts in named for part in parts).most_common(_MAX_PARTS)
            numbers = {part: number for number, (part, _) in enumerate(common)}
            for parts in named:
                of_analyses.append([numbers[part] for part in parts if part in numbers])
            of_tags.append(numbers)
        #: [analysis, any] These are each analysis's parts, numbered within its tag.
        self.parts = _padded(of_analyses)
        #: [tag] This is the number of parts that each tag has.
        self.widths = np.array([len(parts) for parts in of_tags], np.int64)

        # A feature's value is shared if several tags have it, as nouns and adjectives have Case.
        uses = Counter(part for parts in of_tags for part in parts if "=" in part)
        shared = [part for part, count in uses.most_common(_MAX_SHARED) if count > 1]
        columns = {part: column for column, part in enumerate(shared)}
        #: [tag, part] This is the number of a part among the shared ones, or ABSENT.
        self.columns = _padded([[columns.get(part, ABSENT) for part in each] for each in of_tags])
        self.shared_count = len(shared)

    @functools.cached_property
    def values(self) -> Array:
        """[analysis, 2] These numbers are equal where the XPOS is, and where the FEATS are."""
        cells = np.array([each[1:] for each in self.analyses], object)
        return np.unique(cells, return_inverse=True)[1].reshape(-1, 2)

    @functools.cached_property
    def spread(self) -> Array:
        """[analysis, 2] This share of the other tags has the same XPOS, and the same FEATS."""
        shares = []
        for values in self.values.T:
            with_tags = np.unique(values * len(self.tags) + self.tag_of)
            tag_counts = np.bincount(with_tags // len(self.tags))
            shares.append((tag_counts[values] - 1) / len(self.tags))
        return np.column_stack(shares)

    def feature_attributes(self, analyses: Array) -> dict[str, Array]:
        """Return the commonest features of `analyses` [word] as the attributes "feature#n"."""
        return {f"feature#{n}": keys[analyses] for n, keys in enumerate(self._feature_keys)}

    @functools.cached_property
    def _feature_keys(self) -> Array:
        """[feature, analysis] This is a key for the feature's value, or 0 if it has none."""
        features = self._features
        names = [name for name, _ in Counter(chain(*features)).most_common(AGREEING)]
        keys = np.zeros((AGREEING, len(features)), np.uint64)
        for row, name in zip(keys, names, strict=False):
            row[:] = hashed(f"{name}={own[name]}" if name in own else "" for own in features)
        return keys

    def starts(self, tags: Array) -> Array:
        """Return where each word's scores begin in a list of scores, and where the last ones end.

        A list of scores has one number for each analysis of the first word's tag in `tags` [word],
        then one for each analysis of the second word's tag, and so on.
        """
        return starts_of(self.sizes[tags])

    def listed(self, tags: Array) -> Array:
        """Return the analysis that each number of a list of scores belongs to."""
        starts = self.starts(tags)
        return np.arange(starts[-1]) + np.repeat(self.bounds[tags] - starts[:-1], self.sizes[tags])

    def favouring(self, tags: Array, analyses: Array, bonus: float) -> Array:
        """Return a list of scores that are 0, but for a bonus on each word's one in `analyses`.

        A word gets no bonus if that analysis is ABSENT, or belongs to another tag.
        """
        starts, firsts = self.starts(tags), self.bounds[tags]
        scores = np.zeros(starts[-1], np.float32)
        fits = (analyses >= firsts) & (analyses < self.bounds[tags + 1])
        scores[(starts[:-1] + analyses - firsts)[fits]] = bonus
        return scores

    def differences(self, xpos: str | None, feats: str | None) -> tuple[Array, Array]:
        """Compare every analysis with these two cells, where None agrees with anything.

        The results [analysis] count the cells that differ, and the features with another value.
        """
        cells = [
            (xpos not in (None, own_xpos)) + (feats not in (None, own_feats))
            for _, own_xpos, own_feats in self.analyses
        ]
        wanted = pairs(feats or EMPTY).items()
        features = [
            sum(own.get(name, value) != value for name, value in wanted) for own in self._features
        ]
        return np.array(cells), np.array(features)

    @functools.cached_property
    def _features(self) -> list[dict[str, str]]:
        return [pairs(feats) for _, _, feats in self.analyses]


def tag_attribute(numbers: Array) -> Array:
    """Turn the numbers of tags or analyses into an attribute, in which even ABSENT is not 0."""
    return (numbers + 2).astype(np.uint64)


def _tags(analyses: list[Analysis]) -> list[str]:
    """Return each analysis's tag. XPOS tags are shortened until there are few enough of them."""
    if any(upos != EMPTY for upos, _, _ in analyses):
        return [upos for upos, _, _ in analyses]
    tags = [xpos for _, xpos, _ in analyses]
    while len(set(tags)) > MAX_TAGS:
        shorter = max(map(len, tags)) - 1
        tags = [tag[:shorter] for tag in tags]
    return tags


def _padded(rows: list[list[int]]) -> Array:
    """Return the rows as a table, in which the shorter ones end with ABSENT."""
    table = np.full((len(rows), max(map(len, rows), default=0)), ABSENT, np.int32)
    for row, numbers in zip(table, rows, strict=True):
        row[: len(numbers)] = numbers
    return table
