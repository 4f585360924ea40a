"""Moving a rule's thresholds from the few that the search tries to the best of all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.learners.shortest_rules.splits import Conjunction, number_between


def refine_thresholds(
    rules: Sequence[Conjunction], X: NDArray[Any], is_positive: NDArray[np.bool_]
) -> list[Conjunction]:
    """The rules of one class, with each threshold in turn moved to where it errs least."""
    refined = [list(rule) for rule in rules]
    if not any(split.is_real for rule in rules for split, _ in rule):
        return refined
    n_covering = np.zeros(len(X), np.int64)
    for rule in refined:
        n_covering += _matches(rule, X)
    for rule in refined:
        n_covering -= _matches(rule, X)
        # A row that another rule covers only breaks ties.
        worth = np.where(is_positive, 1, -1) * np.where(n_covering == 0, len(X) + 1, 1)
        for position, (split, negated) in enumerate(rule):
            if split.is_real:
                cells = X[:, split.feature]
                rows = _matches(rule[:position] + rule[position + 1 :], X) & (cells == cells)
                worth_below = -worth[rows] if negated else worth[rows]
                value = _best_threshold(cells[rows].astype(float), worth_below, split.value)
                rule[position] = split._replace(value=value), negated
        n_covering += _matches(rule, X)
    return refined


def _matches(rule: Conjunction, X: NDArray[Any]) -> NDArray[np.bool_]:
    matched = np.ones(len(X), bool)
    for split, negated in rule:
        matched &= split.meets(X[:, split.feature], negated)
    return matched


def _best_threshold(cells: NDArray[np.float64], worth: NDArray[np.int64], present: float) -> float:
    """The middle of the gap that has the most worth below it. A tie goes to the widest gap."""
    values, ranks = np.unique(cells, return_inverse=True)
    if len(values) < 2 or not values[0] <= present < values[-1]:
        return present
    totals = np.bincount(ranks, worth).cumsum()[:-1]
    gap = np.lexsort((np.diff(values / 2), totals))[-1]
    return number_between(values[gap], values[gap + 1])
