"""The settings that a table or figure names beside its labels, so that a copy cannot mislead."""

from collections.abc import Sequence

import pandas as pd

from knowgen.errors import shortened
from knowgen.records.corrections import OWN_CODE, VERSION
from knowgen.records.defaults import defaults
from knowgen.report.analysis import splits
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group, all_keys
from knowgen.report.analysis.param_values import meaning, sort_key
from knowgen.report.analysis.selection import COMPONENTS, CONCEPT, EXPERIMENT, stored_values

_NAMED_AT_ANY_VALUE = (*COMPONENTS, "domain.bits", "domain.problem", "n_train")
_NO_SETTINGS = (EXPERIMENT, CONCEPT, VERSION, OWN_CODE)
# Past this many keys, or groups to a key, a note names the keys without their values.
_MAX_SPELLED_OUT = 3
_LONGEST_VALUE = 60


def context(comparison: GroupedRuns) -> str:
    """The groups' shared settings, and those that only some learners have."""
    words = []
    for key, value in _shared_settings(comparison.groups).items():
        owners = _owners(comparison, key)
        whose = f" ({', '.join(owners)})" if owners else ""
        words.append(f"{key}={shortened(value, _LONGEST_VALUE)}{whose}")
    return " ".join(words)


def with_context(comparison: GroupedRuns, data: pd.DataFrame) -> pd.DataFrame:
    """The data with a column for each shared setting, which is empty in rows that lack it."""
    data = data.copy()
    for key, value in _shared_settings(comparison.groups).items():
        if key not in data:
            data[key] = value
            if (owners := _owners(comparison, key)) and _component(key) in data:
                data[key] = data[key].where(data[_component(key)].isin(owners), "")
    return data


def setting_notes(comparison: GroupedRuns, shown: Sequence[str] = ()) -> list[str]:
    """Notes on what was pooled, what differs beside the `shown` keys, and what the seeds vary."""
    notes = [
        f"Pooled over {key}={','.join(sorted(values, key=sort_key))}."
        for key in comparison.pool
        if len(values := stored_values(comparison.runs, key)) > 1
    ]
    return [*notes, *other_differences(comparison, shown), *splits.notes(comparison.runs)]


def other_differences(comparison: GroupedRuns, shown: Sequence[str] = ()) -> list[str]:
    """A note on the settings that the labels leave out, if there are any."""
    keys = [key for key in comparison.unshown_keys if key not in shown]
    if len(keys) <= _MAX_SPELLED_OUT:
        keys = [_with_values(comparison, key) for key in keys]
    return [f"The groups also differ in {', '.join(keys)}."] if keys else []


def _shared_settings(groups: Sequence[Group]) -> dict[str, str]:
    """The main settings, and all that are not the default, where every group that has one agrees.

    The values are as a user would type them.
    """
    usual = {group: defaults(group.runs[0].params) for group in groups}
    shared = {}
    for key in all_keys(groups):
        owners = [group for group in groups if key in group.settings]
        value, *others = {group.settings[key] for group in owners}
        if others or key in _NO_SETTINGS or key.endswith(("._target_", ".content")):
            continue
        is_main = key in _NAMED_AT_ANY_VALUE and len(owners) == len(groups)
        if is_main or any(meaning(usual[g].get(key, "None")) != meaning(value) for g in owners):
            shared[key] = "null" if value == "None" else value
    if shared.get("domain") == "data":
        shared.pop("sampler", None)  # a data file's rows are not drawn by the sampler
    return shared


def _component(key: str) -> str:
    return key.partition(".")[0].replace("grid", "learner")


def _owners(comparison: GroupedRuns, key: str) -> list[str]:
    """The learners, domains or samplers that have a setting; none if every group has it."""
    groups = [group for group in comparison.groups if key in group.settings]
    names = {group.settings.get(_component(key), "") for group in groups} - {""}
    return sorted(names) if len(groups) < len(comparison.groups) else []


def _with_values(comparison: GroupedRuns, key: str) -> str:
    """Such as `learner.nu (ucs: 10.0, xcs: 5.0)`, if one of the labelling keys decides it."""
    groups = [group for group in comparison.groups if key in group.settings]
    for shown in comparison.keys:
        found = dict.fromkeys((group.label([shown]), group.shown(key)) for group in groups)
        names = {name for name, _ in found if name}
        if len(names) == len(found) <= _MAX_SPELLED_OUT:
            return f"{key} ({', '.join(f'{name}: {value}' for name, value in found)})"
    return key
