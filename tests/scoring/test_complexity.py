import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from knowgen.domains.families import Position
from knowgen.run import Settings, run
from knowgen.sampling.samplers import SIS
from knowgen.scoring import data_complexity as complexity


def measure(X, y, seed=0):
    points = np.array(X, dtype=float).reshape(len(y), -1)
    metrics = complexity.complexity_metrics(points, np.array(y), np.random.default_rng(seed))
    return {name.removeprefix("complexity_"): value for name, value in metrics.items()}


def test_two_classes_apart_on_a_line():
    # Means 1 and 11 and variances 1 give a Fisher ratio of 100 / 2.
    assert measure([0, 2, 10, 12], [0, 0, 1, 1]) == pytest.approx(
        {"f1": 1 / 51, "f2": 0, "f3": 0, "n1": 0.5, "n2": 8 / 36, "n3": 0, "l2": 0, "t2": 4}
    )


def test_two_classes_that_overlap():
    # Class 0 is 0, 1, 6 and class 1 is 4, 9, 10: they overlap on [4, 6], which holds two rows.
    ratio = (16 / 3) ** 2 / (62 / 9 + 62 / 9)
    n2 = (1 + 1 + 5 + 5 + 1 + 1) / (4 + 3 + 2 + 2 + 3 + 4)
    expected = {"f1": 1 / (1 + ratio), "f2": 0.2, "f3": 1 / 3, "n1": 4 / 6, "n2": n2, "n3": 1 / 3}
    measures = measure([0, 1, 6, 4, 9, 10], [0, 0, 0, 1, 1, 1])
    assert measures == pytest.approx(expected | {"l2": 1 / 3, "t2": 6})


def test_exclusive_or():
    assert measure([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]) == pytest.approx(
        {"f1": 1, "f2": 1, "f3": 1, "n1": 1, "n2": 2**0.5, "n3": 1, "l2": 0.5, "t2": 2}
    )


def test_three_classes_average_over_their_pairs():
    # Only the first two overlap: on [2, 3] of [0, 5], with two of their four rows.
    measures = measure([0, 3, 2, 5, 20, 23], [0, 0, 1, 1, 2, 2])
    f1 = np.mean([1 / (1 + gap**2 / 4.5) for gap in (2, 20, 18)])
    assert [measures[name] for name in ("f1", "f2", "f3")] == pytest.approx([f1, 0.2 / 3, 0.5 / 3])


def test_repeated_rows_are_joined_by_the_spanning_tree():
    measures = measure([0] * 5 + [1] * 5, [0] * 5 + [1] * 5)
    assert (measures["n1"], measures["n2"], measures["n3"]) == (0.2, 0, 0)


def test_equally_near_neighbours_share_the_vote():
    for seed in range(3):
        assert measure([0.1, 0.2, 0.3], [0, 0, 1], seed)["n3"] == pytest.approx(1.5 / 3)


def test_units_and_constant_features_change_nothing():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 2)), rng.integers(3, size=40)
    wider = np.column_stack([X * [1000, 0.01] + 7, np.full(40, 0.1)])
    assert measure(wider, y) == pytest.approx(measure(X, y) | {"t2": 40 / 3})


def test_one_class_has_only_a_size():
    assert measure([1, 2, 3], [0, 0, 0]) == {"t2": 3}


def test_one_key_measures_position_6_on_a_subsample(monkeypatch):
    monkeypatch.setattr(complexity, "MAX_ROWS", 200)
    settings = Settings(n_train=60_000, complexity=True)
    metrics = run(Position(6), SIS(), DecisionTreeClassifier(), settings).metrics
    measures = {name: value for name, value in metrics.items() if name.startswith("complexity")}
    assert measures.pop("complexity_t2") == 10_000
    assert len(measures) == 7
    assert all(0 <= value < 0.2 for value in measures.values())
