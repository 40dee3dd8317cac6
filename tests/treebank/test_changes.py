import pytest

from workbench.treebank.changes import arcs_changed, words_changed
from workbench.treebank.sentence import MultiwordToken, Sentence, Word


def tree(*rows):
    return Sentence([Word(form, head=head, deprel=deprel) for form, head, deprel in rows])


PROPOSAL = tree(
    ("well", 4, "discourse"), ("thecat", 4, "nsubj"), ("now", 4, "advmod"), ("sleeps", 0, "root")
)


@pytest.mark.parametrize(
    "column", ["form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc"]
)
def test_a_change_in_any_column_counts(column):
    accepted = PROPOSAL.copy()
    assert words_changed(PROPOSAL, accepted) == 0
    setattr(accepted.words[2], column, "other")
    assert words_changed(PROPOSAL, accepted) == 1
    assert arcs_changed(PROPOSAL, accepted) == (column == "deprel")


def test_splitting_and_joining_count_only_the_words_concerned():
    split = tree(
        ("well", 5, "discourse"),
        ("the", 3, "det"),
        ("cat", 5, "nsubj"),
        ("now", 5, "advmod"),
        ("sleeps", 0, "root"),
    )
    assert words_changed(PROPOSAL, split) == 2
    assert words_changed(split, PROPOSAL) == 1


def test_a_deleted_word_and_a_new_multiword_token_count():
    shorter = tree(("thecat", 3, "nsubj"), ("now", 3, "advmod"), ("sleeps", 0, "root"))
    assert words_changed(PROPOSAL, shorter) == 1
    fused = PROPOSAL.copy()
    fused.multiword_tokens = [MultiwordToken(3, 4, Word("nowsleeps"))]
    assert words_changed(PROPOSAL, fused) == 2
