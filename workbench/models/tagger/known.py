"""Which of a tree's tags are there to be learnt."""

from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.models.tagger.inventory import Analysis
from workbench.treebank.sentence import EMPTY, Sentence, Word


def given_tags(
    trees: Sequence[Sentence], words: list[Word]
) -> tuple[list[str], list[Analysis | None]]:
    """Each word's UPOS, and its analysis where that is known.

    A word with only an XPOS counts as having the UPOS that other words have with it.
    """
    paired = Counter((word.xpos, word.upos) for word in words if word.upos != EMPTY)
    if not paired:
        found = [(EMPTY, word.xpos, word.feats) for word in words]
        if any(word.xpos != EMPTY for word in words):
            return [EMPTY] * len(words), [each if each[1] != EMPTY else None for each in found]
        annotated = any(word.feats != EMPTY or word.lemma != EMPTY for word in words)
        return [EMPTY] * len(words), [each if annotated else None for each in found]
    usual = {xpos: upos for (xpos, upos), _ in reversed(paired.most_common()) if xpos != EMPTY}
    tags = [usual.get(w.xpos, EMPTY) if w.upos == EMPTY else w.upos for w in words]
    whole = [is_whole for tree in trees for is_whole in _whole(tree)]
    return tags, [
        (tag, word.xpos, word.feats) if is_whole and tag != EMPTY else None
        for word, tag, is_whole in zip(words, tags, whole, strict=True)
    ]


def _whole(tree: Sentence) -> Iterator[bool]:
    """In a partly tagged tree, a UPOS may have been given without the other cells."""
    partly = any(word.upos == EMPTY for word in tree.words)
    return (not (partly and word.lemma == word.xpos == word.feats == EMPTY) for word in tree.words)
