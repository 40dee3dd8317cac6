"""The kernels that work in vector registers, against NumPy."""

from itertools import pairwise, product

import numpy as np
import pytest

from workbench.models.kernels.bilstm import lstm
from workbench.models.kernels.dense import leaky_dense
from workbench.models.kernels.graph.margins import clear_winners, narrowest_leads
from workbench.models.nn.layers import dense

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.normal(0, 0.3, shape).astype(np.float32)


@pytest.mark.parametrize("rows", [0, 1, 5, 6, 49, 103])
@pytest.mark.parametrize("leak", [1.0, 0.1])
def test_a_dense_layer_for_any_number_of_rows(rows, leak):
    layer, inputs, out = normal(21, 128), normal(rows, 20), np.full((rows + 1, 128), 7, np.float32)
    leaky_dense(layer, inputs, leak, out[:-1])
    plain = dense(layer, inputs)
    assert np.allclose(out[:-1], np.maximum(plain, leak * plain), atol=1e-5)
    assert (out[-1] == 7).all()


@pytest.mark.parametrize("units", [16, 48])
@pytest.mark.parametrize("sentences", [1, 5, 23])
def test_the_lstm_gives_each_sentence_what_it_would_get_alone(units, sentences):
    starts = np.cumsum([0, *RANDOM.integers(2, 12, sentences)])
    gates, recurrent = normal(starts[-1], 2, 4 * units), normal(2, units, 4 * units)
    outputs, _ = lstm(gates.copy(), recurrent, starts)
    for direction, (first, end) in product(range(2), pairwise(starts)):
        output, cell = np.zeros((2, units))
        for row in range(first, end)[:: 1 - 2 * direction]:
            sums = (gates[row, direction] + output @ recurrent[direction]).reshape(4, units)
            i, f, o = 1 / (1 + np.exp(-sums[:3]))
            cell = f * cell + i * np.tanh(sums[3])
            output = o * np.tanh(cell)
            assert np.allclose(outputs[row, direction], output, atol=1e-3)


def test_the_narrowest_lead_is_that_of_the_most_doubtful_word():
    tables = [RANDOM.random((size, size), np.float32) for size in (2, 9, 4)]
    leads = narrowest_leads(np.concatenate(tables, axis=None), np.array([0, 2, 11, 15]))
    assert np.allclose(leads, [np.diff(np.sort(table[1:]))[:, -1].min() for table in tables])


def test_a_winner_is_clear_only_beyond_the_lead():
    votes = np.float32([[0.1, 0.6, 0.3], [0.5, 0.1, 0.3], [0.3, 0, 0], [0, 0.4, 0.4]])
    assert clear_winners(votes, 0.25).tolist() == [1, -1, 0, -1]
