from itertools import permutations

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from knowgen import (
    RIS,
    Gaussians,
    Monks,
    Multiplexer,
    Parity,
    Position,
    Ternary,
    XCSClassifier,
    from_rules,
)
from knowgen.domains import rule_concept
from knowgen.run import Settings, run
from knowgen.scoring import score_model
from tests.scoring import brute_force
from tests.scoring.brute_force import FORMS, KINDS, rows

QUICK = Settings(n_test=50)
MUX6, MUX11, POSITION = Multiplexer(6), Multiplexer(11), Position(5)


def right_but(domain, where, answer):
    return lambda X: np.where(where(X), answer, domain.classify(X))


@pytest.mark.parametrize(
    ("domain", "model", "accuracy", "obeyed", "recovered"),
    [
        (MUX6, lambda X: 0 * X[:, 0], 0.5, 50, 0),
        (MUX6, lambda X: X[:, 2], 0.625, 25, 0),
        (MUX6, right_but(MUX6, lambda X: ~X.any(axis=1), 1), 0.984375, 87.5, 87.5),
        (MUX11, right_but(MUX11, lambda X: X[:, :3].all(axis=1), 0), 0.9375, 93.75, 68.75),
        (POSITION, right_but(POSITION, lambda X: ~X.any(axis=1), 1), 0.96875, 83.33, 66.67),
    ],
)
def test_values_worked_out_apart_from_knowgen(domain, model, accuracy, obeyed, recovered):
    score = score_model(domain, model, QUICK)
    statuses = [row["status"] for row in rows(score.tables["recovery.csv"])]
    assert score.metrics["exact_accuracy"] == accuracy
    assert round(100 - 100 * statuses.count("broken") / len(statuses), 2) == obeyed
    assert round(score.metrics["pct_recovered"], 2) == recovered
    assert score.metrics["recovered_exact"] == 1


WRITTEN = ["11######", "##111###", "#####101"]


@pytest.mark.parametrize(
    ("rules", "accuracy", "recovered"),
    [
        (WRITTEN, 1, 100),
        ([], 0.574, 0),
        (WRITTEN[:2], 0.918, 75),
        ([*WRITTEN[:2], "0####101"], 0.973, 75),
        ([*WRITTEN[:2], "#####10#"], 0.918, 50),
        ([*WRITTEN, "000000##"], 0.984, 75),
    ],
)
def test_a_default_class_counts_as_one_rule(rules, accuracy, recovered):
    domain = from_rules(rules=[f"{rule}:1" for rule in WRITTEN], default_class=0)
    model = Ternary.from_strings(rules, 8)
    metrics = score_model(domain, lambda X: model.matches(X).any(axis=0) * 1, QUICK).metrics
    assert (round(metrics["exact_accuracy"], 3), metrics["pct_recovered"]) == (accuracy, recovered)


@pytest.fixture(params=[*FORMS, "default, not split", "list, not split"])
def form(request, monkeypatch):
    """Each form of concept, also as it is treated when it is too tangled to split."""
    form, _, not_split = request.param.partition(",")
    if not_split:
        monkeypatch.setattr(rule_concept.RuleConcept, "pieces", None)
    return form


def table_model(domain, grid, answers):
    """Gives each cell's answer to every input in it."""
    table = dict(zip(map(tuple, grid.astype(int)), answers, strict=True))

    def model(X):
        cells = domain.schema.encode(X) if domain.schema.has_nominal else X
        return [table[tuple(row)] for row in cells.astype(int)]

    return model


