"""Which sentences are selected, and which arcs are learnt."""

import pytest

from workbench.experiments.bootstrap.loop.labelling import automatic_tree
from workbench.experiments.bootstrap.loop.selection import choose, distinct, doubtful_words
from workbench.experiments.bootstrap.plan import Method
from workbench.models.tokenizer.rules import tokenize
from workbench.treebank.sentence import Sentence, Word


def tree(heads, sure=(0.9, 0.9, 0.9), forms="abc"):
    rows = zip(forms, heads, sure, strict=True)
    return Sentence(
        [
            Word(form, head=head, deprel="dep", confidences=(None,) * 6 + (p,))
            for form, head, p in rows
        ]
    )


def test_retweets_are_taken_once():
    post = "the match was called off after heavy rain in Lahore"
    posts = [
        post,
        f"RT @fan: {post.upper()}!! https://t.co/x1",
        "the match was called off after heavy rain…",
        "the match was won after a long day in Karachi",
        "آج موسم بہت اچھا ہے",
        "@dost آج موسم بہت اچھا ہے۔ 😀",
        "😀",
        "😭",
    ]
    pool = {n: tokenize(each).forms for n, each in enumerate(posts)}
    assert distinct(pool) == [0, 3, 4, 6, 7]
    assert distinct(pool, [tokenize(post).forms]) == [3, 4, 6, 7]


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("random", [1, 2]),
        ("confidence", [2, 3]),
        ("doubt", [1, 3]),
        ("agreement", [3, 1]),
        ("disagreement", [2, 1]),
        ("diversity", [2, 1]),
    ],
)
def test_selection(selection, expected):
    own = {
        1: tree([0, 1, 1], (0.2, 0.2, 0.2), "abx"),
        2: tree([0, 1, 1], (0.9, 0.9, 0.9), "pqr"),
        3: tree([0, 1, 1], (0.5, 0.5, 0.5), "apq"),
    }
    other = {1: tree([0, 1, 2]), 2: tree([3, 3, 0]), 3: tree([0, 1, 1])}
    assert choose(selection, 2, [own, other], "ab") == expected


def test_the_least_sure_unchecked_words_are_asked():
    parsed = {7: tree([0, 1, 1], (0.1, 0.9, 0.3)), 8: tree([0, 1, 1], (0.4, 0.2, 0.8))}
    pool = {7: tree([0, None, None]), 8: tree([None] * 3)}
    assert doubtful_words(parsed, pool, 3) == {7: [3], 8: [1, 2]}


@pytest.mark.parametrize(
    ("settings", "own", "expected"),
    [
        ({}, [0, 1, 1], [0, 1, 1]),
        ({"sure": 0.7}, [0, 1, 1], [0, None, 1]),
        ({"agreement": "arcs"}, [0, 1, 1], [0, 1, None]),
        ({"agreement": "trees"}, [0, 1, 1], None),
        ({"agreement": "arcs", "disagreement": True}, [0, 1, 2], None),
        ({"agreement": "arcs", "disagreement": True}, [2, 0, 2], [0, 1, None]),
    ],
)
def test_what_is_learnt_from_two_teachers(settings, own, expected):
    teachers = [tree([0, 1, 2], (0.5, 0.5, 0.5)), tree([0, 1, 1], (0.9, 0.6, 0.9))]
    learnt = automatic_tree(Method(**settings), teachers, teachers, tree(own))
    assert (learnt and learnt.heads) == expected
