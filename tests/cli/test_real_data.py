"""Planted concepts and data files through the commands: storing, repeating, reports and suites."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import knowgen
from knowgen.report.figures.layout import Chart
from knowgen.run import Settings, run
from tests import stores

RULES = "if age >= 40 and years >= 10 then yes\nif age < 10 then yes\nelse no\n"
PLANTED = "domain=rules domain.path=rules.txt domain.inputs=people.csv"
QUICK = "learner=tree log_figures=false"
SUITE = f"""
benchmark:
  version: 1
  shared: log_figures=false
  n_concepts: 2
  learners: {{tree: null, constant: null}}
  families:
    - {{name: people, overrides: domain=data domain.path=people.csv, rows: [20, 60]}}
    - {{name: planted, overrides: "{PLANTED}", rows: [30, 80]}}
"""


@pytest.fixture
def people(home, monkeypatch):
    """`years` says just what `age` does, and the class is a step in it, with one wrong label."""
    monkeypatch.setattr(Chart, "png_and_pdf", lambda chart: (b"", b""))
    age = np.linspace(20, 60, 120).round(2)
    frame = pd.DataFrame(
        {"age": age, "years": age - 18, "class": np.where(age > 45, "old", "young")}
    )
    frame.loc[30, "class"] = "old"
    frame.to_csv("people.csv", index=False)
    Path("rules.txt").write_text(RULES)
    return frame


def test_the_inputs_count_by_content_and_are_stored(cli, people):
    ended = cli(f"run {PLANTED} {QUICK}")
    assert "if age < 10 then yes is untestable" in ended.err
    Path("people.csv").rename("moved.csv")
    cli(f"run {PLANTED.replace('people', 'moved')} {QUICK} seed=1")
    people[1:].to_csv("people.csv", index=False)
    cli(f"run {PLANTED} {QUICK}")
    assert sorted(len(group.runs) for group in knowgen.compare().groups) == [1, 2]
    Path("rules.txt").unlink()
    cli(f"repeat {stores.runs()[0].info.run_id}")  # which fails if a metric differs
    assert len(knowgen.load_run(stores.runs()[0].info.run_id).rules) == 2

    comparison = knowgen.compare()
    assert set(comparison.rule_statuses()["status"]) <= {"recovered", "broken"}
    assert set(comparison.untestable_rules()["untestable"]) == {
        "the whole rule",
        "the condition on years",
    }


def test_a_concept_planted_in_a_frame_is_stored_with_its_rows(cli, people):
    tree = DecisionTreeClassifier(random_state=0).fit(people[["age"]], people["class"])
    for domain in (
        knowgen.from_rules("rules.txt", inputs=people),
        knowgen.from_tree(tree, inputs=people),
    ):
        run_id = knowgen.track(run(domain, knowgen.RIS(), DecisionTreeClassifier(), Settings()))
        cli(f"repeat {run_id}")  # which fails if a metric differs


def test_rules_come_back_by_their_rows_whatever_their_text(cli, people):
    cli(f"run -m domain=data domain.path=people.csv {QUICK} seed=range(6)")
    found = knowgen.compare().rule_stability()
    rows_of = {}
    for each in stores.runs():
        rules = knowgen.load_run(each.info.run_id).rules
        matches = rules.conditions.matches(people[["age", "years"]].to_numpy())
        rows_of[each.info.run_id] = [set(np.flatnonzero(row)) for row in matches]
    for rule in found.itertuples():
        rows = set(people.query(rule.rule.removeprefix("if ").rpartition(" then ")[0]).index)
        assert rule.n_seeds == sum(
            any(len(rows & other) >= 0.8 * len(rows | other) for other in model)
            for model in rows_of.values()
        )
    [step] = found.query("action == 'old' and share > 0.3").itertuples()
    assert (step.n_seeds, step.n_data_seeds, step.n_wordings > 1) == (6, 6, True)
    assert found["n_seeds"].min() < 6


def test_seeds_that_share_one_training_set_show_no_stability(cli, people):
    people[:50].to_csv("test.csv", index=False)
    cli(f"run -m domain=data domain.path=people.csv domain.test_path=test.csv {QUICK} seed=0,1")
    assert knowgen.compare().rule_stability().empty


@pytest.mark.slow
def test_a_suite_may_hold_planted_concepts_defaults_and_data_files(cli, people):
    Path("mine.yaml").write_text(SUITE)
    cli("study mine.yaml hydra/launcher=basic")
    page = Path("reports/mine/index.html").read_text()
    for text in ("Family: planted", "Data: people", "of 2 concepts"):
        assert text in page

    Path("files.yaml").write_text(SUITE.partition("    - {name: planted")[0])
    cli("study files.yaml hydra/launcher=basic")
    assert "rules in most seeds" in Path("reports/files/index.html").read_text()
