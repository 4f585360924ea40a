"""Learners that knowgen has never heard of."""

import csv
import io

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from knowgen import Dataset, KnowgenError
from knowgen.domains.families import Multiplexer
from knowgen.domains.gaussians import Gaussians
from knowgen.run import Settings, run
from knowgen.sampling.samplers import RIS, SIS

MUX = Multiplexer(3)


class Scripted(ClassifierMixin, BaseEstimator):
    """Holds the next list of rules from its script after each batch."""

    def __init__(self, script=()):
        self.script = script

    def fit(self, X, y):
        raise AssertionError("a learner with partial_fit is trained through it")

    def partial_fit(self, X, y):
        self.n_batches_ = getattr(self, "n_batches_", 0) + 1
        return self

    def predict(self, X):
        return X[:, 1]

    def get_rules(self):
        return self.script[self.n_batches_ - 1]


def run_script(*script, **words):
    return run(MUX, RIS(), Scripted(script), Settings(n_train=10 * len(script), **words))


def test_rules_as_strings_are_followed_as_they_come_and_go():
    best = ["00#:0", "01#:1", "1#0:0", "1#1:1"]
    result = run_script(best[:1], best, [*best[1:], best[1], "###:0"], best[:3])
    assert result.curves["pct_best_action"] == [(10, 25), (20, 100), (30, 75), (40, 75)]
    assert result.curves["n_rules"][2] == (30, 4)
    assert result.metrics["trials_to_best_action"] == 20
    assert "pct_optimal" not in result.metrics
    history = csv.DictReader(io.StringIO(result.tables["rule_history.csv"]))
    assert {
        row["condition"]: (row["first_found"], row["lost_again"], row["held_at_end"])
        for row in history
    } == {
        "00#": ("10", "1", "1"),
        "01#": ("20", "0", "1"),
        "1#0": ("20", "0", "1"),
        "1#1": ("20", "1", "0"),
    }
    assert run_script([], best, [], stop_at_optimal=True).metrics["n_trials"] == 20


def test_strings_with_predictions_are_a_complete_map():
    metrics = run_script(["00#:0:1000", "00#:1:0", "01#:1:0"]).metrics
    assert (metrics["pct_optimal"], metrics["pct_optimal_strict"]) == (37.5, 25)


def test_a_learner_may_hold_no_rules():
    result = run_script([])
    assert (result.metrics["n_rules"], result.metrics["pct_best_action"]) == (0, 0)


@pytest.mark.parametrize(
    ("rules", "message"),
    [(["00#:0", "0#:1"], "rule 2: .* over 2 inputs"), (["00#:7"], "not a class")],
)
def test_rules_that_do_not_fit_the_domain_name_their_learner(rules, message):
    with pytest.raises(KnowgenError, match=rf"Scripted.get_rules\(\).*{message}"):
        run_script(rules)


def test_max_iter_is_the_number_of_passes():
    result = run(Gaussians(), RIS(), MLPClassifier((4,), max_iter=7), Settings(n_train=100))
    assert [step for step, _ in result.curves["train_accuracy"]] == list(range(100, 800, 100))
    assert [loss for _, loss in result.curves["train_loss"]] == result.model.loss_curve_


def test_an_mlp_meets_a_new_order_in_each_epoch_as_it_does_in_fit():
    learner = MLPClassifier((4,), max_iter=5, batch_size=10, tol=0)
    result = run(Gaussians(), RIS(), learner, Settings(n_train=100))
    with pytest.warns(ConvergenceWarning):
        plain = clone(result.model).fit(result.train.X, result.train.y)
    # `fit` shuffles its last order again, so only the first epoch is the very same.
    assert result.model.loss_curve_[0] == plain.loss_curve_[0]
    same_order = clone(result.model)
    for _ in range(5):
        same_order.partial_fit(result.train.X, result.train.y, classes=[0, 1])
    assert result.model.loss_curve_[-1] != same_order.loss_curve_[-1]


@pytest.mark.parametrize("learner", [GaussianNB(), SGDClassifier(max_iter=9)])
def test_checkpoints_do_not_change_what_partial_fit_learns(learner):
    few, many = (run(Gaussians(), RIS(), learner, Settings(n_checkpoints=n)) for n in (2, 50))
    assert len(few.curves["test_accuracy"]) == 2 < len(many.curves["test_accuracy"])
    for name, value in vars(few.model).items():
        if isinstance(value, np.ndarray):
            np.testing.assert_array_equal(value, getattr(many.model, name))


def test_a_setting_that_rules_out_partial_fit_costs_only_the_curves(caplog):
    result = run(Gaussians(), RIS(), SGDClassifier(class_weight="balanced"))
    assert result.curves == {}
    assert result.metrics["test_accuracy"] > 0.7
    assert "without curves" in caplog.text


def test_a_checkpoint_that_cannot_predict_costs_only_that_point(caplog):
    result = run(Multiplexer(6), SIS(), CategoricalNB(), Settings(n_train=640))
    X, X_test = (np.asarray(data.X, dtype=int) for data in (result.train, result.test))
    plain = CategoricalNB().fit(X, result.train.y)
    assert result.metrics["test_accuracy"] == plain.score(X_test, result.test.y)
    steps = [step for step, _ in result.curves["test_accuracy"]]
    assert (steps[0], steps[-1]) == (40, 640)  # the first 32 inputs all start with 0
    assert caplog.text.count("could not predict when partly trained") == 1


def test_scikit_learns_refusal_of_the_data_is_a_plain_message():
    with pytest.raises(KnowgenError, match=r"LogisticRegression cannot be trained: .* one class"):
        run(MUX, SIS(), LogisticRegression(), Settings(n_train=2))


def test_a_users_sampler_may_give_plain_bits():
    class Zeros:
        def sample(self, domain, n_rows, rng):
            return Dataset(np.zeros((n_rows, 3)), *np.zeros((2, n_rows), dtype=int))

    metrics = run(MUX, Zeros(), DecisionTreeClassifier()).metrics
    assert (metrics["inputs_covered"], metrics["unseen_accuracy"]) == (1, 3 / 7)


def test_nested_random_states_each_get_a_seed():
    model = run(MUX, RIS(), BaggingClassifier(DecisionTreeClassifier(), 2)).model
    assert len({model.random_state, model.estimator.random_state, None}) == 3
