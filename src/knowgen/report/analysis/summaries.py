"""Tidy tables from the runs' final metrics. `group` is a position in the list of groups."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knowgen.metrics import METRICS, RECOVERED, ROWS_TO_RECOVER, TIMES, is_time, limits
from knowgen.report.analysis import splits, statistics
from knowgen.report.analysis.drift import change_points
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import sort_key


class Observations(NamedTuple):
    """One metric of the runs that have it. An unsolved run's time is all the trials it spent."""

    values: statistics.Floats
    solved: np.ndarray
    units: np.ndarray


def run_values(metrics: dict[str, float]) -> dict[str, float]:
    """A run's metrics, with the trials that it spent in place of a time that it never reached."""
    if "n_trials" not in metrics:
        # A learner that is fitted in one go has no time to 100%.
        return {name: value for name, value in metrics.items() if name not in TIMES}
    if "n_phases" in metrics:
        changes = change_points(metrics) if RECOVERED.name in metrics else []
        return {f"{ROWS_TO_RECOVER}{n + 1}": changes[0] for n in range(len(changes))} | metrics
    spent = {time: metrics["n_trials"] for time in TIMES if METRICS[time].timed_if in metrics}
    return spent | metrics


def observe(group: Group, metric: str) -> Observations:
    values = np.array([run_values(run.metrics).get(metric, np.nan) for run in group.runs])
    solved = np.array([metric in run.metrics for run in group.runs])
    units = np.array([group.unit(run) for run in group.runs])
    known = ~np.isnan(values)
    return Observations(values[known], solved[known], units[known])


def summary(groups: Sequence[Group], metrics: Sequence[str]) -> pd.DataFrame:
    runs = [run for group in groups for run in group.runs]
    position = np.repeat(np.arange(len(groups)), [len(group.runs) for group in groups])
    values = pd.DataFrame(
        [run_values(run.metrics) for run in runs], columns=list(metrics), dtype=float
    )
    logged = pd.DataFrame([run.metrics for run in runs], columns=list(metrics), dtype=float).notna()
    by_run = values.groupby(position)
    units = np.array([group.unit(run) for group in groups for run in group.runs])
    solved = logged & values.notna()

    def per_unit(frame: pd.DataFrame) -> Any:
        return frame.groupby([position, units]).mean().groupby(level=0)

    by_unit = per_unit(values)
    successes = per_unit(solved.astype(float).where(values.notna())).sum().to_numpy()
    n = by_run.count().to_numpy()
    share = solved.groupby(position).sum().to_numpy() / np.maximum(n, 1)
    mean = by_unit.sum().to_numpy() / np.where(successes > 0, successes, np.nan)
    overlap = [[splits.overlap(group.runs)] for group in groups]
    low, high = statistics.t_interval(mean, by_unit.std(), by_unit.count(), overlap)
    is_fixed = [[splits.is_fixed(group.runs)] for group in groups]
    low, high = (np.where(is_fixed, np.nan, end) for end in (low, high))
    floor, ceiling = np.array([limits(metric) for metric in metrics]).reshape(-1, 2).T
    # Only a time can be unsolved. Its mean is then the expected trials, and has no spread.
    complete = np.where(share == 1, 1.0, np.nan)
    columns = {
        "group": np.arange(len(groups))[:, None],
        "metric": np.array(metrics, dtype=object),
        "mean": mean,
        "std": by_run.std().to_numpy() * complete,
        "n": n,
        "n_data_seeds": by_unit.count().to_numpy(),
        "ci_low": low.clip(floor, ceiling) * complete,
        "ci_high": high.clip(floor, ceiling) * complete,
        "success_rate": np.where([is_time(metric) for metric in metrics], share, np.nan),
    }
    return pd.DataFrame({name: np.broadcast_to(c, n.shape)[n > 0] for name, c in columns.items()})


def time_to_100(groups: Sequence[Group], metric: str) -> pd.DataFrame:
    rows = []
    for position, group in enumerate(groups):
        spent, solved, units = observe(group, metric)
        if len(spent):
            counts = len(spent), len(set(units)), int(solved.sum()), solved.mean()
            times = (
                statistics.expected_trials(spent, solved, units),
                statistics.median_trials(spent, solved),
            )
            rows.append((position, metric, *counts, *times))
    columns = ["n", "n_data_seeds", "n_solved", "success_rate", "expected_trials", "median_trials"]
    return pd.DataFrame(rows, columns=["group", "metric", *columns])


def share_solved(groups: Sequence[Group], metric: str) -> pd.DataFrame:
    rows = []
    for position, group in enumerate(groups):
        spent, solved, _ = observe(group, metric)
        points = zip(*statistics.share_solved(spent, solved), strict=True)
        rows += [(position, metric, int(trials), share) for trials, share in points]
    return pd.DataFrame(rows, columns=["group", "metric", "trials", "share_solved"])


def tuned_choices(groups: Sequence[Group]) -> pd.DataFrame:
    rows = []
    for position, group in enumerate(groups):
        if not any(key.startswith("tuned.") for run in group.runs for key in run.params):
            continue
        chosen = Counter(
            (key.removeprefix("tuned."), value)
            for run in group.runs
            for key, value in run.params.items()
            if key.startswith("tuned.")
        )
        for name, value in sorted(chosen, key=lambda choice: (choice[0], sort_key(choice[1]))):
            n = sum(count for (other, _), count in chosen.items() if other == name)
            rows.append((position, name, value, chosen[name, value], n))
    return pd.DataFrame(rows, columns=["group", "parameter", "value", "times_chosen", "n"])


def correlations(groups: Sequence[Group], xs: Sequence[str], y: str) -> pd.DataFrame:
    rows = []
    is_fixed = any(splits.is_fixed(group.runs) for group in groups)
    for x in xs:
        points = scatter_points(groups, x, y)
        if len(points):
            row = [x, y, len(points), points["unit"].nunique()]
            for strata in (None, points["group"]):
                row.append(statistics.rank_correlation(points["x"], points["y"], strata))
                ends = statistics.rank_correlation_interval(
                    points["x"], points["y"], points["unit"].to_numpy(str), strata
                )
                row += (np.nan, np.nan) if is_fixed else ends
            rows.append(row)
    estimates = [f"{rho}{end}" for rho in ("rho", "rho_within") for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["x", "y", "n", "n_data_seeds", *estimates])


def scatter_points(groups: Sequence[Group], x: str, y: str) -> pd.DataFrame:
    """A row per run. Runs that never reached 100% tie for the last rank of a time."""
    rows = [
        (position, group.unit(run), values[x], values[y], x in run.metrics, y in run.metrics)
        for position, group in enumerate(groups)
        for run in group.runs
        if x in (values := run_values(run.metrics)) and y in values
    ]
    points = pd.DataFrame(rows, columns=["group", "unit", "x", "y", "x_solved", "y_solved"])
    for axis in ("x", "y"):
        points[axis] = statistics.capped_trials(points[axis], points[f"{axis}_solved"])
    return points.dropna()
