"""How models followed each change of concept. `group` is a position in the list of groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knowgen.metrics import RECOVERED
from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis import statistics
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.stored_files import StoredFiles

_CHANGES = ("went", "came", "stayed")
_OUTCOMES = ("held_before", "rows_to_follow", "followed_at_end")
_KEYS = ["group", "phase", "change", "rule"]
_SUMMARY = ["n", "share_held_before", "share_followed", "median_rows", "share_followed_at_end"]


def change_points(metrics: dict[str, float]) -> list[float]:
    """The rows after which a run's concept changed."""
    n_phases = int(metrics.get("n_phases", 1))
    return [metrics["n_trials"] * phase / n_phases for phase in range(1, n_phases)]


def rule_changes(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group, change and rule. The rules of several concepts are taken together."""
    records = []
    for position, run, row in files.rows(groups, "drift.csv", [*_KEYS[1:], *_OUTCOMES], _has_file):
        rule = "" if groups[position].has_several_concepts else row["rule"]
        outcomes = [float(row[name] or "nan") for name in _OUTCOMES]
        key = position, int(row["phase"]), _CHANGES.index(row["change"]), rule
        records.append((*key, *outcomes, change_points(run.metrics)[0]))
    frame = pd.DataFrame(records, columns=[*_KEYS, *_OUTCOMES, "n_train"])
    summaries = [(*key, *_summary(rows)) for key, rows in frame.groupby(_KEYS)]
    data = pd.DataFrame(summaries, columns=[*_KEYS, *_SUMMARY])
    return data.assign(change=[_CHANGES[index] for index in data["change"]])


def _summary(rows: pd.DataFrame) -> tuple[float, ...]:
    due = rows.dropna(subset="followed_at_end")  # a rule that went may still be true
    is_followed = due["rows_to_follow"].notna()
    spent = due["rows_to_follow"].fillna(due["n_train"])
    median = statistics.median_trials(spent, is_followed) if len(due) else np.nan
    shares = rows["held_before"].mean(), is_followed.mean()
    return len(rows), *shares, median, due["followed_at_end"].mean()


def _has_file(run: StoredRun) -> bool:
    return "n_phases" in run.metrics and RECOVERED.name in run.metrics
