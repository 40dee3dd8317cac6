"""Keeping out of proposals the features that do not belong there."""

from collections.abc import Sequence

from workbench.models.tagger.inventory import Analysis
from workbench.treebank.edits.values import items, joined
from workbench.treebank.knowledge.dictionary import without_typo_marks
from workbench.treebank.sentence import Word
from workbench.treebank.validation import permitted_features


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
