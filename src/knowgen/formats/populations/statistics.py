"""The numbers that a population keeps for each rule, such as its prediction and fitness."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.formats.line_errors import excerpt, line_error
from knowgen.formats.numbers import decimal_mark, parse_number
from knowgen.formats.symbol_notation.rule_table import RuleTable
from knowgen.rules.ruleset import STATISTICS

_COUNTS = ("numerosity", "experience")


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
