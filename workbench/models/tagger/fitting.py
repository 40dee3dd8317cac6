"""Keeping out of proposals the features that do not belong there."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tagger.inventory import Analysis, Inventory
from workbench.treebank.edits.values import items, joined
from workbench.treebank.knowledge.dictionary import features_of, without_typo_marks
from workbench.treebank.sentence import EMPTY, Word
from workbench.treebank.validation import permitted_features

#: A value is an exception only if another value of its feature has so many times as many words.
_OUTNUMBERED = 2
#: A value that borrowed trees give to this share of a tag's words is no exception.
_ORDINARY_SHARE = 0.02


def exceptional_analyses(
    inventory: Inventory, words: Array, gold: Array, borrowed_counts: Array
) -> Array:
    """Return the analyses with a feature's value that only one word has shown, as Case=Voc may be.

    `words` [word] has the keys of the words, and `gold` [word] their analyses, none of which is
    ABSENT. `borrowed_counts` [analysis] says how many words have each in the borrowed trees.
    """
    features = [features_of(feats).items() for _, _, feats in inventory.analyses]
    tags = inventory.tag_of.tolist()
    shown_by: defaultdict[tuple[int, str, str], set[int]] = defaultdict(set)
    for word, number in set(zip(words.tolist(), gold.tolist(), strict=True)):
        for name, value in features[number]:
            shown_by[tags[number], name, value].add(word)
    borrowed: Counter[tuple[int, str, str]] = Counter()
    for number, count in enumerate(borrowed_counts.tolist()):
        for name, value in features[number]:
            borrowed[tags[number], name, value] += count
    most: Counter[tuple[int, str]] = Counter()
    for key in {*shown_by, *borrowed}:
        most[key[:2]] = max(most[key[:2]], len(shown_by.get(key, ())) + borrowed[key])
    of_tags = np.bincount(tags, borrowed_counts)
    lone = {
        key
        for key, own in shown_by.items()
        if len(own) == 1
        and borrowed[key] <= _ORDINARY_SHARE * of_tags[key[0]]
        and most[key[:2]] >= _OUTNUMBERED * (1 + borrowed[key])
    }
    has_one = [
        any((tag, name, value) in lone for name, value in own)
        for tag, own in zip(tags, features, strict=True)
    ]
    return np.flatnonzero(has_one).astype(np.int32)


def unusual_features(inventory: Inventory, counts: Array) -> Array:
    """Return a mask [analysis] of those with features, though most words of their tag have none.

    `counts` [analysis] says how many different words have each.
    """
    has_feats = np.array([feats != EMPTY for _, _, feats in inventory.analyses])
    balance = np.bincount(inventory.tag_of, np.where(has_feats, -counts, counts))
    return np.asarray(has_feats & (balance > 0)[inventory.tag_of])


def proposable(
    analyses: Sequence[Analysis], only_borrowed: Sequence[int], language: str
) -> list[Analysis]:
    """Return the analyses without the marks of a misspelling, and without unfit features.

    A feature fits a tag if the user has put the two together, or if UD's list for the language
    does. So only the analyses whose numbers are in `only_borrowed` can lose one.
    """
    found = [(upos, xpos, without_typo_marks(feats)) for upos, xpos, feats in analyses]
    if not language:
        return found
    borrowed = set(only_borrowed)
    own = {
        (upos, feature)
        for number, (upos, _, feats) in enumerate(found)
        if number not in borrowed
        for feature in items(feats)
    }
    for number in borrowed:
        upos, xpos, feats = found[number]
        listed = items(permitted_features(language, Word("", upos=upos, feats=feats)))
        kept = [each for each in items(feats) if each in listed or (upos, each) in own]
        found[number] = upos, xpos, joined(kept)
    return found
