"""The teacher's rows support every rule, with near misses, and are few."""

from itertools import product

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import knowgen
from knowgen import KnowgenError, Teacher, from_rules
from knowgen.run import Settings, check, run

MIXED = [
    "attribute colour: red, green, blue",
    "attribute size: 0..10",
    "if colour = red and size < 4 then a",
    "else if size < 2 then b",
    "else if colour != blue then c",
    "else a",
]
DOMAINS = {
    "multiplexer": lambda: knowgen.Multiplexer(20),
    "majority": lambda: knowgen.Majority(7),
    "carry": lambda: knowgen.Carry(6),
    "position": lambda: knowgen.Position(30),
    "monks-2": lambda: knowgen.Monks(2),
    "real": lambda: knowgen.RealMultiplexer(6),
    "dnf": lambda: knowgen.RandomDNF(200, 6, [2, 12]),
    "tangled dnf": lambda: knowgen.RandomDNF(40, 40, 4),
    "list": lambda: from_rules(rules=MIXED),
    "gaps": lambda: from_rules(rules=["11#0:a", "0#11:b", "001#:b"], partial=True),
    "several covers": lambda: from_rules(
        rules=["00#:a", "#10:a", "1#1:a", "011:b", "100:b"], n_irrelevant=2
    ),
}


@pytest.mark.parametrize("name", DOMAINS)
def test_every_rule_is_supported(name):
    domain = DOMAINS[name]()
    result = run(domain, Teacher(), DecisionTreeClassifier(), Settings(n_train=700, n_test=50))
    assert result.metrics["pct_supported"] == 100
    np.testing.assert_array_equal(domain.classify(result.train.X), result.train.y)


@pytest.mark.parametrize("seed", range(5))
def test_each_condition_has_a_near_miss_within_two_rows_a_condition(seed):
    domain = knowgen.RandomDNF(32, 6, 4, seed)
    rules = domain.rules.conditions.to_strings()
    data = Teacher().sample(domain, 6 * (1 + 2 * 4), np.random.default_rng(seed))
    rows = {"".join(map(str, row)) for row in np.asarray(data.X)}

    def matching(row):
        return [r for r in rules if all(a in ("#", b) for a, b in zip(r, row, strict=True))]

    for rule in rules:
        positives = [row for row in rows if rule in matching(row)]
        assert any(matching(row) == [rule] for row in positives)
        for bit in (at for at, symbol in enumerate(rule) if symbol != "#"):
            changed = {row[:bit] + "10"[int(row[bit])] + row[bit + 1 :] for row in positives}
            assert any(not matching(row) for row in changed & rows)


def test_one_conjunction_takes_a_row_and_one_for_each_condition():
    domain = from_rules(rules=["1#01####:yes"], default_class="no")
    data = Teacher().sample(domain, 40, np.random.default_rng(0))
    assert data.y.tolist() == [1, 0, 0, 0] * 10
    assert len(np.unique(np.asarray(data.X), axis=0)) > 4


def test_rules_share_their_rows():
    """Each row of parity is a near miss for others, so one set holds each input just once."""
    data = Teacher().sample(knowgen.Parity(4), 16, np.random.default_rng(0))
    assert sorted(map(tuple, np.asarray(data.X).tolist())) == list(product([0, 1], repeat=4))


def test_a_concept_without_rules_is_refused():
    with pytest.raises(KnowgenError, match="sampler=teacher shows the rules"):
        check(knowgen.Gaussians(), Teacher(), DecisionTreeClassifier())
