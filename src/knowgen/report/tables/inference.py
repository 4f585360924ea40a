"""The tables of paired tests and of correlations."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from knowgen.metrics import interval, is_time, show
from knowgen.report.analysis import splits
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.paired_tests import TOO_FEW, is_too_short
from knowgen.report.analysis.param_values import counted, short_key
from knowgen.report.analysis.statistics import MIN_PAIRS
from knowgen.report.tables.display_table import DisplayTable, formatted
from knowgen.report.tables.settings import setting_notes


def tests_table(comparison: GroupedRuns, data: pd.DataFrame) -> DisplayTable:
    """The rows of `Comparison.tests`."""
    rows = [_test_cells(comparison, row) for row in data.to_dict("records")]
    labels = ["metric", "setting", "A", "B"] if data["setting"].any() else ["metric", "A", "B"]
    header = [*labels, "A − B", "effect", _units_header(comparison)]
    if not is_too_short(data):
        header += ["Holm p", "verdict"]
        notes = _test_notes(comparison, data)
    else:
        notes = [
            f"There are {TOO_FEW}: these tests need {data['seeds_needed'].max():.0f} "
            f"{comparison.unit}s. A − B is paired by {comparison.unit}, and has its 95% interval, "
            "not corrected for the number of rows. The effect is Cohen's dz."
        ]
    notes += _value_notes(comparison, data) + setting_notes(comparison)
    cells = [[row[name] for name in header] for row in rows]
    return DisplayTable(header, cells, len(labels), data, notes, has_headings=True)


def _test_cells(comparison: GroupedRuns, row: dict[Any, Any]) -> dict[str, str]:
    metric, needed = row["metric"], row["seeds_needed"]
    by = f", by {short_key(row['between'])}" if row["between"] else ""
    bounds = interval(metric, row["ci_low"], row["ci_high"])
    cells = {
        "metric": comparison.label(metric) + by,
        "setting": row["setting"],
        "A": row["a"],
        "B": row["b"],
        "A − B": f"{show(metric, row['difference'])}\n{bounds}".strip(),
        "effect": formatted(row["effect_size"], "z.2f"),
        _units_header(comparison): f"{row['n_data_seeds']} ({row['n_a']}+{row['n_b']})",
        "Holm p": "<0.001" if row["p_holm"] < 0.001 else formatted(row["p_holm"], ".3f"),
        "verdict": row["verdict"] + ("" if math.isnan(needed) else f" (needs {needed:.0f})"),
    }
    if is_time(metric) and row["n_data_seeds"]:
        cells["A"] += f" ({row['success_rate_a']:.0%})"
        cells["B"] += f" ({row['success_rate_b']:.0%})"
    return cells


def _test_notes(comparison: GroupedRuns, data: pd.DataFrame) -> list[str]:
    unit = comparison.unit
    overlaps = [splits.overlap(group.runs) for group in comparison.groups]
    kinds = {"sign-flip permutation tests": not all(overlaps), "corrected t-tests": any(overlaps)}
    notes = [
        f"Two-sided {' or '.join(kind for kind, is_used in kinds.items() if is_used)}, paired by "
        f"{unit}. A {unit}'s runs are averaged first, and only the {unit}s that both groups have "
        "count. A − B has its 95% interval, without Holm's correction, and the effect is "
        "Cohen's dz.",
        f"A row with fewer than {MIN_PAIRS} {unit}s, or no difference on any, is not tested.",
    ]
    if family := int(data["family_size"].max()) if len(data) else 0:
        notes.append(f"Holm's correction is over this table's {counted(family, 'test')}.")
    return notes


def _value_notes(comparison: GroupedRuns, data: pd.DataFrame) -> list[str]:
    notes = []
    if any(group.mark(metric) for metric in set(data["metric"]) for group in comparison.groups):
        notes.append("Some of these values were estimated from random draws.")
    if any(map(is_time, data["metric"])):
        notes.append(
            "Times are cut off where a pair's first unsolved run ended, and A and B show the "
            "share of their runs that reached 100%."
        )
    return notes


def correlation_table(
    comparison: GroupedRuns, metrics: Sequence[str], against: str
) -> DisplayTable:
    data = comparison.correlations(metrics, against)

    def cell(row: dict[Any, Any], rho: str) -> str:
        low, high = row[f"{rho}_low"], row[f"{rho}_high"]
        bounds = f"\n[{low:z.2f}, {high:z.2f}]" if high > low else ""
        return formatted(row[rho], "z.2f") + bounds

    rows = [
        [
            comparison.label(row["x"]),
            f"{row['n_data_seeds']} ({row['n']})",
            cell(row, "rho"),
            cell(row, "rho_within"),
        ]
        for row in data.to_dict("records")
    ]
    notes = [
        f"Spearman's rank correlation with {comparison.label(against)}, overall and within "
        "settings.",
        f"In brackets, a 95% jackknife interval over {comparison.unit}s, not corrected for the "
        "many rows.",
    ]
    if is_time(against):
        notes.append("Runs that never reached 100% tie for the last rank.")
    header = ["metric", _units_header(comparison), "ρ", "ρ within settings"]
    return DisplayTable(header, rows, 1, data, notes)


def _units_header(comparison: GroupedRuns) -> str:
    return f"{comparison.unit.removeprefix('data ')}s (runs)"
