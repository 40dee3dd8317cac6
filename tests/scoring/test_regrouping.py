"""Trees that end elsewhere than the gold ones score as they do in UD's own scorer."""

import io
import random
from itertools import accumulate

import pytest
from udtools import udeval

from workbench.scoring.alignment import characters
from workbench.scoring.attachment import Conventions, Evaluation
from workbench.scoring.regrouping import along
from workbench.treebank.io import conllu
from workbench.treebank.sentence import MultiwordToken, Sentence, Word


def random_trees(rng, text, spaces=()):
    """Divide the text into sentences, tokens and words at random, with mostly chained heads."""
    trees, at = [], 0
    while at < len(text):
        tree = Sentence([])
        for _ in range(rng.randint(1, 9)):
            token = text[at : at + (2 if at + 2 in spaces else rng.choice([2, 2, 2, 4]))]
            at += len(token)
            if len(token) == 4 and rng.random() < 0.5:
                first = len(tree.words) + 1
                tree.multiword_tokens.append(MultiwordToken(first, first + 1, Word(token)))
                tree.words += [Word(token[:2]), Word(token[2:])]
            elif token:
                tree.words.append(Word(token))
        for before, word in enumerate(tree.words):
            word.head = before if rng.random() < 0.8 else min(before, 1)
            word.deprel = rng.choice(["obj", "obj", "nmod"]) if word.head else "root"
        trees.append(tree)
    return trees


def loaded(trees):
    return udeval.load_conllu(io.StringIO(conllu.dumps(trees)), "", {})


def both_scores(gold, system):
    theirs = udeval.evaluate(loaded(gold), loaded(system))
    ours = Evaluation(gold, along(gold, system), Conventions(subtypes=False)).scores
    return (ours.las, ours.uas), (100 * theirs["LAS"].f1, 100 * theirs["UAS"].f1)


@pytest.mark.parametrize("seed", range(15))
def test_las_and_uas_are_those_of_uds_scorer(seed):
    rng = random.Random(seed)
    text = "".join(chr(0x4E00 + number) for number in range(160))
    gold = random_trees(rng, text)
    ends = set(accumulate(len(characters(tree)) for tree in gold))
    ours, theirs = both_scores(gold, random_trees(rng, text, ends))
    assert ours == pytest.approx(theirs)
    # A token that runs over a gold end is cut in two, which can only cost.
    ours, theirs = both_scores(gold, random_trees(rng, text))
    assert ours[0] <= theirs[0] + 1e-9
