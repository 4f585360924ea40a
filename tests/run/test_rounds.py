"""Rows that come in rounds, and samplers that ask the model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import knowgen
from knowgen import RIS, SRS, Dataset, KnowgenError, Uncertainty
from knowgen.run import Settings, check, run, training_set
from tests import stores
from tests.test_docs import BLOCK, ROOT

MAJORITY = knowgen.Majority(9)
SMALL = Settings(n_train=60, n_test=300, seed=1)


def rows_of(data):
    return np.asarray(data.X).tolist()


def test_each_round_scores_as_a_run_on_so_many_rows():
    tree = DecisionTreeClassifier()
    plain, result = (run(MAJORITY, s, tree, SMALL) for s in (RIS(), RIS(rounds=3)))
    assert result.data_fingerprint == plain.data_fingerprint
    assert result.metrics["pct_recovered"] == plain.metrics["pct_recovered"]
    X, y = np.asarray(result.train.X), result.train.y
    by_hand = [
        (n, result.model.fit(X[:n], y[:n]).score(np.asarray(result.test.X), result.test.y))
        for n in (20, 40, 60)
    ]
    assert result.curves["test_accuracy"] == by_hand


@pytest.mark.parametrize("learner", [LogisticRegression(), LinearSVC()])
def test_uncertainty_labels_the_new_inputs_nearest_to_the_boundary(learner):
    # A pool of this size holds all 512 inputs.
    result = run(MAJORITY, Uncertainty(rounds=2, pool_size=20_000), learner, SMALL)
    X, y = np.asarray(result.train.X), result.train.y
    unseen = {*map(tuple, rows_of(MAJORITY.enumerate(512)))} - {*map(tuple, X[:30].tolist())}
    first = result.model.fit(X[:30], y[:30])
    nearest = np.sort(abs(first.decision_function(list(unseen))))[:30]
    np.testing.assert_allclose(np.sort(abs(first.decision_function(X[30:]))), nearest)
    np.testing.assert_array_equal(MAJORITY.classify(result.train.X), y)


def test_runs_of_one_seed_share_their_concept_first_rows_and_test_rows():
    """That is what pairs them, though each learner goes on to choose its own rows."""
    family = knowgen.RandomDNF(12, 3, 3, seed=None)
    one, again, other = (
        run(family, Uncertainty(rounds=3), learner, SMALL)
        for learner in (LogisticRegression(), LogisticRegression(), KNeighborsClassifier())
    )
    blind = run(family, RIS(rounds=3), LogisticRegression(), SMALL)
    assert one.data_fingerprint == again.data_fingerprint != other.data_fingerprint
    assert rows_of(one.train[:20]) == rows_of(other.train[:20])
    assert rows_of(one.test) == rows_of(other.test) == rows_of(blind.test)
    assert [*dict(one.curves["pct_recovered"])] == [*dict(blind.curves["pct_recovered"])]


@pytest.mark.parametrize("learner", [LogisticRegression(), KNeighborsClassifier()])
def test_rounds_too_small_to_learn_from_answer_the_commonest_class(learner):
    result = run(MAJORITY, Uncertainty(rounds=100), learner, replace(SMALL, n_train=12))
    assert result.curves["test_accuracy"][0] == (1, np.mean(result.test.y == result.train.y[0]))
    assert len(result.curves["test_accuracy"]) == 12


def test_chosen_rows_are_corrupted_too():
    settings = replace(SMALL, label_noise=1.0)
    train = run(MAJORITY, Uncertainty(rounds=3), LogisticRegression(), settings).train
    assert (MAJORITY.classify(train.X) != train.y).all()
    settings = replace(SMALL, missing_rate=0.5)
    train = run(MAJORITY, Uncertainty(rounds=3), LogisticRegression(), settings).train
    assert 0.4 < np.isnan(train.X[20:]).mean() < 0.6


class Corners:
    def sample(self, domain, n_rows, rng):
        X = rng.integers(2, size=(n_rows, 1)).repeat(domain.n_features, axis=1).astype(float)
        return Dataset(X, domain.classify(X))


def test_a_sampler_need_not_name_niches():
    for domain in (knowgen.Multiplexer(6), knowgen.RealMultiplexer(6)):
        result = run(domain, Corners(), DecisionTreeClassifier(), SMALL)
        assert result.metrics["niches_covered"] == 2


def test_a_sampler_gets_the_probabilities_of_the_model_so_far():
    class Asking(RIS):
        def query(self, domain, n_rows, rng, model):
            self.train, self.given = model.train, model.predict_proba(model.train.X)
            return domain.sample(n_rows, rng)

    run(MAJORITY, sampler := Asking(rounds=2), LogisticRegression(), SMALL)
    X, y = np.asarray(sampler.train.X), sampler.train.y
    np.testing.assert_allclose(sampler.given, LogisticRegression().fit(X, y).predict_proba(X), 1e-4)
    with pytest.raises(KnowgenError, match="asks for probabilities"):
        run(MAJORITY, sampler, LinearSVC(), SMALL)


class Greedy(SRS):
    def query(self, domain, n_rows, rng, model):
        return domain.sample(n_rows + 1, rng)


def test_a_query_must_give_the_rows_asked_for():
    with pytest.raises(KnowgenError, match=r"Greedy\.query was asked for 3 rows, and gave 4"):
        run(MAJORITY, Greedy(), DecisionTreeClassifier(), SMALL)


@pytest.mark.parametrize(
    ("learner", "settings", "message"),
    [
        (knowgen.LookupClassifier(), {}, "LookupClassifier gives neither probabilities nor"),
        (LinearSVC(), {"imbalance": 2}, "imbalance would throw away labels"),
        (LinearSVC(), {"tune": True, "grid": {"C": [1]}}, "tune=true cannot go with"),
        (knowgen.UCSClassifier(), {"stop_at_optimal": True}, "stop_at_optimal=true cannot go"),
    ],
)
def test_refusals_come_before_training(learner, settings, message):
    with pytest.raises(KnowgenError, match=message):
        check(MAJORITY, Uncertainty(), learner, Settings(**settings))


def test_there_are_no_chosen_rows_without_a_run():
    with pytest.raises(KnowgenError, match="Uncertainty asks a model"):
        training_set(MAJORITY, Uncertainty())
    with pytest.raises(KnowgenError, match=r"sampler\.rounds=0 must be"):
        RIS(rounds=0)


def test_the_committee_of_the_manual_runs(cli):
    page = (ROOT / "docs/choosing-rows.md").read_text()
    *_, (_, file, code), (_, _, command) = BLOCK.findall(page)
    Path(file).parent.mkdir()
    Path(file).write_text(code)
    cli(command.removeprefix("knowgen ").strip() + " log_figures=false")
    [stored] = stores.runs()
    curve = stores.client().get_metric_history(stored.info.run_id, "pct_recovered")
    assert sorted({point.step for point in curve}) == list(range(10, 101, 10))
