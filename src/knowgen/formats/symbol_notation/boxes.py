"""Boxes from their notation, `[0,0.5] # [0.5,inf]`, and the bounds of the space that they fill."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line, line_error
from knowgen.formats.rule_file_cells import INTERVAL
from knowgen.formats.symbol_notation.conditions import condition_text, intervals_of
from knowgen.formats.symbol_notation.rule_table import RuleTable
from knowgen.formats.written_rule import WrittenRule
from knowgen.rules.conditions import Boxes


def parse_boxes(table: RuleTable, source: str) -> tuple[Boxes, NDArray[np.float64]]:
    """The boxes, cut to their bounds, and those bounds in two rows.

    Unless the file states them, a feature spans 0 to 1 if its numbers all lie there, and
    otherwise its lowest to its highest number.
    """
    lines = table.rules + ([table.bounds] if table.bounds else [])
    parsed = [_intervals(line, source) for line in lines]
    for line, intervals in zip(lines, parsed, strict=True):
        if len(intervals) != len(parsed[0]):
            problem = f"{len(intervals)} features, but line {lines[0].number} has {len(parsed[0])}."
            raise line_error(source, line.number, problem)
    ends = np.array(parsed) + 0.0  # -0.0 would print, and so fingerprint, differently
    if table.bounds:
        ends, bounds = ends[:-1], ends[-1].T
        if not np.isfinite(bounds).all():
            raise line_error(source, table.bounds.number, "bounds must be finite intervals.")
    else:
        bounds = np.array([_span(ends[:, feature]) for feature in range(ends.shape[1])]).T
    boxes = Boxes(ends[:, :, 0].clip(*bounds), ends[:, :, 1].clip(*bounds))
    for row, feature in np.argwhere(boxes.lower >= boxes.upper)[:1].tolist():
        low, high = bounds[:, feature]
        problem = (
            f"the box lies outside the bounds of x{feature}, [{low:g},{high:g}]. "
            "State each feature's range on a line such as `bounds: [0,10] [-5,5]`."
        )
        raise line_error(source, lines[row].number, problem)
    return boxes, bounds


def _span(ends: NDArray[np.float64]) -> tuple[float, float]:
    finite = ends[np.isfinite(ends)]
    if ((finite >= 0) & (finite <= 1)).all():
        return 0.0, 1.0
    return float(finite.min()), float(finite.max())


def _intervals(line: WrittenRule, source: str) -> list[tuple[float, float]]:
    with at_line(source, line.number):
        if {"0", "1"} & set(INTERVAL.sub("", line.condition)):
            raise KnowgenError(
                "bits and intervals cannot be mixed. Write a bit as [0,0.5] or [0.5,1]."
            )
        intervals = intervals_of(condition_text([line.condition]))
        for low, high in intervals:
            if not low < high:
                raise KnowgenError(
                    f"[{low:g},{high:g}] is empty: its first number must be below its second."
                )
    return intervals
