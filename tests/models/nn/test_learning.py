"""The shared optimisers and softmax against their formulas."""

import numpy as np
import pytest
from scipy import special

from workbench.models.nn.layers import softmax, softmax_in_place
from workbench.models.nn.optimisers import Adam, learn_embeddings


def test_both_softmaxes_agree_with_scipy_and_give_nothing_to_a_barred_class():
    scores, allowed = np.float32([901, 905, 903, 900]), np.array([True, False, True, True])
    row = np.where(allowed, scores, -np.inf)
    expected = special.softmax(row)
    assert softmax(scores, allowed) == pytest.approx(expected)
    assert softmax_in_place.py_func(row, 12.0, 1e-6) == 2
    assert row == pytest.approx(expected) and row[1] == 0


def test_adagrad_moves_only_the_rows_used_and_ever_less():
    table, squares = np.zeros((3, 2), np.float32), np.zeros(3, np.float32)
    rows, gradients = np.int32([[0, -1], [0, 1]]), np.float32([[3, 4], [3, 4]])
    learn_embeddings(table, squares, rows, gradients, 1.0)
    assert table == pytest.approx(np.outer([1 + 0.5**0.5, 1, 0], [-0.6, -0.8]))


def test_adam_follows_its_formula():
    weights, expected, first, second = np.zeros((2, 3), np.float32), 0, 0, 0
    adam = Adam(weights)
    for gradient in np.random.default_rng(0).normal(size=(5, 2, 3)).astype(np.float32):
        adam.step(gradient, 0.1)
        first, second = 0.9 * first + 0.1 * gradient, 0.99 * second + 0.01 * gradient**2
        expected -= 0.1 * first / (second**0.5 + 1e-6)
    assert weights == pytest.approx(expected, abs=1e-5)
