"""Moving a rule's thresholds from the few that the search tries to the best of all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.learners.shortest_rules.search import Search
from knowgen.learners.shortest_rules.splits import (
    Conjunction,
    as_conjunctions,
    number_between,
    tabulate,
)


def refine_thresholds(
    rules: list[Conjunction],
    X: NDArray[Any],
    is_positive: NDArray[np.bool_],
    rng: np.random.Generator,
) -> list[Conjunction]:
    """One class's rules with exact thresholds, less whatever only made up for rough ones."""
    if not any(split.is_real for rule in rules for split, _ in rule):
        return rules
    rules = _move_thresholds(rules, X, is_positive)
    splits = sorted({split for rule in rules for split, _ in rule})
    numbers = {split: 2 * index for index, split in enumerate(splits)}
    search = Search(tabulate(splits, X), is_positive, max_steps=0, rng=rng)
    search.start_from([[numbers[split] + negated for split, negated in rule] for rule in rules])
    return _move_thresholds(as_conjunctions(search.finish(), splits), X, is_positive)


def _move_thresholds(
    rules: Sequence[Conjunction], X: NDArray[Any], is_positive: NDArray[np.bool_]
) -> list[Conjunction]:
    """The rules, with each threshold in turn moved to where it errs least."""
    refined = [list(rule) for rule in rules]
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
