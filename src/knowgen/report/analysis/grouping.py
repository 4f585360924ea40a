"""Replicates gathered into groups, and the fewest keys that tell the groups apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import PurePath

from knowgen.metrics import ESTIMATE, is_estimate
from knowgen.records import identity
from knowgen.records.corrections import OWN_CODE, VERSION
from knowgen.records.stored_run import CONCEPT_TAG, StoredRun
from knowgen.report.analysis import pooling, versions
from knowgen.report.analysis.param_values import meaning, short_key, sort_key
from knowgen.report.analysis.selection import (
    COMPONENTS,
    CONCEPT,
    CONCEPT_SEED,
    EXPERIMENT,
    FILE,
    concept_seed,
    data_seed,
    is_about_learner,
)

_FEW_GROUPS = 4

_Settings = frozenset[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Group:
    """The runs of one setting, in order of their seeds.

    Runs of one *unit* are not independent, so they are averaged before an interval or a test. The
    unit is the concept where concepts were drawn at random, and otherwise the data seed.
    """

    settings: dict[str, str]
    runs: list[StoredRun]
    is_over_concepts: bool = False

    def unit(self, run: StoredRun) -> str:
        return concept_seed(run) if self.is_over_concepts else data_seed(run)

    @property
    def n_units(self) -> int:
        return len(set(map(self.unit, self.runs)))

    @property
    def is_balanced(self) -> bool:
        """Whether every unit has as many runs, so that the mean of units is that of runs."""
        return len(set(Counter(map(self.unit, self.runs)).values())) == 1

    @cached_property
    def has_several_concepts(self) -> bool:
        return len({run.tags.get(CONCEPT_TAG) for run in self.runs}) > 1

    @cached_property
    def metric_names(self) -> set[str]:
        return set[str]().union(*(run.metrics for run in self.runs))

    def mark(self, metric: str) -> str:
        """The sign of an estimate if any run's value of the metric is one; otherwise empty."""
        return ESTIMATE if any(is_estimate(metric, run.metrics) for run in self.runs) else ""

    def label(self, keys: Sequence[str]) -> str:
        """The group's values of these keys, such as `tree, max_depth=4`."""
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


def unit_name(groups: Iterable[Group]) -> str:
    """What a reader calls the groups' units."""
    return "concept" if all(group.is_over_concepts for group in groups) else "data seed"


def gather(runs: Sequence[StoredRun], pool: Sequence[str]) -> list[Group]:
    """The runs in groups, with only the newest of each identity, merged over `pool`."""
    unpooled = [
        (dict(items), list({_seeds(run): run for run in members}.values()))
        for items, members in _by_version(_by_settings(runs, pool)).items()
    ]
    _name_files(unpooled)
    pooling.check_concepts(unpooled, pool)

    codes = versions.edited_code([run for _, members in unpooled for run in members])
    pooled: dict[_Settings, list[StoredRun]] = defaultdict(list)
    for settings, members in unpooled:
        items = frozenset(pooling.without(settings, pool).items())
        for run in members:
            code = {(OWN_CODE, codes[run.run_id])} if run.run_id in codes else set()
            pooled[items | code].append(run)

    concept_seeds = {run.params.get(CONCEPT_SEED) for run in runs} - {None}
    pools_concepts = len(concept_seeds) > 1 and not pooling.without({CONCEPT_SEED: ""}, pool)

    def is_drawn(run: StoredRun) -> bool:
        seed = run.params.get(CONCEPT_SEED)
        return seed is not None and (pools_concepts or meaning(seed) is None)

    groups = [
        Group(dict(items), sorted(members, key=_seeds), all(map(is_drawn, members)))
        for items, members in pooled.items()
    ]
    _restore_defaults(groups)
    return groups


def _restore_defaults(groups: Sequence[Group]) -> None:
    """An identity leaves out some keys at their defaults. Put back those that other groups set."""
    for key in set(all_keys(groups)) - {FILE}:
        implied = None if "." in key else identity.LATER_DEFAULTS.get(key)
        for group in groups:
            logged = (run.params[key] for run in group.runs if key in run.params)
            if key not in group.settings and (value := next(logged, implied)) is not None:
                group.settings[key] = value


def _by_settings(
    runs: Iterable[StoredRun], pool: Sequence[str]
) -> dict[_Settings, list[StoredRun]]:
    """The runs of each identity without its seeds, the oldest first."""
    # Thousands of runs hold few distinct settings, so each is worked out once.
    settings_of: dict[tuple[object, ...], _Settings] = {}
    spellings: dict[tuple[str, str], str] = {}
    found = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.start_time, run.run_id)):
        params = {k: v for k, v in run.params.items() if k not in identity.ALL_SEED_KEYS}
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
        found[settings_of[logged]].append(run)
    return found


