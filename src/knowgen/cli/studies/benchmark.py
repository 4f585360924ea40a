"""The runs of a benchmark: each learner on each concept to which it applies."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from knowgen.cli.config import catalogue, components, overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.cli.config.overrides import Overrides
from knowgen.cli.studies.added_learners import check_names, own_keys
from knowgen.cli.studies.lines import configs_by_line, selected
from knowgen.domains.judged_rules import judged_rules
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import KnowgenError
from knowgen.learners.adapter import wrap
from knowgen.records import identity
from knowgen.records.benchmark import (
    NOT_APPLICABLE,
    NOT_INSTALLED,
    LearnerOnConcept,
    Results,
    Suite,
)
from knowgen.records.stored_run import CONFIG_TAG, StoredRun
from knowgen.sweep.job import Job

logger = logging.getLogger(__name__)

#: The names of a concept and of a learner.
_Pair = tuple[str, str]
_MAY_VARY = ("n_train", *identity.ALL_SEED_KEYS)


class Benchmark:
    """A suite's `configs`, and afterwards the `results` that their runs give.

    With `added` learners, the typed `learner.*` and `grid.*` settings are theirs alone, so that
    the suite's own learners keep their defaults and their finished runs.
    """

    def __init__(
        self,
        suite: Suite,
        added: Sequence[str],
        composer: Composer,
        presets: Overrides,
        typed: Overrides,
    ) -> None:
        _check_concepts(suite)
        added = list(dict.fromkeys(added))
        own = own_keys(added, typed)
        self._added = dict.fromkeys(added, shlex.join(typed[key].text for key in own))
        self._departures = [each.text for key, each in typed.items() if _changes_runs(key, own)]
        self._suite = replace(suite, learners=_learners(suite, added, typed))
        self._absences: dict[_Pair, str] = {}
        self._n_rules: dict[str, int] = {}
        self._data_files: set[str] = set()
        self._pairs: list[_Pair] = []
        self.configs: list[Config] = []

        installed = [name for name in self._suite.learners if self._is_installed(name, composer)]
        pairs = list(product(suite.concepts, installed))
        lines = [
            f"{suite.shared} {concept.overrides} {shlex.quote(f'learner={learner}')} "
            + self._added.get(learner, "")
            for concept, learner in pairs
        ]
        rest = {key: each for key, each in typed.items() if key not in ("learner", *own)}
        sweeps = configs_by_line(lines, composer, presets, rest)
        for (concept, learner), configs in zip(pairs, sweeps, strict=True):
            if configs:
                self._add_pair((concept.name, learner), configs)
        if not self.configs:
            raise KnowgenError("None of these learners can run on any of these concepts.")

    def check(self, jobs: Sequence[Job]) -> None:
        """Planning drops a run that repeats another, which here would leave a concept bare."""
        for concept, _ in set(self._pairs) - {self._pairs[job.number] for job in jobs}:
            raise KnowgenError(
                f"With these settings, the concept “{concept}” is the same as an earlier one."
            )

    def results(self, jobs: Sequence[Job], finished: Sequence[StoredRun]) -> Results:
        runs = {run.tags[CONFIG_TAG]: run for run in finished}
        outcomes = defaultdict(list)
        for job in jobs:
            outcomes[self._pairs[job.number]].append(runs.get(job.tags[CONFIG_TAG]))
        entries = {
            pair: LearnerOnConcept(absence=absence) for pair, absence in self._absences.items()
        }
        for pair, tried in outcomes.items():
            entries[pair] = LearnerOnConcept([run for run in tried if run], tried.count(None))
        tried_names = {*self._n_rules, *self._data_files}
        concepts = [concept for concept in self._suite.concepts if concept.name in tried_names]
        suite = replace(self._suite, concepts=concepts)
        return Results(suite, entries, self._n_rules, self._added, self._departures)

    def _is_installed(self, learner: str, composer: Composer) -> bool:
        config = composer.one(overrides.parse([f"learner={learner}"]))
        try:
            components.parameters(config.values["learner"]["_target_"])
        except KnowgenError as error:
            if learner in self._added:
                raise
            logger.warning(f"The learner {learner} is left out. {error}")
            self._absences |= {(c.name, learner): NOT_INSTALLED for c in self._suite.concepts}
            return False
        return True

    def _add_pair(self, pair: _Pair, configs: Sequence[Config]) -> None:
        first = configs[0]
        for key in {key for config in configs for key in _differences(first, config)}:
            raise KnowgenError(
                f"{key} has several values for “{pair[0]}”. A benchmark compares learners at one "
                "setting each, so only n_train and the seeds may vary."
            )
        domain = components.build(first, "domain")
        if (concept := domain.concept) is None:
            self._data_files.add(pair[0])
        elif pair[0] not in self._n_rules:
            if not (judged := isinstance(concept, RuleConcept) and judged_rules(concept)):
                raise KnowgenError(f"The concept “{pair[0]}” has no known rules, and so no %[R].")
            self._n_rules[pair[0]] = len(judged.rules) + (judged.rules.fallback is not None)
        if first.values["n_train"] is None and first.choices["sampler"] == "file":
            raise KnowgenError(f"The concept “{pair[0]}” needs sizes, such as n_train=100,1000.")
        learner = wrap(components.build(first, "learner"))
        if len(domain.class_names) > 2 and learner.two_classes_only:
            self._absences[pair] = NOT_APPLICABLE
        else:
            self.configs += configs
            self._pairs += [pair] * len(configs)


def _check_concepts(suite: Suite) -> None:
    for concept in suite.concepts:
        keys = overrides.parse(shlex.split(concept.overrides))
        for key in keys.keys() & {"learner", *identity.ALL_SEED_KEYS}:
            raise KnowgenError(
                f"The concept “{concept.name}” sets {key}, which must be the same for all concepts."
            )


def _learners(suite: Suite, added: Sequence[str], typed: Overrides) -> list[str]:
    check_names(added, suite.learners)
    offered = [*suite.learners, *added]
    wanted = selected(typed["learner"], offered) if "learner" in typed else offered
    return [name for name in offered if name in wanted or name in added]


def _changes_runs(key: str, own: Sequence[str]) -> bool:
    is_about_storage = key.partition(".")[0] in identity.BOOKKEEPING_KEYS
    return not (is_about_storage or key.startswith("hydra") or key in own)


def _differences(a: Config, b: Config) -> list[str]:
    groups = [group for group in catalogue.GROUPS if a.choices.get(group) != b.choices.get(group)]
    return groups or [k for k in a.typed if k not in _MAY_VARY and a.typed[k] != b.typed.get(k)]
