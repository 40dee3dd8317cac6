"""Which of a tree's tags are there to be learnt."""

from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.models.tagger.inventory import Analysis
from workbench.treebank.knowledge.dictionary import without_typo_marks
from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence, Word


def given_tags(
    trees: Sequence[Sentence], words: list[Word]
) -> tuple[list[str], list[Analysis | None]]:
    """Return the UPOS of each of the trees' `words`, and its analysis where that is known.

    A word with only an XPOS counts as having the UPOS that other words most often have with it.
    The marks of a misspelling are left out, since no model is to guess them.
    """
    tags, analyses = _as_written(trees, words)
    return tags, [each and (each[0], each[1], without_typo_marks(each[2])) for each in analyses]


def _as_written(
    trees: Sequence[Sentence], words: list[Word]
) -> tuple[list[str], list[Analysis | None]]:
    paired = Counter((word.xpos, word.upos) for word in words if word.upos != EMPTY)
    if not paired:
        return [EMPTY] * len(words), _without_upos(words)
    # The commonest pair comes last, and so replaces the others with its XPOS.
    usual = {xpos: upos for (xpos, upos), _ in reversed(paired.most_common()) if xpos != EMPTY}
    tags = [usual.get(word.xpos, EMPTY) if word.upos == EMPTY else word.upos for word in words]
    finished = [is_finished for tree in trees for is_finished in _finished(tree)]
    return tags, [
        (tag, word.xpos, word.feats) if is_finished and tag != EMPTY else None
        for word, tag, is_finished in zip(words, tags, finished, strict=True)
    ]


def _without_upos(words: list[Word]) -> list[Analysis | None]:
    """Return the known analyses in a treebank in which no word has a UPOS."""
    if any(word.xpos != EMPTY for word in words):
        return [None if word.xpos == EMPTY else (EMPTY, word.xpos, word.feats) for word in words]
    if any(word.feats != EMPTY or word.lemma != EMPTY for word in words):
        return [(EMPTY, EMPTY, word.feats) for word in words]
    return [None] * len(words)


def _finished(tree: Sentence) -> Iterator[bool]:
    """Say of each word whether its empty cells are meant to be empty.

    In a partly tagged tree, a word with nothing but a UPOS may still be waiting for the rest. So is
    one whose UPOS a person gave, while its features were left to the model.
    """
    is_tagged = all(word.upos != EMPTY for word in tree.words)
    for word in tree.words:
        is_waiting = word.authors[Cell.UPOS] == Author.PERSON != word.authors[Cell.FEATS]
        if is_waiting and word.feats == EMPTY:
            yield False
        else:
            yield is_tagged or not word.lemma == word.xpos == word.feats == EMPTY
