import csv
import hashlib
import sys
from pathlib import Path

import pytest

from knowgen.cli.config import catalogue, components, overrides, planning
from knowgen.cli.config.composing import Composer
from knowgen.cli.studies import files
from knowgen.records.stored_run import CONFIG_TAG, DATA_TAG
from knowgen.report.figures.layout import Chart
from tests import stores

SUITE = """
benchmark:
  version: 3
  shared: n_train=8,200 seed=0,1 n_test=50 log_figures=false
  learners: [tree, logistic_regression]
  concepts:
    - {name: mux, difficulty: interaction, overrides: domain=multiplexer domain.bits=3}
    - {name: first one, difficulty: many classes, overrides: domain=position domain.bits=2}
"""
STUDY = "study mine.yaml hydra/launcher=basic"
LEARNERS = """
from sklearn.dummy import DummyClassifier

class Fragile(DummyClassifier):
    def fit(self, X, y):
        if X.shape == (200, 2):
            raise RuntimeError("too much")
        return super().fit(X, y)

class TwoClasses(DummyClassifier):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
"""


@pytest.fixture
def suite(home, monkeypatch):
    """Drawing is slow, and tests/report/benchmark looks at the figures."""
    monkeypatch.setattr(Chart, "png_and_pdf", lambda chart: (b"", b""))
    Path("entrants.py").write_text(LEARNERS)
    Path("mine.yaml").write_text(SUITE)
    yield Path("mine.yaml")
    sys.modules.pop("entrants", None)


def cells():
    *_, table = sorted(Path("reports/mine/tables").glob("*-the-suite.csv"))
    rows = csv.DictReader(table.read_text().splitlines())
    return {(row["concept"], row["learner"]): row for row in rows}


def test_an_added_learner_meets_the_same_data_and_reuses_the_others_runs(cli, suite):
    cli(STUDY)
    assert cells()["first one", "tree"]["n_solved"] == "2.0"
    assert "version 3" in Path("reports/mine/index.html").read_text()

    ended = cli(f"{STUDY} --add-learner sklearn.svm.SVC learner.C=10")
    assert "16 of 24 runs have finished" in ended.err
    assert "★ sklearn.svm.SVC (learner.C=10) takes place" in ended.out
    params = [run.data.params | run.data.tags for run in stores.runs()]
    assert {(p["learner"], p["learner.C"]) for p in params if "learner.C" in p} == {
        ("logistic_regression", "1.0"),
        ("sklearn.svm.SVC", "10"),
    }
    assert len({(p["domain"], p["n_train"], p["seed"], p[DATA_TAG]) for p in params}) == 2 * 2 * 2


def test_a_learner_without_a_result_is_shown_as_such(cli, suite, monkeypatch):
    suite.write_text(SUITE.replace("logistic_regression", "ripper, entrants.TwoClasses"))
    monkeypatch.setitem(sys.modules, "wittgenstein", None)
    components.parameters.cache_clear()
    ended = cli(f"{STUDY} seed=0 --add-learner entrants.Fragile", status=1)
    assert {pair: cell["gap"] for pair, cell in cells().items() if cell["gap"]} == {
        ("mux", "ripper"): "not installed",
        ("first one", "ripper"): "not installed",
        ("first one", "entrants.TwoClasses"): "does not apply",
        ("first one", "entrants.Fragile"): "failed",
    }
    assert all(bool(cell["gap"]) != bool(cell["best_pct_recovered"]) for cell in cells().values())
    assert "knowgen[learners]" in ended.err
    assert "entrants.Fragile failed in 1 run" in ended.err
    assert "run with seed=0" in Path("reports/mine/index.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "typed", "cause"),
    [
        ("", "", "--add-learner tree", "in this study already"),
        ("", "", "--add-learner knn,xcs", "takes one name"),
        ("", "", "--add-learner absent.Learner", "Cannot import absent.Learner"),
        ("", "", "learner=knn", "Choose from: logistic_regression, tree"),
        ("", "", "label_noise=0,0.1", "label_noise has several values"),
        ("  version: 3\n", "", "", "benchmark.version: Field required"),
        ("learners:", "learner:", "", "Did you mean learners?"),
        ("first one", "mux", "", "mux is listed twice"),
        ("domain.bits=2", "seed=5", "", "sets seed"),
        ("domain.bits=2", "domain.bits='2", "", "quotation mark"),
        ("position domain.bits=2", "gaussians", "", "has no known rules"),
        ("position domain.bits=2", "multiplexer domain.bits=3", "", "same as an earlier one"),
        (SUITE, "sweeps: [learner=tree]", "--add-learner knn", "compares learners"),
    ],
)
def test_a_mistake_is_refused_before_any_run(cli, suite, old, new, typed, cause):
    suite.write_text(SUITE.replace(old, new))
    assert cause in cli(f"{STUDY} {typed}", status=1).err
    assert not stores.runs()


def test_both_suites_enter_the_same_built_in_learners():
    full, quick = (files.load(name).suite for name in ("benchmark", "benchmark_quick"))
    assert full.learners == quick.learners
    assert set(full.learners) <= catalogue.files("learner").keys()
    assert set(quick.concepts) < set(full.concepts)


@pytest.mark.slow
def test_the_suite_changes_only_with_its_version():
    suite, composer = files.load("benchmark").suite, Composer()
    lines = [f"{concept.overrides} learner=tree" for concept in suite.concepts]
    lines += [f"learner={learner}" for learner in suite.learners]
    jobs = planning.plan([composer.one(overrides.parse(line.split())) for line in lines])
    identities = " ".join([suite.shared, *(job.tags[CONFIG_TAG] for job in jobs)])
    assert (suite.version, hashlib.sha256(identities.encode()).hexdigest()[:12]) == (
        "1",
        "9f72fb56f166",
    )
