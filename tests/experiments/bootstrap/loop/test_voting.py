import itertools
import random

from workbench.experiments.bootstrap.loop.voting import vote
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.tree import tree_fault


def parse(heads, sure=0.5, relation="dep", upos="X"):
    words = [Word("w", upos=upos, head=h, deprel=relation if h else "root") for h in heads]
    for word in words:
        word.confidence = sure
    return Sentence(words)


def test_the_majority_gives_heads_relations_and_tags():
    odd, usual = parse([0, 1, 1], relation="obj", upos="VERB"), parse([0, 1, 2])
    voted = vote([odd, usual, usual])
    assert [(w.head, w.deprel, w.upos) for w in voted.words] == [
        (w.head, w.deprel, w.upos) for w in usual.words
    ]
    assert voted.words[0].confidence > voted.words[2].confidence


def test_the_vote_is_the_best_supported_tree_of_proposed_arcs():
    rng = random.Random(0)
    every = [h for h in itertools.product(range(5), repeat=4) if not tree_fault(h) and 0 in h]
    for _ in range(100):
        proposed = rng.choices(every, k=4)

        def support(heads, proposed=proposed):
            counts = [sum(each[n] == head for each in proposed) for n, head in enumerate(heads)]
            return sum(counts) if all(counts) else -1

        voted = tuple(vote([parse(heads) for heads in proposed]).heads)
        assert voted in every and support(voted) == max(map(support, every))
