"""%[R] and support of a planted concept, against loops over the file's rows."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from knowgen import RIS, from_rules
from knowgen.run import run
from knowgen.scoring import score_model, score_rules
from knowgen.settings import Settings

NAMES = ["a", "b", "c", "d"]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def random_case(seed, ordered):
    """Correlated whole numbers with gaps, and rules as (class, {column: lowest value})."""
    rng = np.random.default_rng(seed)
    cells = (rng.integers(0, 4, (90, 1)) + rng.integers(0, 3, (90, 4))).astype(float)
    cells[rng.random(cells.shape) < 0.04] = np.nan
    pairs = [(0, 1), (2, 3), (1, 2)]
    labels = ["p", "q", "p"] if ordered else ["p", "p", "p"]
    rules = [
        (label, {at: int(rng.integers(2, 7)) for at in pair})
        for label, pair in zip(labels, pairs, strict=True)
    ]
    rules[1][1].update({2: 3, 3: 2})
    lines = [
        "else " * (ordered and i > 0)
        + f"if {' and '.join(f'{NAMES[at]} >= {low}' for at, low in tests.items())} then {label}"
        for i, (label, tests) in enumerate(rules)
    ]
    return cells, rules, [*lines, "else z"]


def broken(row, tests):
    return [at for at, low in tests.items() if row[at] < low]


def has_cells(row, tests):
    return not np.isnan(row[list(tests)]).any()


def true_class(row, rules):
    """None if a missing cell may decide."""
    possible = set()
    for label, tests in [*rules, ("z", {})]:
        if not broken(row, tests):
            possible.add(label)
            if has_cells(row, tests):
                return label if len(possible) == 1 else None
    return None


def regions(rows, truth, rules, i, ordered):
    """The rows inside rule i, and those that break each of its conditions alone."""
    label, tests = rules[i]
    stopped = [ordered and any(not broken(row, t) for _, t in rules[:i]) for row in rows]
    usable = [n for n, row in enumerate(rows) if has_cells(row, tests) and not stopped[n]]
    near = {
        NAMES[at]: [n for n in usable if broken(rows[n], tests) == [at] and truth[n] != label]
        for at in tests
    }
    return [n for n in usable if not broken(rows[n], tests)], near


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_statuses_and_shares_are_those_of_the_rows(seed, ordered):
    cells, rules, lines = random_case(seed, ordered)
    domain = from_rules(rules=lines, inputs=pd.DataFrame(cells, columns=NAMES))
    rows = np.array([row for row in cells if true_class(row, rules)])
    truth = np.array([true_class(row, rules) for row in rows])
    assert np.array_equal(domain.rows.X, rows, equal_nan=True)
    assert list(np.array(domain.class_names)[domain.rows.y]) == list(truth)

    learner = DecisionTreeClassifier(max_depth=2 + seed % 4)
    result = run(domain, RIS(), learner, Settings(seed=seed, n_train=40))
    answers = np.array(domain.class_names)[result.predict(rows)]
    train = np.asarray(result.train.X)
    train_truth = np.array([true_class(row, rules) for row in train])
    written = {line.removeprefix("else "): i for i, line in enumerate(lines[:-1])}
    *found, default = table(result.tables["recovery.csv"])
    for line in found:
        label, _ = rules[i := written[line["rule"]]]
        inside, near = regions(rows, truth, rules, i, ordered)
        assert float(line["share"]) == pytest.approx(len(inside) / len(rows))
        if not inside:
            assert (line["status"], line["agreement"], line["supported"]) == ("untestable", "", "")
            continue
        assert line["untestable"] == "; ".join(name for name in near if not near[name])
        tested = [each for each in near.values() if each] or [np.flatnonzero(truth != label)]
        agreement = np.mean(answers[inside] == label)
        ignores = any(np.mean(answers[each] == label) >= 0.5 for each in tested)
        status = "broken" if agreement < 0.99 else "overgeneral" if ignores else "recovered"
        assert (line["status"], float(line["agreement"])) == (status, pytest.approx(agreement))
        if not ordered:
            shown, shown_near = regions(train, train_truth, rules, i, ordered)
            others = [rules[written[other["rule"]]][1] for other in found if other is not line]
            is_alone = any(all(broken(train[n], tests) for tests in others) for n in shown)
            is_supported = is_alone and all(shown_near[name] for name in near if near[name])
            assert line["supported"] == str(int(is_supported))
    assert float(default["agreement"]) == pytest.approx(np.mean(answers[truth == "z"] == "z"))
    statuses = [line["status"] for line in (*found, default) if line["status"] != "untestable"]
    expected = 100 * statuses.count("recovered") / len(statuses)
    assert result.metrics["pct_recovered"] == pytest.approx(expected)
    assert result.metrics["exact_accuracy"] == pytest.approx(np.mean(answers == truth))
    assert "pct_best_action" not in result.metrics


def test_what_no_row_can_test_is_neither_recovered_nor_missed(caplog):
    frame = pd.DataFrame({"age": range(20, 60), "years": range(2, 42)})
    rules = ["if age >= 40 and years >= 10 then yes", "if age < 10 then yes", "else no"]
    domain = from_rules(rules=rules, inputs=frame)
    score = score_model(domain, lambda X: np.where(X[:, 0] >= 40, "yes", "no"))
    assert (score.metrics["pct_recovered"], score.unrecovered) == (100, [])
    for text in (repr(score), caplog.text):
        assert "the condition on years is untestable" in text
        assert "if age < 10 then yes is untestable" in text
    # Of the two rules that can be tested, the default alone is followed here.
    score = score_model(domain, lambda X: np.where(X[:, 0] >= 45, "yes", "no"))
    assert score.metrics["pct_recovered"] == 50


def test_a_learned_rule_is_overgeneral_only_if_a_row_shows_it():
    frame = pd.DataFrame({"age": range(20, 60), "years": range(2, 42)})
    domain = from_rules(rules=["if age >= 40 then yes", "else no"], inputs=frame)
    rules = ["if years >= 22 then yes", "if years >= 21 then yes", "else no"]
    assert score_rules(domain, rules, ordered=False).overgeneral == ["if years >= 21 then yes"]
