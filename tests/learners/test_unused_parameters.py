import numpy as np
import pytest
from sklearn.base import clone

from knowgen import PerceptronClassifier, UCSClassifier, XCSClassifier
from tests.learners.rigs import problem

OTHER_VALUES = {
    "accuracy_0": 0.6,
    "alpha": 0.9,
    "average_when_young": False,
    "beta": 0.9,
    "cover_spread": 0.05,
    "crossover": "two_point",
    "mutation": "free",
    "mutation_step": 0.7,
    "theta_del": 0,
    "theta_sub": 0,
    "threshold": 0.9,
    "tournament_size": 1,
}
INTERVALS = "cover_spread mutation_step"
STILL = {"p_mutation": 0, "p_crossover": 0, "delta": 0, "selection": "roulette"}


@pytest.mark.parametrize(
    ("model", "kind", "idle"),
    [
        (XCSClassifier(), "real", ""),
        (XCSClassifier(conditions="interval"), "narrow", INTERVALS),
        (XCSClassifier(p_dont_care=1, beta=1), "real", "cover_spread average_when_young"),
        (XCSClassifier(ga_subsumption=False), "real", "theta_sub"),
        (UCSClassifier(), "real", "alpha beta"),
        (UCSClassifier(fitness_sharing=True), "narrow", INTERVALS),
        (UCSClassifier(ga_subsumption=False), "real", "alpha beta theta_sub accuracy_0"),
        (
            XCSClassifier(**STILL),
            "real",
            "mutation mutation_step crossover theta_del tournament_size",
        ),
        (PerceptronClassifier(), "real", "threshold"),
    ],
)
def test_a_parameter_that_is_called_idle_changes_nothing(model, kind, idle):
    assert set(model.unused_parameters(n_classes=3, has_reals=kind == "real")) == set(idle.split())
    X, y = problem(kind)
    small = {"n_trials": 3000, "population_size": 40, "random_state": 0}
    model.set_params(**{name: small[name] for name in small.keys() & model.get_params()})
    other = clone(model).set_params(**{name: OTHER_VALUES[name] for name in idle.split()})
    assert np.array_equal(other.fit(X, y).predict_proba(X), model.fit(X, y).predict_proba(X))
