import csv
import io

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from knowgen import XCSClassifier, from_data
from knowgen.domains.families import Multiplexer
from knowgen.domains.gaussians import Gaussians
from knowgen.run import Settings, run
from knowgen.run.tuning import grouped_folds, stratified_folds
from knowgen.sampling.samplers import RIS


def validation(result):
    return list(csv.DictReader(io.StringIO(result.tables["validation.csv"])))


def test_folds_are_even_overall_and_in_each_class():
    y = np.repeat([0, 1, 2], [52, 21, 2])
    folds = stratified_folds(y, np.random.default_rng(0))
    for rows in (y == 0, y == 1, y == 2, y >= 0):
        assert np.ptp(np.bincount(folds[rows], minlength=5)) <= 1


def test_a_group_shares_a_fold_and_single_rows_keep_theirs():
    groups = np.random.default_rng(0).permutation(100)
    y = groups // 4 % 2
    folds = grouped_folds(y, groups // 4, np.random.default_rng(1))
    assert len(set(zip(groups // 4, folds, strict=True))) == 25
    assert np.bincount(folds).tolist() == [20] * 5
    alone = grouped_folds(y, groups, np.random.default_rng(1))
    assert (alone == stratified_folds(y, np.random.default_rng(1))).all()


def test_copies_in_a_file_do_not_flatter_a_candidate(tmp_path):
    """The labels are random, so only a copy in another fold could tell one."""
    rng = np.random.default_rng(0)
    rows = np.repeat(np.c_[rng.random((200, 4)), rng.integers(2, size=200)], 4, axis=0)
    np.savetxt(tmp_path / "rows", rows, "%g", ",")
    settings = Settings(tune=True, grid={"max_depth": [None]})
    result = run(from_data(tmp_path / "rows"), RIS(), DecisionTreeClassifier(), settings)
    assert float(validation(result)[0]["mean_accuracy"]) == pytest.approx(0.5, abs=0.15)


def test_tuning_agrees_with_grid_search_on_the_training_set():
    grid = {"n_neighbors": [1, 5, 50], "p": [1, 2]}
    settings = Settings(n_train=300, tune=True, grid=grid, seed=2)
    result = run(Gaussians(), RIS(), KNeighborsClassifier(), settings)
    rng = np.random.default_rng(np.random.SeedSequence(2, spawn_key=(4,)))
    folds = PredefinedSplit(stratified_folds(result.train.y, rng))
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=folds)
    search.fit(result.train.X, result.train.y)
    means = [float(row["mean_accuracy"]) for row in validation(result)]
    assert means == pytest.approx(search.cv_results_["mean_test_score"])
    first_best = np.flatnonzero(np.isclose(means, search.best_score_))[0]
    assert result.tuned == search.cv_results_["params"][first_best]
    chosen = KNeighborsClassifier(**result.tuned).fit(result.train.X, result.train.y)
    assert result.metrics["test_accuracy"] == chosen.score(result.test.X, result.test.y)


def test_a_single_fold_is_the_first_of_the_five():
    settings = Settings(n_train=100, tune=True, tune_folds=1, grid={"n_neighbors": [1]}, seed=2)
    result = run(Gaussians(), RIS(), KNeighborsClassifier(), settings)
    X, y = result.train.X, result.train.y
    held = (
        stratified_folds(y, np.random.default_rng(np.random.SeedSequence(2, spawn_key=(4,)))) == 0
    )
    [row] = validation(result)
    by_hand = KNeighborsClassifier(1).fit(X[~held], y[~held]).score(X[held], y[held])
    assert (float(row["mean_accuracy"]), row["std_accuracy"]) == (by_hand, "")


def test_a_candidate_that_cannot_fit_is_skipped_with_a_notice(caplog):
    settings = Settings(n_train=100, tune=True, grid={"n_neighbors": [500, 5]})
    result = run(Gaussians(), RIS(), KNeighborsClassifier(500), settings)
    assert [row["n_neighbors"] for row in validation(result)] == ["5"]
    assert "skips n_neighbors=500" in caplog.text


def test_none_is_a_value_and_the_first_of_equals_wins():
    settings = Settings(tune=True, grid={"max_depth": [1, None, 20]})
    result = run(Multiplexer(6), RIS(), DecisionTreeClassifier(), settings)
    assert result.tuned == {"max_depth": None}
    assert [row["max_depth"] for row in validation(result)] == ["1", "None", "20"]


def test_a_tuned_run_equals_a_run_with_the_chosen_values():
    settings = Settings(tune=True, grid={"n_trials": [10, 3000]})
    tuned = run(Multiplexer(6), RIS(), XCSClassifier(), settings)
    plain = run(Multiplexer(6), RIS(), XCSClassifier(n_trials=3000))
    assert tuned.curves == plain.curves