@pytest.mark.parametrize("kind", ["bits", "nominal"])
def test_enumeration_agrees_with_brute_force(kind, form):
    rng, seen = np.random.default_rng(0), set()
    for _ in range(10):
        domain = brute_force.random_concept(kind, form, rng)
        grid = brute_force.cells(domain)
        is_changed = rng.random(len(grid)) < rng.choice([0.02, 0.1, 0.7])
        answers = np.where(is_changed, 0, domain.classify(grid))
        least = rng.choice(["0.5", "0.75", "0.99", "1"])
        settings = Settings(n_test=10, min_agreement=float(least))
        score = score_model(domain, table_model(domain, grid, answers), settings)
        expected = brute_force.verdicts(domain, grid, answers, least)
        assert brute_force.reported(score) == expected
        statuses = [status for status, _, _ in expected]
        assert score.metrics["pct_recovered"] == 100 * statuses.count("recovered") / len(statuses)
        seen.update(statuses)
    assert seen == {"recovered", "overgeneral", "broken"}


@pytest.mark.parametrize("kind", ["boxes", "mixed"])
def test_draws_estimate_what_brute_force_counts(kind, form):
    rng, agrees = np.random.default_rng(1), []
    for _ in range(4):
        domain = brute_force.random_concept(kind, form, rng)
        grid = brute_force.cells(domain)
        answers = np.where(grid[:, 1] > 3, 0, domain.classify(grid))
        score = score_model(domain, table_model(domain, grid, answers), QUICK)
        assert score.metrics["recovered_exact"] == 0
        exact = brute_force.verdicts(domain, grid, answers)
        for (status, share, _), truth in zip(brute_force.reported(score), exact, strict=True):
            assert share == pytest.approx(truth[1], abs=0.1)  # four standard errors
            agrees.append(status == truth[0])
    assert all(agrees)


@pytest.mark.parametrize("kind", KINDS)
def test_the_concept_itself_scores_100_and_a_constant_0(kind, form):
    rng = np.random.default_rng(2)
    for _ in range(3):
        domain = brute_force.random_concept(kind, form, rng)
        grid = brute_force.cells(domain)
        for answers, percent in ((domain.classify(grid), 100), ([1] * len(grid), 0)):
            score = score_model(domain, table_model(domain, grid, answers), QUICK)
            assert score.metrics["pct_recovered"] == percent


def test_the_order_of_columns_does_not_matter_where_b_is_not_unique():
    inputs = [f"{x:03b}" for x in range(8)]
    truth = {x: int(x not in ("000", "111")) for x in inputs}
    answers, found = truth | {"001": 0}, set()
    for order in permutations(range(3)):
        moved = {x: "".join(x[at] for at in order) for x in inputs}
        domain = from_rules(rules=[f"{moved[x]}:{truth[x]}" for x in inputs])
        table = {moved[x]: answers[x] for x in inputs}
        score = score_model(domain, lambda X, t=table: [t["".join(map(str, x))] for x in X], QUICK)
        found.add((score.metrics["pct_recovered"], len(rows(score.tables["recovery.csv"]))))
    # Of six primes of class 1, two hold 001. Of the two rules of class 0, 000 lies next to it.
    assert found == {(62.5, 8)}


def test_an_estimate_tells_a_rule_that_is_followed_on_98_5_percent_of_its_inputs():
    domain = Multiplexer(6, n_irrelevant=30)
    model = lambda X: domain.classify(X[:, :36]) ^ X[:, 6:12].all(axis=1)  # noqa: E731
    assert score_model(domain, model, QUICK).metrics["pct_recovered"] == 0
    assert score_model(domain, model, Settings(min_agreement=0.98)).metrics["pct_recovered"] == 100


def test_a_narrow_domain_of_wide_inputs_is_enumerated():
    domain = from_rules(rules=[f"{'1' * 70}{x:03b}#:{x % 3}" for x in range(8)])
    score = score_model(domain, right_but(domain, lambda X: X.all(axis=1), 0), QUICK)
    assert score.metrics["recovered_exact"] == 1
    [fault] = [fault for fault in score.unrecovered if fault.status == "broken"]
    assert (fault.example, fault.example_class, fault.example_prediction) == ("1" * 74, "1", "0")


