"""A comparison's tidy tables as figures need them: by group and metric, and with error bands."""

from typing import Any

import pandas as pd

from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.summaries import within_limits

_MIN_UNITS_FOR_INTERVAL = 5


def with_band(data: pd.DataFrame, unit: str) -> tuple[pd.DataFrame, str]:
    """The data with `low` and `high`, and their name: an interval, or else the spread."""
    has_interval = data["ci_low"].notna() | data["std"].isna()
    if (has_interval & (data["n_data_seeds"] >= _MIN_UNITS_FOR_INTERVAL)).all():
        words = f"the 95% interval over {count(data['n_data_seeds'], unit)}"
        return data.assign(low=data["ci_low"], high=data["ci_high"]), words
    low = within_limits(data["mean"] - data["std"], data["metric"])
    high = within_limits(data["mean"] + data["std"], data["metric"])
    return data.assign(low=low, high=high), "± one standard deviation"


def by_group_and_metric(
    comparison: GroupedRuns, data: pd.DataFrame
) -> dict[tuple[Group, str], pd.DataFrame]:
    parts: Any = data.groupby([data.index, "metric"])
    return {(comparison.groups[position], metric): rows for (position, metric), rows in parts}


def by_group(comparison: GroupedRuns, data: pd.DataFrame) -> dict[Group, pd.DataFrame]:
    return {comparison.groups[i]: data.loc[[i]] for i in data.index.unique()}


def count(counts: pd.Series, noun: str) -> str:
    most = counted(int(counts.max()), noun)
    return most if counts.min() == counts.max() else f"{counts.min()} to {most}"
