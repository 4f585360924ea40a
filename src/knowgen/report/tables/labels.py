"""The columns that say which group a row is about, and the notes on what they leave unsaid."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from knowgen.errors import shortened
from knowgen.metrics import ESTIMATE, NOTHING
from knowgen.report.analysis import grouping, splits
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import short_key
from knowgen.report.analysis.selection import COMPONENTS, EXPERIMENT
from knowgen.report.analysis.shared_settings import shared_settings
from knowgen.report.tables.display_table import DisplayTable

ESTIMATE_NOTE = f"{ESTIMATE} marks a value that was estimated from random draws, and not counted."
# Past this many keys, or groups to a key, a note names the keys without their values.
_MAX_SPELLED_OUT = 3
_LONGEST_VALUE = 60


def context(comparison: GroupedRuns, *, of_all: bool = False) -> str:
    """The groups' shared settings. Unless `of_all`, also those that only some learners have."""
    words = []
    for key, value in shared_settings(comparison.groups).items():
        owners = _owners(comparison, key)
        if not (owners and of_all):
            whose = f" ({', '.join(owners)})" if owners else ""
            words.append(f"{key}={shortened(value, _LONGEST_VALUE)}{whose}")
    return " ".join(words)


def with_context(comparison: GroupedRuns, data: pd.DataFrame) -> pd.DataFrame:
    """The data with a column for each shared setting, which is empty in rows that lack it."""
    data = data.copy()
    for key, value in shared_settings(comparison.groups).items():
        if key not in data:
            data[key] = value
            if (owners := _owners(comparison, key)) and _component(key) in data:
                data[key] = data[key].where(data[_component(key)].isin(owners), "")
    return data


def _component(key: str) -> str:
    return key.partition(".")[0].replace("grid", "learner")


def _owners(comparison: GroupedRuns, key: str) -> list[str]:
    """The learners, domains or samplers that have a setting; none if every group has it."""
    groups = [group for group in comparison.groups if key in group.settings]
    names = {group.settings.get(_component(key), "") for group in groups} - {""}
    return sorted(names) if len(groups) < len(comparison.groups) else []


def by_group(
    comparison: GroupedRuns,
    data: pd.DataFrame,
    header: list[str],
    rows: list[list[str]],
    notes: list[str],
    *,
    n_labels: int = 0,
    positions: Sequence[int] | None = None,
    without: str = "",
) -> DisplayTable:
    """The rows after the settings of their groups, which are `data`'s unless given."""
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
    labelled = [
        [*(cell(comparison.groups[position], keys) for keys in columns.values()), *row]
        for position, row in zip(data.index if positions is None else positions, rows, strict=True)
    ]
    notes = [*notes, *setting_notes(comparison, keys)]
    data = _with_keys(comparison, data, keys)
    return DisplayTable([*names, *header], labelled, len(names) + n_labels, data, notes)


def under_headings(
    comparison: GroupedRuns,
    data: pd.DataFrame,
    header: list[str],
    rows: Sequence[tuple[int, list[str]]],
    notes: list[str],
) -> DisplayTable:
    """Rows that start with a name, each under a heading for the group at its position."""
    notes = [*notes, *setting_notes(comparison, comparison.naming_keys)]
    data = _with_keys(comparison, data, comparison.naming_keys)
    if not comparison.keys:
        return DisplayTable(header, [row for _, row in rows], 1, data, notes)
    headed = [[comparison.name(comparison.groups[position]), *row] for position, row in rows]
    return DisplayTable(["group", *header], headed, 2, data, notes, has_headings=True)


def _with_keys(comparison: GroupedRuns, data: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    settings = [comparison.groups[position].settings for position in data.index]
    return data.assign(**{k: [s.get(k, "") for s in settings] for k in keys if k not in data})


def setting_notes(comparison: GroupedRuns, shown: Sequence[str] = ()) -> list[str]:
    """Notes on what was pooled, what differs beside the `shown` keys, and what the seeds vary."""
    notes = [
        f"Pooled over {key}={','.join(values)}."
        for key in comparison.pool
        if len(values := comparison.pooled_values(key)) > 1
    ]
    return [*notes, *other_differences(comparison, shown), *splits.notes(comparison.runs)]


def other_differences(comparison: GroupedRuns, shown: Sequence[str] = ()) -> list[str]:
    """A note on the settings that the labels leave out, if there are any."""
    keys = [key for key in comparison.unshown_keys if key not in shown]
    if len(keys) <= _MAX_SPELLED_OUT:
        keys = [_with_values(comparison, key) for key in keys]
    return [f"The groups also differ in {', '.join(keys)}."] if keys else []


def _with_values(comparison: GroupedRuns, key: str) -> str:
    """Such as `learner.nu (ucs: 10.0, xcs: 5.0)`, if one of the labelling keys decides it."""
    groups = [group for group in comparison.groups if key in group.settings]
    for shown in comparison.keys:
        found = dict.fromkeys((group.label([shown]), group.shown(key)) for group in groups)
        names = {name for name, _ in found if name}
        if len(names) == len(found) <= _MAX_SPELLED_OUT:
            return f"{key} ({', '.join(f'{name}: {value}' for name, value in found)})"
    return key
