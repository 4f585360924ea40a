"""Replicates gathered into groups, and the fewest keys that tell the groups apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import PurePath

from knowgen.metrics import ESTIMATE
from knowgen.records import identity
from knowgen.records.stored_run import CONCEPT_TAG, StoredRun
from knowgen.report.analysis import pooling
from knowgen.report.analysis.param_values import meaning, short_key, sort_key
from knowgen.report.analysis.selection import CONCEPT, EXPERIMENT, FILE, data_seed

#: The keys that choose a component, which then brings keys of its own.
COMPONENTS = ("domain", "learner", "sampler")
_FEW_GROUPS = 4


@dataclass(frozen=True, eq=False)
class Group:
    """The runs of one setting, in order of their seeds."""

    settings: dict[str, str]
    runs: list[StoredRun]

    @property
    def n_data_seeds(self) -> int:
        return len({data_seed(run) for run in self.runs})

    @property
    def is_balanced(self) -> bool:
        """Whether every data seed has as many runs, so that the mean of seeds is that of runs."""
        return len(set(Counter(map(data_seed, self.runs)).values())) == 1

    @cached_property
    def metric_names(self) -> set[str]:
        return set[str]().union(*(run.metrics for run in self.runs))

    @cached_property
    def is_estimated(self) -> bool:
        """Whether any run's %[R] comes from random draws."""
        return any(run.metrics.get("recovered_exact") == 0 for run in self.runs)

    def mark(self, metric: str) -> str:
        """What goes before the group's value of a metric."""
        return ESTIMATE if metric == "pct_recovered" and self.is_estimated else ""

    def label(self, keys: Sequence[str]) -> str:
        """Such as `tree, max_depth=4`."""
        return ", ".join(
            self.shown(key) if key in COMPONENTS else f"{short_key(key)}={self.shown(key)}"
            for key in keys
            if key in self.settings
        )

    def shown(self, key: str) -> str:
        """A setting's value for a reader. Only to a component can 1 and 1.0 be two things."""
        value = self.settings[key]
        if key == CONCEPT:
            return value[:8]
        return value if "." in key or key in COMPONENTS else value.removesuffix(".0")


def gather(runs: Iterable[StoredRun], pool: Sequence[str]) -> list[Group]:
    """Group the runs, keeping only the newest of each identity, and merging over `pool`."""
    # Thousands of runs hold few distinct settings, so each is worked out once.
    settings_of: dict[tuple[object, ...], frozenset[tuple[str, str]]] = {}
    spellings: dict[tuple[str, str], str] = {}
    newest: dict[frozenset[tuple[str, str]], dict[tuple[str, ...], StoredRun]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: (run.start_time, run.run_id)):
        params = dict(run.params)
        params.pop("seed", None)
        seeds = tuple(params.pop(key, "") for key in identity.SEED_KEYS)
        concept, inputs = run.tags.get(CONCEPT_TAG, ""), identity.inputs_of(run.tags)
        experiment = {} if EXPERIMENT in pool else {EXPERIMENT: run.experiment}
        logged = (*experiment.values(), concept, *inputs.items(), *params, *params.values())
        if logged not in settings_of:
            # Values that mean the same, such as 1 and 1.0, all take the first spelling met.
            spelled = {
                key: spellings.setdefault((key, identity.canonical(key, value)), value)
                for key, value in identity.group(params, concept, inputs).items()
            }
            settings_of[logged] = frozenset((spelled | experiment).items())
        newest[settings_of[logged]][seeds] = run

    unpooled = [(dict(items), list(by_seeds.values())) for items, by_seeds in newest.items()]
    _name_files(unpooled)
    pooling.check_concepts(unpooled, pool)
    pooled: dict[frozenset[tuple[str, str]], list[StoredRun]] = defaultdict(list)
    for settings, replicates in unpooled:
        pooled[frozenset(pooling.without(settings, pool).items())] += replicates
    return [Group(dict(items), sorted(members, key=_seeds)) for items, members in pooled.items()]


