import random

from tests.models.random_trees import with_random_arcs
from workbench.models.starter import starter_model
from workbench.treebank.sentence import Sentence, Word


def test_tags_alone_give_a_sensible_tree_in_either_word_order():
    tags = ["DET", "NOUN", "AUX", "VERB", "PUNCT"]
    for order, verb, noun in ((tags, 4, 2), (tags[::-1], 2, 4)):
        (tree,) = starter_model().parse([Sentence([Word("x", upos=tag) for tag in order])])
        assert {word.upos: (word.head, word.deprel) for word in tree.words} == {
            "DET": (noun, "det"),
            "NOUN": (verb, "nsubj"),
            "AUX": (verb, "aux"),
            "VERB": (0, "root"),
            "PUNCT": (verb, "punct"),
        }


def test_words_without_tags_get_no_invented_relation():
    (tree,) = starter_model().parse([Sentence([Word(form) for form in ("aa", "bb", "cc", "!")])])
    assert sorted(word.deprel for word in tree.words) == ["dep", "dep", "punct", "root"]


def test_it_keeps_given_arcs_and_always_gives_a_tree():
    rng = random.Random(0)
    given = [with_random_arcs(rng) for _ in range(60)]
    for sentence, tree in zip(given, starter_model().parse(given, keep_heads=True), strict=True):
        assert tree.is_tree
        assert all(old in (None, new) for old, new in zip(sentence.heads, tree.heads, strict=True))
