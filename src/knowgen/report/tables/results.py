"""The tables of each group's results: means, times, rows needed and tuned values."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from knowgen import metrics as metric_names
from knowgen.metrics import ESTIMATE, NOTHING, RECOVERED, interval, is_time, show
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.labels import ESTIMATE_NOTE, by_group


def summary_table(
    comparison: GroupedRuns, metrics: Sequence[str] = (), *, intervals: bool = False
) -> DisplayTable:
    """A row per group and a column per metric. An interval is a cell's second line."""
    wanted = metric_names.with_companions(metrics or comparison.headline_metrics, precision=True)
    shown = [metric for metric in wanted if metric in comparison.available_metrics]
    data, groups = comparison.summary(shown), comparison.groups
    cells: dict[int, dict[str, str]] = defaultdict(dict)
    for position, row in zip(data.index, data.itertuples(index=False), strict=True):
        cells[position][str(row.metric)] = _estimate(row, groups[position], intervals)

    counts = {"n": [len(group.runs) for group in groups]}
    unit, n_units = comparison.unit, [group.n_units for group in groups]
    if n_units != counts["n"]:
        counts[f"{unit}s"] = n_units
    rows = [
        [*(str(c[i]) for c in counts.values()), *(cells[i].get(m, NOTHING) for m in shown)]
        for i in range(len(groups))
    ]
    notes = ["Mean ± standard deviation over n runs."]
    if unit == "concept" and len(counts) == 1:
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
    header = [*counts, *map(comparison.label, shown)]
    return by_group(comparison, data, header, rows, notes, positions=range(len(groups)))


def time_table(comparison: GroupedRuns, metric: str) -> DisplayTable:
    data = comparison.time_to_100(metric)
    rows = [
        [
            f"{row['n_solved']}/{row['n']}",
            str(row["n_data_seeds"]),
            f"{row['success_rate']:.0%}",
            show(metric, row["expected_trials"]),
            show(metric, row["median_trials"]),
        ]
        for row in data.to_dict("records")
    ]
    header = ["solved", f"{comparison.unit}s", "success rate", "expected trials", "median trials"]
    note = (
        f"Time to {metric_names.goal(metric)}. Expected trials are all the trials spent, in failed "
        f"runs too, per success, with the same weight for each {comparison.unit}. The median is "
        "absent where half of the runs never got there."
    )
    return by_group(comparison, data, header, rows, [note])


def rows_needed_table(comparison: GroupedRuns) -> DisplayTable:
    """The rows of `Comparison.rows_needed`."""
    data = comparison.rows_needed()
    columns = {"rows needed": rows_text}
    columns |= {"times the fewest": ratio_text} if data["ratio"].notna().any() else {}
    rows = []
    for row in data.to_dict("records"):
        texts = [text_of(row) for text_of in columns.values()]
        cells = [f"{value}\n[{ends}]" if ends else value for value, ends in texts]
        rows.append([ESTIMATE * (not row[RECOVERED.exact_if]) + cells[0], *cells[1:]])
    notes = [
        f"The n_train at which half of the {comparison.unit}s reach 100% [R], interpolated, with "
        "95% intervals."
    ]
    if data[["ci_low", "ci_high"]].isin([0, math.inf]).any(axis=None):
        notes.append("An interval is open where it runs past the sizes that were tried.")
    notes += [] if data[RECOVERED.exact_if].all() else [ESTIMATE_NOTE]
    return by_group(comparison, data, list(columns), rows, notes, without=SIZE)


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


def _span(low: float, high: float, digits: str) -> str:
    """An interval in words, where an end of 0 or infinity is open."""
    if not low < high:
        return ""
    if high == math.inf:
        return f"{low:{digits}} or more" if low else "too uncertain to bound"
    return f"{low:{digits}} to {high:{digits}}" if low else f"up to {high:{digits}}"


def tuned_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.tuned_choices()
    chosen: dict[tuple[int, str], list[str]] = defaultdict(list)
    for position, row in zip(data.index, data.to_dict("records"), strict=True):
        chosen[position, row["parameter"]].append(f"{row['value']} (×{row['times_chosen']})")
    rows = [[parameter, ", ".join(values)] for (_, parameter), values in chosen.items()]
    notes = ["The values that cross-validation chose, and in how many runs."]
    positions = [position for position, _ in chosen]
    return by_group(
        comparison, data, ["tuned", "chosen"], rows, notes, n_labels=2, positions=positions
    )


def _estimate(row: Any, group: Group, intervals: bool) -> str:
    text = group.mark(row.metric) + show(row.metric, row.mean)
    if not math.isnan(row.std):
        text += f" ± {show(row.metric, row.std)}"
    if is_time(row.metric):
        text = (
            f"{text if row.success_rate else 'never'} ({round(row.success_rate * row.n)}/{row.n})"
        )
    elif row.n != len(group.runs):
        text += f" (n={row.n})"
    if intervals and row.ci_high > row.ci_low:
        text += f"\n{interval(row.metric, row.ci_low, row.ci_high)}"
    return text
