from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier as Tree

from knowgen import RIS, KnowgenError, Monks, Multiplexer, XCSClassifier, from_rules
from knowgen.run import Settings, run
from knowgen.scoring import score_model

NAMED = from_rules(rules=["0#:yes", "1#:no"])
FROM_ONE = from_rules(rules=["0#:1", "1#:2"])


@pytest.mark.parametrize("domain", [Multiplexer(6), Monks(1)], ids=str)
@pytest.mark.parametrize("learner", [Tree(), KNeighborsClassifier(), XCSClassifier(n_trials=500)])
def test_a_runs_model_scores_as_it_did_in_the_run(domain, learner):
    settings = Settings(n_train=100, n_test=100, n_checkpoints=1)
    result = run(domain, RIS(), learner, settings)
    for model in (result.model, result.predictor):
        score = score_model(domain, model, settings)
        assert score.metrics.items() <= result.metrics.items()
        unsupported = [replace(rule, supported=None, lacking="") for rule in result.unrecovered]
        assert score.unrecovered == unsupported


@pytest.mark.parametrize(
    ("domain", "labels"),
    [(NAMED, ["yes", "no"]), (FROM_ONE, [1, 2]), (FROM_ONE, ["1", "2"]), (FROM_ONE, [0, 1])],
)
def test_classes_go_by_name_or_by_index(domain, labels):
    tree = Tree().fit([[0, 0], [1, 0]], labels)
    assert score_model(domain, tree).metrics["pct_best_action"] == 100
    assert score_model(domain, lambda X: np.array(labels)[X[:, 0]]).metrics["pct_recovered"] == 100


def test_a_model_trained_on_dummies_gets_dummies():
    domain = Monks(3)
    rows = domain.enumerate(432)
    tree = Tree().fit(pd.get_dummies(domain.schema.frame(rows.X)), rows.y)
    assert score_model(domain, tree).metrics["pct_recovered"] == 100


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Tree, "takes a fitted model"),
        (Tree(), "is not fitted"),
        (Tree().fit([[0, 0, 0], [1, 1, 1]], [0, 1]), "trained on 3 columns"),
        (Tree().fit(pd.DataFrame({"x1": [0, 1], "x2": [0, 1]}), [0, 1]), "the columns x2"),
        (lambda X: ["maybe"] * len(X), "'maybe', and the classes are no, yes"),
        (lambda X: [], "one class for each row"),
    ],
)
def test_a_model_that_does_not_fit_the_domain_is_refused(model, message):
    with pytest.raises(KnowgenError, match=message):
        score_model(NAMED, model)
