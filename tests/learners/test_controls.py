"""The two learners that cannot generalise."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra.utils import instantiate
from sklearn.utils.estimator_checks import parametrize_with_checks

from knowgen import RIS, LookupClassifier, Multiplexer
from knowgen.run import Settings, run


@parametrize_with_checks([LookupClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_seen_row_gets_its_commonest_label_and_any_other_the_commonest_class():
    X, y = [[0], [0], [0], [1], [1], [2], [3], [4]], list("abbbaccc")
    model = LookupClassifier().fit(X, y)
    assert model.predict(np.array([[-0.0], [1.0], [2.0], [2.5]])).tolist() == list("bacb")


@pytest.mark.parametrize(
    ("name", "bits", "recovered"), [("lookup", 6, 100), ("lookup", 37, 0), ("constant", 6, 0)]
)
def test_only_a_concept_that_the_rows_show_whole_is_recovered(name, bits, recovered):
    path = Path(__file__).parents[2] / f"conf/learner/{name}.yaml"
    learner = instantiate(yaml.safe_load(path.read_text("utf-8"))["learner"])
    result = run(Multiplexer(bits=bits), RIS(), learner, Settings(n_train=1000, seed=0))
    assert result.metrics["pct_recovered"] == recovered
