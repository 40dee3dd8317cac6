"""The decoders against an enumeration of every tree."""

import itertools
import math

import networkx
import numpy as np
import pytest

from workbench.models.kernels.graph.chart import (
    ARC,
    FIRST,
    KINDS,
    LAST,
    SIBLING,
    projective_marginals,
)
from workbench.models.kernels.graph.trees import best_tree, spanning_marginals
from workbench.treebank.tree import tree_fault


def all_trees(words):
    for heads in itertools.product(range(words + 1), repeat=words):
        if tree_fault(heads) is None:
            yield (0, *heads)


def is_projective(heads):
    spans = [sorted((word, head)) for word, head in enumerate(heads) if word]
    return not any(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2))


def arcs_of(heads):
    return list(enumerate(heads))[1:]


def decode(scores, given):
    heads = np.zeros(len(scores), np.int32)
    best_tree(scores, np.array(given, np.int32), heads)
    return tuple(heads.tolist())


@pytest.mark.parametrize("words", range(1, 6))
def test_the_best_tree_has_one_root_and_the_given_arcs(words):
    random, trees = np.random.default_rng(words), list(all_trees(words))
    for _ in range(60):
        scores = random.normal(size=(words + 1, words + 1)).astype(np.float32)
        given = [h if random.random() < 0.25 else -1 for h in trees[random.integers(len(trees))]]
        allowed = [t for t in trees if all(g in (-1, h) for g, h in zip(given, t, strict=True))]
        best = max(allowed, key=lambda tree: sum(scores[arc] for arc in arcs_of(tree)))
        assert decode(scores, given) == best


def test_long_sentences_agree_with_networkx():
    random = np.random.default_rng(0)
    for size in (12, 25, 40):
        scores = random.random((size, size)).astype(np.float32)
        graph = networkx.DiGraph()
        for word, head in itertools.permutations(range(size), 2):
            if word:
                graph.add_edge(head, word, weight=float(scores[word, head]) + 100 * bool(head) + 1)
        best = networkx.maximum_spanning_arborescence(graph)
        assert sorted((w, h) for h, w in best.edges) == arcs_of(decode(scores, [-1] * size))


def expected_counts(trees, factors_of, tables):
    counts = [np.zeros_like(table) for table in tables]
    weights = [math.prod(tables[t][cell] for t, cell in factors_of(tree)) for tree in trees]
    for tree, weight in zip(trees, weights, strict=True):
        for table, cell in factors_of(tree):
            counts[table][cell] += weight / sum(weights)
    return counts


@pytest.mark.parametrize("words", range(1, 6))
def test_matrix_tree_marginals(words):
    weights = np.random.default_rng(words).lognormal(size=(words + 1, words + 1))
    np.fill_diagonal(weights, 0)
    found = np.zeros_like(weights)
    spanning_marginals(weights, found)
    trees = list(all_trees(words))
    (expected,) = expected_counts(trees, lambda t: [(0, arc) for arc in arcs_of(t)], [weights])
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("words", range(1, 6))
def test_projective_marginals_with_siblings(words):
    random, size = np.random.default_rng(words), words + 1
    tables = [random.lognormal(size=shape) for shape in ((KINDS, size, size), (2, 3, 3, 3))]
    tags = random.integers(3, size=size).astype(np.uint8)

    def factors_of(heads):
        factors = [(0, (ARC, *arc)) for arc in arcs_of(heads)]
        for head in range(1, size):
            for side, outwards in enumerate((range(head - 1, 0, -1), range(head + 1, size))):
                if own := [word for word in outwards if heads[word] == head]:
                    factors += [(0, (FIRST, own[0], head)), (0, (LAST, own[-1], head))]
                for inner, word in itertools.pairwise(own):
                    factors.append((0, (SIBLING, word, inner)))
                    factors.append((1, (side, tags[head], tags[word], tags[inner])))
        return factors

    found = [np.zeros_like(table) for table in tables]
    assert projective_marginals(*tables, tags, 1.0, *found)
    expected = expected_counts(list(filter(is_projective, all_trees(words))), factors_of, tables)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)
