"""Mean curves, against trials and against a tuning grid. `group` is a position in the groups."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from knowgen.metrics import limits
from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis import splits, statistics
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.stored_files import StoredFiles

_SCORES = ("mean_accuracy", "std_accuracy")


def learning_curves(
    groups: Sequence[Group], metrics: Sequence[str], files: StoredFiles
) -> pd.DataFrame:
    frames = []
    for position, group in enumerate(groups):
        for metric in metrics:
            found = [(run, files.curve(run, metric)) for run in group.runs]
            runs = [run for run, curve in found if len(curve)]
            points = [curve for _, curve in found if len(curve)]
            if all(len(curve) < 2 for curve in points):
                continue
            steps, values = statistics.align_curves(points)
            by_unit = statistics.unit_means(values, [group.unit(run) for run in runs])
            spread = statistics.sample_std(by_unit)
            if splits.is_fixed(runs):
                spread[:] = np.nan
            mean = by_unit.mean(axis=0)
            low, high = statistics.t_interval(mean, spread, len(by_unit), splits.overlap(runs))
            columns = {
                "group": position,
                "metric": metric,
                "step": steps.astype(int),
                "mean": mean,
                "std": statistics.sample_std(values),
                "n": len(runs),
                "n_data_seeds": len(by_unit),
                "ci_low": low.clip(*limits(metric)),
                "ci_high": high.clip(*limits(metric)),
                "n_running": sum(steps <= curve[-1, 0] for curve in points),
            }
            frames.append(pd.DataFrame(columns))
    names = ["step", "mean", "std", "n", "n_data_seeds", "ci_low", "ci_high", "n_running"]
    empty = pd.DataFrame(columns=["group", "metric", *names])
    return pd.concat(frames, ignore_index=True) if frames else empty


def validation_curves(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    scores: dict[tuple[int, str, str], list[tuple[float, str]]] = defaultdict(list)
    for position, run, row in files.rows(groups, "validation.csv", _SCORES, _is_tuned):
        setting = {key: cell for key, cell in row.items() if key not in _SCORES}
        if np.isfinite(score := float(row["mean_accuracy"] or "nan")):
            candidate = position, ", ".join(setting), ", ".join(setting.values())
            scores[candidate].append((score, groups[position].unit(run)))
    rows = []
    for candidate, scored in scores.items():
        values, units = zip(*scored, strict=True)
        mean, std = statistics.unit_means(values, units).mean(), statistics.sample_std(values)
        ceilings = [run.metrics.get("bayes_accuracy", np.nan) for run in groups[candidate[0]].runs]
        rows.append((*candidate, mean, float(std), len(values), np.mean(ceilings)))
    columns = ["group", "parameter", "value", "mean", "std", "n", "bayes_accuracy"]
    return pd.DataFrame(rows, columns=columns)


def _is_tuned(run: StoredRun) -> bool:
    return any(key.startswith("tuned.") for key in run.params)