def _by_version(found: dict[_Settings, list[StoredRun]]) -> dict[_Settings, list[StoredRun]]:
    """The same runs under a further key, if some need a correction and others are today's."""
    corrected = {items for items, runs in found.items() if versions.reasons(runs)}
    if not corrected or all(versions.is_earlier(run) for runs in found.values() for run in runs):
        return found
    parted = defaultdict(list)
    for items, runs in found.items():
        for run in runs:
            is_apart = items in corrected and versions.is_earlier(run)
            version = versions.EARLIER if is_apart else versions.CURRENT
            parted[items | {(VERSION, version)}].append(run)
    return parted


def _name_files(groups: Sequence[tuple[dict[str, str], list[StoredRun]]]) -> None:
    """Put a file's name in the settings in place of its hash, one name for each content."""
    concepts: dict[str, str] = {}
    inputs: dict[str, dict[str, str]] = defaultdict(dict)
    for settings, (run, *_) in groups:
        for key in identity.inputs_of(run.tags).keys() & settings.keys():
            if identity.is_file_key(key):
                inputs[key].setdefault(settings[key], PurePath(run.params[key]).name)
        if FILE not in settings and meaning(path := run.params.get(FILE, "None")) is not None:
            settings[FILE] = concepts.setdefault(run.tags.get(CONCEPT_TAG, ""), PurePath(path).name)
    for key, names in inputs.items():
        n_contents = Counter(names.values())
        for settings, _ in groups:
            if name := names.get(settings.get(key, "")):
                digest = settings[key].partition(":")[2][:8]
                settings[key] = name if n_contents[name] == 1 else f"{name} ({digest})"


def label_keys(groups: Sequence[Group]) -> list[str]:
    """The fewest keys that tell the groups apart, in order of importance.

    A concept's file and the code's version are taken whenever they differ, since no other key
    implies them.
    """
    keys = []
    alike = [list(groups)]
    for key in all_keys(groups):
        parts = [part for block in alike for part in split(block, [key])]
        is_needed = key in (FILE, VERSION, OWN_CODE) and len(split(groups, [key])) > 1
        if is_needed or len(parts) > len(alike):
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

    return [key for key in all_keys(groups) if key not in (*shown, CONCEPT) and differs(key)]


def naming_keys(blocks: Sequence[Sequence[Group]], keys: Sequence[str]) -> list[str]:
    """The keys that tell the blocks apart, and then all others that were varied along with them.

    Those are the keys that have one value in each block, and several among the blocks of one
    domain, sampler and learner. Two learners differ in most keys, and of those only `tune` counts.
    """
    firsts = [block[0] for block in blocks]
    alike = split(firsts, COMPONENTS)

    def is_varied(key: str) -> bool:
        rivals = [firsts] if key == "tune" else alike
        differs = any(len({g.settings.get(key) for g in each} - {None}) > 1 for each in rivals)
        return differs and all(len(split(block, [key])) == 1 for block in blocks)

    others = [key for key in all_keys(firsts) if key not in (*keys, CONCEPT)]
    return [*keys, *filter(is_varied, others)]


def concept_keys(keys: Iterable[str]) -> list[str]:
    """Those of the keys that say which problem was set, rather than how it was learned."""
    return [
        key for key in keys if key in (EXPERIMENT, VERSION, CONCEPT) or key.startswith("domain")
    ]


def task_keys(keys: Sequence[str]) -> list[str]:
    """The keys that are not the learner's; if those are all of them, the concept's alone."""
    task = [key for key in keys if key != OWN_CODE and not is_about_learner(key)]
    return task if len(task) < len(keys) else concept_keys(keys)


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
    for block in split(groups, [VERSION] if between == EXPERIMENT else [VERSION, EXPERIMENT]):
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


def _seeds(run: StoredRun) -> tuple[tuple[int, float, str], ...]:
    return tuple(sort_key(run.params.get(key)) for key in identity.SEED_KEYS)


def all_keys(groups: Iterable[Group]) -> list[str]:
    """Every key of the groups' settings, in order of importance."""
    leading = [EXPERIMENT, VERSION, "domain", FILE, "domain.", CONCEPT]
    leading += ["learner", OWN_CODE, "sampler", "", "learner."]

    def importance(key: str) -> tuple[int, str]:
        family = key if key in leading else key[: key.find(".") + 1]
        return leading.index(family) if family in leading else len(leading), key

    return sorted(set[str]().union(*(group.settings for group in groups)), key=importance)
