"""The classes' rules as one model: their order, the default class, and the probabilities."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import PackedBits
from knowgen.learners.input_checks import Matrix
from knowgen.learners.shortest_rules.ruleset import description_length
from knowgen.learners.shortest_rules.splits import Conjunction, as_conditions
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema


def shortest_model(
    found: Sequence[tuple[int, Conjunction]], schema: Schema, X: Matrix, y: NDArray[np.intp]
) -> tuple[Rules, float]:
    """The shortest model that makes one class the default in place of its rules, and its bits."""
    conditions, kept = as_conditions([rule for _, rule in found], schema)
    rules = Rules(conditions, np.array([c for c, _ in found], np.intp)[kept], schema=schema)
    bits = np.array([_bits_of(rule) for _, rule in found])[kept]
    by_precision = np.argsort(-_precisions(rules, X, y), kind="stable")
    sizes, models = np.bincount(y), []
    for default in np.argsort(-sizes, kind="stable").tolist():
        kept = by_precision[rules.action[by_precision] != default]
        model = replace(rules[kept], fallback=default, ordered=len(set(rules.action[kept])) > 1)
        n_errors = int((answers(model)[first_matches(model, X)] != y).sum())
        length = description_length(bits[kept].sum(), len(kept), n_errors, len(y), len(sizes))
        models.append((model, float(length)))
    return min(models, key=lambda pair: pair[1])


def probabilities(rules: Rules, X: Matrix, y: NDArray[np.intp]) -> NDArray[np.float64]:
    """A row of class probabilities for each rule, and a last one for the default."""
    n_classes = int(y.max()) + 1
    counts = np.full((len(rules) + 1, n_classes), 1 / n_classes)
    np.add.at(counts, (first_matches(rules, X), y), 1)
    # The class that is answered must be the likeliest, even on few rows or a tie.
    counts[np.arange(len(counts)), answers(rules)] = counts.max(axis=1) + 1e-6
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def answers(rules: Rules) -> NDArray[np.intp]:
    """The class of each rule, and then the default."""
    return np.append(rules.action, rules.fallback)


def first_matches(rules: Rules, X: Matrix) -> NDArray[np.intp]:
    """For each row, the first rule that matches it, or else the number of rules."""
    default = len(rules)
    first = np.full(len(X), default)
    for some, rows, matched in _match_blocks(rules, X):
        first[rows] = np.where(matched, some[:, None], default).min(axis=0, initial=default)
    return first


def _match_blocks(rules: Rules, X: Matrix) -> Iterator[tuple[NDArray[Any], ...]]:
    """As `Conditions.match_blocks`, except that a missing cell meets no condition."""
    assert rules.schema is not None
    for some, rows, matched in rules.conditions.match_blocks(X):
        if not isinstance(X, PackedBits) and (is_missing := np.isnan(X[rows])).any():
            tested = rules.conditions[some].constrained(rules.schema)
            matched = matched & (tested.astype(np.float32) @ is_missing.T == 0)
        yield some, rows, matched


def _precisions(rules: Rules, X: Matrix, y: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each rule, Laplace's estimate of the share of its rows that have its class."""
    n_right, n_matched = np.zeros((2, len(rules)))
    for some, rows, matched in _match_blocks(rules, X):
        n_right[some] += (matched & (rules.action[some, None] == y[rows])).sum(axis=1)
        n_matched[some] += matched.sum(axis=1)
    return np.asarray((n_right + 1) / (n_matched + 2))


def _bits_of(rule: Conjunction) -> float:
    return sum(split.cost for split, _ in rule) - math.log2(math.factorial(len(rule)))
