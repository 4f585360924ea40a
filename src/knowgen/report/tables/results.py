"""The tables of each group's results: means, times, rows needed and tuned values."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from knowgen import metrics as metric_names
from knowgen.metrics import ESTIMATE, NOTHING, RECOVERED, interval, is_time, show
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.tables.display_table import DisplayTable, formatted
from knowgen.report.tables.labels import ESTIMATE_NOTE, by_group


def summary_table(
    comparison: GroupedRuns, metrics: Sequence[str] = (), *, intervals: bool = False
) -> DisplayTable:
    """A row per group and a column per metric. An interval is a cell's second line."""
    wanted = metric_names.with_companions(metrics or comparison.headline_metrics, precision=True)
    shown = [metric for metric in wanted if metric in comparison.available_metrics]
    data, groups = comparison.summary(shown), comparison.groups
    rows = [dict.fromkeys(shown, NOTHING) for _ in groups]
    for position, row in zip(data.index, data.itertuples(index=False), strict=True):
        rows[position][str(row.metric)] = _estimate(row, groups[position], intervals)
    cells = pd.DataFrame(rows, range(len(groups))).rename(columns=comparison.label)

    unit, has_replicates = comparison.unit, any(g.n_units < len(g.runs) for g in groups)
    if has_replicates:
        cells.insert(0, f"{unit}s", [str(group.n_units) for group in groups])
    cells.insert(0, "n", [str(len(group.runs)) for group in groups], allow_duplicates=True)
    notes = ["Mean ± standard deviation over n runs."]
    if unit == "concept" and not has_replicates:
        notes.append("Each run of a group has a concept of its own.")
    if not all(group.is_balanced for group in groups):
        notes.append(
            f"The {unit}s have unequal numbers of runs, so the mean is that of their means, as "
            "in the intervals and tests."
        )
    if intervals:
        notes.append(f"In brackets, the 95% interval of the mean, with the {unit} as the unit.")
    if any(group.mark(metric) for group in groups for metric in shown):
        notes.append(ESTIMATE_NOTE)
    if any(is_time(metric) for metric in shown):
        notes.append(
            "A time runs to the first checkpoint at 100%, and is all the trials or rows spent per "
            "success (runs that got there / runs)."
        )
    ceilings = {run.metrics.get("bayes_accuracy", 1.0) for run in comparison.runs}
    if len(ceilings) == 1 and (ceiling := ceilings.pop()) < 1 and "test_accuracy" in shown:
        notes.append(f"The Bayes accuracy is {ceiling:.3f}.")
    return by_group(comparison, data, cells, notes)


def time_table(comparison: GroupedRuns, metric: str) -> DisplayTable:
    data = comparison.time_to_100(metric)
    cells = {
        "solved": [f"{row.n_solved}/{row.n}" for row in data.itertuples()],
        f"{comparison.unit}s": data["n_data_seeds"].astype(str),
        "success rate": data["success_rate"].apply(formatted, spec=".0%"),
        "expected trials": [show(metric, trials) for trials in data["expected_trials"]],
        "median trials": [show(metric, trials) for trials in data["median_trials"]],
    }
    note = (
        f"Time to {metric_names.goal(metric)}. Expected trials are all the trials spent, in failed "
        f"runs too, per success, with the same weight for each {comparison.unit}. The median is "
        "absent where half of the runs never got there."
    )
    return by_group(comparison, data, cells, [note])


def rows_needed_table(comparison: GroupedRuns) -> DisplayTable:
    """The rows of `Comparison.rows_needed`."""
    data = comparison.rows_needed()
    needs = data.to_dict("records")
    cells = pd.DataFrame(index=data.index)
    cells["rows needed"] = [
        ("" if need[RECOVERED.exact_if] else ESTIMATE) + with_interval(*rows_text(need))
        for need in needs
    ]
    if data["ratio"].notna().any():
        cells["times the fewest"] = [with_interval(*ratio_text(need)) for need in needs]
    notes = [
        f"The n_train at which half of the {comparison.unit}s reach 100% [R], interpolated, with "
        "95% intervals."
    ]
    if data[["ci_low", "ci_high"]].isin([0, math.inf]).any(axis=None):
        notes.append("An interval is open where it runs past the sizes that were tried.")
    notes += [] if data[RECOVERED.exact_if].all() else [ESTIMATE_NOTE]
    return by_group(comparison, data, cells, notes, without=SIZE)


def rows_text(need: Mapping[Any, Any]) -> tuple[str, str]:
    """The rows needed and their interval, from a row of `Comparison.rows_needed`."""
    rows = need["largest_tried" if need["bound"] == "over" else "median_rows"]
    return f"{need['bound']} {rows:,.0f}".strip(), _span(need["ci_low"], need["ci_high"], ",.0f")


def ratio_text(need: Mapping[Any, Any]) -> tuple[str, str]:
    """The ratio to the fewest rows and its interval, from a row of `Comparison.rows_needed`."""
    if math.isnan(need["ratio"]):
        return NOTHING, ""
    if need["ratio_bound"]:  # rounded down, so that it stays a bound
        return f"over {math.floor(10 * need['ratio']) / 10:.1f}", ""
    return f"{need['ratio']:.1f}", _span(need["ratio_low"], need["ratio_high"], ".1f")


def with_interval(value: str, ends: str) -> str:
    return f"{value}\n[{ends}]" if ends else value


def _span(low: float, high: float, digits: str) -> str:
    """An interval in words, where an end of 0 or infinity is open."""
    if not low < high:
        return ""
    if high == math.inf:
        return f"{low:{digits}} or more" if low else "too uncertain to bound"
    return f"{low:{digits}} to {high:{digits}}" if low else f"up to {high:{digits}}"


def tuned_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.tuned_choices()
    choices = pd.Series([f"{row.value} (×{row.times_chosen})" for row in data.itertuples()])
    chosen = choices.groupby([data.index, data["parameter"].to_numpy()]).agg(", ".join)
    cells = chosen.rename_axis([None, "tuned"]).reset_index("tuned", name="chosen")
    notes = ["The values that cross-validation chose, and in how many runs."]
    return by_group(comparison, data, cells, notes, n_labels=2)


def _estimate(row: Any, group: Group, intervals: bool) -> str:
    text = group.mark(row.metric) + show(row.metric, row.mean)
    if not math.isnan(row.std):
        text += f" ± {show(row.metric, row.std)}"
    if is_time(row.metric):
        text = text if row.success_rate else "never"
        text += f" ({round(row.success_rate * row.n)}/{row.n})"
    elif row.n != len(group.runs):
        text += f" (n={row.n})"
    if intervals and row.ci_high > row.ci_low:
        text += f"\n{interval(row.metric, row.ci_low, row.ci_high)}"
    return text
