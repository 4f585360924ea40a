"""Each learned rule on the held-out rows, against pandas' reading of its text."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from knowgen import RIS, Boxes, Rules, from_data
from knowgen.run import Settings, run
from knowgen.scoring.audit import audit_tables


@pytest.fixture
def domain(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 2)).round(3), columns=["a", "b"])
    frame["class"] = np.where(frame.a + frame.b + rng.normal(0, 0.2, 200) > 1, "yes", "no")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return from_data(tmp_path / "rows.csv")


def test_a_run_on_data_gives_each_rule_its_test_rows_and_precision(domain):
    result = run(domain, RIS(), DecisionTreeClassifier(max_depth=4), Settings(seed=1))
    rules, test = pd.read_csv(io.StringIO(result.tables["rules.csv"])), result.test
    frame = domain.schema.frame(test.X).assign(label=np.array(domain.class_names)[test.y])
    for rule in rules.itertuples():
        covered = frame.query(rule.rule.removeprefix("if ").rpartition(" then ")[0])
        precision = (covered.label == rule.action).mean()
        assert (rule.test_rows, rule.test_precision) == pytest.approx(
            (len(covered), precision), nan_ok=True
        )
    assert rules.test_rows.sum() == len(test)


@pytest.mark.parametrize(
    ("options", "n_rows", "precisions"),
    [
        ({}, [2, 3], [0.5, 2 / 3]),
        ({"ordered": True}, [2, 1], [0.5, 1]),
        ({"prediction": np.array([1000.0, 0.0])}, [2, 3], [0.5, 1 / 3]),
    ],
)
def test_lists_missing_cells_and_rules_that_deny_a_class(domain, options, n_rows, precisions):
    X = np.array([[0.9, 0.9], [0.9, 0.1], [0.1, 0.9], [np.nan, 0.9], [0.1, 0.1]])
    test = type(domain.rows)(X, np.array([0, 1, 1, 1, 0]), np.zeros(5))
    above = Boxes(np.array([[0.5, -np.inf], [-np.inf, 0.5]]), np.full((2, 2), np.inf))
    rules = Rules(above, np.array([1, 1]), **options)
    tables = audit_tables(domain, rules, test, "rule\nfirst\nsecond\n")
    found = pd.read_csv(io.StringIO(tables["rules.csv"]))
    assert (list(found.test_rows), list(found.test_precision)) == (
        n_rows,
        pytest.approx(precisions),
    )
