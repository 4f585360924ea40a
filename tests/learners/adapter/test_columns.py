import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier as Tree

from knowgen import RIS, KnowgenError, Monks, Multiplexer, UCSClassifier, from_rules
from knowgen.learners.adapter import Adapter, ColumnEncoding, libraries, wrap
from knowgen.rules.schema import Attribute, Schema
from knowgen.rules.voting import vote
from knowgen.run import Settings, run
from knowgen.scoring import score_model

FRUIT = from_rules(
    rules=[
        "attribute colour: red, green, blue, pink",
        "attribute size: 0..10",
        "attribute soft: 0, 1",
        "if colour in {red, green} and size < 4 then ripe",
        "else raw",
    ]
)
ROWS = np.array([[0, 1, 1], [2, 2, 1], [2, 6, 0], [np.nan, np.nan, np.nan]])


def test_one_hot_columns_are_those_of_pandas():
    columns = ColumnEncoding.for_training(wrap(KNeighborsClassifier()), FRUIT.schema, ROWS[:3])
    dummies = pd.get_dummies(FRUIT.schema.frame(ROWS[:3]))[list(columns.seen.names)]
    np.testing.assert_array_equal(columns.encode(ROWS[:3]), dummies.astype(float))


def test_missing_cells_are_filled_from_the_training_rows_only_for_who_needs_it():
    filled = ColumnEncoding.for_training(wrap(KNeighborsClassifier()), FRUIT.schema, ROWS)
    assert filled.encode(ROWS[3:]).tolist() == [[0, 0, 1, 0, 3, 1]]
    unfilled = ColumnEncoding.for_training(wrap(Tree()), FRUIT.schema, ROWS)
    assert np.isnan(unfilled.encode(ROWS[3:])).all()


def test_a_trees_rules_come_back_as_sets_of_values():
    result = run(FRUIT, RIS(), Tree(), Settings(n_train=3000))
    matched = result.rules.conditions.matches(result.test.X)
    assert (matched.sum(axis=0) == 1).all()
    actions = result.rules.action[matched.argmax(axis=0)]
    np.testing.assert_array_equal(actions, result.predict(result.test.X))
    assert "colour in {" in result.tables["rules.csv"]


def test_a_learner_that_picks_columns_by_name_gets_a_dataframe():
    encode = make_column_transformer((OneHotEncoder(), ["a2", "a4", "a5"]))
    result = run(Monks(3), RIS(), make_pipeline(encode, Tree()))
    assert (result.metrics["pct_recovered"], result.rules) == (100, None)


def test_our_rule_learners_get_the_attributes_as_they_are():
    result = run(Monks(3), RIS(), UCSClassifier(n_trials=5000), Settings(n_checkpoints=2))
    assert list(result.model.feature_names_in_) == [f"a{n}" for n in range(1, 7)]
    assert result.metrics["pct_best_action"] > 0


@pytest.mark.parametrize("learner", [Tree(), LogisticRegression(), UCSClassifier(n_trials=300)])
def test_a_pickled_predictor_takes_attributes_in_any_order_and_gives_names(learner):
    result = run(FRUIT, RIS(), learner, Settings(n_train=200, n_test=50, n_checkpoints=1))
    predictor = pickle.loads(pickle.dumps(result.predictor))
    frame = FRUIT.schema.frame(result.test.X).astype({"colour": str})
    expected = [FRUIT.class_names[index] for index in result.predict(result.test.X)]
    assert predictor.predict(frame[["soft", "size", "colour"]].assign(id=7)).tolist() == expected
    assert predictor.predict(frame.to_numpy().tolist()).tolist() == expected
    assert predictor.predict([[None, 9.0, 1]]).tolist() == ["raw"]
    with pytest.raises(KnowgenError, match="no column for the attributes size"):
        predictor.predict(frame.rename(columns={"size": "weight"}))
    with pytest.raises(KnowgenError, match="'rde' is not a value of colour"):
        predictor.predict([["rde", 1.0, 1]])


def test_a_predictor_takes_the_runs_own_rows():
    result = run(Multiplexer(6), RIS(), Tree())
    assert result.predictor.predict(result.test.X).tolist() == list(map(str, result.test.y))


def fruit_rows():
    rows = FRUIT.sample(3000, np.random.default_rng(0))
    return FRUIT.schema.frame(rows.X).astype({"colour": str}), rows.y


def test_columns_that_were_encoded_elsewhere_are_matched_by_name():
    frame, y = fruit_rows()
    encode = make_column_transformer(
        (OneHotEncoder(sparse_output=False, drop="first"), ["colour"]),
        remainder="passthrough",
        verbose_feature_names_out=False,
    ).set_output(transform="pandas")
    models = [
        Tree().fit(encode.fit_transform(frame), y),
        Tree().fit(pd.get_dummies(frame[["size", "colour"]]), y),
        make_pipeline(encode, Tree()).fit(frame, y),
    ]
    for model in models:
        metrics = score_model(FRUIT, model).metrics
        assert metrics["pct_recovered"] == 100
        assert metrics.get("rules_reproduce_model", 1) == 1


def test_one_hot_columns_without_names_are_refused():
    frame, y = fruit_rows()
    array = np.hstack(
        [OneHotEncoder().fit_transform(frame[["colour"]]).toarray(), frame.iloc[:, 1:]]
    )
    with pytest.raises(KnowgenError, match=r"6 columns without names.*Pipeline"):
        score_model(FRUIT, Tree().fit(array, y))


def test_answers_that_could_be_indices_or_names_are_refused():
    from_one = from_rules(rules=["00:1", "01:2", "1#:3"])
    with pytest.raises(KnowgenError, match="could be class indices, from 0, or the class names"):
        score_model(from_one, lambda X: 1 + X[:, 0])
    assert (
        score_model(from_one, lambda X: (1 + X[:, 1]).astype(str)).metrics["exact_accuracy"] == 0.5
    )


def test_many_one_hot_columns_are_sparse_for_a_learner_that_takes_that():
    schema = Schema((Attribute.real("size"), Attribute.nominal("town", range(1000))))
    rows = np.array([[2.5, 999], [0, 3], [np.nan, np.nan], [-1, 3]])
    encoding = ColumnEncoding.for_training(wrap(LogisticRegression()), schema, rows)
    dense = ColumnEncoding.for_training(wrap(GaussianNB()), schema, rows)
    np.testing.assert_array_equal(encoding.encode(rows).toarray(), dense.encode(rows))
    assert (encoding.cells_per_row, dense.cells_per_row) == (4, 1001)


def test_a_tree_on_sparse_rows_gives_its_rules_unless_they_are_too_large(monkeypatch, caplog):
    schema = Schema((Attribute.nominal("town", range(1000)),))
    X, y = np.arange(1000.0)[:, None], (np.arange(1000) < 3).astype(int)
    adapter = Adapter.untrained(Tree(), schema, ["a", "b"], np.random.SeedSequence(0))
    adapter.fit(X, y)
    assert vote(adapter.rules(), X, 2).tolist() == y.tolist()
    monkeypatch.setattr(libraries, "MAX_WIDE_TREE_CELLS", 3000)
    assert adapter.rules() is None
    assert "4 leaves over 1,000 columns" in caplog.text
