import html
from dataclasses import replace

import pytest

from knowgen.errors import KnowgenError
from knowgen.records.benchmark import (
    NOT_APPLICABLE,
    NOT_INSTALLED,
    LearnerOnConcept,
    Results,
    Suite,
    SuiteConcept,
)
from knowgen.report import Comparison, write_benchmark
from knowgen.report.analysis.benchmark import SuiteScores
from knowgen.report.figures.benchmark import overview
from knowgen.report.tables import benchmark as tables
from tests.report.fakes import Archive, stored

MINE = "my.<b>$Learner$"


def entry(concept, learner, at_10, at_100, **metrics):
    """From each seed's %[R] at 10 rows and at 100."""
    return LearnerOnConcept(
        [
            stored(
                f"domain={concept} learner={learner} n_train={size} seed={seed}",
                pct_recovered=score,
                test_accuracy=0.9 + score / 1000,
                fit_cpu_seconds=size / 100,
                **metrics,
            )
            for size, scores in ((10, at_10), (100, at_100))
            for seed, score in enumerate(scores)
        ]
    )


def suite_results():
    concepts = [SuiteConcept(name, "hard", f"domain={name}") for name in "ab"]
    entries = {
        ("a", "tree"): entry("a", "tree", [100, 20, 30], [100, 100, 50], n_rules=8),
        ("b", "tree"): entry("b", "tree", [0, 0, 0], [0, 0, 0.3], n_rules=9, recovered_exact=0),
        ("a", "knn"): entry("a", "knn", [100, 100, 100], [100, 100, 100]),
        ("b", "knn"): LearnerOnConcept(absence=NOT_APPLICABLE),
        ("a", "ripper"): LearnerOnConcept(absence=NOT_INSTALLED),
        ("b", "ripper"): LearnerOnConcept(absence=NOT_INSTALLED),
        ("a", MINE): entry("a", MINE, [100, 99.7, 99.7], [50, 50, 50]),
        ("b", MINE): replace(entry("b", MINE, [100, 100, 100], [100, 100]), n_failed=1),
    }
    suite = Suite("1", "n_train=10,100", ["ripper", "tree", "knn", MINE], concepts)
    return Results(suite, entries, {"a": 4, "b": 3}, added={MINE: ""})


@pytest.fixture
def results():
    return suite_results()


def write(results, folder):
    runs = [run for entry in results.entries.values() for run in entry.runs]
    page, text = write_benchmark(
        results, Comparison(runs, Archive()), folder, title="A suite", description=""
    )
    return page.read_text(), text


def test_the_overview_says_what_became_of_each_learner_on_each_concept(results):
    texts = [text.get_text() for text in overview(SuiteScores(results)).figure.axes[0].texts]
    assert list(zip(texts[:16:2], texts[1:16:2], strict=True)) == [
        *(("10", ""), (">99%", "1/3"), ("100", "2/3"), ("not\ninstalled", "")),
        *(("does not\napply", ""), ("failed", "1 of 6"), ("≈<1%", ""), ("not\ninstalled", "")),
    ]
    assert texts[-4:] == ["knn", "<b>$Learner$ ★", "tree", "ripper"]


def test_the_ranking_rests_on_the_concepts_that_every_learner_finished(results):
    ranking = tables.ranking(SuiteScores(results)).data
    assert ranking["score"].tolist() == pytest.approx([100, 449.4 / 6, 400 / 6])
    assert ranking["concepts_solved"].tolist() == [1, 0, 1]
    assert ranking["concepts_scored"].tolist() == [1, 1, 2]


def test_costs_and_accuracies_leave_out_an_entry_with_a_failed_run(results):
    suite = SuiteScores(results)
    assert tables.costs(suite).rows[1:] == [
        ["<b>$Learner$ ★", "0.975", "2 of 3", "–", "1.000"],
        ["tree", "0.933", "0 of 3", "2.5", "1.000"],
    ]


def test_the_page_opens_with_the_overview_and_marks_the_added_learner(results, tmp_path):
    page, text = write(results, tmp_path)
    assert page.index("figures/01-rows-needed.png") < page.index("<nav") < page.index("<table>")
    assert len(list(tmp_path.glob("figures/*.pdf"))) == 3
    assert "<b>$Learner" not in page
    for sentence in (f"{MINE} takes place 2 of 3", "It leaves out “b”", "ripper is not installed"):
        assert sentence in html.unescape(page)
    assert "takes place 2 of 3" in text


def test_there_is_no_ranking_without_a_concept_in_common(results):
    entries = {**results.entries, ("a", "tree"): LearnerOnConcept(n_failed=6)}
    suite = SuiteScores(replace(results, entries=entries))
    assert suite.ranking.empty
    assert suite.learners == results.suite.learners
    assert "ranking" not in overview(suite).caption


def test_there_is_no_report_if_every_entry_has_a_failed_run(results, tmp_path):
    entries = {pair: replace(each, n_failed=1) for pair, each in results.entries.items()}
    with pytest.raises(KnowgenError, match="every learner failed"):
        write(replace(results, entries=entries), tmp_path)
