"""%[R] across runs: the rules missed, each class, and the features used."""

import json

import pytest

from knowgen.records.stored_run import CLASSES_TAG
from knowgen.report import Comparison, render
from knowgen.report.figures import rule_map, scores, trends
from knowgen.report.page import findings
from knowgen.report.tables import results, rules
from tests.report.fakes import Archive, replicates, stored

HEADER = "condition,action,train_share,agreement,status,ignored,example,example_class,"
HEADER += "example_prediction,rule\n"
RULES = [("1#", "flu", "if fever then flu"), ("01", "flu", "if cough then flu"), ("00", "well", "")]
LEARNERS = ("xcs", "ucs", "tree", "knn", "mlp", "ripper", "random_forest")


def scored(outcomes):
    """Runs of each learner, from a string a run with the first letter of each rule's status."""
    archive, runs = Archive(), []
    statuses = {status[0]: status for status in ("recovered", "overgeneral", "broken")}
    for learner, seeds in outcomes.items():
        held = {"pct_best_action_class_0": 0, "pct_best_action_class_1": 50} | {"n_rules": 3}
        for seed, letters in enumerate(seeds):
            run = stored(
                f"learner={learner} seed={seed}",
                tags={CLASSES_TAG: json.dumps(["well", "flu"])},
                pct_recovered=100 * letters.count("r") / 3,
                recovered_exact=learner != "knn",
                test_accuracy=0.9,
                **(held if learner == "tree" else {}),
            )
            rows = [
                f"{condition},{action},0.25,0.5,{statuses[letter]},,"
                + (",," if letter == "r" else f"input {seed},{action},other")
                + f",{name}\n"
                for (condition, action, name), letter in zip(RULES, letters, strict=True)
            ]
            archive.add(run, "recovery.csv", HEADER + "".join(rows))
            runs.append(run)
    return Comparison(runs, archive)


@pytest.fixture
def two():
    return scored({"knn": ["rrr", "rrb"], "tree": ["rrr", "rob", "rbb"]})


def test_missed_rules_come_first_by_name_with_a_wrong_answer(two):
    assert rules.missed_rules_table(two).rows == [
        ["knn", "00:well", "25.0%", "50%", "0%", "50%", "input 1 gets other, not well"],
        ["tree", "if cough then flu", "25.0%", "33%", "33%", "33%", "input 1 gets other, not flu"],
        ["tree", "00:well", "25.0%", "33%", "0%", "67%", "input 1 gets other, not well"],
    ]


def test_each_class_has_its_own_scores_and_a_black_box_has_no_pct_b(two):
    assert rules.class_table(two).rows == [
        ["knn", "flu", "2", "≈100.0", "–"],
        ["knn", "well", "1", "≈50.0", "–"],
        ["tree", "flu", "2", "66.7", "50.0"],
        ["tree", "well", "1", "33.3", "0.0"],
    ]
    assert two.label("pct_best_action_class_1") == "%[B] of class flu"


def test_the_rule_map_has_a_column_for_each_run_of_every_learner(two):
    (chart,) = rule_map.recovery_maps(two, two.rule_statuses())
    knn, tree, _bars = chart.figure.axes
    assert [knn.get_title(), tree.get_title()] == ["knn ≈", "tree"]
    assert tree.images[0].get_array().tolist() == [[0, 0, 0], [0, 1, 2], [0, 2, 2]]
    names = [label.get_text() for label in knn.get_yticklabels()]
    assert names == ["if fever then flu", "if cough then flu", "00:well"]


def test_an_estimate_is_marked_in_every_format(two):
    for format, mark in {"table": "≈83.3", "markdown": "≈83.3", "latex": r"$\approx$83.3"}.items():
        assert mark in render(two, format)
    asked = Comparison(two.runs, two.archive, metrics=["pct_recovered"])
    assert "knn,recovered_exact,0.0" in render(asked, "csv")


def test_the_findings_state_what_the_tables_hold(two):
    assert findings.title(two) == "knn and tree on multiplexer"
    text = " ".join(findings.findings(two))
    assert "%[R] is highest at ≈83.3 (knn), and lowest at 55.6 (tree)" in text
    assert "“00:well”, in 3 of 5 runs" in text
    assert "too few data seeds" in text


def test_a_comparison_displays_as_its_table(two):
    assert repr(two) == render(two).rstrip()
    assert '<td class="number">55.6 ± 38.5</td>' in two._repr_html_()
    assert "<b>" not in scored({"<b>": ["rrr"], "tree": ["rrr"]})._repr_html_()


def test_precision_stands_beside_pct_b():
    comparison = Comparison([stored(pct_best_action=100, pct_rules_optimal=2)], Archive())
    assert results.summary_table(comparison).header[:3] == ["n", "%[B]", "precision (%)"]


def ladder(learner, scores_by_size):
    return [
        run
        for size, values in scores_by_size.items()
        for run in replicates(f"learner={learner} n_train={size}", values, "pct_recovered")
    ]


def test_seven_learners_share_one_plot_and_no_panel_is_empty():
    runs = [run for name in LEARNERS for run in ladder(name, {10: [0, 10], 100: [90, 100]})]
    comparison = Comparison(runs, Archive())
    (chart,) = trends.against(comparison, comparison.summary(), "n_train", None, {})
    assert [len(axes.lines) for axes in chart.figure.axes] == [7]

    comparison = scored({name: ["rrb"] for name in LEARNERS})
    (chart,) = scores.scores(comparison, ["pct_recovered", "n_rules"])
    assert [len(axes.lines) for axes in chart.figure.axes] == [7, 1]


def test_influence_is_averaged_and_the_largest_gap_comes_first():
    archive, runs = Archive(), replicates("", [0.1, 0.3], "irrelevant_influence", influence_exact=0)
    for run in runs:
        noise = run.metrics["irrelevant_influence"]
        rows = f"feature,relevant,concept,model\nfever,1,0.5,0.45\nshoes,0,0,{noise}\n"
        archive.add(run, "influence.csv", rows)
    table = rules.influence_table(Comparison(runs, archive))
    assert table.rows == [["shoes", "no", "0.000", "0.200"], ["fever", "yes", "0.500", "0.450"]]
    assert "estimates" in " ".join(table.notes)


def test_influence_over_several_concepts_is_pooled_by_relevance():
    archive, runs = Archive(), []
    for seed, rows in enumerate(("a,1,1,0.8\nb,0,0,0.1", "a,0,0,0.3\nb,1,1,0.6")):
        words = f"domain=random_dnf domain.seed=None seed={seed}"
        runs.append(stored(words, concept=rows, irrelevant_influence=0.1))
        archive.add(runs[-1], "influence.csv", f"feature,relevant,concept,model\n{rows}\n")
    found = Comparison(runs, archive).influence().set_index("feature")["in_model"].round(9)
    assert found.to_dict() == {"any relevant feature": 0.7, "any irrelevant feature": 0.2}


def test_an_overgeneral_rule_shows_the_condition_that_was_ignored():
    archive, runs = Archive(), replicates("", [0, 0], "pct_recovered")
    archive.add(runs[0], "recovery.csv", HEADER + "11,a,.2,.5,broken,x0,11,a,b,\n")
    archive.add(runs[1], "recovery.csv", HEADER + "11,a,.2,1,overgeneral,x1,10,b,a,\n")
    both, broken = (rules.missed_rules_table(Comparison(r, archive)) for r in (runs, runs[:1]))
    assert both.rows[0][-1] == "10 gets a, not b, ignoring x1"
    assert broken.rows[0][-1] == "11 gets b, not a"