def _name_files(groups: Sequence[tuple[dict[str, str], list[StoredRun]]]) -> None:
    """A file counts by its content, but readers know it by name. Each content goes by one."""
    concepts: dict[str, str] = {}
    inputs: dict[str, dict[str, str]] = defaultdict(dict)
    for settings, (run, *_) in groups:
        for key in identity.inputs_of(run.tags).keys() & settings.keys():
            if identity.is_file_key(key):
                inputs[key].setdefault(settings[key], PurePath(run.params[key]).name)
        if FILE not in settings and meaning(path := run.params.get(FILE, "None")) is not None:
            settings[FILE] = concepts.setdefault(settings[CONCEPT], PurePath(path).name)
    for key, names in inputs.items():
        n_contents = Counter(names.values())
        for settings, _ in groups:
            if name := names.get(settings.get(key, "")):
                digest = settings[key].partition(":")[2][:8]
                settings[key] = name if n_contents[name] == 1 else f"{name} ({digest})"


def telling_keys(groups: Sequence[Group]) -> list[str]:
    """Keys in order of importance, each taken only if it parts groups that still look alike.

    A concept's file is taken whenever it differs, since nothing else says what the concept is.
    """
    keys = []
    alike = [list(groups)]
    for key in _all_keys(groups):
        parts = [part for block in alike for part in split(block, [key])]
        if len(parts) > len(alike) or (key == FILE and len(split(groups, [FILE])) > 1):
            keys.append(key)
        alike = [part for part in parts if len(part) > 1]
    return keys


def unshown_keys(groups: Sequence[Group], shown: Sequence[str]) -> list[str]:
    """Keys that differ too, in step with those shown, and so could explain a difference."""

    def differs(key: str) -> bool:
        # Between two components, `_target_` only repeats their names.
        owner, _, name = key.partition(".")
        blocks = split(groups, [owner] if name == "_target_" else [])
        return any(len({g.settings.get(key) for g in block} - {None}) > 1 for block in blocks)

    return [key for key in _all_keys(groups) if key not in (*shown, CONCEPT) and differs(key)]


def concept_keys(keys: Iterable[str]) -> list[str]:
    """Those of the keys that say which problem was set, rather than how it was learned."""
    return [key for key in keys if key in (EXPERIMENT, CONCEPT) or key.startswith("domain")]


def split(groups: Iterable[Group], keys: Sequence[str]) -> list[list[Group]]:
    """The groups, in blocks that agree on `keys`, in order of first appearance."""
    blocks = defaultdict(list)
    for group in groups:
        blocks[tuple(map(group.settings.get, keys))].append(group)
    return list(blocks.values())


def in_order(groups: Iterable[Group], keys: Sequence[str]) -> list[Group]:
    return sorted(groups, key=lambda group: [sort_key(group.settings.get(key)) for key in keys])


def pairs(
    groups: Sequence[Group], keys: Sequence[str], between: str | None = None
) -> list[tuple[Group, Group]]:
    """The pairs worth testing: all of a few groups, else those that differ in one setting."""
    found = []
    for block in split(groups, [] if between == EXPERIMENT else [EXPERIMENT]):
        for a, b in combinations(block, 2):
            differing = differences(a, b, keys)
            if differing == [between] or (
                between is None and (len(differing) == 1 or len(block) <= _FEW_GROUPS)
            ):
                found.append((a, b))
    return found


def differences(a: Group, b: Group, keys: Sequence[str]) -> list[str]:
    """The settings in which two groups differ, less those that another difference brings along."""
    differing = [key for key in keys if a.settings.get(key) != b.settings.get(key)]
    own = [key for key in differing if key in a.settings and key in b.settings]
    if any(key.startswith("domain") for key in own):
        own = [key for key in own if key != CONCEPT]
    return own or differing


def _seeds(run: StoredRun) -> list[tuple[int, float, str]]:
    return [sort_key(run.params.get(key)) for key in identity.SEED_KEYS]


def _all_keys(groups: Iterable[Group]) -> list[str]:
    leading = [EXPERIMENT, "domain", FILE, "domain.", CONCEPT, "learner", "sampler", "", "learner."]

    def importance(key: str) -> tuple[int, str]:
        family = key if key in leading else key[: key.find(".") + 1]
        return leading.index(family) if family in leading else len(leading), key

    return sorted(set[str]().union(*(group.settings for group in groups)), key=importance)
