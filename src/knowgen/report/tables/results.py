"""The tables of each group's results: means, times, rows needed and tuned values."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from knowgen import metrics as metric_names
from knowgen.metrics import ESTIMATE, NOTHING, TIMES, interval, show
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.tables.labels import ESTIMATE_NOTE, by_group
from knowgen.report.tables.text_table import TextTable

if TYPE_CHECKING:
    from knowgen.report.comparison import Comparison


def summary_table(
    comparison: Comparison, metrics: Sequence[str] = (), *, intervals: bool = False
) -> TextTable:
    """A row per group and a column per metric. An interval is a cell's second line."""
    wanted = metric_names.with_companions(metrics or comparison.headline_metrics, precision=True)
    shown = [metric for metric in wanted if metric in comparison.available_metrics]
    data, groups = comparison.summary(shown), comparison.groups
    cells: dict[int, dict[str, str]] = defaultdict(dict)
    for position, row in zip(data.index, data.itertuples(index=False), strict=True):
        cells[position][str(row.metric)] = _estimate(row, groups[position], intervals)

    counts = {"n": [len(group.runs) for group in groups]}
    seeds = [group.n_data_seeds for group in groups]
    if seeds != counts["n"]:
        counts["data seeds"] = seeds
    rows = [
        [*(str(c[i]) for c in counts.values()), *(cells[i].get(m, NOTHING) for m in shown)]
        for i in range(len(groups))
    ]
    notes = ["Mean ± standard deviation over n runs."]
    if not all(group.is_balanced for group in groups):
        notes.append(
            "Data seeds have unequal numbers of runs, so the mean is that of the seeds' means, as "
            "in the intervals and tests."
        )
    if intervals:
        notes.append("In brackets, the 95% interval of the mean, with the data seed as the unit.")
    if "pct_recovered" in shown and any(group.is_estimated for group in groups):
        notes.append(ESTIMATE_NOTE)
    if any(metric in TIMES for metric in shown):
        notes.append("Trials to 100%: all trials spent per success (runs that got there / runs).")
    ceilings = {run.metrics.get("bayes_accuracy", 1.0) for run in comparison.runs}
    if len(ceilings) == 1 and (ceiling := ceilings.pop()) < 1 and "test_accuracy" in shown:
        notes.append(f"The Bayes accuracy is {ceiling:.3f}.")
    header = [*counts, *map(comparison.label, shown)]
    return by_group(comparison, data, header, rows, notes, positions=range(len(groups)))


def time_table(comparison: Comparison, metric: str) -> TextTable:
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
    header = ["solved", "data seeds", "success rate", "expected trials", "median trials"]
    note = (
        f"Time to {metric_names.goal(metric)}. Expected trials are all the trials spent, in failed "
        "runs too, per success, with the same weight for each data seed. The median is absent "
        "where half of the runs never got there."
    )
    return by_group(comparison, data, header, rows, [note])


def rows_needed_table(comparison: Comparison) -> TextTable:
    data = comparison.rows_needed()

    def span(low: float, high: float) -> str:
        return " to ".join(dict.fromkeys(show(SIZE, size) for size in (low, high)))

    rows = []
    for row in data.to_dict("records"):
        mark = "" if row["recovered_exact"] else ESTIMATE
        median = row["median_rows"]
        rows.append(
            [
                f"over {show(SIZE, row['largest_tried'])}"
                if math.isnan(median)
                else show(SIZE, median),
                span(row["fewest_rows"], row["most_rows"]),
                f"{row['n_data_seeds'] - row['n_solved']}/{row['n_data_seeds']}",
                span(row["smallest_tried"], row["largest_tried"]),
                mark + show("pct_recovered", row["best_pct_recovered"]),
            ]
        )
    header = ["rows needed", "range", "seeds that never do", "rows tried", "best mean %[R]"]
    notes = [
        "Rows needed to reach 100% [R]: the smallest n_train by which half of the data seeds had "
        "got there in all of their runs. The range is over the seeds that did."
    ]
    notes += [] if data["recovered_exact"].all() else [ESTIMATE_NOTE]
    return by_group(comparison, data, header, rows, notes, without=SIZE)


def tuned_table(comparison: Comparison) -> TextTable:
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
    if row.metric in TIMES:
        text = (
            f"{text if row.success_rate else 'never'} ({round(row.success_rate * row.n)}/{row.n})"
        )
    elif row.n != len(group.runs):
        text += f" (n={row.n})"
    if intervals and row.ci_high > row.ci_low:
        text += f"\n{interval(row.metric, row.ci_low, row.ci_high)}"
    return text
