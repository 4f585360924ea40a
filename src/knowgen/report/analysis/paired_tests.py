"""Paired tests between groups, over the data seeds or concepts that both have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from knowgen.metrics import is_time
from knowgen.report.analysis import confounds, splits, statistics
from knowgen.report.analysis.grouping import Group, naming_keys, unit_name
from knowgen.report.analysis.statistics import ALPHA, MIN_PAIRS
from knowgen.report.analysis.summaries import observe

_COLUMNS = [
    *("metric", "setting", "between", "a", "b", "mean_a", "mean_b", "difference"),
    *("ci_low", "ci_high", "effect_size", "n_data_seeds", "n_a", "n_b"),
    *("p", "p_holm", "family_size", "verdict", "success_rate_a", "success_rate_b"),
    "seeds_needed",
]
TOO_FEW = "too few seeds to tell"
NO_VARIATION = "no variation"
NOT_TESTED = "not tested"
_MAX_DRAWS = 100_000


def paired_tests(
    pairs: Sequence[tuple[Group, Group]],
    keys: Sequence[str],
    metrics: Sequence[str],
    unshown_keys: Sequence[str],
    pool: Sequence[str],
) -> pd.DataFrame:
    """A row per metric and pair. All the rows that can be tested are one Holm family."""
    labelled = sorted(
        ((_labels(a, b, keys) | _both_sides(a, b, unshown_keys), a, b) for a, b in pairs),
        key=lambda p: p[0]["between"],
    )
    rows = [
        labels | row
        for metric in metrics
        for labels, a, b in labelled
        if (row := _compare(a, b, metric, pool))
    ]
    family = [row for row in rows if "verdict" not in row]
    for row in family:
        row["p"] = _p_value(row["paired"], len(family))
    for row, p_holm in zip(family, statistics.holm([row["p"] for row in family]), strict=True):
        row["p_holm"] = p_holm
        row["verdict"] = _verdict(row, len(family))
    # With more seeds, the rows that are too short to test would join the family.
    short = [row for row in rows if row["verdict"] == TOO_FEW]
    n_tests = sum("p" in row or row["verdict"] == TOO_FEW for row in rows)
    for row in short:
        row["seeds_needed"] = (
            MIN_PAIRS if row["paired"].by_t_test else statistics.pairs_needed(n_tests)
        )
    columns = [*_COLUMNS, *(f"{key}_{side}" for key in unshown_keys for side in "ab")]
    return pd.DataFrame([row | {"family_size": len(family)} for row in rows], columns=columns)


def is_too_short(tests: pd.DataFrame) -> bool:
    """Whether too few units leave every one of these tests without a verdict."""
    return set(tests["verdict"]) - {NO_VARIATION} == {TOO_FEW}


def _labels(a: Group, b: Group, keys: Sequence[str]) -> dict[str, Any]:
    """What the pair shares, and the setting in which it differs, if that is a single one."""
    shared = [key for key in keys if a.settings.get(key) == b.settings.get(key)]
    own = [key for key in keys if key not in shared]
    between = own[0] if len(own) == 1 and own[0] in a.settings and own[0] in b.settings else ""
    named = naming_keys([[a], [b]], own)
    sides = [g.shown(between) if named == [between] else g.label(named) for g in (a, b)]
    return {"setting": a.label(shared), "between": between, "a": sides[0], "b": sides[1]}


def _both_sides(a: Group, b: Group, keys: Sequence[str]) -> dict[str, str]:
    sides = {"a": a, "b": b}
    return {f"{key}_{side}": g.settings.get(key, "") for key in keys for side, g in sides.items()}


def _obstacle(a: Group, b: Group, metric: str, pool: Sequence[str]) -> str:
    """Why a test of the pair would mislead; empty if it would not."""
    if splits.is_fixed([*a.runs, *b.runs]):
        return "one fixed test file"
    if is_time(metric) and confounds.differ_in_checkpoints(a, b):
        return "the checkpoints differ"
    if confounds.uneven_pool_keys([a, b], pool):
        return "the pooled values differ"
    return ""


def _compare(a: Group, b: Group, metric: str, pool: Sequence[str]) -> dict[str, Any] | None:
    first, second = observe(a, metric), observe(b, metric)
    if not len(first.values) or not len(second.values):
        return None
    in_a, in_b = np.isin(first.units, second.units), np.isin(second.units, first.units)
    n_a, n_b = int(in_a.sum()), int(in_b.sum())
    row: dict[str, Any] = {"metric": metric, "n_a": n_a, "n_b": n_b, "n_data_seeds": 0}
    if not n_a:
        return row | {"verdict": f"no {unit_name([a, b])} in common"}

    values = np.concatenate([first.values[in_a], second.values[in_b]])
    if is_time(metric):
        solved = np.concatenate([first.solved[in_a], second.solved[in_b]])
        values = statistics.capped_trials(values, solved)
        row |= {"success_rate_a": solved[:n_a].mean(), "success_rate_b": solved[n_a:].mean()}
    means_a = statistics.unit_means(values[:n_a], first.units[in_a])
    means_b = statistics.unit_means(values[n_a:], second.units[in_b])
    overlap = splits.overlap([*a.runs, *b.runs])
    paired = statistics.PairedDifference(means_a, means_b, overlap)
    row |= {
        "n_data_seeds": len(means_a),
        "mean_a": means_a.mean(),
        "mean_b": means_b.mean(),
        "difference": paired.mean,
    }
    if obstacle := _obstacle(a, b, metric, pool):
        return row | {"verdict": f"{NOT_TESTED}: {obstacle}"}
    row |= {
        "paired": paired,
        "ci_low": paired.low,
        "ci_high": paired.high,
        "effect_size": paired.effect_size,
    }
    if len(means_a) > 1 and not paired.differences.any():
        return row | {"verdict": NO_VARIATION}
    return row | {"verdict": TOO_FEW} if len(means_a) < MIN_PAIRS else row


def _p_value(paired: statistics.PairedDifference, family_size: int) -> float:
    """The p-value, from more draws if it is small, so that it can survive Holm's correction."""
    p, n_draws = paired.p_value(), min(200 * family_size, _MAX_DRAWS) - 1
    return paired.p_value(n_draws) if p < 0.002 and n_draws > statistics.N_DRAWS else p


def _verdict(row: dict[str, Any], family_size: int) -> str:
    if row["p_holm"] <= ALPHA:
        verdict = "A higher" if row["difference"] > 0 else "B higher"
        return verdict if row["paired"].varies else f"{verdict}, {NO_VARIATION}"
    if not row["paired"].by_t_test:
        if row["n_data_seeds"] < statistics.pairs_needed(family_size):
            return TOO_FEW
        if row["n_data_seeds"] > statistics.MAX_EXACT_PAIRS and family_size > ALPHA * _MAX_DRAWS:
            return "too many tests to tell"
    return "no clear difference"
