import shutil
import sys
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest

from tests import stores

FRUIT = """attribute colour: red, green
attribute seeds: 1, 2, 3
attribute size: 0..10
if colour = red and size < 4 then ripe
else raw
"""


@pytest.fixture
def load(home, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{home}/mlflow.db")
    return lambda: mlflow.pyfunc.load_model(f"runs:/{stores.runs()[-1].info.run_id}/model")


def test_a_stored_model_takes_attributes_and_answers_in_class_names(knowgen_run, load):
    Path("fruit.txt").write_text(FRUIT)
    ended = knowgen_run(
        "domain=rules domain.path=fruit.txt learner=gradient_boosting log_model=true"
    )
    assert "input example" not in ended.err
    model = load()
    attributes = {"colour": ["red", "green"], "seeds": ["1", "2", "3"], "size": "real"}
    assert model.metadata.metadata["attributes"] == attributes
    rows = pd.DataFrame({"size": [1.0, 9.0, 1.0], "colour": ["red", "red", "green"], "seeds": 2})
    assert model.predict(rows).tolist() == ["ripe", "raw", "raw"]
    needs = (stores.artifacts(stores.runs()[0])["model"] / "requirements.txt").read_text()
    assert f"numpy=={np.__version__}" in needs
    assert "knowgen" not in needs  # the index may have a stranger's package of that name


def test_a_model_is_listed_with_its_run_and_loads_by_its_id_after_a_move(cli, home, monkeypatch):
    cli("run learner=tree log_model=true log_figures=false")
    moved = shutil.copytree(home, home.parent / "moved")
    shutil.rmtree(home / "mlruns")
    cli(f"compare tracking.dir={moved}")
    [run] = stores.runs(moved)
    [output] = stores.client(moved).get_run(run.info.run_id).outputs.model_outputs
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{moved}/mlflow.db")
    model = mlflow.pyfunc.load_model(f"models:/{output.model_id}")
    assert model.predict(np.array([[0, 0, 1, 0, 0, 0], [0, 1, 1, 0, 0, 0]])).tolist() == ["1", "0"]


def test_a_model_takes_its_own_training_file_as_pandas_reads_it(cli, load, monkeypatch):
    # Opening a model of an earlier release leaves its loader imported under this name.
    monkeypatch.setitem(sys.modules, "knowgen_model", object())
    Path("rows.csv").write_text(stores.AWKWARD_ROWS)
    cli("run domain=data domain.path=rows.csv learner=tree log_model=true log_figures=false")
    rows = pd.read_csv("rows.csv")
    assert load().predict(rows).tolist() == rows["class"].tolist()


def test_a_model_of_bits_takes_an_array_with_gaps_and_pins_what_its_library_imports(cli, load):
    cli("run learner=rule_list log_model=true log_figures=false")
    assert len(load().predict(np.array([[0, 1, 0, 1, 0, 0]]))) == 1
    needs = (stores.artifacts(stores.runs()[0])["model"] / "requirements.txt").read_text()
    assert {"imodels", "six"} <= {line.partition("==")[0] for line in needs.split()}
    cli("run learner=xcs log_model=true log_figures=false")
    rows = np.array([[0, 1, 0, 1, np.nan, 0], [1, 1, np.nan, 1, 1, 0]])
    assert load().predict(rows).tolist() == ["1", "0"]


def test_the_users_code_goes_with_the_model(knowgen_run, load):
    Path("stored_learner.py").write_text(
        "from sklearn.tree import DecisionTreeClassifier\n"
        "class Mine(DecisionTreeClassifier): pass\n"
    )
    knowgen_run("learner=stored_learner.Mine log_model=true")
    Path("stored_learner.py").unlink()
    del sys.modules["stored_learner"]
    assert load().predict(np.array([[0, 0, 1, 0, 0, 0]])).tolist() == ["1"]


def test_a_model_that_cannot_be_saved_does_not_cost_the_result(knowgen_run):
    ended = knowgen_run("learner=tests.own_parts.Unsavable log_model=true")
    assert "stored without its model" in ended.err
    assert stores.statuses() == ["FINISHED"]


def test_resume_runs_again_for_figures_or_a_model_that_are_missing(cli):
    for extra in ("log_figures=false", "", "log_model=true", "log_model=true", "log_figures=false"):
        cli(f"run learner=tree resume=true {extra}")
    held = [stores.artifacts(run).keys() & {"model", "boundary.png"} for run in stores.runs()]
    assert held == [set(), {"boundary.png"}, {"model", "boundary.png"}]
