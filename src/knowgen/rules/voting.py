"""The class that a set of rules predicts, with no learner behind it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.rules.conditions import Conditions
from knowgen.rules.ruleset import Rules

NO_CLASS = -1


def vote(rules: Rules, X: Inputs, n_classes: int) -> NDArray[np.int64]:
    """Each input's class. Where no rule matches, it is `rules.fallback`, or else `NO_CLASS`."""
    winners = np.full(len(X), NO_CLASS)
    for voters, rows, matched in rules.conditions.match_blocks(X):
        winners[rows] = _winners(rules[voters], matched, n_classes)
    if rules.fallback is not None:
        winners[winners == NO_CLASS] = rules.fallback
    return winners


def first_match(conditions: Conditions, X: Inputs) -> NDArray[np.int32]:
    """The position of the first condition that matches each input, or -1."""
    found = np.full(len(X), -1, dtype=np.int32)
    for positions, rows, matches in conditions.match_blocks(X):
        found[rows] = np.where(matches.any(axis=0), positions[matches.argmax(axis=0)], -1)
    return found


def count_matches(conditions: Conditions, X: Inputs) -> NDArray[np.int64]:
    """How many of the conditions match each input."""
    counts = np.zeros(len(X), dtype=np.int64)
    for _, rows, matches in conditions.match_blocks(X):
        counts[rows] = np.count_nonzero(matches, axis=0)
    return counts


def share_matched(conditions: Conditions, X: Inputs) -> list[float]:
    """The share of the inputs that each condition matches."""
    counts = np.zeros(len(conditions))
    for positions, _, matches in conditions.match_blocks(X):
        counts[positions] += np.count_nonzero(matches, axis=1)
    return list((counts / len(X)).tolist())


def _winners(rules: Rules, matched: NDArray[np.bool_], n_classes: int) -> NDArray[np.int64]:
    if rules.ordered and len(rules):
        return np.where(matched.any(axis=0), rules.action[matched.argmax(axis=0)], NO_CLASS)
    n_inputs = matched.shape[1]
    voters, inputs = np.divmod(np.flatnonzero(matched), n_inputs)
    ballot_boxes = inputs * n_classes + rules.action[voters].astype(np.int64)

    def total(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        # bincount adds in the order of the rules, as the learners do, so near ties fall alike.
        totals = np.bincount(ballot_boxes, weights, n_inputs * n_classes)
        return totals.reshape(n_inputs, n_classes).astype(np.float64, copy=False)

    ones = np.ones(len(voters))
    fitness = ones if rules.fitness is None else rules.fitness[voters]
    scores = total(fitness)
    if rules.prediction is not None:
        payoffs = total(rules.prediction[voters] * fitness)
        scores = np.divide(payoffs, scores, out=np.zeros_like(scores), where=scores > 0)
    has_voter = total(ones) > 0
    winners = np.where(has_voter, scores, -np.inf).argmax(axis=1)
    return np.where(has_voter.any(axis=1), winners, NO_CLASS)
