"""The columns that say which group a table's row is about."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from knowgen.metrics import ESTIMATE, NOTHING
from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import short_key
from knowgen.report.analysis.selection import COMPONENTS, EXPERIMENT
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.settings import setting_notes

ESTIMATE_NOTE = f"{ESTIMATE} marks a value that was estimated from random draws, and not counted."

#: A table's text by column. The index holds the position of each row's group.
Cells = dict[str, Any] | pd.DataFrame


def by_group(
    comparison: GroupedRuns,
    data: pd.DataFrame,
    cells: Cells,
    notes: list[str],
    *,
    n_labels: int = 0,
    without: str = "",
) -> DisplayTable:
    """The cells, after a column for each key of their groups but `without`."""
    text = pd.DataFrame(cells)
    columns: dict[str, list[str]] = defaultdict(list)
    keys = [key for key in comparison.keys if key != without]
    keys = grouping.naming_keys(grouping.split(comparison.groups, keys), keys)
    for key in keys:
        # Keys that only some learners or domains have share their owner's column.
        owner = key.partition(".")[0]
        sparse = any(key not in group.settings for group in comparison.groups)
        columns[owner if sparse and owner in COMPONENTS and owner in columns else key].append(key)

    def cell(group: Group, keys: list[str]) -> str:
        if len(keys) > 1:
            return group.label(keys)
        return group.shown(keys[0]) if keys[0] in group.settings else NOTHING

    names = [EXPERIMENT if key == EXPERIMENT else short_key(key) for key in columns]
    rows = [
        [*(cell(comparison.groups[position], keys) for keys in columns.values()), *row]
        for position, *row in text.itertuples()
    ]
    notes = [*notes, *setting_notes(comparison, keys)]
    data = _with_keys(comparison, data, keys)
    return DisplayTable([*names, *text], rows, len(names) + n_labels, data, notes)


def under_headings(
    comparison: GroupedRuns, data: pd.DataFrame, cells: Cells, notes: list[str]
) -> DisplayTable:
    """The cells, whose first column names a row, under a heading for each group."""
    text = pd.DataFrame(cells)
    notes = [*notes, *setting_notes(comparison, comparison.naming_keys)]
    data = _with_keys(comparison, data, comparison.naming_keys)
    if not comparison.keys:
        return DisplayTable(list(text.columns), text.to_numpy().tolist(), 1, data, notes)
    rows = [[comparison.name(comparison.groups[i]), *row] for i, *row in text.itertuples()]
    return DisplayTable(["group", *text], rows, 2, data, notes, has_headings=True)


def _with_keys(comparison: GroupedRuns, data: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    settings = [comparison.groups[position].settings for position in data.index]
    return data.assign(**{k: [s.get(k, "") for s in settings] for k in keys if k not in data})
