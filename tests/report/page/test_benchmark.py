import html
import re
from dataclasses import replace

import pandas as pd
import pytest

from knowgen.records.benchmark import Attempt, BenchmarkResults
from knowgen.records.stored_run import ERROR_TAG
from knowgen.records.study import Suite
from knowgen.report import write_benchmark
from knowgen.report.analysis.benchmark import SuiteScores
from knowgen.report.analysis.benchmark_runs import runs_table
from knowgen.report.figures.benchmark import overview
from knowgen.report.tables import benchmark as tables
from tests.report.fakes import Archive, stored

MINE, ROWS = "my.<b>$Learner$", [10, 20, 40, 80]
RECOVERY = """condition,action,status,share,supported
1##,1,recovered,0.5,1
#10,1,broken,0.1,0
0#1,1,overgeneral,0.2,1
else,0,broken,0.3,
"""
#: For each seed, %[R] on the rungs that were climbed. None is a run that timed out.
CLIMBS = {
    ("a", "shortest_rules"): [[0, 100, 100]] * 4,
    ("a", "tree"): [[0, 0, 0, 100], [0, 0, 4, 100], [0, 0, 0, 100], [0, 0, 4, 100]],
    ("a", MINE): [[80, None], [None], [10, 10, 10, 10], [14, 14, 14, 14]],
    ("a", "lookup"): [[0, 0, 0, 0]] * 4,
    ("b", "shortest_rules"): [[100, 100]] * 4,
    ("b", "tree"): [[0, 0, 0, 0.3]] * 4,
    ("b", "lookup"): [[0, 0, 0, 0]] * 3 + [[0, 0, 0, 100]],
}


def suite_results():
    archive, attempts = Archive(), []
    for (family, learner), climbs in CLIMBS.items():
        for seed, climb in enumerate(climbs):
            for size, score in zip(ROWS, climb, strict=False):
                run = stored(status="FAILED", tags={ERROR_TAG: "It timed out."})
                if score is not None:
                    costs = {"unseen_accuracy": 0.5 + score / 200, "fit_cpu_seconds": size / 10}
                    run = stored(pct_recovered=score, recovered_exact=family == "a", **costs)
                archive.add(run, "recovery.csv", RECOVERY)
                attempts.append(Attempt(family, learner, seed, size, run))
    suite = Suite(
        version="1",
        n_concepts=4,
        learners=dict.fromkeys(["lookup", "tree", "shortest_rules", "ripper", MINE], ""),
        families=[{"name": name, "overrides": "domain=x", "rows": ROWS} for name in "ab"],
    )
    absent = {"ripper": "Install it."}
    return BenchmarkResults(
        suite, range(4), attempts, dict.fromkeys(CLIMBS, ""), added=[MINE], not_installed=absent
    ), archive


def write(folder):
    page, text = write_benchmark(*suite_results(), folder, title="A suite", description="")
    return page.read_text(), text


@pytest.fixture(scope="module")
def suite():
    results, archive = suite_results()
    return SuiteScores(results, runs_table(results, archive))


def test_the_rungs_above_a_climb_keep_its_last_finished_scores(suite):
    rungs = suite.filled.query("family == 'a'").groupby(["learner", "seed"])["pct_recovered"]
    filled = rungs.agg(list)
    assert filled["shortest_rules", 0] == [0, 100, 100, 100]
    assert (filled[MINE, 0], filled[MINE, 1]) == ([80] * 4, [0] * 4)


def test_a_run_that_failed_scores_nothing():
    results, archive = suite_results()
    attempts = [
        each._replace(run=None) if each.n_train == 20 else each for each in results.attempts
    ]
    results = replace(results, attempts=attempts)
    filled = SuiteScores(results, runs_table(results, archive)).filled.set_index(["family", "seed"])
    assert filled.query("learner == 'shortest_rules'").loc["b", 0]["pct_recovered"].tolist() == [
        100,
        0,
        0,
        0,
    ]


def test_the_ranking_is_over_the_families_that_every_learner_applies_to(suite):
    ranking = tables.ranking(suite)
    assert ranking.data["score"].tolist() == [75, 26, 25.5, 0]
    assert ranking.rows[0] == [
        *("1. shortest_rules\n(ours; suits short rules)", "≈75.0"),
        *("1 to 2", "1/1", "0.875", "2.000"),
    ]


def test_the_overview_says_what_became_of_each_learner_on_each_family(suite):
    texts = [text.get_text() for text in overview(suite).figure.axes[0].texts]
    assert texts[2:10] == ["14", "1.0×", "26%†", "", "57", "4.0×", "0%", ""]  # √(10·20), √(40·80)
    assert texts[12:20] == ["≤10", "1.0×", "does not", "apply", "≈<1%", "", "≈25%", ""]
    assert texts[-4:] == ["shortest_rules (ours)", "<b>$Learner$ ★", "tree", "lookup"]


def test_a_lead_is_claimed_only_if_both_draws_show_it(suite):
    draws = suite.replication.set_index("learner")
    assert draws["rank_1"].tolist() == [1, 2, 3, 4]
    assert draws["rank_2"].tolist() == [1, 3, 2, 4]
    assert draws.loc["shortest_rules", "beats"] == ["tree", "lookup"]
    assert suite.fewest_on_both_draws() == {"a": "shortest_rules", "b": "shortest_rules"}
    assert suite.rank_correlations()[0] == pytest.approx(0.5)


def test_each_cell_has_the_missed_rule_of_its_median_run(suite):
    row = next(row for row in tables.misses(suite, "a").rows if row[0] == "tree")
    rule = "if x0 = 0 and x2 = 1 then 1"
    assert row == ["tree", rule, "seed 1, 40 rows", "overgeneral", "yes", "4 of 8"]


def test_a_learner_may_miss_only_the_default_class(tmp_path):
    results, archive = suite_results()
    header, *_, default = RECOVERY.splitlines()
    for each in results.attempts:
        if each.learner == "tree":
            archive.add(each.run, "recovery.csv", f"{header}\n{default}\n")
    write_benchmark(results, archive, tmp_path, title="", description="")
    misses = pd.read_csv(max(tmp_path.glob("tables/*family-a*.csv")), index_col="learner")
    assert misses["supported"].dropna().to_dict() == {"shortest_rules": 1, MINE: 1, "lookup": 1}


def test_a_single_concept_has_no_second_draw(tmp_path):
    results, archive = suite_results()
    attempts = [each for each in results.attempts if each.seed == 0]
    results = replace(results, seeds=[0], attempts=attempts)
    page, _ = write_benchmark(results, archive, tmp_path, title="", description="")
    assert not re.search("(first|each|both) draw", page.read_text())


def test_the_page_opens_with_the_overview_and_says_what_is_amiss(tmp_path):
    page, text = write(tmp_path)
    assert page.index("figures/01-rows-needed.png") < page.index("<nav") < page.index("<table>")
    assert "<b>$Learner" not in page
    for sentence in (
        f"{MINE} has rank 2 of 4",
        f"{MINE} timed out in 2 runs",
        "This leaves out “b”",
        "ripper is left out. Install it.",
        "A control solves a concept of “b”",
        "tree from 3 to 2",
    ):
        assert sentence in html.unescape(page)
    assert "has rank 2 of 4" in text
