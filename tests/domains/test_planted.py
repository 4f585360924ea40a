"""Concepts whose inputs are the rows of a file."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.tree import DecisionTreeClassifier

from knowgen import RIS, KnowgenError, from_rules, from_tree
from knowgen.run import run
from knowgen.settings import Settings

RULES = ["if colour = red and size >= 3 then ripe", "else raw"]


@pytest.fixture
def fruit(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(80),
            "colour": rng.choice(["red", "green"], 80),
            "size": rng.integers(1, 6, 80),
            "weight": rng.random(80).round(4),
            "class": rng.choice(["a", "b"], 80),
        }
    )
    frame.to_csv(path := tmp_path / "fruit.csv", index=False)
    return frame, path


def classes(domain):
    return [domain.class_names[index] for index in domain.rows.y]


def test_the_columns_are_the_attributes_and_the_rules_give_the_classes(fruit):
    frame, path = fruit
    expected = list(np.where((frame.colour == "red") & (frame["size"] >= 3), "ripe", "raw"))
    domain = from_rules(rules=RULES, inputs=path)
    assert (domain.schema.names, classes(domain)) == (("colour", "size", "weight"), expected)
    assert from_rules(rules=RULES, inputs=frame.drop(columns="id")).describe() == domain.describe()
    assert "class" not in from_rules(rules=RULES, inputs=path, ignore=["id"]).schema.names
    coded = from_rules(rules=["if size = 2 then a", "else b"], inputs=path, nominal=["size"])
    assert classes(coded).count("a") == (frame["size"] == 2).sum()

    declared = ["attribute size: 2..4", "attribute colour: red, green", *RULES]
    for inputs in (path, frame):
        domain = from_rules(rules=declared, inputs=inputs)
        assert (domain.schema.names, classes(domain)) == (("size", "colour"), expected)
    again = from_rules(rules=domain.describe().splitlines(), inputs=path)
    assert again.fingerprint == domain.fingerprint == pickle.loads(pickle.dumps(domain)).fingerprint
    assert from_rules(rules=declared, inputs=frame[1:]).fingerprint != domain.fingerprint


@pytest.mark.parametrize(
    "condition",
    ["size < 5", "size >= 5", "size <= 1", "size > 1", "size >= 3 and size <= 3", "size <= 3"],
)
def test_a_row_on_a_threshold_gets_the_class_that_is_written(fruit, condition):
    frame, path = fruit
    domain = from_rules(rules=[f"if {condition} then a", "else b"], inputs=path)
    assert classes(domain) == list(np.where(frame.eval(condition), "a", "b"))


def test_rows_with_no_class_are_left_out(caplog):
    frame = pd.DataFrame({"x": [2, 8, 5, np.nan, 2, 9], "y": [7, 3, 3, 3, np.nan, np.nan]})
    domain = from_rules(rules=["if x < 4 then low", "if x > 6 then high"], inputs=frame)
    assert classes(domain) == ["low", "high", "low", "high"]
    assert "1 of 6 rows, which no rule covers" in caplog.text
    assert "1 of 6 rows, whose class depends on a cell that is missing" in caplog.text


def test_rules_in_symbols_take_the_columns_in_order(tmp_path):
    (path := tmp_path / "bits.csv").write_text("p,q,r,class\n0,0,1,x\n1,1,0,y\n1,1,1,x\n0,1,?,y\n")
    domain = from_rules(rules=["11#:yes"], default_class="no", inputs=path)
    assert classes(domain) == ["no", "yes", "yes", "no"]


def test_a_row_and_its_copies_are_on_one_side(fruit):
    frame = fruit[0].drop(columns="id")
    domain = from_rules(rules=RULES, inputs=pd.concat([frame, frame]), test_share=0.5)
    result = run(domain, RIS(), DecisionTreeClassifier(), Settings(seed=3))
    train, test = ({tuple(row) for row in rows.X} for rows in (result.train, result.test))
    assert (len(result.train), len(result.test), train & test) == (80, 80, set())


def test_a_tree_keeps_the_balance_of_its_data(tmp_path):
    data = load_breast_cancer(as_frame=True)
    tree = DecisionTreeClassifier(random_state=0).fit(data.data, data.target)
    data.frame.to_csv(path := tmp_path / "cancer.csv", index=False)
    names = {"class_names": list(data.target_names)}
    for given in ({"inputs": data.frame}, {"X": data.data, "inputs": path}):
        domain = from_tree(tree, **given, **names)
        assert classes(domain) == list(data.target_names[tree.predict(data.data)])
        assert domain.class_priors[domain.class_names.index("benign")] == pytest.approx(357 / 569)

    few = data.data.to_numpy()[::8]  # whose ranges the other rows exceed
    tree = DecisionTreeClassifier(random_state=0).fit(few, data.target[::8])
    domain = from_tree(tree, few, inputs=data.data.to_numpy())
    assert list(domain.rows.y) == list(tree.predict(data.data.to_numpy()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": ["if size > 9 then a", "else b"]}, "only the class b"),
        ({"rules": ["if sise > 2 then a", "else b"]}, "'sise' is not an attribute"),
        ({"rules": ["attribute size: 0..9", "attribute age: 0..9", *RULES[1:]]}, "no column.*age"),
        ({"n_irrelevant": 2}, "Add columns to the file"),
        ({"inputs": "nowhere.csv"}, "nowhere.csv"),
        ({"inputs": [[1, 2]]}, "must be the name of a file"),
        ({"inputs": None, "test_share": 0.5}, "no effect without domain.inputs"),
    ],
)
def test_refusals(fruit, arguments, message):
    with pytest.raises(KnowgenError, match=message):
        from_rules(**{"rules": RULES, "inputs": fruit[1]} | arguments)
