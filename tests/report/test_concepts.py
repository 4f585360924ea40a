"""Runs over many random concepts: their intervals, the rows needed, and why rules were missed."""

import numpy as np
import pytest
from scipy import stats

from knowgen.report import Comparison, render, write_report
from knowgen.report.analysis import statistics
from knowgen.report.figures import trends
from knowgen.report.page import findings
from knowgen.report.tables import results, rules
from tests.report.fakes import Archive, stored

SIZES = (250, 500, 1000, 2000)
HEADER = "condition,action,train_share,agreement,status,ignored,example,example_class,"
HEADER += "example_prediction,n_conditions,share,supported,lacking\n"


def on_concept(form, concept, words, **metrics):
    """A run on one of many concepts, which either its data seed or `domain.seed` chose."""
    seeds = f"domain.seed=None seed={concept}" if form == "drawn" else f"domain.seed={concept}"
    return stored(f"domain=random_dnf {seeds} {words}", concept=f"c{concept}", **metrics)


def compare(form, runs, archive=None):
    return Comparison(runs, archive or Archive(), pool=["domain.seed"] * (form == "pooled"))


def sweep(form="drawn", **solved):
    """Ten concepts, of which each learner solves the given number at each size."""
    runs = [
        on_concept(form, i, f"learner={name} n_train={size}", pct_recovered=100 if i < n else 50)
        for name, counts in solved.items()
        for size, n in zip(SIZES, counts, strict=True)
        for i in range(10)
    ]
    return compare(form, runs)


@pytest.fixture(params=["drawn", "pooled"])
def form(request):
    return request.param


def test_intervals_and_tests_are_over_concepts(form):
    knn = np.linspace(0.5, 0.8, 8)
    runs = [
        on_concept(form, i, f"learner={name} learner_seed={seed}", test_accuracy=value)
        for name, values in (("knn", knn), ("tree", 1.02 * knn))
        for i, value in enumerate(values)
        for seed in range(2)
    ]
    comparison = compare(form, runs)
    interval = stats.ttest_1samp(knn, 0).confidence_interval()
    assert comparison.summary().iloc[0][["ci_low", "ci_high"]].tolist() == pytest.approx(interval)
    assert comparison.tests()[["p", "verdict"]].to_numpy().tolist() == [[2 / 2**8, "B higher"]]
    assert "paired by concept" in render(comparison, "markdown", tests=True)
    assert compare(form, runs[2:]).tests()["n_data_seeds"].tolist() == [7]


def test_rows_needed_are_interpolated_against_log_rows_and_compared_by_ratio(form):
    comparison = sweep(form, ripper=[2, 8, 10, 10], tree=[0, 0, 4, 9], knn=[0, 0, 0, 4])
    needs = comparison.rows_needed().set_index("learner")
    ripper, tree = 250 * 2**0.5, 1000 * 2**0.2
    np.testing.assert_allclose(needs["median_rows"], [np.nan, ripper, tree])
    np.testing.assert_allclose(needs["ratio"], [2000 / ripper, 1, tree / ripper])
    assert 500 < needs.loc["tree", "ci_low"] < 1000 < tree < needs.loc["tree", "ci_high"] < 2000
    table = results.rows_needed_table(comparison)
    assert [[cell.partition("\n")[0] for cell in row] for row in table.rows] == [
        ["knn", "over 2,000", "over 5.6"],
        ["ripper", "354", "1.0"],
        ["tree", "1,149", "3.2"],
    ]
    assert "rows needed" in render(comparison)
    opening = findings.findings(comparison)[0]
    assert opening.startswith("To recover every rule on half of the concepts, ripper needs the few")
    assert opening.endswith(
        "Then tree needs 1,149, or 3.2 times as many; knn needs over 2,000, or over 5.6 times as "
        "many."
    )
    assert "Of 12 pairs of groups compared, " in findings.findings(comparison)[-1]
    (chart,) = trends.recovered_against_rows(comparison, None)
    assert chart.figure.axes[0].lines[-1].get_ydata().tolist() == [0, 0, 40, 90]


@pytest.mark.parametrize(
    ("counts", "text"),
    [
        ([10, 10, 10, 10], "at most 250"),
        ([0, 0, 0, 0], "over 2,000"),
        ([0, 0, 10, 10], "707\n[500 to 1,000]"),
        ([0, 5, 5, 10], "500"),
        ([0, 6, 2, 10], "1,122"),  # the dip is levelled to 4 and 4
    ],
)
def test_rows_needed_at_the_edges(counts, text):
    assert results.rows_needed_table(sweep(tree=counts)).rows[0][0].startswith(text)


