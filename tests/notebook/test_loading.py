import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import knowgen as k
from knowgen.run import Settings, run
from tests import stores

SMALL = Settings(n_train=100, n_test=200, n_checkpoints=5)
CASES = {
    "xcs on bits": (k.Multiplexer, k.XCSClassifier(n_trials=300)),
    "ucs on nominal values": (k.Monks, k.UCSClassifier(n_trials=300)),
    "a tree on reals": (k.Gaussians, DecisionTreeClassifier()),
}


def names_given(result):
    return np.array(result.domain.class_names)[result.predict(result.test.X)].tolist()


@pytest.mark.parametrize("case", CASES)
def test_a_rule_learners_run_comes_back_without_its_model(home, case):
    domain, learner = CASES[case]
    result = run(domain(), k.RIS(), learner, SMALL)
    loaded = k.load_run(k.track(result)[:8])
    assert (loaded.metrics, loaded.curves) == (result.metrics, result.curves)
    assert loaded.rules.to_frame().equals(result.rules.to_frame())
    assert loaded.predict(result.domain.schema.frame(result.test.X)).tolist() == names_given(result)
    assert "test accuracy" in repr(loaded)


def test_a_black_box_needs_log_model(home, capsys):
    result = run(k.Monks(), k.RIS(), KNeighborsClassifier(), SMALL)
    rows = result.domain.schema.frame(result.test.X)
    with pytest.raises(k.KnowgenError, match="log_model=true"):
        k.load_run(k.track(result)).predict(rows)
    loaded = k.load_run(k.track(result, log_model=True))
    assert loaded.predictor
    assert "Downloading" not in capsys.readouterr().err
    assert loaded.rules is None
    assert loaded.predict(rows).tolist() == names_given(result)


def test_release_1s_runs_predict_as_they_did(home):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/format-1.zip", home)
    for stored in stores.runs():
        loaded = k.load_run(stored.info.run_id)
        concept = k.from_rules(
            stores.artifacts(stores.client().get_run(loaded.run_id))["concept.txt"]
        )
        every = concept.enumerate(concept.n_inputs)
        right = loaded.predict(np.asarray(every.X)) == np.array(concept.class_names)[every.y]
        assert right.mean() == pytest.approx(stored.data.metrics["exact_accuracy"])
        assert ("pct_optimal" in loaded.curves) == (stored.data.params["learner"] == "xcs")


def test_rules_of_release_1_that_do_not_earn_its_accuracy_give_no_predictor(home):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/format-1.zip", home)
    [tree] = [each for each in stores.runs() if each.data.params["learner"] == "tree"]
    stores.client().log_metric(tree.info.run_id, "test_accuracy", 0.123, step=10**6)
    with pytest.raises(k.KnowgenError, match="do not answer as it did"):
        _ = k.load_run(tree.info.run_id).predictor


def test_a_number_that_starts_no_id_is_refused(home):
    with pytest.raises(k.KnowgenError, match="starts with '12'"):
        k.load_run(12)
