import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from knowgen import RIS, Dataset, RandomDNF, from_rules
from knowgen.domains.judged_rules import judged_rules
from knowgen.run import Settings, run
from knowgen.scoring.recovery_regions import rule_regions
from knowgen.scoring.support import lacking_evidence
from tests.scoring import brute_force

TWO_RULES = from_rules(rules=["11##:1", "##11:1"], default_class=0)


def lacking(domain, X, y=None):
    X = np.array(X, dtype=float)
    y = domain.classify(X) if y is None else np.array(y)
    return lacking_evidence(rule_regions(domain.concept, True, 10**6), Dataset(X, y, y))


@pytest.mark.parametrize("form", ["plain", "default"])
@pytest.mark.parametrize("kind", brute_force.KINDS)
def test_support_agrees_with_its_definition(kind, form):
    rng, seen = np.random.default_rng(0), set()
    for _ in range(8):
        domain = brute_force.random_concept(kind, form, rng)
        grid, (rules, is_essential) = brute_force.cells(domain), judged_rules(domain.concept)
        is_shown = rng.random(len(grid)) < 0.2
        regions = list(brute_force.regions(domain, grid))[: len(rules)]
        n_covering = np.array([inside for _, inside, _ in regions])[is_essential].sum(axis=0)
        expected = [
            all((rows & is_shown).any() for rows in (inside & (n_covering == one), *near.values()))
            for (_, inside, near), one in zip(regions, is_essential, strict=True)
        ]
        assert [not text for text in lacking(domain, grid[is_shown])] == expected
        seen.update(expected)
    assert seen == {True, False}


def test_the_lacking_evidence_is_named():
    assert lacking(TWO_RULES, [[1, 1, 1, 1], [1, 0, 0, 0], [0, 0, 1, 1]]) == [
        "no row is covered by this rule alone, and no row shows that x0 matters",
        "no row shows that x2, x3 matter",
    ]


def test_a_wrong_label_or_a_missing_cell_is_no_evidence():
    rows = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]]
    assert lacking(TWO_RULES, rows)[0] == ""
    assert lacking(TWO_RULES, rows, [1, 1, 0])[0] == "no row shows that x1 matters"
    rows[2][0] = np.nan
    assert lacking(TWO_RULES, rows, [1, 0, 0])[0] == "no row shows that x0 matters"


def test_a_rule_of_a_list_needs_a_row_that_the_later_ones_would_get_wrong():
    domain = from_rules(rules=["1##:a", "else #1#:b", "else ##1:a", "else c"])
    assert "another class from the later rules" in lacking(domain, [[1, 0, 1], [0, 1, 0]])[0]
    assert lacking(domain, [[1, 1, 1], [0, 1, 0]])[0] == ""


@pytest.mark.parametrize(("n_train", "published"), [(32, 27), (64, 77), (128, 99)])
def test_the_share_of_random_rules_that_uniform_rows_support(n_train, published):
    shares = []
    for seed in range(40):
        domain = RandomDNF(seed=seed)
        X = np.asarray(domain.sample(n_train, np.random.default_rng(seed)).X)
        shares.append(100 * lacking(domain, X).count("") / 6)
    assert np.mean(shares) == pytest.approx(published, abs=9)  # three standard errors


def test_a_run_says_whether_the_rows_or_the_learner_failed():
    result = run(RandomDNF(), RIS(), DummyClassifier(), Settings(n_train=50))
    table = brute_force.rows(result.tables["recovery.csv"])
    n_supported = [row["supported"] for row in table].count("1")
    assert (table[-1]["condition"], table[-1]["supported"]) == ("else", "")
    assert 0 < n_supported == round(6 * result.metrics["pct_supported"] / 100) < 6
    assert f"support {n_supported} and lack evidence for {6 - n_supported}" in repr(result)
    assert "no row shows that x" in repr(result)


def test_a_rule_of_a_list_needs_a_row_that_later_rules_would_get_wrong():
    listed = from_rules(rules=["11#:a", "1##:b", "else z"], ordered=True)
    first, _ = lacking(listed, [[1, 0, 0], [0, 1, 0]])
    assert first == "no row that it decides would get another class from the later rules"
