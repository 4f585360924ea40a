"""The classifier as its users meet it."""

import pickle
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

import knowgen
from knowgen import KnowgenError, PackedBits, ShortestRulesClassifier
from knowgen.learners.shortest_rules.splits import number_between
from knowgen.rules.voting import vote
from knowgen.run import Settings, run

DNF = ["11##############", "##101###########", "#####0011#######"]


def fitted(X, y, **params):
    return ShortestRulesClassifier(random_state=0, **params).fit(X, y)


def dnf(n_rows, noise=0.0):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(n_rows, 16))
    y = knowgen.Ternary.from_strings(DNF).matches(X).any(axis=0)
    return X, y ^ (rng.random(n_rows) < noise)


@parametrize_with_checks([ShortestRulesClassifier(max_steps=100_000)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_config_holds_the_defaults():
    path = Path(__file__).parents[3] / "conf/learner/shortest_rules.yaml"
    config = yaml.safe_load(path.read_text("utf-8"))["learner"]
    assert config.pop("_target_") == "knowgen.ShortestRulesClassifier"
    assert config | {"random_state": None} == ShortestRulesClassifier().get_params()


@pytest.mark.parametrize("max_steps", [0, 2.5, "many", None])
def test_a_bad_effort_is_named(max_steps):
    with pytest.raises(KnowgenError, match="max_steps"):
        fitted(*dnf(10), max_steps=max_steps)


@pytest.mark.parametrize("noise", [0.0, 0.15])
@pytest.mark.parametrize("names", [("no", "yes"), ("yes", "no")])
def test_it_finds_the_written_rules_and_the_default_whatever_the_names(noise, names):
    X, y = dnf(1000, noise)
    rules = fitted(X, np.array(names)[y.astype(int)]).get_rules()
    assert sorted(rules.conditions.to_strings()) == sorted(DNF)
    assert (set(rules.action), rules.fallback, rules.ordered) == ({names[1]}, names[0], False)


def test_the_default_may_be_the_rarer_class():
    X = np.random.default_rng(0).integers(2, size=(400, 12))
    y = (X[:, 0] & X[:, 1]) | (X[:, 2] & X[:, 3]) | (X[:, 4] & X[:, 5]) | (X[:, 6] & X[:, 7])
    rules = fitted(X, y).get_rules()
    assert y.mean() > 0.6
    assert (len(rules), rules.fallback) == (4, 0)


@pytest.mark.parametrize("kind", ["bits", "reals", "three classes"])
def test_random_labels_get_no_rule(kind):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.random((200, 5)) if kind == "reals" else rng.integers(2, size=(200, 20))
        y = rng.integers(3 if kind == "three classes" else 2, size=200)
        model = fitted(X, y, max_steps=1_000_000)
        assert len(model.get_rules()) == 0
        assert set(model.predict(X)) == {np.bincount(y).argmax()}


@pytest.mark.parametrize(
    ("domain", "n_train"),
    [
        (knowgen.Multiplexer(bits=37), 2000),
        (knowgen.Monks(1), 300),
        (knowgen.Monks(3), 300),
        (knowgen.Position(bits=5), 1000),
        (knowgen.Parity(bits=4), 300),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_run_recovers_the_concept_and_scores_its_rules(domain, n_train):
    learner = ShortestRulesClassifier(max_steps=2_000_000)
    metrics = run(domain, knowgen.RIS(), learner, Settings(n_train=n_train, seed=0)).metrics
    assert metrics["pct_recovered"] == metrics["pct_rules_optimal"] == 100
    assert metrics["pct_best_action"] > 0


def test_thresholds_are_exact_though_the_search_tries_few():
    X = np.random.default_rng(0).random((20_000, 3))
    y = ((X[:, 0] > 0.3137) & (X[:, 1] <= 0.7211)) | (X[:, 2] > 0.9993)
    boxes = fitted(X, y, max_steps=500_000).get_rules().conditions
    ends = np.concatenate([boxes.lower, boxes.upper])
    assert np.sort(ends[np.isfinite(ends)]) == pytest.approx([0.3137, 0.7211, 0.9993], abs=3e-4)


@pytest.mark.parametrize(
    ("low", "high"), [(1.0, np.nextafter(1, 2)), (-1.7e308, 1.7e308), (0.0, 5e-324), (-3.0, -2.0)]
)
def test_a_threshold_parts_its_neighbours(low, high):
    assert low <= number_between(low, high) < high


def test_mixed_columns_missing_cells_and_three_classes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "colour": rng.choice(["red", "green", "blue", "grey"], 900),
            "size": rng.integers(20, size=900).astype(float),
            "soft": rng.integers(2, size=900),
            "id": [f"row {i}" for i in range(900)],
        }
    )
    y = np.select(
        [
            (X.colour == "red") & (X["size"] > 9),
            (X.colour != "red") & (X.soft == 1) & (X["size"] < 5),
        ],
        [0, 1],
        2,
    )
    gaps = X.mask(rng.random(X.shape) < 0.03)
    model = fitted(gaps, y, max_steps=1_000_000)
    rules = model.get_rules()
    assert dict(zip(rules.action, rules.to_frame().condition, strict=True)) == {
        0: "colour = red and size > 9.5",
        1: "colour != red and size <= 4.5 and soft = 1",
    }
    rows = rules.schema.encode(X, unknown_as_missing=True)
    assert model.predict(X).tolist() == vote(rules, rows, 3).tolist() == y.tolist()
    assert model.predict(gaps).tolist() == model.predict_proba(gaps).argmax(axis=1).tolist()


def test_a_missing_cell_meets_no_condition_and_many_do_not_hide_the_rules():
    X, y = dnf(2000)
    model = fitted(np.where(np.random.default_rng(1).random(X.shape) < 0.15, np.nan, X), y)
    assert set(DNF) <= set(model.get_rules().conditions.to_strings())
    assert model.predict([[1, 1] + [np.nan] * 14, [1] + [np.nan] * 15]).tolist() == [True, False]


def test_probabilities_show_the_noise():
    X, y = dnf(4000, noise=0.2)
    chances = fitted(X, y, max_steps=500_000).predict_proba(X)[:, 1]
    assert chances == pytest.approx(np.where(dnf(4000)[1], 0.8, 0.2), abs=0.07)


def test_one_class_or_constant_columns_give_the_commonest_class():
    assert fitted([[0.5], [2.0]], ["a", "a"]).predict([[7.0]]).tolist() == ["a"]
    assert fitted([[1, np.nan]] * 3, ["b", "a", "b"]).predict([[0, 0]]).tolist() == ["b"]


def test_a_seed_repeats_on_packed_bits_and_a_pickle_holds_no_rows():
    X, y = dnf(5000, noise=0.3)
    plain, packed = (fitted(rows, y, max_steps=20_000) for rows in (X, PackedBits.from_array(X)))
    assert (plain.n_steps_, repr(plain.get_rules())) == (packed.n_steps_, repr(packed.get_rules()))
    stored = pickle.dumps(packed)
    assert len(stored) < 5000
    assert pickle.loads(stored).predict(X).tolist() == plain.predict(X).tolist()


def test_the_search_stops_early_and_more_effort_makes_it_more_patient():
    few, more = (fitted(*dnf(300), max_steps=steps).n_steps_ for steps in (10**6, 10**7))
    assert 3 * few < more < 10**5


def test_ctrl_c_ends_a_search_that_would_take_hours():
    model = fitted(*dnf(100)).set_params(max_steps=10**13)
    usual = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            model.fit(*dnf(300))
    finally:
        signal.signal(signal.SIGVTALRM, usual)
    with pytest.raises(NotFittedError):
        model.get_rules()
