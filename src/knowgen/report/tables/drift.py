"""The tables of runs whose concept changes: the rows to recover, and each rule's fate."""

import pandas as pd

from knowgen.metrics import ROWS_TO_RECOVER, is_recovery_time, show
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.tables.display_table import DisplayTable, formatted, out_of
from knowgen.report.tables.labels import by_group, under_headings

_MOST_RULES = 12


def recovery_table(comparison: GroupedRuns) -> DisplayTable:
    times = filter(is_recovery_time, comparison.available_metrics)
    data = pd.concat(map(comparison.time_to_100, times)).sort_index(kind="stable")
    cells = {
        "change": data["metric"].str.removeprefix(ROWS_TO_RECOVER),
        "runs that recovered": out_of(data["n_solved"], data["n"]),
        "median rows to recover": [show("n_trials", rows) for rows in data["median_trials"]],
    }
    note = (
        "Rows from a change to the first checkpoint at 100% [R] on the new concept. The median is "
        "absent where half of the runs did not get there before the phase ended."
    )
    return by_group(comparison, data, cells, [note], n_labels=1)


def rule_changes_table(comparison: GroupedRuns) -> DisplayTable:
    """The rows of `Comparison.rule_changes`."""
    data = comparison.rule_changes()
    shown = data.groupby([data.index, "phase", "change"]).head(_MOST_RULES)
    cells = {
        "change and rule": [
            f"{row['phase']}, {row['change']}: {row['rule'] or counted(row['n'], 'rule')}"
            for row in shown.to_dict("records")
        ],
        "held before": shown["share_held_before"].apply(formatted, spec=".0%"),
        "followed": shown["share_followed"].apply(formatted, spec=".0%"),
        "median rows": [show("n_trials", rows) for rows in shown["median_rows"]],
        "followed at the end": shown["share_followed_at_end"].apply(formatted, spec=".0%"),
    }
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
    return under_headings(comparison, data, cells, notes)
