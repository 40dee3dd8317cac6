"""The network's hand-written derivatives against finite differences."""

import numpy as np
import pytest

from workbench.models.parsers.bilstm.layers import ForwardPass, Size

SIZE = Size(state=32, depth=2, role=4, vector=3)
STARTS = np.array([0, 5, 7, 11])
POSITIONS = np.array([0, 1, 2, 3, 4, 0, 1, 0, 1, 2, 3])
HEADS = np.array([-1, 2, 0, -1, 2, -1, 0, -1, 3, 1, 0], np.int32)
LABELS = np.array([-1, 1, -1, -1, 2, -1, -1, -1, 0, -1, -1], np.int32)
IMPORTANCE = np.repeat(np.float32([1, 2, 0.5]), np.diff(STARTS))


def test_every_gradient_is_that_of_the_loss():
    random = np.random.default_rng(1)
    shapes = SIZE.shapes(3) | {"states": (11, SIZE.state), "inputs": (11, 3)}
    values = {name: random.normal(0, 0.3, s).astype(np.float32) for name, s in shapes.items()}

    def read(values):
        def dropout(shape):
            return np.float32(1.25) * (np.random.default_rng(0).random(shape) > 0.2)

        return ForwardPass(SIZE, values, values["states"], values["inputs"], STARTS, dropout)

    def loss(values):
        forward, sizes = read(values), np.diff(STARTS).repeat(np.diff(STARTS))
        heads = forward.head_tables[sizes.cumsum() - sizes + HEADS]
        labels = forward.relation_probabilities(POSITIONS, HEADS)[np.arange(11), LABELS]
        right = np.where(HEADS >= 0, heads, 1) * np.where(LABELS >= 0, labels, 1)
        return -(IMPORTANCE * np.log(right, dtype=float)).sum()

    gradients = {name: np.zeros(shape, np.float32) for name, shape in SIZE.shapes(3).items()}
    gradients["states"] = read(values).backward(POSITIONS, HEADS, LABELS, IMPORTANCE, gradients)
    for name, gradient in gradients.items():
        way = random.normal(size=gradient.shape).astype(np.float32)
        up, down = (loss(values | {name: values[name] + step * way}) for step in (2e-4, -2e-4))
        assert (gradient * way).sum() == pytest.approx((up - down) / 4e-4, rel=0.02, abs=0.01), name
