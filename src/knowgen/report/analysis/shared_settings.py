"""The settings that groups share, which a table must name lest it mislead when it is copied."""

from collections.abc import Sequence

from knowgen.records.corrections import OWN_CODE, VERSION
from knowgen.records.defaults import defaults
from knowgen.report.analysis.grouping import Group, all_keys
from knowgen.report.analysis.param_values import meaning
from knowgen.report.analysis.selection import COMPONENTS, CONCEPT, EXPERIMENT

_NAMED_AT_ANY_VALUE = (*COMPONENTS, "domain.bits", "domain.problem", "n_train")
_NO_SETTINGS = (EXPERIMENT, CONCEPT, VERSION, OWN_CODE)


def shared_settings(groups: Sequence[Group]) -> dict[str, str]:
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
