import math

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss

from knowgen import KnowgenError, PerceptronClassifier
from knowgen.learners.kernels.perceptron import descend
from tests.learners.rigs import problem


def two_classes():
    X, y = problem("real")
    return X - 5, (y > 0).astype(int)


@pytest.mark.parametrize("label", [0, 1])
def test_a_step_follows_the_finite_differences_of_the_loss(label):
    x, weights = np.random.default_rng(label).normal(size=(2, 5))
    x[0] = 1

    def loss(w):
        output = 1 / (1 + math.exp(-w @ x))
        return -label * math.log(output) - (1 - label) * math.log(1 - output)

    gradient = [(loss(weights + h) - loss(weights - h)) / 2e-6 for h in 1e-6 * np.eye(5)]
    after = weights.copy()
    descend(after[None, 1:], after[:1], x[None, 1:], np.array([label - 1], np.int32), 0.1)
    assert (weights - after) / 0.1 == pytest.approx(gradient, abs=1e-8)


@pytest.mark.parametrize("data", [two_classes(), problem("real")], ids=["two", "three"])
def test_it_equals_scikit_learns_plain_sgd(data):
    ours = PerceptronClassifier(shuffle=False).fit(*data)
    theirs = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=0.01, shuffle=False
    )
    theirs.set_params(max_iter=5, tol=None).fit(*data)
    assert ours.coef_ == pytest.approx(theirs.coef_)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)
    assert ours.predict_proba(data[0]) == pytest.approx(theirs.predict_proba(data[0]))


@pytest.mark.parametrize("threshold", [0, 0.5, 0.9])
def test_the_threshold_decides(threshold):
    X, y = two_classes()
    model = PerceptronClassifier(threshold=threshold, random_state=0).fit(X, y)
    assert np.array_equal(model.predict(X), expit(model.decision_function(X)) >= threshold)


def test_an_output_at_the_threshold_is_the_second_class():
    model = PerceptronClassifier().fit([[0], [1]], ["no", "yes"])
    model.intercept_[:] = 0
    assert model.predict([[0]]).tolist() == ["yes"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("data", [two_classes(), problem("real")], ids=["two", "three"])
def test_extreme_inputs(data):
    X, y = data
    model = PerceptronClassifier(random_state=0).fit(X * 1e100, y)
    assert math.isfinite(model.curve_metrics()["train_loss"])
    assert model.predict_proba(X * -1e150).sum(axis=1) == pytest.approx(1)
    with pytest.raises(KnowgenError, match="overflowed"):
        model.set_params(learning_rate=1e200).fit(X * 1e200, y)


def test_a_pause_shows_each_epochs_loss_and_changes_nothing():
    X, y = two_classes()
    model = PerceptronClassifier(random_state=0)
    training = model.start_fit(X, y)
    for step, reached in [(7, 300), (301, 600), (900, 900)]:
        assert training.advance(step) == reached
        expected = log_loss(y, model.predict_proba(X)), model.score(X, y)
        assert tuple(model.curve_metrics().values()) == pytest.approx(expected)
    training.finish()
    assert training.n_steps == 1500
    unwatched = PerceptronClassifier(n_epochs=3, random_state=0).fit(X, y)
    assert np.array_equal(model.coef_, unwatched.coef_)
    assert model.curve_metrics() == unwatched.curve_metrics()


def test_blocks_of_rows_change_nothing(monkeypatch):
    X, y = problem("real")
    whole = PerceptronClassifier(random_state=0).fit(X, y)
    expected = whole.predict_proba(X)
    monkeypatch.setattr("knowgen.learners.input_checks._CELLS_IN_A_BLOCK", 21)
    blocked = PerceptronClassifier(random_state=0).fit(X, y)
    assert blocked.curve_metrics() == pytest.approx(whole.curve_metrics())
    assert blocked.predict_proba(X) == pytest.approx(expected)
