"""Standardised columns, for the learners that are sensitive to scale."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from knowgen import RIS, Gaussians, PerceptronClassifier, from_rules
from knowgen.learners.adapter import Adapter
from knowgen.learners.adapter.scaling import Standardiser
from knowgen.rules.schema import Schema
from knowgen.run import Settings, run
from knowgen.scoring import score_model

SENSITIVE = [
    KNeighborsClassifier(),
    LogisticRegression(),
    MLPClassifier(max_iter=50),
    PerceptronClassifier(),
]
LOAN = from_rules(
    rules=[
        "attribute income: 0..100000",
        "attribute share: 0..1",
        "if share < 0.5 then grant",
        "else refuse",
    ]
)


def fitted(learner, X, y, **options):
    schema, seeds = Schema.of_reals(X.shape[1]), np.random.SeedSequence(0)
    adapter = Adapter.untrained(learner, schema, list("abc"), seeds, **options)
    adapter.fit(X, y)
    return adapter


@pytest.mark.parametrize("learner", SENSITIVE, ids=str)
def test_wine_is_learned_as_behind_a_scaler_of_the_training_rows(learner):
    X, y = load_wine(return_X_y=True)
    adapter = fitted(learner, X[::2], y[::2], from_file=True)
    scaler = StandardScaler().fit(X[::2])
    by_hand = fitted(learner, scaler.transform(X[::2]), y[::2])
    expected = by_hand.predict_proba(scaler.transform(X[1::2]))
    np.testing.assert_allclose(adapter.predict_proba(X[1::2]), expected, atol=1e-9)
    assert np.mean(adapter.predict(X[1::2]) == y[1::2]) > 0.9
    assert adapter.name == type(learner).__name__


def test_a_concept_with_unlike_ranges_is_standardised_and_the_model_takes_raw_rows():
    settings = Settings(n_train=500, n_test=500)
    result = run(LOAN, RIS(), KNeighborsClassifier(), settings)
    assert result.metrics["test_accuracy"] > 0.95
    assert result.model.score(result.test.X, result.test.y) == result.metrics["test_accuracy"]
    assert score_model(LOAN, result.model, settings).metrics.items() <= result.metrics.items()


@pytest.mark.parametrize("n_irrelevant", [0, 200])
def test_the_gaussians_reach_the_learner_as_they_are(n_irrelevant):
    domain, settings = Gaussians(n_irrelevant=n_irrelevant), Settings(n_train=100, n_test=10)
    result = run(domain, RIS(), PerceptronClassifier(), settings)
    plain = clone(result.model).fit(result.train.X, result.train.y)
    np.testing.assert_array_equal(result.model.coef_, plain.coef_)


@pytest.mark.parametrize(
    "learner", [DecisionTreeClassifier(), make_pipeline("passthrough", KNeighborsClassifier())]
)
def test_other_learners_and_pipelines_get_a_files_own_numbers(learner):
    adapter = fitted(learner, *load_wine(return_X_y=True), from_file=True)
    assert "Standardiser" not in repr(adapter.model)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_only_the_named_columns_change(form):
    X = form(np.array([[1.0, 10, 5], [0, 30, 5]]))
    scaled = Standardiser([1, 2]).fit_transform(X)
    assert sparse.csr_matrix(scaled).toarray().tolist() == [[1, -1, 0], [0, 1, 0]]
