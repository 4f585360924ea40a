import random

import numpy as np
import pytest

from knowgen import Position
from knowgen.rules.regions import breaking, inside
from tests.rules.small_spaces import SCHEMAS, grid, random_domain


def assert_uniform_over(regions, X, expected):
    """Each region holds just the expected points, and gives each the same weight."""
    matches = regions.pieces.matches(X)
    density = np.zeros(expected.shape)
    np.add.at(density, regions.owners, matches * (regions.weights / matches.sum(axis=1))[:, None])
    assert density == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("kind", SCHEMAS)
def test_the_inputs_inside_a_rule_and_next_to_it_equal_brute_force(kind):
    schema, rng = SCHEMAS[kind], random.Random(0)
    X = grid(schema)
    for _ in range(8):
        domain, truth = random_domain(schema, rng)
        best = domain.optimal.best_action
        broken = np.empty((len(best), len(schema), len(X)), dtype=bool)
        for feature in range(len(schema)):
            only = np.where(np.arange(len(schema)) == feature, X, np.nan)
            broken[:, feature] = ~best.conditions.matches(only)

        own = domain.concept.restrict(inside(best.conditions))
        assert_uniform_over(own, X, ~broken.any(axis=1) & (truth >= 0))

        rows, features = np.nonzero(best.conditions.constrained(schema))
        is_other = best.action[rows, None] != domain.niche_classes
        boxes = breaking(best.conditions, rows, features)
        near = domain.concept.restrict(boxes, lambda *pairs, flags=is_other: flags[pairs])
        alone = broken[rows, features] & (broken.sum(axis=1)[rows] == 1)
        assert_uniform_over(near, X, alone & (truth >= 0) & (truth != best.action[rows, None]))


def test_draws_follow_the_weights_where_sizes_are_past_the_range_of_a_float():
    domain = Position(bits=3, n_irrelevant=2000)
    regions = domain.concept.restrict(inside(domain.optimal.rules.conditions))
    last = domain.optimal.rules.conditions.to_strings().index("0".ljust(2003, "#"))
    X = regions.draw(np.full(4000, last), np.random.default_rng(0))
    assert np.bincount(domain.classify(X)) / 4000 == pytest.approx([0.25, 0.25, 0.5], abs=0.03)
