"""XCS and UCS learn as fast and as well as other implementations do."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from knowgen import UCSClassifier, XCSClassifier
from tests.learners.rigs import held, multiplexer, optimal_rules, problem

SETTINGS = {
    6: {"population_size": 500, "p_dont_care": 0.33, "n_trials": 20_000},
    11: {"population_size": 800, "p_dont_care": 0.33, "n_trials": 40_000},
    20: {"population_size": 2000, "p_dont_care": 0.5, "n_trials": 100_000},
}


# The limits are the 90th percentiles of an independent XCS over 20 seeds.
@pytest.mark.parametrize(("n_bits", "limit"), [(6, 5200), (11, 14_500), (20, 45_000)])
def test_median_trials_to_the_optimal_population(n_bits, limit):
    optimal, trials = optimal_rules(n_bits), []
    for seed in range(15):
        model = XCSClassifier(random_state=seed, **SETTINGS[n_bits])
        training = model.start_fit(*multiplexer(n_bits, model.n_trials, seed))
        while training.step < training.n_steps and not optimal <= held(model):
            training.advance(training.step + limit // 10)
        trials.append(training.step)
    assert np.median(trials) <= limit


@pytest.mark.parametrize("n_bits", SETTINGS)
@pytest.mark.parametrize(
    "model",
    [XCSClassifier(), UCSClassifier(), UCSClassifier(fitness_sharing=True)],
    ids=["xcs", "ucs", "ucs sharing"],
)
def test_compaction_leaves_exactly_the_optimal_rules(model, n_bits):
    for seed in range(3):
        model.set_params(compaction=True, random_state=seed, **SETTINGS[n_bits])
        model.fit(*multiplexer(n_bits, 20_000, seed))
        assert held(model) == optimal_rules(n_bits, only_right=isinstance(model, UCSClassifier))
        assert model.score(*multiplexer(n_bits, 2000, seed=99)) == 1


@pytest.mark.parametrize("learner", [XCSClassifier, UCSClassifier])
@pytest.mark.parametrize("kind", ["narrow", "real"])
def test_compaction_costs_no_training_accuracy_on_noisy_labels(learner, kind):
    X, y = problem(kind)
    y[::4] = np.random.default_rng(0).integers(0, 3, len(y[::4]))
    for seed in range(5):
        full, compacted = (
            learner(n_trials=2000, compaction=compaction, random_state=seed).fit(X, y)
            for compaction in (False, True)
        )
        assert held(compacted) < held(full)
        assert compacted.score(X, y) >= full.score(X, y)


@pytest.mark.parametrize("learner", [XCSClassifier, UCSClassifier])
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_intervals_keep_up_with_a_decision_tree(learner, name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    ours = cross_val_score(make_pipeline(StandardScaler(), learner(random_state=0)), X, y)
    trees = cross_val_score(DecisionTreeClassifier(random_state=0), X, y)
    assert ours.mean() >= trees.mean() - 0.03