def test_an_open_interval_is_put_in_words():
    comparison = sweep(knn=[4, 5, 6, 6], ripper=[4, 6, 10, 10], tree=[0, 0, 4, 6])
    knn, ripper, tree = (row[1:] for row in results.rows_needed_table(comparison).rows)
    assert knn[1] == "1.4\n[too uncertain to bound]"
    assert ripper[0].startswith("354\n[up to ")
    assert all(cell.endswith(" or more]") for cell in tree)
    assert "knn needs 500, which is not clearly more" in findings.findings(comparison)[0]


def test_the_findings_name_each_clear_lead():
    text = findings.findings(sweep(ripper=[10, 10, 10, 10], tree=[0, 0, 10, 10]))[-1]
    assert text.endswith(
        "ripper is above tree by 50.0 (n_train=250); ripper is above tree by 50.0 (n_train=500)."
    )


def test_a_concept_that_lacks_a_size_is_not_a_failure_there():
    runs = [on_concept("drawn", i, "n_train=100", pct_recovered=0) for i in range(10)]
    runs += [on_concept("drawn", i, "n_train=400", pct_recovered=100) for i in range(2)]
    assert compare("drawn", runs).rows_needed()["median_rows"].tolist() == pytest.approx([200])


def test_wilsons_interval_is_scipys():
    expected = [stats.binomtest(k, 10).proportion_ci(method="wilson") for k in range(11)]
    np.testing.assert_allclose(
        np.transpose(statistics.wilson_interval(np.arange(11) / 10, 10)), expected
    )


@pytest.mark.parametrize("n_concepts", [10, 40])
@pytest.mark.parametrize("spread", [0.1, 0.5, 1.5])
def test_the_intervals_of_rows_needed_and_of_their_ratio_cover_the_truth(n_concepts, spread):
    rng, counts, covered, ratios = np.random.default_rng(0), [n_concepts] * 4, [], []
    for medians in 2 ** rng.uniform(8.5, 10.5, (300, 2)):
        needs = medians[:, None] * 2 ** rng.normal(0, spread, (2, n_concepts))
        shares = (needs[:, :, None] <= SIZES).mean(axis=1)
        a, b = (statistics.size_at_half(SIZES, each, counts) for each in shares)
        covered.append(a[1] <= medians[0] <= a[2])
        if min(a[0], b[0]) > 0 and max(a[0], b[0]) < np.inf:
            low, high = statistics.ratio_interval(a, b)
            ratios.append(low <= medians[0] / medians[1] <= high)
    assert min(np.mean(covered), np.mean(ratios)) > 0.93


@pytest.fixture
def missed(form):
    archive, runs = Archive(), []
    files = [
        "11#,1,.2,1,recovered,,,,,2,.25,1,\n##1,1,.5,.5,broken,,001,1,0,1,.5,1,\n"
        "else,0,.3,1,recovered,,,,,,.375,,\n",
        "#00,1,.2,1,overgeneral,x1,010,0,1,2,.25,0,no row shows that x1 matters\n"
        "1##,1,.5,1,recovered,,,,,1,.5,1,\nelse,0,.3,.7,broken,,010,0,1,,.375,,\n",
    ]
    for concept, rows in enumerate(files):
        runs.append(on_concept(form, concept, "learner=tree", pct_recovered=50, pct_supported=75))
        archive.add(runs[-1], "recovery.csv", HEADER + rows)
    return compare(form, runs, archive)


def test_missed_rules_are_split_between_the_data_and_the_learner(missed):
    assert rules.support_table(missed).rows == [["2 of 4", "1", "1", "1 of 2"]]
    assert "unsupported  supported" in render(missed)
    assert findings.why_missed(missed)[-1] == (
        "Over 2 runs, the learner missed 2 of 4 rules. The training rows lacked the evidence "
        "for 1, as in “no row shows that x1 matters”. The rows supported the other 1, so there "
        "the cause is the learner. It broke 1, with a wrong class on 50% of their inputs "
        "on average."
    )


def test_rules_of_different_concepts_go_by_size_and_share(missed, tmp_path):
    assert [row[:-1] for row in rules.missed_rules_table(missed).rows] == [
        ["2 conditions, 10–30% of inputs", "20.0%", "50%", "50%", "0%", "50%"],
        ["1 condition, 30–100% of inputs", "50.0%", "50%", "0%", "50%", "100%"],
        ["the default class", "30.0%", "50%", "0%", "50%", "–"],
    ]
    assert rules.missed_rules_table(missed).rows[0][-1] == (
        "“#00:1”: 010 gets 1, not 0, ignoring x1"
    )
    assert "11#" not in write_report(missed, tmp_path).read_text(encoding="utf-8")
