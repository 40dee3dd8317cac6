"""What the grid of features holds: its columns, each value's key, and the cells in doubt."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.morphology.ranking import models_analyses
from workbench.annotation.morphology.usage import usage_of
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.doubt import DOUBTFUL, doubtful_cells
from workbench.treebank.edits.values import items
from workbench.treebank.knowledge.dictionary import differing_features, features_of
from workbench.treebank.sentence import Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

#: This preference maps each value, such as "Case=Nom", to its key. A capital stands for Shift.
_KEYS = "feature-keys"
#: These keys are kept for the values that most languages have, however late they are first used.
_RESERVED = {
    "Number=Sing": "s",
    "Number=Plur": "p",
    "Gender=Masc": "m",
    "Gender=Fem": "f",
    "Case=Nom": "n",
    "Case=Acc": "a",
    "Person=1": "1",
    "Person=2": "2",
    "Person=3": "3",
}
_POSSIBLE_KEYS = ascii_lowercase + digits + ascii_uppercase


class FeatureChange(NamedTuple):
    name: str
    #: None clears the feature.
    value: str | None


class FeatureKeys(NamedTuple):
    #: This maps each value in use to its key, or to "" if the keys ran out.
    keys: dict[str, str]
    #: These are the values that each UPOS has had.
    usual: dict[str, set[str]]

    @property
    def names(self) -> list[str]:
        """These are the features in use, in the order of FEATS."""
        return sorted({feature.partition("=")[0] for feature in self.keys}, key=str.lower)

    def feature_of(self, key: str) -> str | None:
        return next((feature for feature, own in self.keys.items() if key and own == key), None)


def feature_keys(project: Project, own_id: int, sentence: Sentence) -> FeatureKeys:
    """Return the values of this sentence and of the project's trees. None ever changes its key."""
    counts: Counter[str] = Counter()
    usual: dict[str, set[str]] = {row.upos: set() for row in sentence.words}
    with usage_of(project, project.knowledge.current(), own_id) as usage:
        for trees in usage:
            counts.update({"=".join(pair): times for pair, times in trees.features[""].items()})
            for upos, seen in usual.items():
                seen.update(map("=".join, trees.features[upos]))
    for row in sentence.words:
        present = list(map("=".join, features_of(row.feats).items()))
        counts.update(present)
        usual[row.upos].update(present)
    known: dict[str, str] = project.get(_KEYS, {})
    keys = {**known, **_RESERVED}
    for feature, _ in counts.most_common():
        if feature not in keys:
            keys[feature] = _free_key(feature, keys, counts)
            keys = {f: key for f, key in keys.items() if f == feature or key != keys[feature]}
    if keys != {**known, **_RESERVED}:
        project.put(_KEYS, {feature: key for feature, key in keys.items() if key})
    return FeatureKeys({feature: keys.get(feature, "") for feature in counts}, usual)


def _free_key(feature: str, keys: dict[str, str], in_use: Collection[str]) -> str:
    """Choose a key that recalls the value. If all are taken, one that fell out of use will do."""
    free = [key for key in _fitting_keys(feature) if key not in keys.values()]
    free += [key for other, key in keys.items() if other not in in_use and other not in _RESERVED]
    return next(iter(free), "")


def _fitting_keys(feature: str) -> Iterator[str]:
    name, _, value = feature.lower().partition("=")
    word = name if value == "yes" else value
    wished = [*word, word[:1].upper(), *name, *_POSSIBLE_KEYS]
    return (key for key in wished if key and key in _POSSIBLE_KEYS)


def column_order(in_use: FeatureKeys, sentence: Sentence, shown: Sequence[str]) -> list[str]:
    """Put the features of this sentence first. The columns that are `shown` keep their order."""
    present = {name for row in sentence.words for name in features_of(row.feats)}
    names = sorted(in_use.names, key=lambda name: name not in present)
    return [name for name in dict.fromkeys([*shown, *names]) if name in names]


def all_have(sentence: Sentence, words: Collection[int], feature: str) -> bool:
    return all(feature in items(sentence.words[word - 1].feats) for word in words)


def toggling(sentence: Sentence, words: Collection[int], feature: str) -> FeatureChange:
    """Choosing a value gives it to these words, or clears it if all of them have it."""
    name, _, value = feature.partition("=")
    return FeatureChange(name, None if all_have(sentence, words, feature) else value)


def with_changes(changes: Sequence[FeatureChange], sentence: Sentence, word: int) -> Sentence:
    for name, value in changes:
        sentence = edits.set_feature(sentence, word, name, value)
    return sentence


def changed_features(before: Sentence, after: Sentence) -> dict[int, set[str]]:
    """Name the features that differ, for each word that has any. Other words count as no change."""
    if before.forms != after.forms:
        return {}
    return {
        word: differing_features(features_of(old.feats), features_of(new.feats))
        for word, (old, new) in enumerate(zip(before.words, after.words, strict=True), 1)
        if old.feats != new.feats
    }


def doubtful_features(model: "Model", sentence: Sentence) -> dict[int, set[str]]:
    """Name, for each word, the features of which the model is unsure even if the tag is right."""
    found = {}
    for word, row in enumerate(sentence.words, 1):
        if Cell.FEATS not in doubtful_cells(row) or Cell.FEATS in row.passed:
            continue
        likely = models_analyses(model, sentence, word)
        rivals = {each: p for each, p in likely.items() if each.upos == row.upos}
        present, against = features_of(row.feats), dict[str, float]()
        for analysis, probability in rivals.items():
            for name in differing_features(features_of(analysis.feats), present):
                against[name] = against.get(name, 0) + probability
        least = (1 - DOUBTFUL) * sum(rivals.values())
        found[word] = {name for name, probability in against.items() if probability > least}
    return found
