"""The tables of runs whose concept changes: the rows to recover, and each rule's fate."""

import math

import pandas as pd

from knowgen.metrics import NOTHING, is_recovery_time, show
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.labels import by_group, under_headings

_MOST_RULES = 12


def recovery_table(comparison: GroupedRuns) -> DisplayTable:
    times = filter(is_recovery_time, comparison.available_metrics)
    data = pd.concat(map(comparison.time_to_100, times)).sort_index(kind="stable")
    rows = [
        [
            row["metric"].rpartition("_")[2],
            f"{row['n_solved']} of {row['n']}",
            show(row["metric"], row["median_trials"]),
        ]
        for row in data.to_dict("records")
    ]
    note = (
        "Rows from a change to the first checkpoint at 100% [R] on the new concept. The median is "
        "absent where half of the runs did not get there before the phase ended."
    )
    header = ["change", "runs that recovered", "median rows to recover"]
    return by_group(comparison, data, header, rows, [note], n_labels=1)


def rule_changes_table(comparison: GroupedRuns) -> DisplayTable:
    """The rows of `Comparison.rule_changes`."""
    data = comparison.rule_changes()
    shown = data.groupby([data.index, "phase", "change"]).head(_MOST_RULES)
    rows = [
        (
            position,
            [
                f"{row['phase']}, {row['change']}: " + (row["rule"] or counted(row["n"], "rule")),
                _percent(row["share_held_before"]),
                _percent(row["share_followed"]),
                show("n_trials", row["median_rows"]),
                _percent(row["share_followed_at_end"]),
            ],
        )
        for position, row in zip(shown.index, shown.to_dict("records"), strict=True)
    ]
    header = ["change and rule", "held before", "followed", "median rows", "followed at the end"]
    notes = [
        "The rules that went, came and stayed at each change, with shares of the runs. A model "
        "follows a rule that came or stayed by recovering it, and one that went by giving it up "
        "where it is now false. Rows count from the change, and the end is that of the phase."
    ]
    if (data["rule"] == "").any():
        notes.append("The rules of different concepts are taken together.")
    if data["share_followed"].isna().any():
        notes.append("A rule that went and is still true leaves nothing to follow.")
    if len(shown) < len(data):
        notes.append(f"At most {_MOST_RULES} rules of a kind are shown, and the CSV has all.")
    return under_headings(comparison, data, header, rows, notes)


def _percent(share: float) -> str:
    return NOTHING if math.isnan(share) else f"{share:.0%}"
