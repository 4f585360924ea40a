"""Runs in which the concept changes."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import knowgen
from knowgen import RIS, SIS, Drift, KnowgenError, Stagger, from_rules
from knowgen.run import Settings, check, run, training_set

STAGGER = Drift([Stagger(1), Stagger(2), Stagger(3)])
OLD = from_rules(rules=["11##:1", "##11:1"], default_class=0)
NEW = from_rules(rules=["11##:1", "##00:1"], default_class=0)


class First:
    """A sampler that gives the first of some rows."""

    def __init__(self, rows):
        self.rows = rows

    def sample(self, domain, n_rows, rng):
        return self.rows[:n_rows]


class Latest(ClassifierMixin, BaseEstimator):
    """Answers each input with the label that it last had, or else 0."""

    def fit(self, X, y):
        raise AssertionError("A stream is learned row by row.")

    def partial_fit(self, X, y, classes=None):
        self.seen_ = [*getattr(self, "seen_", []), *zip(map(tuple, X.tolist()), y, strict=True)]
        return self

    def predict(self, X):
        labels = dict(self.seen_)
        return np.array([labels.get(tuple(row), 0) for row in X.tolist()])


def changes(result):
    rows = csv.DictReader(io.StringIO(result.tables["drift.csv"]))
    return {row.pop("rule"): tuple(row.values()) for row in rows}


@pytest.mark.parametrize("problem", [1, 2, 3])
def test_stagger_agrees_with_river(problem):
    stream = pytest.importorskip("river.datasets.synth").STAGGER(problem - 1, seed=0)
    names = stream.size_labels, stream.color_labels, stream.shape_labels
    labels = {
        tuple(name[value] for name, value in zip(names, x.values(), strict=True)): y
        for x, y in stream.take(1000)
    }
    domain = Stagger(problem)
    X = [[a.values.index(v) for a, v in zip(domain.schema, row, strict=True)] for row in labels]
    assert len(X) == 27
    assert domain.classify(np.array(X, dtype=float)).tolist() == list(labels.values())


def test_every_score_is_that_of_a_replay_by_hand():
    settings = Settings(n_train=120, n_checkpoints=120, seed=3)
    result = run(Drift([OLD, NEW]), RIS(), Latest(), settings)
    stream = list(zip(map(tuple, np.asarray(result.train.X).tolist()), result.train.y, strict=True))
    assert result.model.seen_ == stream

    def truth(x, is_new):
        return int(x[:2] == (1, 1) or x[2:] == ((0, 0) if is_new else (1, 1)))

    assert all(y == truth(x, row >= 120) for row, (x, y) in enumerate(stream))
    inputs = list(np.ndindex(2, 2, 2, 2))
    now_false = [x for x in inputs if x[2:] == (1, 1) and not truth(x, True)]
    stale, right = {}, []
    for step in range(121, 241):
        labels = dict(stream[:step])
        stale[step] = 100.0 * (np.mean([labels.get(x, 0) for x in now_false]) > 0.5)
        right += [step - 120] * all(labels.get(x, 0) == truth(x, True) for x in inputs)
    assert dict(result.curves["pct_stale"]) == stale
    assert result.metrics["rows_to_recover_phase_1"] == right[0]
    assert dict(result.curves["test_accuracy"])[120] == 1 > result.curves["test_accuracy"][120][1]

    dropped = min(step for step in stale if not stale[step]) - 120
    table = changes(result)
    assert table["##11:1"] == ("1", "went", "1", str(dropped), "1")
    assert table["##00:1"][:3] == ("1", "came", "")
    assert table["11##:1"][1] == table["else 0"][1] == "stayed"


def test_a_window_forgets_and_all_rows_do_not():
    """SIS gives each of the 16 inputs once in any 16 rows of a phase."""
    settings, drift = Settings(n_train=32, n_checkpoints=32), Drift([OLD, OLD, NEW])
    windowed = run(drift, SIS(), DecisionTreeClassifier(), replace(settings, window=16))
    assert windowed.metrics["rows_to_recover_phase_1"] == 1
    assert windowed.metrics["rows_to_recover_phase_2"] <= 16
    assert windowed.model.tree_.n_node_samples[0] == 16
    assert min(dict(windowed.curves["pct_stale"])) == 33

    whole = run(drift, SIS(), DecisionTreeClassifier(), settings)
    assert "rows_to_recover_phase_2" not in whole.metrics
    assert (whole.metrics["pct_stale"], whole.metrics["n_trials"]) == (100, 96)
    assert changes(whole)["##11:1"] == ("2", "went", "1", "", "0")


def test_a_rule_that_goes_but_stays_true_is_not_stale():
    wider = from_rules(rules=["1###:1", "##11:1"], default_class=0)
    result = run(Drift([OLD, wider]), RIS(), Latest(), Settings(n_train=200, n_checkpoints=5))
    assert result.metrics["pct_stale"] == 0
    assert changes(result)["11##:1"] == ("1", "went", "1", "", "")


def test_a_trees_checkpoints_are_counted_exactly_on_a_wide_concept():
    domain, tree = knowgen.RandomDNF(n_rules=3), DecisionTreeClassifier()
    settings = Settings(n_train=3000, n_test=50, n_checkpoints=10)
    result = run(Drift([domain, domain]), RIS(), tree, settings)
    for n_rows, logged in result.curves["pct_recovered"][5:10]:
        alone = run(domain, First(result.train), tree, replace(settings, n_train=n_rows)).metrics
        assert (alone["pct_recovered"], alone["recovered_exact"]) == (logged, 1)


def test_later_phases_do_not_decide_how_the_first_is_scaled():
    domain = from_rules(
        rules=["attribute a: 0..9", "attribute b: 0..1", "if a > 5 then 1", "else 0"]
    )
    result = run(Drift([domain, domain]), RIS(), MLPClassifier(), Settings(n_train=30))
    np.testing.assert_allclose(result.model[0].mean_, result.train.X[:30].mean(axis=0))


def test_checkpoints_do_not_change_what_a_classifier_system_learns():
    few, many = (
        run(STAGGER, RIS(), knowgen.UCSClassifier(), Settings(n_train=300, n_checkpoints=n))
        for n in (1, 7)
    )
    assert few.tables["rules.csv"] == many.tables["rules.csv"]
    assert [step for step, _ in few.curves["test_accuracy"]] == [300, 600, 900]


def test_the_first_phase_has_the_rows_of_a_run_without_drift_and_the_others_their_own():
    settings = Settings(n_train=50, seed=4, label_noise=0.2)
    plain, rows = (training_set(d, RIS(), settings) for d in (OLD, Drift([OLD, OLD, OLD])))
    phases = [(np.asarray(p.X).tolist(), p.y.tolist()) for p in (plain, rows[:50], rows[50:100])]
    assert phases[0] == phases[1] != phases[2]


def test_the_old_concept_fades_linearly_over_the_width():
    ones, zeros = (from_rules(rules=[f"0#:{a}", f"1#:{1 - a}"]) for a in (0, 1))
    rows = training_set(Drift([ones, zeros]), RIS(), Settings(n_train=10_000, drift_width=8000))
    is_old = (ones.classify(rows.X) == rows.y).reshape(10, 2000).mean(axis=1)
    np.testing.assert_allclose(is_old[5:9], [7 / 8, 5 / 8, 3 / 8, 1 / 8], atol=0.04)
    assert (is_old[:5].min(), is_old[9]) == (1, 0)


def test_concepts_without_rules_have_curves_of_accuracy():
    drift = Drift([knowgen.Gaussians(), knowgen.Gaussians()])
    result = run(drift, RIS(), KNeighborsClassifier(), Settings(n_train=50, n_checkpoints=10))
    assert [*result.curves] == ["test_accuracy"]
    assert "drift.csv" not in result.tables


@pytest.mark.parametrize(
    ("phases", "message"),
    [
        ([OLD, knowgen.Parity(5)], r"phase 1 \(parity-5\) has 5 attributes where phase 0"),
        ([OLD, knowgen.Position(4)], "has the classes 0, 1, 2"),
        ([knowgen.Multiplexer(6), knowgen.RealMultiplexer(6)], "same attributes and classes"),
        ([OLD], "two or more domains"),
    ],
)
def test_unlike_phases_are_refused(phases, message):
    with pytest.raises(KnowgenError, match=message):
        Drift(phases)


@pytest.mark.parametrize(
    ("domain", "sampler", "settings", "message"),
    [
        (OLD, RIS(), {"window": 10}, "window needs a concept that changes"),
        (STAGGER, RIS(), {"drift_width": 1001}, "more than the 1,000 rows of a phase"),
        (STAGGER, RIS(), {"window": 3}, "Lower it, or raise window"),
        (STAGGER, RIS(), {"tune": True}, "tune=true cannot go with drift"),
        (STAGGER, knowgen.Uncertainty(), {}, "a sampler that works in rounds"),
    ],
)
def test_settings_that_cannot_work_are_refused(domain, sampler, settings, message):
    with pytest.raises(KnowgenError, match=message):
        check(domain, sampler, KNeighborsClassifier(), Settings(**settings))
