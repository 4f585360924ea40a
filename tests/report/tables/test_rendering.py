import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from knowgen.errors import KnowgenError
from knowgen.report.comparison import Comparison
from knowgen.report.tables.rendering import FORMATS, render
from tests.report.fakes import Archive, replicates, stored

XCS = {"pct_optimal": 87.5, "pct_optimal_strict": 75, "pct_best_action": 100, "n_trials": 50000}


@pytest.fixture
def comparison():
    runs = [
        run
        for sampler, times in (("ris", [2000, None, 4000]), ("srs", [1000, 2000, 3000]))
        for run in replicates(
            f"sampler={sampler}", times, "trials_to_optimal", test_accuracy=1, **XCS
        )
    ]
    return Comparison(runs, Archive())


def named(*names):
    return Comparison([stored({"sampler": name}, n_rules=1) for name in names], Archive())


def test_csv_has_the_keys_then_metric_mean_std_n(comparison):
    header, *rows = csv.reader(io.StringIO(render(comparison, "csv")))
    assert header[:5] == ["sampler", "metric", "mean", "std", "n"]
    assert ["srs", "trials_to_optimal", "2000.0", "1000.0", "3"] in [row[:5] for row in rows]
    assert {row[1] for row in rows} >= XCS.keys()


def test_json_has_null_and_never_nan(comparison):
    rows = json.loads(render(comparison, "json"), parse_constant=pytest.fail)
    row = next(r for r in rows if (r["sampler"], r["metric"]) == ("ris", "trials_to_optimal"))
    assert (row["mean"], row["std"], row["success_rate"]) == (28000, None, pytest.approx(2 / 3))


@pytest.mark.parametrize("width", [40, 80, 100])
def test_the_table_fits_and_cuts_no_number(comparison, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    text = render(comparison, "table")
    assert max(map(len, text.splitlines())) <= width
    for cell in ("87.5 ± 0.0", "75.0 ± 0.0", "28,000", "(2/3)", "2,000 ± 1,000 (3/3)"):
        assert cell in text


def test_one_group_has_a_row_per_metric(comparison):
    lines = render(comparison.narrowed({"sampler": ["srs"]}), "table").splitlines()
    assert "pct_optimal_strict strict %[O] 75.0 ± 0.0 3" in [" ".join(x.split()) for x in lines]


def test_a_metric_that_is_nan_does_not_take_the_place_of_another():
    runs = [stored(test_accuracy=0.75, train_loss=float("nan"))]
    text = render(Comparison(runs, Archive(), metrics=["test_accuracy", "train_loss"]))
    assert "test_accuracy test accuracy 0.750 1" in " ".join(text.split())


def test_a_run_without_metrics_still_prints():
    assert "learner=xcs" in render(Comparison([stored()], Archive()), "table")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_tests_and_reads_no_artifact(comparison, format):
    assert "too few seeds to tell" in render(comparison, format, tests=True)
    assert comparison.archive.n_reads == 0


def test_tests_without_a_pair_and_an_unknown_format_are_refused():
    with pytest.raises(KnowgenError, match="no pair"):
        render(named("ris"), "table", tests=True)
    with pytest.raises(KnowgenError, match="Did you mean latex"):
        render(named("ris"), "latx")


def test_names_stay_text_in_latex():
    text = render(named(r"\input{a}&_#$%~^", "[b]"), "latex")
    assert r"\textbackslash{}input\{a\}\&\_\#\$\%\textasciitilde{}\textasciicircum{} & 1" in text
    assert "\n{}[b] & 1" in text
    assert r"\toprule" in text


def test_names_stay_text_in_markdown_csv_and_a_terminal():
    assert r"| a\|\<b\>\*[c]\(d) |" in render(named("a|<b>*[c](d)", "z"), "markdown")
    assert "\n'=1+1,n_rules," in render(named("=1+1", "z"), "csv")
    assert "\x1b" not in render(named("\x1b[31m", "z"), "table")


def test_the_table_needs_neither_matplotlib_nor_scipy_stats():
    script = (
        "import sys; from knowgen.report import Comparison, render;"
        "import fakes;"
        "render(Comparison(fakes.replicates('', [0, 1]), None), 'table');"
        "print({'matplotlib', 'scipy.stats', 'mlflow', 'hydra', 'numba'} & sys.modules.keys())"
    )
    here = Path(__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=here, text=True) == "set()\n"


def test_each_experiment_gets_its_own_table_and_its_own_family_of_tests():
    runs = [
        run
        for experiment, key in (("one", "n_train"), ("two", "n_test"))
        for size in (1, 2)
        for run in replicates(f"{key}={size}", [size * i for i in range(9)], experiment=experiment)
    ]
    comparison = Comparison(runs, Archive())
    first, second = render(comparison, "table").split("tracking.experiment=two")
    assert "n_test" not in first
    assert "n_train" not in second
    rows = json.loads(render(comparison, "json", tests=True))
    assert [(r["tracking.experiment"], r["family_size"]) for r in rows] == [("one", 1), ("two", 1)]


def test_domains_show_their_file_and_their_sizes():
    domains = ["multiplexer domain.bits=11", "position domain.bits=9", "rules domain.path=/a/b.pla"]
    runs = [stored(f"domain={words}", n_rules=1) for words in domains]
    text = render(Comparison(runs, Archive()), "markdown")
    assert "rules, path=b.pla" in text
    assert "also differ in domain.bits (multiplexer: 11, position: 9)." in text


def test_a_long_note_names_the_keys_alone():
    runs = [stored({"learner": n} | {f"learner.{key}": n for key in "abcd"}) for n in "xy"]
    text = render(Comparison(runs, Archive()), "table")
    assert "also differ in learner.a, learner.b, learner.c, learner.d." in " ".join(text.split())


def test_data_formats_hold_the_keys_that_differ_too():
    runs = replicates("learner=knn n_train=9", [1]) + replicates("learner=tree n_train=3", [0])
    comparison = Comparison(runs, Archive())
    header, row = csv.reader(io.StringIO(render(comparison, "csv", tests=True)))
    assert (header[-4:-2], row[-4:-2]) == (["n_train_a", "n_train_b"], ["9", "3"])
    [row] = json.loads(render(comparison, "json", tests=True))
    assert (row["a"], row["n_train_a"], row["n_train_b"]) == ("knn", "9", "3")


@pytest.mark.parametrize(("index", "place"), [(0, "1st"), (1, "2nd"), (11, "12th"), (22, "23rd")])
def test_a_recall_names_its_class_by_place(index, place):
    comparison = Comparison([stored(**{f"recall_class_{index}": 1})], Archive())
    assert f"recall of {place} class" in render(comparison, "markdown")
