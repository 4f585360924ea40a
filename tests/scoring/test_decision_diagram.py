"""Trees and ordered lists are counted, at any width."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

from knowgen import RIS, Multiplexer, RealMultiplexer, Rules, Ternary, from_rules
from knowgen.formats.populations import rules_from_strings
from knowgen.run import Settings, run
from knowgen.scoring import (
    decision_diagram,
    enumeration,
    score_file,
    score_rules,
)
from tests.scoring import brute_force
from tests.scoring.brute_force import FORMS, KINDS

QUICK = Settings(n_test=10)


@pytest.fixture
def no_enumeration(monkeypatch):
    monkeypatch.setattr(enumeration, "max_inputs", lambda has_rules: 0)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.usefixtures("no_enumeration")
def test_counting_an_ordered_list_agrees_with_brute_force(kind, form):
    rng = np.random.default_rng(3)
    for _ in range(6):
        domain = brute_force.random_concept(kind, form, rng)
        grid, names = brute_force.cells(domain), domain.class_names
        lines = brute_force.random_list(kind, rng, 5, names) + [f"else {names[0]}"] * rng.integers(
            2
        )
        rules = rules_from_strings(
            lines, domain.n_features, names, "list", schema=domain.schema, ordered=True
        )
        matched = rules.conditions.matches(grid)
        first, default = matched.argmax(axis=0), -1 if rules.fallback is None else rules.fallback
        answers = np.where(matched.any(axis=0), rules.action[first], default)
        is_wrong = answers != domain.classify(grid)

        score = score_rules(domain, rules, QUICK, ordered=True)
        assert score.metrics["recovered_exact"] == 1
        assert score.metrics["exact_accuracy"] == pytest.approx(1 - is_wrong.mean())
        assert brute_force.reported(score) == brute_force.verdicts(domain, grid, answers)
        assert all(fault.example_class != fault.example_prediction for fault in score.unrecovered)


def test_a_counted_tree_scores_as_an_enumerated_one(request):
    def scores():
        result = run(Multiplexer(11), RIS(), DecisionTreeClassifier(), Settings(n_train=700))
        return result.metrics["exact_accuracy"], brute_force.reported(result)

    enumerated = scores()
    request.getfixturevalue("no_enumeration")
    assert scores() == enumerated


@pytest.mark.parametrize("domain", [Multiplexer(135), RealMultiplexer()], ids=str)
def test_a_trees_exact_accuracy_is_what_a_large_test_set_finds(domain):
    settings = Settings(n_train=400, n_test=40_000)
    metrics = run(domain, RIS(), DecisionTreeClassifier(), settings).metrics
    assert metrics["recovered_exact"] == 1
    assert metrics["exact_accuracy"] == pytest.approx(metrics["test_accuracy"], abs=0.01)


class Listed(ClassifierMixin, BaseEstimator):
    """The rules of class 1, then a default, with one rule in front that is wrong on few inputs."""

    def __init__(self, lies=False):
        self.lies = lies

    def fit(self, X, y):
        ones = [name[:-2] for name in Multiplexer(135).niche_names if name.endswith("1")]
        conditions = Ternary.from_strings(["0" * 7 + "1" * 6 + "#" * 122, *ones])
        self.rules_ = Rules(conditions, np.array([0] + [1] * 128), fallback=0, ordered=True)
        return self

    def predict(self, X):
        matched = self.rules_.conditions.matches(X)
        return np.where(matched[0] & (not self.lies), 0, matched[1:].any(axis=0))

    def get_rules(self):
        return self.rules_


def test_a_users_list_is_counted_on_135_bits_if_it_is_what_the_model_follows():
    metrics = run(Multiplexer(135), RIS(), Listed(), replace(QUICK, n_train=10)).metrics
    assert (metrics["exact_accuracy"], metrics["recovered_exact"]) == (1 - 2**-13, 1)
    assert metrics["pct_recovered"] == 100 * 255 / 256
    other = run(Multiplexer(135), RIS(), Listed(lies=True), replace(QUICK, n_train=10)).metrics
    assert (other["pct_recovered"], other["recovered_exact"]) == (100, 0)
    assert (other["rules_reproduce_model"], "exact_accuracy" in other) == (0, False)


def test_a_perfect_list_is_perfect_only_when_read_in_order(tmp_path):
    lines = ["11####:0", "1#1###:1", "###1##:2", "######:0"]
    domain = from_rules(rules=lines, ordered=True)
    (tmp_path / "list.txt").write_text("\n".join(lines))
    score = score_file(domain, tmp_path / "list.txt", ordered=True)
    assert (score.metrics["exact_accuracy"], score.metrics["pct_recovered"]) == (1, 100)
    assert score.overgeneral == score.overspecific == []
    assert score_file(domain, tmp_path / "list.txt", ordered=False).metrics["exact_accuracy"] < 1


def test_a_rule_of_a_list_answers_only_for_the_inputs_that_reach_it():
    score = score_rules(Multiplexer(3), ["01#:1", "0##:0", "##1:1", "1##:1"], ordered=True)
    assert score.overgeneral == ["1##:1"]


def test_a_list_past_the_budget_is_estimated(monkeypatch):
    monkeypatch.setattr(decision_diagram, "MAX_STEPS", 100)
    domain = Multiplexer(37)
    metrics = score_rules(domain, domain.niche_names, QUICK, ordered=True).metrics
    assert (metrics["pct_recovered"], metrics["recovered_exact"]) == (100, 0)
    assert "exact_accuracy" not in metrics
