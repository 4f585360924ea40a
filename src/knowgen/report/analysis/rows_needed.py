"""How many training rows it takes to reach 100% [R], where runs differ in `n_train`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from knowgen.metrics import RECOVERED
from knowgen.report.analysis import grouping, statistics, summaries
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import as_number

SIZE = "n_train"
#: The column of the highest mean %[R] at any size.
BEST = f"best_{RECOVERED.name}"
_COLUMNS = [
    *("group", "n_data_seeds", "n_solved", "success_rate", "median_rows", "ci_low", "ci_high"),
    *("bound", "ratio", "ratio_low", "ratio_high", "ratio_bound", "fewest_rows", "most_rows"),
    *("smallest_tried", "largest_tried", BEST, RECOVERED.exact_if),
]


def share_recovered(groups: Sequence[Group]) -> pd.DataFrame:
    """A row per group: the share of its units at 100% [R], with Wilson's interval.

    A unit with several runs counts by the share of them that got there.
    """
    rows = []
    for position, group in enumerate(groups):
        if _is_scored(group):
            shares = _solved_by_unit(group)
            ends = statistics.wilson_interval(shares.mean(), len(shares))
            rows.append((position, len(shares), shares.mean(), *map(float, ends)))
    return pd.DataFrame(rows, columns=["group", "n_data_seeds", "share", "ci_low", "ci_high"])


def rows_needed(groups: Sequence[Group], keys: Sequence[str]) -> pd.DataFrame:
    """A row for each set of groups that differ in `n_train` alone; `group` is the first of them.

    Each is compared with the learner that needs the fewest rows under the same other settings.
    """
    position = {group: index for index, group in enumerate(groups)}
    others = [key for key in keys if key != SIZE]
    rows = []
    for rivals in grouping.split(filter(_is_scored, groups), grouping.task_keys(others)):
        sweeps = grouping.split(rivals, others)
        rows += with_ratios([{"group": position[sweep[0]]} | _of_sweep(sweep) for sweep in sweeps])
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values("group")


def need(solved: pd.DataFrame) -> dict[str, Any]:
    """The rows needed, from whether each unit (a row) was solved at each size (a column).

    The sizes ascend, and a cell is NaN where a unit was not run.
    """
    sizes = solved.columns.to_numpy(float)
    rows, low, high = statistics.size_at_half(sizes, solved.mean(), solved.count())
    first_solved = [sizes[unit][0] for unit in (solved == 1).to_numpy() if unit.any()]
    return {
        "n_data_seeds": len(solved),
        "n_solved": len(first_solved),
        "success_rate": len(first_solved) / len(solved),
        "median_rows": max(rows, sizes[0]) if rows < math.inf else np.nan,
        "ci_low": low,
        "ci_high": high,
        "bound": {0: "at most", math.inf: "over"}.get(rows, ""),
        "fewest_rows": min(first_solved, default=np.nan),
        "most_rows": max(first_solved, default=np.nan),
        "smallest_tried": sizes[0],
        "largest_tried": sizes[-1],
    }


def with_ratios(needs: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rivals' needs, each with its ratio to the fewest rows where that is known."""
    fewest = min(needs, key=lambda each: (_rows_or_bound(each), each["bound"] != "at most"))
    unknown = dict.fromkeys(["ratio", "ratio_low", "ratio_high"], np.nan) | {"ratio_bound": ""}
    return [each | unknown | (_ratio(each, fewest) if len(needs) > 1 else {}) for each in needs]


def _is_scored(group: Group) -> bool:
    return bool(as_number(group.settings.get(SIZE))) and RECOVERED.name in group.metric_names


def _solved_by_unit(group: Group) -> pd.Series:
    scores, _, units = summaries.observe(group, RECOVERED.name)
    return pd.Series(scores == 100).groupby(units).mean()


def _of_sweep(sweep: Sequence[Group]) -> dict[str, Any]:
    """The columns of `rows_needed` for groups that differ in size alone."""
    solved = pd.DataFrame({float(g.settings[SIZE]): _solved_by_unit(g) for g in sweep})
    observed = (summaries.observe(group, RECOVERED.name) for group in sweep)
    return need(solved.sort_index(axis=1)) | {
        BEST: max(statistics.unit_means(each.values, each.units).mean() for each in observed),
        str(RECOVERED.exact_if): int(not any(group.mark(RECOVERED.name) for group in sweep)),
    }


def _rows_or_bound(need: dict[str, Any]) -> float:
    return float(math.inf if need["bound"] == "over" else need["median_rows"])


def _ratio(need: dict[str, Any], fewest: dict[str, Any]) -> dict[str, Any]:
    """The ratio of two needs, which is a lower bound where either lies outside the sizes tried."""
    if fewest["bound"] == "over":
        return {}
    if need is fewest:
        return {"ratio": 1.0}
    if need["bound"] == "at most":
        return {}
    rows = need["largest_tried"] if need["bound"] else need["median_rows"]
    if need["bound"] or fewest["bound"]:
        return {"ratio": rows / fewest["median_rows"], "ratio_bound": "over"}
    low, high = statistics.ratio_interval(
        *([each["median_rows"], each["ci_low"], each["ci_high"]] for each in (need, fewest))
    )
    return {"ratio": rows / fewest["median_rows"], "ratio_low": low, "ratio_high": high}
