"""The columns that say which group a row is about, and the notes on what they leave unsaid."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from knowgen.metrics import ESTIMATE, NOTHING
from knowgen.report.analysis import splits
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import meaning, short_key
from knowgen.report.analysis.selection import COMPONENTS, EXPERIMENT
from knowgen.report.tables.text_table import TextTable

ESTIMATE_NOTE = f"{ESTIMATE} marks a value that was estimated from random draws, and not counted."
# Past this many keys, or groups to a key, a note names the keys without their values.
_MAX_SPELLED_OUT = 3
_CONTEXT = (
    "domain",
    "domain.bits",
    "domain.problem",
    "domain.path",
    "learner",
    "sampler",
    "n_train",
)
# These are named too where they are not at these defaults, lest a copied table mislead.
_DEFAULTS = {
    "label_noise": "0",
    "attribute_noise": "0",
    "missing_rate": "0",
    "imbalance": "1",
    "tune": "false",
    "domain.n_irrelevant": "0",
}


def context(comparison: GroupedRuns) -> str:
    """The main settings that all the groups share, as a user would type them."""
    values = {key: {group.settings.get(key) for group in comparison.groups} for key in _CONTEXT}
    for key, default in _DEFAULTS.items():
        found = {group.settings.get(key, default) for group in comparison.groups}
        if meaning(default) not in map(meaning, found):
            values[key] = set(found)
    if values["domain"] == {"data"}:
        del values["sampler"]  # a data file's rows are not drawn by the sampler
    return " ".join(
        f"{key}={found.pop()}" for key, found in values.items() if len(found) == 1 and any(found)
    )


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
) -> TextTable:
    """The rows after the settings of their groups, which are `data`'s unless given."""
    columns: dict[str, list[str]] = defaultdict(list)
    for key in comparison.keys:
        # Keys that only some learners or domains have share their owner's column.
        owner = key.partition(".")[0]
        sparse = any(key not in group.settings for group in comparison.groups)
        columns[owner if sparse and owner in COMPONENTS and owner in columns else key].append(key)
    columns.pop(without, None)

    def cell(group: Group, keys: list[str]) -> str:
        if len(keys) > 1:
            return group.label(keys)
        return group.shown(keys[0]) if keys[0] in group.settings else NOTHING

    names = [EXPERIMENT if key == EXPERIMENT else short_key(key) for key in columns]
    labelled = [
        [*(cell(comparison.groups[position], keys) for keys in columns.values()), *row]
        for position, row in zip(data.index if positions is None else positions, rows, strict=True)
    ]
    notes = [*notes, *setting_notes(comparison)]
    return TextTable([*names, *header], labelled, len(names) + n_labels, data, notes)


def under_headings(
    comparison: GroupedRuns,
    data: pd.DataFrame,
    header: list[str],
    rows: Sequence[tuple[int, list[str]]],
    notes: list[str],
) -> TextTable:
    """Rows that start with a name, each under a heading for the group at its position."""
    notes = [*notes, *setting_notes(comparison)]
    if not comparison.keys:
        return TextTable(header, [row for _, row in rows], 1, data, notes)
    headed = [[comparison.groups[position].label(comparison.keys), *row] for position, row in rows]
    return TextTable(["group", *header], headed, 2, data, notes, has_headings=True)


def setting_notes(comparison: GroupedRuns) -> list[str]:
    """Notes on what was pooled, what else differs, and what the seeds vary."""
    notes = [
        f"Pooled over {key}={','.join(values)}."
        for key in comparison.pool
        if len(values := comparison.pooled_values(key)) > 1
    ]
    return [*notes, *other_differences(comparison), *splits.notes(comparison.runs)]


def other_differences(comparison: GroupedRuns) -> list[str]:
    """A note on the settings that the labels leave out, if there are any."""
    keys = comparison.unshown_keys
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
