"""A word's features in a form that is short enough to stand under it in a tree."""

from collections import Counter

from workbench.treebank.descriptions import FEATURES
from workbench.treebank.edits.values import items

_YES = "Yes"
_USES = Counter(value for feature in FEATURES.values() for value in feature.values)
#: Each of these values means one feature only, so it can stand without that feature's name.
_OWNERS = {
    value: name
    for name, feature in FEATURES.items()
    for value in feature.values
    if _USES[value] == 1 or name == "Person"
}


def compact(feats: str) -> list[str]:
    """Return a short text for each feature. No text can stand for two different features.

    `Case=Acc` is "Acc", and `Poss=Yes` is "Poss". `Mood=Ind` stays whole, since `Definite` and
    `PronType` have that value too. So does any feature or value that UD does not describe.
    """
    return [_short(item) for item in items(feats)]


def _short(item: str) -> str:
    name, _, value = item.partition("=")
    if value == _YES and name in FEATURES:
        return name
    if all(_OWNERS.get(each) == name for each in value.split(",")):
        return value
    return f"{name}={value}"
