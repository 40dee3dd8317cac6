import io
import random
from collections import Counter

import pytest
from sklearn.metrics import cohen_kappa_score
from udtools import udeval

from workbench.errors import WorkbenchError
from workbench.scoring import groupings, mistakes
from workbench.scoring.agreement import kappa
from workbench.scoring.attachment import Conventions, Evaluation, score
from workbench.scoring.breakdown import Breakdown
from workbench.scoring.significance import compare, interval
from workbench.scoring.variation import variations
from workbench.treebank.io import conllu
from workbench.treebank.sentence import MultiwordToken, Sentence, Word
from workbench.treebank.tree import non_projective

RELATIONS = ["nsubj", "obj", "nmod", "nmod:poss", "punct"]


def tree(text):
    """From words written as form/UPOS/head/relation."""
    cells = (word.split("/") for word in text.split())
    return Sentence([Word(f, upos=u, head=int(h), deprel=r) for f, u, h, r in cells])


GOLD = tree(
    "My/PRON/2/nmod:poss cat/NOUN/3/nsubj sat/VERB/0/root down/ADV/3/advmod ./PUNCT/3/punct"
)
SYSTEM = tree("My/PRON/2/nmod cat/VERB/3/obj sat/VERB/0/root down/ADV/3/advmod ./PUNCT/4/punct")


def grow(words, chance):
    order = chance.sample(range(1, len(words) + 1), len(words))
    for place, number in enumerate(order):
        word = words[number - 1]
        word.head = chance.choice(order[:place]) if place else 0
        word.deprel = chance.choice(RELATIONS) if place else "root"
        word.upos = chance.choice(["NOUN", "VERB"])


def cut(text, chance):
    """The text as random sentences, tokens and multiword tokens, with random trees."""
    sentences = []
    while text:
        sentence = Sentence([])
        for _ in range(chance.randint(1, 5)):
            size = chance.randint(1, 3)
            token, text = text[:size], text[size:]
            if token and chance.random() < 0.25:
                first = len(sentence.words) + 1
                sentence.multiword_tokens.append(MultiwordToken(first, first + 1, Word(token)))
                sentence.words += [Word(chance.choice("aAb")), Word(chance.choice("ab"))]
            elif token:
                sentence.words.append(Word(token))
        grow(sentence.words, chance)
        sentences.append(sentence)
    return sentences


def random_pair(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("ab", k=60))
    return cut(text, chance), cut(text, chance)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (Conventions(), (40, 80, 60)),
        (Conventions(subtypes=False), (60, 80, 80)),
        (Conventions(punctuation=False), (50, 100, 50)),
    ],
)
def test_scores_under_each_convention(options, expected):
    scores = score([GOLD], [SYSTEM], options)
    assert (scores.las, scores.uas, scores.la) == expected


def test_scores_add_up():
    assert score([GOLD], [SYSTEM]) + score([GOLD], [GOLD]) == score([GOLD] * 2, [SYSTEM, GOLD])


def test_missing_heads_are_wrong_in_the_system_and_unscored_in_the_gold():
    assert score([GOLD], [GOLD.unparsed()]).as_json()["UAS"] == 0
    partial = GOLD.copy()
    partial.words[0].head = None
    assert (score([partial], [SYSTEM]).words, score([partial], [SYSTEM]).las) == (4, 50)


@pytest.mark.parametrize("seed", range(60))
def test_different_tokenisations_score_as_with_the_official_scorer(seed):
    pair = random_pair(seed)
    loaded = (udeval.load_conllu(io.StringIO(conllu.dumps(side)), "", {}) for side in pair)
    official = udeval.evaluate(*loaded)
    ours = Evaluation(*pair, Conventions(subtypes=False))
    assert sum(partner >= 0 for partner in ours.partners) == official["Words"].correct
    assert ours.scores.las == pytest.approx(100 * official["LAS"].f1)
    assert ours.scores.uas == pytest.approx(100 * official["UAS"].f1)


def test_another_text_is_refused():
    with pytest.raises(WorkbenchError, match="no more sentences"):
        score([GOLD, GOLD], [SYSTEM])


@pytest.mark.parametrize("name", [*groupings.TITLES, "feature:Case"])
def test_every_breakdown_adds_up_to_the_totals(name):
    for seed in range(10):
        evaluation = Evaluation(*random_pair(seed), Conventions(punctuation=seed % 2 == 0))
        breakdown = Breakdown(evaluation, groupings.grouping(name, {"a"}))
        total = sum((Counter(group.as_json()) for group in breakdown.groups.values()), Counter())
        scores = evaluation.scores
        assert (total["gold"], total["system"]) == (scores.words, scores.system_words)
        assert total["right_arcs"] == total["system_right"] == scores.right_arcs
        assert total["right_heads"] == scores.right_heads
        for key, group in breakdown.groups.items():
            assert len(breakdown.gold_words(key)) == group.gold
            assert len(breakdown.system_words(key)) == group.system


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("arc-length", {"root": (1, 1, 100, 100), "1": (3, 4, 25, 100 / 3), "2": (1, 0, 0, 0)}),
        ("depth", {"0": (1, 1, 100, 100), "1": (3, 2, 50, 100 / 3), "2": (1, 2, 0, 0)}),
        (
            "Branching",
            {"0": (3, 2, 0, 100 / 3), "1": (1, 2, 50, 0), "2": (0, 1, 100, 0), "3": (1, 0, 0, 100)},
        ),
        (
            "direction",
            {"root": (1, 1, 100, 100), "head before": (2, 2, 50, 50), "head after": (2, 2, 0, 0)},
        ),
    ],
)
def test_precision_and_recall_by_the_shape_of_the_tree(name, expected):
    groups = Breakdown(Evaluation([GOLD], [SYSTEM]), groupings.grouping(name)).groups
    assert {n: (g.gold, g.system, g.precision, g.recall) for n, g in groups.items()} == expected


