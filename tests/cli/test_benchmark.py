import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

from knowgen.cli.config import components, overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.studies import files
from knowgen.cli.studies.benchmark import Benchmark
from knowgen.records.benchmark import CONTROLS, PUBLISHED_RUNS
from knowgen.records.stored_run import DATA_TAG
from knowgen.report.figures.layout import Chart
from tests import stores
from tests.test_docs import ROOT

SUITE = """
benchmark:
  version: 3
  shared: n_test=50 log_figures=false
  n_concepts: 2
  max_candidates: 4
  learners:
    tree: learner.max_depth={{ width }}
    constant:
  families:
    - {name: mux, overrides: domain=multiplexer domain.bits=3, rows: [6, 100, 200, 400]}
    - {name: first one, overrides: domain=position domain.bits=2, rows: [100, 200]}
"""
STUDY = "study mine.yaml hydra/launcher=basic"
LEARNERS = """
from sklearn.dummy import DummyClassifier

class Fragile(DummyClassifier):
    def fit(self, X, y):
        if X.shape == (100, 3):
            raise RuntimeError("too much")
        return super().fit(X, y)

class TwoClasses(DummyClassifier):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
"""
SCORES = ["family", "learner", "seed", "n_train", "pct_recovered", "unseen_accuracy"]


@pytest.fixture
def suite(home, monkeypatch):
    """Drawing is slow, and tests/report looks at the figures."""
    monkeypatch.setattr(Chart, "png_and_pdf", lambda chart: (b"", b""))
    Path("entrants.py").write_text(LEARNERS)
    Path("mine.yaml").write_text(SUITE)
    yield Path("mine.yaml")
    sys.modules.pop("entrants", None)


def runs(name="mine"):
    return pd.read_csv(f"reports/{name}/tables/runs.csv")


def tops():
    return runs().groupby(["family", "learner"])["n_train"].max().to_dict()


def test_a_climb_ends_at_two_solves_and_an_added_learner_meets_the_same_rows(cli, suite):
    cli(STUDY)
    assert (tops()["mux", "tree"], tops()["mux", "constant"]) == (200, 400)
    n_runs = len(stores.runs())

    ended = cli(f"{STUDY} --add-learner sklearn.svm.SVC learner.C=10")
    assert "★ sklearn.svm.SVC (learner.C=10) has rank" in ended.out
    params = pd.DataFrame(run.data.params | run.data.tags for run in stores.runs())
    assert sum(params["learner"] != "sklearn.svm.SVC") == n_runs
    assert set(params.groupby(["domain", "n_train", "seed"])[DATA_TAG].nunique()) == {1}
    trees = params[params["learner"] == "tree"]
    assert trees["learner.max_depth"].tolist() == trees["domain.bits"].tolist()


def test_a_learner_without_a_result_is_shown_as_such(cli, suite, monkeypatch):
    suite.write_text(SUITE.replace("constant:", "ripper:\n    entrants.TwoClasses:"))
    monkeypatch.setitem(sys.modules, "wittgenstein", None)
    components.parameters.cache_clear()
    ended = cli(f"{STUDY} seed=0 n_test=40 --add-learner entrants.Fragile", status=1)
    assert tops() == {
        **{("mux", "tree"): 200, ("mux", "entrants.TwoClasses"): 400},
        **{("mux", "entrants.Fragile"): 400},
        **{("first one", "tree"): 200, ("first one", "entrants.Fragile"): 200},
    }
    assert runs()["error"].dropna().tolist() == ["failed"]
    assert "knowgen[learners]" in ended.err
    assert "entrants.Fragile failed in 1 run" in ended.err
    assert "run with n_test=40" in Path("reports/mine/index.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "typed", "cause"),
    [
        ("", "", "--add-learner tree", "in this study already"),
        ("", "", "--add-learner knn,xcs", "takes one name"),
        ("", "", "--add-learner absent.Learner", "Cannot import absent.Learner"),
        ("", "", "--add-learner perceptron tune=true", "has 5 candidates"),
        ("", "", "learner=knn", "Choose from: constant, tree"),
        ("", "", "label_noise=0,0.1", "several values"),
        ("", "", "seed=-1", "seed"),
        ("  version: 3\n", "", "", "benchmark.version: Field required"),
        ("learners:", "learner:", "", "Did you mean learners?"),
        ("constant:", "konstant:", "", "no learner 'konstant'"),
        ("{{ width }}", "{{ bits }}", "", "'bits' is undefined"),
        ("first one", "mux", "", "mux is listed twice"),
        ("domain.bits=2", "seed=5", "", "set seed"),
        ("domain.bits=2", "domain.bits='2", "", "quotation mark"),
        ("position domain.bits=2", "gaussians", "", "has no known rules"),
        ("position domain.bits=2", "multiplexer domain.bits=3", "n_train=9", "same as an earlier"),
        (SUITE, "sweeps: [learner=tree]", "--add-learner knn", "compares learners"),
        (SUITE, "sweeps: [learner=tree]", "--published", "is for a benchmark"),
    ],
)
def test_a_mistake_is_refused_before_any_run(cli, suite, old, new, typed, cause):
    suite.write_text(SUITE.replace(old, new))
    assert cause in cli(f"{STUDY} {typed}", status=1).err
    assert not stores.runs()


