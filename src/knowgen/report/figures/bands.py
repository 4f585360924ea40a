"""A comparison's tidy tables as figures need them: by group and metric, and with error bands."""

from typing import Any

import numpy as np
import pandas as pd

from knowgen import metrics as metric_names
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import counted

_MIN_UNITS_FOR_INTERVAL = 5


def with_band(data: pd.DataFrame, unit: str) -> tuple[pd.DataFrame, str]:
    """The data with `low` and `high`, and their name: an interval, or else the spread."""
    has_interval = data["ci_low"].notna() | data["std"].isna()
    if (has_interval & (data["n_data_seeds"] >= _MIN_UNITS_FOR_INTERVAL)).all():
        words = f"the 95% interval over {count(data['n_data_seeds'], unit)}"
        return data.assign(low=data["ci_low"], high=data["ci_high"]), words
    floor, ceiling = (
        np.array([metric_names.limits(name) for name in data["metric"]]).reshape(-1, 2).T
    )
    low, high = (np.clip(data["mean"] + sign * data["std"], floor, ceiling) for sign in (-1, 1))
    return data.assign(low=low, high=high), "± one standard deviation"


def by_group_and_metric(
    comparison: GroupedRuns, data: pd.DataFrame
) -> dict[tuple[Group, str], pd.DataFrame]:
    parts: Any = data.groupby([data.index, "metric"])
    return {(comparison.groups[position], metric): rows for (position, metric), rows in parts}


def groups_in(comparison: GroupedRuns, data: pd.DataFrame) -> list[Group]:
    return [comparison.groups[position] for position in sorted(set(data.index))]


def count(counts: pd.Series, noun: str) -> str:
    most = counted(int(counts.max()), noun)
    return most if counts.min() == counts.max() else f"{counts.min()} to {most}"