def test_a_word_counts_under_each_of_its_features():
    gold = GOLD.copy()
    gold.words[2].feats = "Mood=Ind|Tense=Past"
    evaluation = Evaluation([gold], [gold])
    assert [*Breakdown(evaluation, groupings.grouping("feature")).groups] == [
        "_",
        "Mood=Ind",
        "Tense=Past",
    ]
    assert Breakdown(evaluation, groupings.grouping("feature:tense")).groups["Past"].gold == 1


def test_broken_trees_break_no_grouping():
    broken = tree("a/X/2/dep b/X/1/dep c/X/3/dep d/X/0/root e/X/0/root")
    for name in groupings.TITLES:
        groups = Breakdown(Evaluation([broken], [broken]), groupings.grouping(name, ())).groups
        assert sum(group.right_arcs for group in groups.values()) == 5


def test_non_projective_arcs_follow_the_definition():
    def below(word, head, heads):
        while word and word != head:
            word = heads[word - 1]
        return word == head

    for seed in range(100):
        words = [Word("w") for _ in range(8)]
        grow(words, random.Random(seed))
        heads = Sentence(words).heads
        assert non_projective(heads) == {
            n
            for n, head in enumerate(heads, 1)
            if not all(below(k, head, heads) for k in range(min(n, head) + 1, max(n, head)))
        }


def test_mistakes_are_named():
    evaluation = Evaluation([GOLD], [SYSTEM])
    assert mistakes.relation_confusion(evaluation)["nsubj", "obj"] == [1]
    assert mistakes.mistagged(evaluation) == [1]
    assert [(p.upos, p.gold, p.system) for p, _ in mistakes.error_patterns(evaluation)][1:] == [
        ("NOUN", "nsubj of VERB", "obj, same head"),
        ("PUNCT", "punct of VERB", "punct of ADV"),
    ]


def test_calibration_sets_confidence_against_accuracy():
    system = SYSTEM.copy()
    for word, confidence in zip(system.words, (0.2, 0.2, 1.0, 0.9, 0.95), strict=True):
        word.confidence = confidence
    bands = mistakes.calibration(Evaluation([GOLD], [system]))
    assert [(b.low, round(b.confidence), round(b.right)) for b in bands] == [
        (20, 20, 0),
        (90, 95, 67),
    ]
    assert mistakes.calibration_error(bands) == pytest.approx(25)


def test_a_steady_gain_is_significant_and_none_is_not():
    gold, worse = [GOLD] * 40, [SYSTEM] * 20 + [GOLD] * 20
    gain = compare(gold, gold, worse)
    assert (gain.gain, gain.fixed, gain.broken) == (30, 60, 0)
    assert gain.p < 0.001 and gain.low < 30 < gain.high
    assert gain.mcnemar_z == pytest.approx(59 / 60**0.5)
    assert compare(gold, worse, gold).p == gain.p
    assert (compare(gold, worse, worse).p, compare(gold, worse, worse[::-1]).p) == (1, 1)
    assert interval(gold, worse) == pytest.approx((61, 79), abs=1.6)


def test_one_sentence_proves_nothing():
    assert not compare([GOLD], [GOLD], [SYSTEM]).significant


def test_equally_good_systems_are_seldom_called_different():
    chance = random.Random(0)
    gold = [GOLD] * 60
    alarms = sum(
        compare(gold, *(chance.choices([GOLD, SYSTEM], k=60) for _ in range(2))).significant
        for _ in range(100)
    )
    assert 1 <= alarms <= 10


def test_kappa_is_cohens():
    chance = random.Random(0)
    pairs = [(a, chance.choice([a, a, "x", "y"])) for a in chance.choices("xyz", k=200)]
    assert kappa([*pairs, ("x", "_")]) == pytest.approx(
        cohen_kappa_score(*zip(*pairs, strict=True))
    )
    assert kappa([("x", "x")]) is None


def test_the_odd_one_out_among_the_same_words_is_found():
    odd = GOLD.copy()
    odd.words[1].deprel = "obj"
    (found,) = variations([GOLD, odd, GOLD])
    assert (found.number, found.word, found.words, found.usual) == (1, 2, "cat sat", "nsubj")
