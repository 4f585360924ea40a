"""Random lists, random trees and shuffled columns, against every one of their inputs."""

from itertools import permutations, product

import numpy as np
import pytest

from knowgen import Majority, Multiplexer, Parity, RandomList, RandomTree, Shuffled


def inputs(n_values, n_features):
    return np.array(list(product(range(n_values), repeat=n_features)))


@pytest.mark.parametrize("seed", range(10))
def test_each_rule_of_a_list_is_the_first_match_of_some_input(seed):
    domain, X = RandomList(bits=7, n_rules=5, n_classes=3, seed=seed), inputs(2, 7)
    firsts = np.vstack([domain.rules.conditions.matches(X), np.ones(len(X))]).argmax(axis=0)
    assert set(firsts) == set(range(6))
    assert domain.classify(X).tolist() == [[2, 1, 0, 2, 1, 0][rule] for rule in firsts]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_values", [3, None])
def test_each_input_reaches_one_leaf_of_a_tree_and_each_leaf_is_reached(n_values, seed):
    domain = RandomTree(n_attributes=4, n_leaves=7, n_values=n_values, seed=seed)
    X = inputs(3, 4) / (1 if n_values else 2.01)
    matches = domain.rules.conditions.matches(X)
    assert matches.sum(axis=0).tolist() == [1] * len(X)
    assert matches.any(axis=1).tolist() == [True] * 7
    assert set(domain.classify(X)) == {0, 1}


@pytest.mark.parametrize(
    ("family", "plain"),
    [("multiplexer", Multiplexer), ("parity", Parity), ("majority", Majority)],
)
def test_a_shuffled_concept_is_its_family_in_some_order_of_columns(family, plain):
    X, tables = inputs(2, 5), set()
    orders = {tuple(plain(3, 2).classify(X[:, order])) for order in permutations(range(5))}
    for seed in range(5):
        tables.add(tuple(Shuffled(family, 3, seed, n_irrelevant=2).classify(X)))
    assert len(tables) > 1
    assert tables <= orders
