"""Tidy tables from the runs' final metrics. `group` is a position in the list of groups."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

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
    """A row per group and metric, with the mean of the units' means and its interval."""
    rows = []
    for position, group in enumerate(groups):
        scored = [(group.unit(run), run_values(run.metrics), run.metrics) for run in group.runs]
        for metric in metrics:
            rows += [
                (position, metric, unit, values.get(metric), metric in logged)
                for unit, values, logged in scored
            ]
    keys = ["group", "metric"]
    runs = pd.DataFrame(rows, columns=[*keys, "unit", "value", "solved"])
    runs = runs.astype({"value": float, "solved": float}).dropna()
    by_unit = runs.groupby([*keys, "unit"]).mean().groupby(keys)
    frame = runs.groupby(keys, sort=False).agg(
        std=("value", "std"), n=("value", "size"), success_rate=("solved", "mean")
    )
    # Only a time can be unsolved. Its mean is then the expected trials, and has no spread.
    frame["mean"] = by_unit["value"].sum() / by_unit["solved"].sum().replace(0, np.nan)
    frame["n_data_seeds"], frame["unit_std"] = by_unit.size(), by_unit["value"].std()
    frame = frame.reset_index()
    frame.loc[frame["success_rate"] < 1, ["std", "unit_std"]] = np.nan
    frame["success_rate"] = frame["success_rate"].where(frame["metric"].map(is_time))

    overlaps = [splits.overlap(group.runs) for group in groups]
    fixed = [position for position, group in enumerate(groups) if splits.is_fixed(group.runs)]
    spread = frame["unit_std"].mask(frame["group"].isin(fixed))
    overlap = [overlaps[position] for position in frame["group"]]
    ends = statistics.t_interval(frame["mean"], spread, frame["n_data_seeds"], overlap)
    frame["ci_low"], frame["ci_high"] = (within_limits(end, frame["metric"]) for end in ends)
    return frame[[*keys, "mean", "std", "n", "n_data_seeds", "ci_low", "ci_high", "success_rate"]]


def within_limits(values: ArrayLike, metrics: Iterable[str]) -> statistics.Floats:
    """Each value clipped to the range of its metric."""
    floor, ceiling = np.reshape([limits(metric) for metric in metrics], (-1, 2)).T
    return np.asarray(np.clip(values, floor, ceiling))


def time_to_100(groups: Sequence[Group], metric: str) -> pd.DataFrame:
    frame = summary(groups, [metric]).rename(columns={"mean": "expected_trials"})
    times = [observe(groups[position], metric) for position in frame["group"]]
    frame["n_solved"] = [solved.sum() for _, solved, _ in times]
    frame["median_trials"] = [statistics.median_trials(spent, solved) for spent, solved, _ in times]
    columns = ["n", "n_data_seeds", "n_solved", "success_rate", "expected_trials", "median_trials"]
    return frame[["group", "metric", *columns]]


def share_solved(groups: Sequence[Group], metric: str) -> pd.DataFrame:
    rows = []
    for position, group in enumerate(groups):
        spent, solved, _ = observe(group, metric)
        points = zip(*statistics.share_solved(spent, solved), strict=True)
        rows += [(position, metric, int(trials), share) for trials, share in points]
    return pd.DataFrame(rows, columns=["group", "metric", "trials", "share_solved"])


def tuned_choices(groups: Sequence[Group]) -> pd.DataFrame:
    chosen = Counter(
        (position, key.removeprefix("tuned."), value)
        for position, group in enumerate(groups)
        for run in group.runs
        for key, value in run.params.items()
        if key.startswith("tuned.")
    )
    choices = sorted(chosen, key=lambda choice: (*choice[:2], sort_key(choice[2])))
    frame = pd.DataFrame(choices, columns=["group", "parameter", "value"])
    frame["times_chosen"] = [chosen[choice] for choice in choices]
    return frame.assign(n=frame.groupby(["group", "parameter"])["times_chosen"].transform("sum"))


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
