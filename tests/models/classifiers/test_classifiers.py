import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.models.classifiers import CLASSIFIERS, Classifier, svm
from workbench.progress import Cancelled, Progress


def examples(count, seed):
    """The first column decides among classes 0, 2 and 5; the others are noise."""
    random = np.random.default_rng(seed)
    features = random.integers(0, 6, (count, 4))
    return features * -(2**60 + 7), np.array([0, 2, 5])[features[:, 0] % 3]


def fit(name, seed=0):
    return Classifier.fit(name, *examples(300, 0), None, seed, Progress())


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_learns_a_rule_and_survives_storage(name):
    classifier = fit(name)
    features, classes = examples(100, 1)
    features[::2, 3] = 12345
    scores = classifier.scores(features)
    assert (scores.argmax(axis=1) == classes).mean() > 0.9
    assert np.allclose(scores.sum(axis=1), 1) and not scores[:, [1, 3, 4]].any()
    assert np.array_equal(Classifier.restore(classifier.state()).scores(features), scores)
    assert np.array_equal(fit(name).scores(features), scores)
    assert classifier.scores(features[:0]).shape == (0, 6)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_one_example_is_enough(name):
    classifier = Classifier.fit(name, np.array([[4, 0]]), np.array([1]), None, 0, Progress())
    restored = Classifier.restore(classifier.state())
    assert restored.scores(np.array([[9, 9]])).tolist() == [[0, 1]]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_weights_decide_between_contradicting_rows(name):
    features, classes = np.tile([[1, 2]], (40, 1)), np.arange(40) % 2
    for heavy in (0, 1):
        weights = np.where(classes == heavy, 1.0, 0.1)
        classifier = Classifier.fit(name, features, classes, weights, 0, Progress())
        assert classifier.scores(features[:1]).argmax() == heavy


@pytest.mark.parametrize("name", ["naive-bayes", "kernel-svm", "decision-tree"])
def test_a_damaged_state_is_refused_or_harmless(name):
    state = fit(name).state()
    random, refused = np.random.default_rng(0), 0
    for key, value in state.items():
        if not isinstance(value, np.ndarray):
            continue
        wild = random.integers(-(2**31), 2**31, value.shape).astype(value.dtype)
        for damaged in (value[:-1], wild, np.zeros_like(value), value[None]):
            try:
                restored = Classifier.restore(state | {key: damaged})
            except ValueError:
                refused += 1
            else:
                assert np.isfinite(restored.scores(examples(5, 1)[0])).all()
    assert refused > 12


@pytest.mark.parametrize("setting", ["WHOLE_KERNEL", "GROWTH"])
def test_the_ways_of_fitting_the_kernel_svm_agree(monkeypatch, setting):
    features = examples(50, 1)[0]
    whole = fit("kernel-svm").scores(features)
    monkeypatch.setattr(svm, setting, 10)
    assert np.array_equal(fit("kernel-svm").scores(features).argmax(axis=1), whole.argmax(axis=1))


def test_pruning_drops_questions_about_noise():
    features, classes = examples(600, 0)
    classes[::12] = 0
    shown = {
        name: Classifier.fit(name, features, classes, None, 0, Progress()).scores(features)
        for name in ("decision-tree", "id3")
    }
    clean = examples(600, 0)[1]
    assert (shown["decision-tree"].argmax(axis=1) == clean).mean() > 0.99
    assert (shown["id3"].argmax(axis=1) == clean).mean() < 0.99


def test_refusals():
    with pytest.raises(WorkbenchError, match="no classifier 'j49'"):
        fit("j49")
    cancelled = Progress()
    cancelled.cancel()
    with pytest.raises(Cancelled):
        Classifier.fit("linear-svm", *examples(30, 0), None, 0, cancelled)
