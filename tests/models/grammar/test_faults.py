"""The kernels that find and mend faults, against UD's validator and against brute force."""

import random

import numpy as np
import pytest
from udtools.data import Data

from tests.models.random_trees import random_heads
from workbench.models.kernels.graph.faults import HEAD, LABEL
from workbench.models.kernels.graph.repairs import Odds
from workbench.models.steps.grammar.auxiliaries import joined_lists, lists_by_language
from workbench.models.steps.grammar.choices import SentenceChoices, open_arcs
from workbench.models.steps.grammar.rules import RULES, rule_bits, rule_names
from workbench.models.steps.grammar.tables import Laws, TreeTables
from workbench.treebank.descriptions import RELATIONS, TAGS
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.tree import tree_fault
from workbench.treebank.validation import Rules, validate

LABELS = [name for name in RELATIONS if ":" not in name and name != "root"] + ["nsubj:outer"]
COMMON = ["punct", "punct", "nsubj", "obj", "obl", "advmod", "det", "nmod"]
FEATS = ["_", "_", "_", "Polarity=Neg", "Poss=Yes", "ExtPos=ADV", "ExtPos=PROPN", "Typo=Yes"]
NOBODY = np.array([], int)


def random_tree(rng, most=8):
    words = []
    for head in random_heads(rng, rng.randint(1, most), near=rng.random() < 0.5):
        relation = rng.choice(rng.choice([LABELS, COMMON])) if head else "root"
        lemma, upos = rng.choice(["be", "will", "cat", "_"]), rng.choice(list(TAGS))
        words.append(Word("x", lemma, upos, feats=rng.choice(FEATS), head=head, deprel=relation))
    return Sentence(words)


def test_the_kernel_finds_what_the_validator_finds():
    rng, seen = random.Random(1), set()
    trees = [random_tree(rng) for _ in range(1200)]
    broken = TreeTables.broken_rules(trees, Laws(rule_bits(RULES), joined_lists(["en"])))
    for tree, bits in zip(trees, broken, strict=True):
        expected = {problem.code for problem in validate(tree, Rules("en"))} & set(RULES)
        found = set(rule_names(bits))
        if all(word.feats == "_" for word in tree.words):
            # The validator asks for Typo only once it has seen some feature.
            found.discard("goeswith-missing-typo")
        assert found == expected, tree
        seen |= found
    assert seen == set(RULES)


def test_the_lists_are_those_of_the_validator():
    data = Data()
    for code, lists in lists_by_language().items():
        assert tuple(map(set, data.get_auxcop_for_language(code))) == lists
    assert "ہے" in lists_by_language()["ur"].copulas


def random_choices(rng, tree, rules, settled=()):
    tables = TreeTables.of([tree], Laws(rule_bits(rules)), LABELS)
    size, tags, labels = len(tables.trees), len(tables.tags), len(tables.relations)
    is_open = ~np.isin(np.arange(size), settled)
    open_arcs(tables, heads=is_open, relations=is_open)
    numbers = np.random.default_rng(rng.randrange(10**6))
    is_label = np.array([name != "root" for name in tables.relations], np.float32)
    odds = Odds(
        proposed=tables.trees.copy(),
        heads=numbers.random(size * size, np.float32) ** 3 + np.float32(1e-6),
        labels=numbers.random((size, labels), np.float32) ** 3 * is_label,
        tags=np.ones((size, tags), np.float32),
        prior=numbers.random((tags, tags, 2, labels), np.float32) * is_label / labels,
    )
    return SentenceChoices(tables, odds)


def test_any_tree_becomes_a_lawful_tree():
    rng = random.Random(2)
    for _ in range(300):
        choices = random_choices(rng, random_tree(rng, most=14), RULES)
        mended = choices.repaired(choices.odds.proposed, keeping=NOBODY, with_tags=True)
        heads = mended[1:, HEAD].tolist()
        relations = [choices.tables.relations[label] for label in mended[1:, LABEL]]
        assert tree_fault(heads) is None
        assert [head == 0 for head in heads] == [name == "root" for name in relations]
        assert choices.weight(mended) == 0


def test_settled_arcs_stay_whatever_they_break():
    rng = random.Random(3)
    for _ in range(300):
        tree = random_tree(rng, most=10)
        settled = [id for id in range(1, len(tree.words) + 1) if rng.random() < 0.5]
        choices = random_choices(rng, tree, RULES, settled)
        before = choices.odds.proposed
        mended = choices.repaired(before, keeping=NOBODY)
        assert tree_fault(mended[1:, HEAD].tolist()) is None
        assert (mended[settled] == before[settled]).all()
        assert choices.weight(mended) <= choices.weight(before)


def test_no_change_to_one_arc_would_be_a_likelier_repair():
    rng = random.Random(4)
    arcs = [(2, "nsubj"), (0, "root"), (2, "nsubj"), (3, "amod"), (2, "obj")]
    tree = Sentence([Word("x", upos="X", head=head, deprel=name) for head, name in arcs])
    for _ in range(15):
        choices = random_choices(rng, tree, ["too-many-subjects", "too-many-objects"], settled=[2])
        before, losses = choices.odds.proposed, []
        for word, head, label in np.ndindex(6, 6, len(LABELS)):
            other = before.copy()
            other[word, [HEAD, LABEL]] = head, label
            is_tree = word in (1, 3) and head != word and not tree_fault(other[1:, HEAD].tolist())
            if is_tree and not choices.weight(other):
                losses.append(choices.loss(before, other))
        mended = choices.repaired(before, keeping=NOBODY)
        assert choices.weight(mended) == 0
        assert choices.loss(before, mended) <= min(losses) + 1e-4


@pytest.mark.parametrize("settled", [(), (1, 3)])
def test_punctuation_is_uncrossed_by_whichever_arc_may_move(settled):
    arcs = [(3, "punct"), (4, "obj"), (4, "nsubj"), (0, "root")]
    tags = ["PUNCT", "NOUN", "NOUN", "VERB"]
    words = [Word("x", upos=tag, head=h, deprel=r) for tag, (h, r) in zip(tags, arcs, strict=True)]
    choices = random_choices(random.Random(5), Sentence(words), RULES, settled)
    assert choices.weight(choices.odds.proposed) > 0
    assert choices.weight(choices.repaired(choices.odds.proposed, keeping=NOBODY)) == 0
