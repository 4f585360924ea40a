"""Training in a single pass, river's classifiers, and how sure a model is."""

import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from knowgen import KnowgenError, LookupClassifier, PackedBits, UCSClassifier, XCSClassifier
from knowgen.learners.adapter import Adapter
from knowgen.rules.schema import Schema

ROWS = np.random.default_rng(0).integers(0, 2, (600, 6))
X, Y = PackedBits.from_array(ROWS), ROWS[:, 0] & ROWS[:, 1] | (ROWS[:, 2:].sum(axis=1) == 4)


def untrained(learner, seed=0, classes="ab"):
    return Adapter.untrained(learner, Schema.of_bits(6), classes, np.random.SeedSequence(seed))


def after_a_pass(learner, pauses=(), seed=0):
    adapter = untrained(learner, seed)
    assert adapter.wrapper.learns_row_by_row
    training = adapter.start(X, Y, first_phase=len(Y))
    assert training.n_steps == len(Y)
    for row in pauses:
        assert training.advance(row) == row
        adapter.predict(X)
    training.complete()
    return adapter


class Recorder(ClassifierMixin, BaseEstimator):
    def __init__(self, max_iter=5):
        self.max_iter = max_iter

    fit = predict = None

    def partial_fit(self, X, y):
        self.rows_ = [*getattr(self, "rows_", []), *X.tolist()]


def test_a_single_pass_presents_each_row_once_in_order():
    assert after_a_pass(Recorder()).model.rows_ == ROWS.tolist()


@pytest.mark.parametrize("kind", [XCSClassifier, UCSClassifier])
def test_a_single_pass_of_a_classifier_system_is_a_trial_for_each_row(kind):
    streamed, fitted = after_a_pass(kind(), [1, 77]), untrained(kind(n_trials=len(Y)))
    fitted.fit(X, Y)
    assert np.array_equal(streamed.predict_proba(X), fitted.predict_proba(X))
    streamed.start(X, Y, first_phase=len(Y)).advance(9)
    assert streamed.model.class_count_.tolist() == np.bincount(Y[:9]).tolist()
    with pytest.raises(KnowgenError, match="compaction"):
        after_a_pass(kind(compaction=True))


@pytest.mark.parametrize("learner", [SGDClassifier(), MLPClassifier((4,))])
def test_pauses_change_nothing(learner):
    paused, plain = after_a_pass(learner, [1, 77]), after_a_pass(learner)
    assert np.array_equal(paused.confidence(X), plain.confidence(X))


def test_a_river_tree_learns_as_it_does_in_river():
    tree = pytest.importorskip("river.tree")
    adapter = after_a_pass(tree.HoeffdingTreeClassifier(delta=0.1), [1, 77])
    own = tree.HoeffdingTreeClassifier(delta=0.1, nominal_attributes=Schema.of_bits(6).names)
    rows = [{f"x{at}": str(bit) for at, bit in enumerate(row)} for row in ROWS]
    for row, label in zip(rows, Y, strict=True):
        own.learn_one(row, label)
    assert own.height > 1
    assert pickle.loads(pickle.dumps(adapter)).predict(X).tolist() == [*map(own.predict_one, rows)]
    assert adapter.name == "HoeffdingTreeClassifier"
    assert adapter.with_params({"max_depth": 2}).model.estimator.max_depth == 2


def test_the_run_seeds_river_at_every_depth():
    pytest.importorskip("river")
    from river import ensemble, linear_model, preprocessing

    bagged = ensemble.BaggingClassifier(linear_model.LogisticRegression(), n_models=2)
    learner = preprocessing.StandardScaler() | bagged
    first, again, other = (after_a_pass(learner, seed=seed).confidence(X) for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()
    with pytest.raises(KnowgenError, match=r"learner\.seed cannot be set"):
        untrained(bagged.clone({"seed": 1})).check_parameters(X, Y)


def test_confidence_is_the_margin_between_the_two_best_classes():
    knn, svm = untrained(KNeighborsClassifier(25), classes="abc"), untrained(LinearSVC())
    assert knn.wrapper.has_confidence
    assert svm.wrapper.has_confidence
    assert not untrained(LookupClassifier()).wrapper.has_confidence
    knn.fit(X, ROWS[:, 0] + ROWS[:, 1])
    svm.fit(X, Y)
    ranked = [sorted(row, reverse=True) for row in knn.predict_proba(X)]
    assert knn.confidence(X) == pytest.approx([best - second for best, second, _ in ranked])
    assert svm.confidence(X) == pytest.approx(abs(svm.model.decision_function(ROWS)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("y", [Y, 1 - Y, 0 * Y])
def test_the_confidence_of_ripper_is_that_of_its_own_probabilities(y):
    ripper = untrained(pytest.importorskip("wittgenstein").RIPPER())
    assert ripper.wrapper.has_confidence
    ripper.fit(X[:200], y[:200])
    own = ripper.model.predict_proba(ROWS[:60])
    assert ripper.confidence(X[:60]) == pytest.approx(abs(own[:, 0] - own[:, 1]))
