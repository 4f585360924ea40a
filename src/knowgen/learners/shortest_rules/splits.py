"""The conditions that a rule may use: both sides of each split of a column."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import n_words, pack
from knowgen.learners.shortest_rules.counting import ConditionTable
from knowgen.rules.building import from_tests
from knowgen.rules.conditions import Conditions
from knowgen.rules.schema import Schema

#: The real columns share so many thresholds, within the limits for one column.
_ALL_THRESHOLDS, MIN_THRESHOLDS, MAX_THRESHOLDS = 1024, 8, 32
MAX_VALUES = 256
#: Each condition's share of saying where its rule ends. Without it, long rules fit some noise.
_LENGTH_BITS = 0.5


class ColumnSplit(NamedTuple):
    """`x <= value` on a real column, or `x == value` on another.

    Split i gives condition 2i, and its negation 2i + 1. A missing cell meets neither.
    """

    feature: int
    is_real: bool
    value: float
    #: The bits that it takes to name either condition.
    cost: float

    def meets(self, cells: NDArray[Any], negated: bool) -> NDArray[np.bool_]:
        holds = cells <= self.value if self.is_real else cells == self.value
        return np.asarray((holds != negated) & (cells == cells))


def find_splits(X: NDArray[Any], y: NDArray[Any], schema: Schema) -> list[ColumnSplit]:
    """The splits of every column that has more than one value."""
    share = _ALL_THRESHOLDS // max(1, sum(attribute.is_real for attribute in schema))
    most = min(max(share, MIN_THRESHOLDS), MAX_THRESHOLDS)
    found = {}
    for feature, attribute in enumerate(schema):
        is_known = X[:, feature] == X[:, feature]
        cells = X[is_known, feature]
        if attribute.is_real:
            values, n_choices = _thresholds(cells, y[is_known], most)
        else:
            values, n_choices = _values(cells)
        if values:
            found[feature] = values, n_choices
    splits = []
    for feature, (values, n_choices) in found.items():
        cost = math.log2(2 * len(found) * n_choices) + _LENGTH_BITS
        splits += [ColumnSplit(feature, schema[feature].is_real, value, cost) for value in values]
    return splits


def tabulate(splits: Sequence[ColumnSplit], X: NDArray[Any]) -> ConditionTable:
    by_condition = np.empty((len(splits), 2, n_words(len(X))), np.uint64)
    for sides, split in zip(by_condition, splits, strict=True):
        sides[:] = pack([split.meets(X[:, split.feature], negated) for negated in (False, True)])
    cost = np.repeat(np.array([split.cost for split in splits], np.float32), 2)
    return ConditionTable.of(by_condition.reshape(len(cost), -1), len(X), cost)


#: A rule's conditions: each a split, and whether it is negated.
Conjunction = list[tuple[ColumnSplit, bool]]


def as_conjunctions(
    rules: Sequence[Sequence[int]], splits: Sequence[ColumnSplit]
) -> list[Conjunction]:
    """Rules whose conditions are numbered as in the splits' table, in terms of the splits."""
    return [[(splits[number // 2], bool(number % 2)) for number in rule] for rule in rules]


def as_conditions(rules: Sequence[Conjunction], schema: Schema) -> tuple[Conditions, NDArray[Any]]:
    """The rules in knowgen's form, less any that no input meets, and the indices kept."""
    return from_tests(schema, [dict(_allowed(rule, schema)) for rule in rules])


def _allowed(rule: Conjunction, schema: Schema) -> Iterator[tuple[int, Any]]:
    for feature in {split.feature for split, _ in rule}:
        own = [(split.value, negated) for split, negated in rule if split.feature == feature]
        if schema[feature].is_real:
            lows = [math.nextafter(value, math.inf) for value, negated in own if negated]
            highs = [value for value, negated in own if not negated]
            yield feature, (max(lows, default=-math.inf), min(highs, default=math.inf))
        else:
            codes = range(len(schema[feature].values))
            yield feature, [c for c in codes if all((c == v) != negated for v, negated in own)]


def _values(cells: NDArray[Any]) -> tuple[list[float], int]:
    """A nominal column's commonest values, and how many it had to offer."""
    counts = np.bincount(cells.astype(np.intp))
    n_seen = int(np.count_nonzero(counts))
    n_choices = n_seen if n_seen > 2 else max(n_seen - 1, 0)  # One of two negates the other.
    return np.argsort(-counts, kind="stable")[: min(n_choices, MAX_VALUES)].tolist(), n_choices


def _thresholds(cells: NDArray[Any], y: NDArray[Any], most: int) -> tuple[list[float], int]:
    """Thresholds spread evenly over the gaps at which the class changes, and the choices made."""
    values, first, ranks = np.unique(cells.astype(float), return_index=True, return_inverse=True)
    is_mixed = np.bincount(ranks, y != y[first][ranks]) > 0
    gaps = np.flatnonzero((np.diff(y[first]) != 0) | is_mixed[:-1] | is_mixed[1:])
    if len(gaps) > most:
        gaps = gaps[np.linspace(0, len(gaps) - 1, most).round().astype(int)]
    thresholds = [number_between(values[gap], values[gap + 1]) for gap in gaps]
    return thresholds, min(len(values) - 1, most)


def number_between(low: float, high: float) -> float:
    """A number of few digits near the middle of the gap, at least `low` and below `high`.

    >>> number_between(1.9, 3.0), number_between(0.4817, 0.5226)
    (2.5, 0.5)
    """
    middle, slack = low / 2 + high / 2, high / 8 - low / 8
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((n for n in rounded if abs(n - middle) <= slack and low <= n < high), float(low))
