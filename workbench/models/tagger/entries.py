"""The entries of the user's dictionary, fitted to the analyses that a tagger knows.

An entry may name a tag or a feature that the tagger never saw. So it does not rule analyses out,
but penalises each by its distance from the entry. The tagger chooses in context, and the entry is
then written over its choice.
"""

import functools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tagger.inventory import Analysis, Inventory
from workbench.treebank.knowledge.dictionary import (
    Alternatives,
    features_of,
    with_features,
    without_typo_marks,
)
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.sentence import EMPTY

#: This is the penalty for an analysis whose tag the entry does not allow.
_OTHER_TAG = 100
#: If the entry's tag is new to the tagger, every analysis may stand for it at this cost.
_NEW_TAG = 3
#: This is the penalty for each feature in which an analysis differs from the entry.
_OTHER_FEATURE = 4
#: This is added if no analysis has just the entry's features, so that the nearest stand for it.
_NEW_FEATURES = 1
_REMEMBERED = 1 << 12


class Demand(NamedTuple):
    """What an entry asks of an analysis. Many entries ask the same."""

    upos: str
    feats: str
    #: This is true if the word has these features and no others.
    is_whole: bool


class EntryFit(NamedTuple):
    """How well each analysis goes with a word's alternatives."""

    #: [analysis] This is the penalty under the nearest of the alternatives.
    penalties: Array
    #: [analysis] This is the number of that alternative.
    nearest: Array


class BoundAnalysis(NamedTuple):
    """An analysis that has been made to agree with the dictionary."""

    analysis: Analysis
    #: These are the lemmas that it may have. If there are none, the lemmatiser decides.
    lemmas: tuple[str, ...]
    #: This is true if the dictionary allows no other features with this tag.
    has_sure_feats: bool


class EntryFitter:
    """Compares entries with the analyses of one inventory, and remembers the results."""

    def __init__(self, inventory: Inventory, first_lead: float = 0.0) -> None:
        """`first_lead` is a penalty for all of a word's alternatives but the first."""
        self._inventory, self._first_lead = inventory, first_lead
        features = [features_of(feats) for _, _, feats in inventory.analyses]
        self._sizes = np.array([len(each) for each in features])
        #: For each feature's name, these are its values [analysis], which are "" where it has none.
        self._values = {
            name: np.array([each.get(name, "") for each in features])
            for name in {name for each in features for name in each}
        }
        #: For each UPOS, these are the names of the features of each of its analyses.
        self._names: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
        for (upos, _, _), each in zip(inventory.analyses, features, strict=True):
            self._names[upos].append(frozenset(each))
        self._is_whole = functools.lru_cache(_REMEMBERED)(self._names_all_features)
        self._penalties = functools.lru_cache(_REMEMBERED)(self._penalties_for)
        self.fit = functools.lru_cache(_REMEMBERED)(self._fit)
        self.demands = functools.lru_cache(4 * _REMEMBERED)(self._demands)
        self.bound = functools.lru_cache(4 * _REMEMBERED)(self._bound)

    def demand(self, entry: DictionaryEntry) -> Demand:
        feats = without_typo_marks(entry.feats)
        is_whole = feats == EMPTY or bool(
            entry.form and entry.upos and feats and self._is_whole(entry.upos, feats)
        )
        return Demand(entry.upos, feats, is_whole)

    def _demands(self, alternatives: Alternatives) -> tuple[Demand, ...]:
        return tuple(map(self.demand, alternatives))

    def _names_all_features(self, upos: str, feats: str) -> bool:
        """Say whether a form's features are all that it has, as far as the known analyses show.

        "Gender=Fem" is not, if nouns also have Case and Number. The model then adds those.
        """
        names = features_of(feats).keys()
        sizes = sorted(len(each) for each in self._names.get(upos, ()) if names <= each)
        if not sizes or sizes[0] == len(names):
            return True
        return 3 * len(names) > 2 * sizes[len(sizes) // 2]

    def _penalties_for(self, demand: Demand) -> Array:
        inventory, wanted = self._inventory, features_of(demand.feats)
        distances = np.full(len(inventory.analyses), len(wanted), np.float32)
        others = self._sizes.copy()
        for name, value in wanted.items():
            if name in self._values:
                distances -= self._values[name] == value
                others -= self._values[name] != ""
        if demand.is_whole:
            distances += others
        if demand.upos and demand.upos not in inventory.tags:
            return np.full(len(distances), _NEW_TAG, np.float32)
        has_tag = np.ones(len(distances), bool)
        if demand.upos:
            has_tag = inventory.tag_of == inventory.tags[demand.upos]
        least = distances[has_tag].min()
        penalties = _OTHER_FEATURE * (distances - least) + _NEW_FEATURES * min(least, 1)
        return np.where(has_tag, penalties, _OTHER_TAG).astype(np.float32)

    def _fit(self, demands: tuple[Demand, ...]) -> EntryFit:
        table = np.array([self._penalties(demand) for demand in demands])
        table[1:] += self._first_lead
        return EntryFit(table.min(axis=0), table.argmin(axis=0).astype(np.int32))

    def _bound(self, alternatives: Alternatives, number: int, analysis: Analysis) -> BoundAnalysis:
        """Return the `analysis`, whose place in the inventory is `number`, as the entries allow."""
        demands = self.demands(alternatives)
        demand = demands[self.fit(demands).nearest[number]]
        upos, xpos, feats = analysis
        if demand.upos and demand.upos != upos:
            # The XPOS and the features belonged to another tag, unless the trees have no UPOS.
            if upos != EMPTY:
                xpos = feats = EMPTY
            upos = demand.upos
        feats = with_features(EMPTY if demand.is_whole else feats, demand.feats)
        lemmas = [
            entry.lemma for entry, own in zip(alternatives, demands, strict=True) if own == demand
        ]
        rivals = {each for each in demands if each.upos in ("", upos)}
        return BoundAnalysis(
            analysis=(upos, xpos, feats),
            lemmas=tuple(dict.fromkeys(lemmas)) if all(lemmas) else (),
            has_sure_feats=demand.is_whole and len(rivals) == 1,
        )
