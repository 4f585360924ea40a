"""The numbers that a population keeps for each rule, with payoffs on our scale of 0 to 1000."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import excerpt, line_error
from knowgen.formats.numbers import decimal_mark, parse_number
from knowgen.formats.symbol_notation.rule_table import RuleTable
from knowgen.rules.ruleset import MAX_PAYOFF, STATISTICS, Rules
from knowgen.validation import Real, checked

_COUNTS = ("numerosity", "experience")
# The payoffs of a wrong and of a right answer that are known without being given.
_USUAL_PAYOFFS = [pair for size in (1, 10, 100, 1000) for pair in ((0, size), (-size, 0))]
# How far from the payoffs the lowest and highest predictions may be, as a share of their span.
_TOLERANCE = 0.25


def read_statistics(table: RuleTable, source: str, unit: str) -> dict[str, NDArray[Any]]:
    """A column of numbers for each statistic that the table has."""
    cells = {name: column for name in STATISTICS if any(column := table.column(name))}
    # 1,000 alone is ambiguous, so its column decides which mark is the decimal one, or the file.
    marks = {name: decimal_mark(column) for name, column in cells.items()}
    usual_mark = "," if "," in marks.values() else "."
    columns = {}
    for name, column in cells.items():
        has_points = name not in _COUNTS and any("." in cell for cell in column)
        mark = marks[name] or ("." if has_points else usual_mark)
        values = [parse_number(cell, mark) for cell in column]
        for rule, cell, value in zip(table.rules, column, values, strict=True):
            if not _is_valid(name, value):
                kind = "a whole number" if name in _COUNTS else "a number"
                least = "" if name == "prediction" else ", 0 or more"
                problem = f"the {name} must be {kind}{least}, not {excerpt(cell)}."
                raise line_error(source, rule.number, problem, unit)
        columns[name] = np.array(values, dtype=np.int64 if name in _COUNTS else np.float64)
    return columns


def _is_valid(name: str, value: float | None) -> bool:
    if value is None or name == "prediction":
        return value is not None
    return value >= 0 and (name not in _COUNTS or (value.is_integer() and value < 2**63))


def with_standard_payoffs(rules: Rules, payoffs: Sequence[float] | None, source: str) -> Rules:
    """The rules rescaled from `payoffs`, or else from the usual ones that they predict."""
    if rules.prediction is None:
        if payoffs is not None:
            raise KnowgenError(f"payoffs has no effect: the rules in {source} have no predictions.")
        return rules
    if payoffs is None:
        payoffs = _usual_payoffs(*_predicted_range(rules.prediction, rules.fitness), source)
    wrong, right = checked("payoffs", payoffs, tuple[Real, Real])
    if wrong >= right:
        raise KnowgenError("payoffs must give that of a wrong answer, and then the higher one.")
    scale = MAX_PAYOFF / (right - wrong)
    error = None if rules.error is None else rules.error * scale
    return replace(rules, prediction=(rules.prediction - wrong) * scale, error=error)


def _usual_payoffs(low: float, high: float, source: str) -> tuple[int, int]:
    for wrong, right in _USUAL_PAYOFFS:
        margin = _TOLERANCE * (right - wrong)
        has_only_right_actions = high > 0 and low >= 0.95 * high
        if abs(high - right) <= margin and (abs(low - wrong) <= margin or has_only_right_actions):
            return wrong, right
    raise KnowgenError(
        f"The rules in {source} predict from about {low:.4g} to {high:.4g}, which does not show "
        "how they were paid. Give the payoffs of a wrong and of a right answer, as in "
        "payoffs=[0,1000]."
    )


def _predicted_range(
    prediction: NDArray[np.float64], fitness: NDArray[np.float64] | None
) -> tuple[float, float]:
    """A low and a high quantile, weighted by fitness, since an unfit rule can be far off."""

    def quantile(share: float, among: NDArray[np.bool_]) -> float:
        weights = fitness[among] if fitness is not None and fitness[among].any() else None
        return float(np.quantile(prediction[among], share, weights=weights, method="inverted_cdf"))

    everything, paid = np.ones(len(prediction), dtype=np.bool_), prediction > 0.5
    return quantile(0.1, everything), quantile(0.9, paid if paid.any() else everything)