def test_only_an_added_learner_is_trained_beside_the_published_ones(cli, suite):
    added = "sklearn.naive_bayes.BernoulliNB"
    ended = cli(f"study benchmark_quick domain=shuffled seed=0 --add-learner {added}")
    assert {run.data.params["learner"] for run in stores.runs()} == {added}
    assert "ucs*" in ended.out
    assert " of 8, with a mean" in ended.out
    assert set(runs("benchmark_quick")["family"]) == {"multiplexer"}


@pytest.mark.parametrize(
    ("typed", "change", "n_climbs"),
    [
        ("", {}, 0),
        ("label_noise=0.1", {}, 3),
        ("n_train=128", {}, 3),
        ("seed=16", {}, 3),
        ("time_limit=900", {}, 3),
        ("", {"learners": {"constant": "tune=false", "tree": "grid.max_depth=[1]"}}, 1),
    ],
)
def test_published_runs_stand_only_for_the_same_settings(typed, change, n_climbs):
    suite = files.load("benchmark_quick").benchmark
    small = {"n_concepts": 1, "families": suite.families[:1]}
    small["learners"] = {name: suite.learners[name] for name in (*CONTROLS, "tree")}
    suite, typed = suite.model_copy(update=small | change), overrides.parse(typed.split())
    assert len(Benchmark(suite, [], Composer(), {}, typed).climbs(use_published=True)) == n_climbs


def test_an_added_learner_cannot_set_its_own_terms(cli, suite):
    Path("conf/learner").mkdir(parents=True)
    lenient = "# @package _global_\nlearner: {_target_: sklearn.svm.SVC}\nmin_agreement: 0.8"
    Path("conf/learner/lenient.yaml").write_text(lenient)
    ended = cli(f"{STUDY} --config-dir conf --add-learner lenient", status=1)
    assert "lenient sets min_agreement" in ended.err


def test_the_quick_suite_is_a_part_of_the_full_one():
    full, quick = (files.load(name).benchmark for name in ("benchmark", "benchmark_quick"))
    assert (quick.version, quick.shared) == (full.version, full.shared)
    assert quick.learners.items() < full.learners.items()
    assert all(family in full.families for family in quick.families)


def test_the_published_runs_are_whole_and_no_control_solves_anything():
    suite, published = files.load("benchmark").benchmark, pd.read_csv(PUBLISHED_RUNS)
    ladders = {family.name: family.rows for family in suite.families}
    climbs = published.groupby(["family", "learner", "seed"])
    assert len(climbs) == len(ladders) * len(suite.learners) * suite.n_concepts
    for (family, _, _), climb in climbs:
        sizes, is_solved = climb["n_train"].tolist(), (climb["pct_recovered"] == 100).tolist()
        assert sizes == ladders[family][: len(sizes)]
        assert sizes == ladders[family] or is_solved[-2:] == [True, True]
    assert published[published["learner"].isin(CONTROLS)]["pct_recovered"].max() < 100


@pytest.mark.slow
def test_each_family_draws_distinct_concepts_too_large_to_memorise():
    suite, composer = files.load("benchmark").benchmark, Composer()
    for family in suite.families:
        config = composer.one(overrides.parse(shlex.split(f"{suite.shared} {family.overrides}")))
        domain = components.build(config, "domain")
        drawn = {domain.for_seed(seed).fingerprint for seed in range(suite.n_concepts)}
        # The manual names the one parity that both draws happen to hold.
        assert len(drawn) == suite.n_concepts - (family.name == "hidden parity")
        n_inputs = pd.Series(
            [len(each.values) or 1e3 for each in domain.schema], dtype=float
        ).prod()
        assert family.rows[-1] < n_inputs / 100


@pytest.mark.slow
def test_every_run_of_the_suite_is_published_and_the_manual_quotes_them(cli):
    """If this fails, a setting has changed: raise the suite's version, and publish it anew."""
    printed = cli("study benchmark --published").out
    page = (ROOT / "docs/benchmark.md").read_text()
    table = re.findall(r"^\| `(\w+)`.*? \| (.+?) \| \S+ \| \S+ \| (\d+) \|", page, re.M)
    assert len(table) == 12
    for learner, score, n_solved in table:
        assert re.search(rf"\. {learner} .*{re.escape(score)} .* {n_solved}/12 ", printed)
    assert len(runs("benchmark")) == len(pd.read_csv(PUBLISHED_RUNS))
    assert not stores.runs()


@pytest.mark.slow
def test_training_gives_the_published_scores_again(cli, suite):
    cli("study benchmark_quick domain=random_dnf seed=1 learner=tree,ucs")
    again = runs("benchmark_quick")[SCORES]
    assert len(again.merge(pd.read_csv(PUBLISHED_RUNS))) == len(again) > 20
