"""Each transition system's oracle rebuilds every tree of its class."""

import itertools
import random

import networkx
import numpy as np
import pytest

from tests.models.kernels.test_decoders import all_trees, is_projective
from tests.models.random_trees import random_heads
from workbench.models.kernels.transition.moves import INVALID
from workbench.models.parsers.parser import Parse
from workbench.models.parsers.transition import lifting
from workbench.models.parsers.transition.systems import SYSTEMS
from workbench.models.parsers.transition.walks import Walks
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.tree import tree_fault

RNG = random.Random(0)
TREES = [tree for words in range(1, 6) for tree in all_trees(words)]
TREES += [(0, *random_heads(RNG, RNG.randint(6, 16), near=True)) for _ in range(1500)]


def crossings(heads):
    spans = [tuple(sorted(arc)) for arc in enumerate(heads) if arc[1]]
    pairs = itertools.permutations(spans, 2)
    return networkx.Graph((one, two) for one, two in pairs if one[0] < two[0] < one[1] < two[1])


CLASSES = {
    "eager-swap": lambda heads: True,
    "lazy-swap": lambda heads: True,
    "covington": lambda heads: True,
    "planar": lambda heads: not crossings(heads),
    "2-planar": lambda heads: networkx.is_bipartite(crossings(heads)),
}


def batch_of(model, trees):
    names = model.codebook.relations
    return model.codebook.encode(
        [
            Sentence([Word("w", head=h, deprel=names[k % len(names)]) for k, h in enumerate(t[1:])])
            for t in trees
        ]
    )


def reachable(name, model, words):
    """Every tree that some sequence of the system's moves builds."""
    walks, trees = Walks(SYSTEMS[name], model.codebook.encode([Sentence([Word("w")] * words)])), []
    while len(which := walks.unfinished):
        states, moves = np.nonzero(walks.costs(which) < INVALID)
        walks = walks.pick(which[states])
        walks.advance(np.arange(len(moves)), moves, moves * 0)
        trees += np.delete(walks.heads.reshape(-1, words + 1), walks.unfinished, 0).tolist()
    return sorted(set(map(tuple, trees)))


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_oracle_rebuilds_every_tree_of_its_class(name, model):
    trees = list(filter(CLASSES.get(name, is_projective), TREES))
    if name == "link2":  # Its class has no simpler description.
        trees += reachable(name, model, 6)
        assert not all(map(is_projective, trees))
    batch = batch_of(model, trees)
    walks = Walks(SYSTEMS[name], batch)
    assert len(trees) > 300
    assert all(sure.all() for *_, sure in walks.follow_oracle())
    assert (walks.heads == batch.heads)[batch.positions > 0].all()
    assert (walks.labels == batch.labels)[batch.heads > 0].all()


@pytest.mark.parametrize("name", SYSTEMS)
def test_any_valid_moves_end_in_a_tree(name, model):
    batch, rng = batch_of(model, TREES[-300:]), np.random.default_rng(0)
    walks = Walks(SYSTEMS[name], batch)
    while len(which := walks.unfinished):
        valid = walks.costs(which) < INVALID
        walks.advance(which, (valid * (1 + rng.random(valid.shape))).argmax(axis=1), which * 0)
    for heads in np.split(walks.heads, batch.starts[1:-1]):
        assert tree_fault(heads[1:].tolist()) is None


def test_lifting_makes_trees_projective(model):
    batch = lifting.lifted(batch_of(model, TREES))
    for heads in np.split(batch.heads, batch.starts[1:-1]):
        assert is_projective(heads) and tree_fault(heads[1:].tolist()) is None


def test_a_lifted_arc_is_lowered_to_its_own_head(model):
    # A hearing is scheduled on the issue today
    batch = batch_of(model, [(0, 2, 4, 4, 0, 7, 7, 2, 4)])
    lifted, marks = lifting.lifted_and_marked(batch)
    assert lifted.heads[7] == 4
    parse = Parse(lifted.heads, lifted.labels, np.ones(9))
    lifting.lower(batch, parse, marks)
    assert (parse.heads == batch.heads).all() and (parse.labels == batch.labels).all()