def test_an_estimate_finds_one_wrong_address_in_135_bits():
    domain = Multiplexer(135)
    score = score_model(domain, right_but(domain, lambda X: X[:, :7].all(axis=1), 0), QUICK)
    assert (score.metrics["recovered_exact"], "exact_accuracy" in score.metrics) == (0, False)
    # Both rules of that address fail, and so do the rules of class 0 at its seven neighbours.
    assert score.metrics["pct_recovered"] == 100 * (256 - 2 - 7) / 256
    assert "(an estimate)" in repr(score)


def test_an_estimate_keeps_to_its_budget_and_says_what_it_left_out(caplog):
    domain, asked = Multiplexer(70), []

    def model(X):
        asked.append(len(X))
        return domain.classify(X)

    score = score_model(domain, model, Settings(n_test=1, max_predictions=5000))
    assert 4000 < sum(asked) <= 5002
    assert score.metrics["pct_recovered"] == 100
    assert f"estimated from {len(rows(score.tables['recovery.csv']))} of them" in caplog.text


def test_estimates_repeat_with_the_data_seed():
    def table(seed):
        model = KNeighborsClassifier(1)
        settings = Settings(n_train=20, n_test=10, data_seed=0, learner_seed=seed)
        return run(Parity(2, n_irrelevant=20), RIS(), model, settings).tables["recovery.csv"]

    assert table(0) == table(1)


@pytest.mark.parametrize("domain", [MUX11, Multiplexer(37)], ids=str)
def test_each_fault_comes_with_an_input_that_the_model_gets_wrong(domain):
    result = run(domain, RIS(), DecisionTreeClassifier(), Settings(n_train=300))
    faults = result.unrecovered
    X = np.array([list(map(int, fault.example)) for fault in faults])
    assert len(faults) == round(
        len(domain.niche_names) * (1 - result.metrics["pct_recovered"] / 100)
    )
    assert [int(fault.example_class) for fault in faults] == domain.classify(X).tolist()
    assert [int(fault.example_prediction) for fault in faults] == result.model.predict(X).tolist()
    assert all(fault.example_class != fault.example_prediction for fault in faults)


def test_a_fault_is_a_sentence_in_the_concepts_own_names():
    score = score_model(Monks(1), lambda X: (X["a5"] == "1").astype(int), QUICK)
    sentences = [str(fault) for fault in score.unrecovered]
    assert any(
        sentence.startswith(
            "if a1 = 1 and a2 = 1 then 1 is broken: the model follows it on 25% of its inputs. "
            "For a1=1 a2=1 "
        )
        and sentence.endswith("it gives 0, and the class is 1.")
        for sentence in sentences
    )


class ListsEverything(DummyClassifier):
    def get_rules(self):
        conditions = (a + b + c for a in "01#" for b in "01#" for c in "01#")
        return [f"{condition}:{action}" for condition in conditions for action in "10"]


def test_listing_every_rule_earns_b_but_neither_precision_nor_r():
    metrics = run(Multiplexer(3), RIS(), ListsEverything()).metrics
    assert (metrics["pct_best_action"], metrics["pct_recovered"]) == (100, 0)
    assert metrics["pct_rules_optimal"] == 100 * 4 / 54


def test_an_exact_tree_recovers_what_it_does_not_spell_out():
    metrics = run(MUX11, RIS(), DecisionTreeClassifier(), Settings(n_train=40_000)).metrics
    assert (metrics["exact_accuracy"], metrics["pct_recovered"]) == (1, 100)
    assert metrics["pct_best_action"] < 50


def test_r_is_a_curve_only_where_that_is_cheap():
    small = run(MUX6, RIS(), XCSClassifier(n_trials=5000))
    first = next(step for step, value in small.curves["pct_recovered"] if value == 100)
    assert small.metrics["trials_to_recovered"] == first
    large = run(Multiplexer(37), RIS(), XCSClassifier(n_trials=200))
    assert "pct_recovered" in large.metrics.keys() - large.curves.keys()


def test_without_a_b_there_is_no_r():
    result = run(Gaussians(), RIS(), DecisionTreeClassifier())
    assert not {"pct_recovered", "recovered_exact"} & set(result.metrics)
    assert ("recovery.csv" in result.tables, result.unrecovered) == (False, [])
