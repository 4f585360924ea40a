"""What release 2 stored opens whole, and predicts as it did.

Commit 9cf8a90 wrote fixtures/release-2.zip: a store, pickles, and in expected.json what they gave
then. Only the logged model's copy of knowgen's source is left out. It is never regenerated.
"""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import knowgen
from knowgen.run import run
from tests import stores

ARCHIVE = Path(__file__).parent / "fixtures/release-2.zip"
EXPECTED = json.loads(zipfile.Path(ARCHIVE, "expected.json").read_text())


def unpickled(name):
    return pickle.loads(zipfile.Path(ARCHIVE, f"pickles/{name}.pickle").read_bytes())


def inputs(then):
    rows = EXPECTED["inputs"][then["inputs"]]
    if then["inputs"] == "fruit":
        return pd.DataFrame(rows, columns=["colour", "stalk", "size"])
    return np.array(rows)


@pytest.fixture
def old_store(home):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(home)


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_pickled_model_predicts_the_same_and_goes_on_training(name):
    model, then = unpickled(name), EXPECTED["models"][name]
    assert model.predict(inputs(then)).tolist() == then["classes"]
    assert model.predict_proba(inputs(then))[:, 0] == pytest.approx(then["probabilities"], rel=1e-9)
    assert clone(model).get_params() == model.get_params()
    getattr(model, "partial_fit", model.fit)(inputs(then), then["classes"])


@pytest.mark.parametrize("name", EXPECTED["predictors"])
def test_a_pickled_predictor_predicts_the_same(name):
    then = EXPECTED["predictors"][name]
    assert unpickled(name).predict(inputs(then)).tolist() == then["classes"]


@pytest.mark.parametrize("name", EXPECTED["results"])
def test_a_pickled_result_opens_whole(name):
    result, then = unpickled(name), EXPECTED["results"][name]
    assert result.metrics == then["metrics"]
    assert result.predict(result.test.X).tolist() == then["test"]
    assert result.predictor.predict(inputs(then)).tolist() == then["classes"]
    assert (None if result.rules is None else len(result.rules)) == then["rules"]
    assert_same_sentences(result.unrecovered, then["unrecovered"])
    assert result.domain.name in repr(result)
    assert result.domain.describe()


@pytest.mark.parametrize(
    "name", ["tree_multiplexer", "tree_default_class", "tree_else", "knn_data"]
)
def test_the_parts_of_a_pickled_result_run_again(name):
    result = unpickled(f"result_{name}")
    again = run(result.domain, result.sampler, result.learner, result.settings)
    assert again.metrics.keys() >= {"train_accuracy", "test_accuracy"}
    if name == "tree_multiplexer":  # no later correction bears on it
        assert again.data_fingerprint == result.data_fingerprint
        assert again.metrics["pct_recovered"] == result.metrics["pct_recovered"]


@pytest.mark.parametrize("name", EXPECTED["scores"])
def test_a_pickled_score_opens_whole(name):
    score, then = unpickled(name), EXPECTED["scores"][name]
    assert score.metrics == then["metrics"]
    assert [str(rule) for rule in score.missing] == then["missing"]
    assert_same_sentences(score.unrecovered, then["unrecovered"])
    assert "%[R]" in repr(score)


def assert_same_sentences(missed_rules, sentences):
    """The wording may change, but not the rule or its verdict."""
    for missed, sentence in zip(missed_rules, sentences, strict=True):
        assert str(missed).startswith(sentence.partition(": the model")[0])


def test_stored_runs_load_and_predict_the_same(old_store):
    for then in EXPECTED["runs"].values():
        loaded = knowgen.load_run(then["id"])
        assert (loaded.metrics, sorted(loaded.curves)) == (then["metrics"], then["curves"])
        assert len(loaded.rules) == then["rules"]
        assert loaded.predict(inputs(then)).tolist() == then["classes"]


def test_rules_are_read_with_the_attributes_that_the_file_had_then(old_store):
    then = EXPECTED["runs"]["data"]
    [copy] = Path("mlruns").glob(f"*/{then['id']}/artifacts/input.domain.path.csv")
    copy.write_text(copy.read_text().replace("stalk", "CustomerID"))  # as if read otherwise today
    assert knowgen.load_run(then["id"]).predict(inputs(then)).tolist() == then["classes"]


def test_repeat_gives_the_same_numbers_or_the_correction_and_keeps_corrected_runs_apart(
    cli, old_store
):
    runs = EXPECTED["runs"]
    assert "metrics are as in" in cli(f"repeat {runs['xcs']['id']}").err
    assert len(knowgen.compare({"learner": "xcs"}).groups) == 1
    for name in ("default_class", "tree"):
        assert "now count as one rule" in cli(f"repeat {runs[name]['id']}", status=1).err
    assert len(knowgen.compare({"domain": "rules"}).groups) == 4


def test_the_store_gives_its_table_and_its_report(cli, old_store):
    rows = stores.rows(cli("compare --format csv --out report").out)
    accuracies = [float(row["mean"]) for row in rows if row["metric"] == "test_accuracy"]
    stored = [then["metrics"]["test_accuracy"] for then in EXPECTED["runs"].values()]
    assert sorted(accuracies) == pytest.approx(sorted(stored))
