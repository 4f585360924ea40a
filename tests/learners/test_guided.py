"""Guided search. Columns are shuffled, so that no position can stand in for a weight."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from knowgen import KnowgenError, Multiplexer, PackedBits, UCSClassifier, XCSClassifier
from knowgen.learners import relevance
from knowgen.learners.kernels import genetic
from knowgen.learners.kernels.guide import guide_from
from tests.learners.rigs import Rig, held, matches, words
from tests.learners.slow_xcs import Rule

LEARNERS = pytest.mark.parametrize("learner", [XCSClassifier, UCSClassifier])


def weights_of(X, y):
    return UCSClassifier(feature_weights="auto", n_trials=1).fit(X, y).feature_weights_


def shuffled_multiplexer(n_bits, n_rows, seed):
    """Column i holds bit `order[i]`."""
    rng = np.random.default_rng(seed)
    data, order = Multiplexer(n_bits).sample(n_rows, rng), rng.permutation(n_bits)
    return np.asarray(data.X)[:, order], data.y, order


@pytest.mark.parametrize("seed", range(3))
def test_the_address_bits_weigh_most_wherever_they_are(seed):
    X, y, order = shuffled_multiplexer(70, 20_000, seed)
    weights = weights_of(X, y)
    assert weights[order < 6].min() == 1
    assert weights[order >= 6].max() < 0.3
    assert np.array_equal(weights_of(PackedBits.from_array(X), y), weights)


def test_each_statistic_is_that_of_an_analysis_of_variance():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 2, (200, 4)), rng.integers(0, 3, 200)
    statistics, _ = relevance._statistics(relevance._CentredFeatures(X, np.full(4, 2)), y)
    centred = np.c_[np.ones(200), X - X.mean(axis=0)]
    for i, j in list(combinations_with_replacement(range(5), 2))[1:]:
        term = centred[:, i] * centred[:, j]
        f = stats.f_oneway(*(term[y == label] for label in range(3))).statistic
        if i != j:
            assert statistics[i, j] == pytest.approx(200 * 2 * f / (2 * f + 197), rel=1e-3)


def test_real_and_nominal_columns_with_gaps_and_many_classes():
    rng, n_rows = np.random.default_rng(0), 4000
    columns = {f"real{i}": rng.lognormal(0, 3, n_rows) for i in range(8)}
    columns |= {f"word{i}": rng.choice(list("abcde"), n_rows) for i in range(8)}
    X = pd.DataFrame(columns)[rng.permutation(list(columns))]
    y = 2 * ((X.real0 > 1) ^ (X.real1 > 1)) + 4 * (X.word0 == X.word1) + (X.word2 < "c")
    weights = pd.Series(weights_of(X.mask(rng.random(X.shape) < 0.05), y), X.columns)
    assert set(weights.index[weights > 0.01]) == {"real0", "real1", "word0", "word1", "word2"}


def test_parity_among_irrelevant_bits_gets_no_guidance(caplog):
    X = np.random.default_rng(0).integers(0, 2, (5000, 20))
    assert weights_of(X, X[:, [3, 8, 9, 17]].sum(axis=1) % 2).tolist() == [1] * 20
    assert "found no feature" in caplog.text


def test_guidance_finds_the_70_multiplexer_where_the_same_trials_without_it_do_not():
    X, y, order = shuffled_multiplexer(70, 10_000, seed=0)
    optimal = Multiplexer(70).rules
    wanted = {
        ("".join(np.array(list(text))[order]), action)
        for text, action in zip(optimal.conditions.to_strings(), optimal.action, strict=True)
    }
    ucs = UCSClassifier(population_size=6000, n_trials=150_000, p_mutation=0.04, random_state=0)
    ucs.set_params(theta_sub=50, accuracy_0=0.999)
    assert wanted <= held(ucs.set_params(feature_weights="auto", p_dont_care=0).fit(X, y))
    ucs.set_params(feature_weights=None, p_dont_care=0.9, n_trials=40_000)
    assert len(wanted & held(ucs.fit(X, y))) < 10


@LEARNERS
@pytest.mark.parametrize("kind", ["bits", "reals", "nominal"])
def test_covering_specifies_each_feature_by_its_weight(learner, kind):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (50, 3)))
    X = {"bits": X, "reals": X + 0.5, "nominal": X.replace({1: {0: "a", 1: "b"}})}[kind]
    model = learner(feature_weights=[0, 7, 0], p_dont_care=0, cover_spread=0.5, theta_ga=10**6)
    matched = matches(model.fit(X, np.arange(50) % 2).get_rules(), X)
    column = X[1].to_numpy()
    assert all(np.array_equal(row, column == column[row.argmax()]) for row in matched)
    assert model.feature_weights_.tolist() == [0, 1, 0]


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_mutation_favours_heavy_features_and_seldom_drops_them():
    rig = Rig(XCSClassifier(p_mutation=0.05), [Rule("####", 0)])
    pop = rig.pop._replace(guide=guide_from(np.array([1.0, 1.0, 0.0, 0.0])))
    changes = np.zeros(4)
    for _ in range(4000):
        rig.write(0, "#1#1")
        genetic.mutate(pop, rig.genes, 0, words("1111"), rig.params)
        changes += [now != then for now, then in zip(rig.read(0), "#1#1", strict=True)]
    # The shares of a mutation that falls at random, by weight, and on a specified allele.
    ways = [[0.25, 0.25 * 0.55, 0.25, 0.25], [0.5, 0.5 * 0.55, 0, 0], [0, 0.55 / 1.55, 0, 1 / 1.55]]
    assert changes / 4000 == pytest.approx(4 * 0.05 * np.mean(ways, axis=0), rel=0.25)


@LEARNERS
def test_an_index_of_the_heavy_bits_alone_matches_exactly(learner):
    X, y, order = shuffled_multiplexer(70, 500, seed=0)
    model = learner(feature_weights=1.0 * (order < 3), n_trials=3000, random_state=0).fit(X, y)
    assert len(model._base.pop.acceptors) <= 3
    rules = model.get_rules()
    for action, scores in enumerate(model._base.scores(PackedBits.from_array(X).words).T):
        assert np.array_equal(scores >= 0, matches(rules[rules.action == action], X).any(axis=0))


@pytest.mark.parametrize(
    "weights", [[1, 2], [0, 0, 0], [1, -1, 1], [1, np.nan, 1], "relief", 3, {"a": 1}, np.eye(3)]
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(KnowgenError, match="feature_weights"):
        XCSClassifier(feature_weights=weights).fit(np.eye(3), [0, 1, 1])
