"""From configs to jobs: their objects built and checked, their identities and names settled."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from knowgen.cli.config import catalogue, components, naming, params
from knowgen.cli.config.config import Config, replaced
from knowgen.cli.config.unused_settings import notice_unused_settings
from knowgen.domains.base import Domain
from knowgen.errors import KnowgenError, first_few
from knowgen.records import identity, inputs, provenance, source, stored_run
from knowgen.records.inputs import InputFile
from knowgen.run import check
from knowgen.run.data import RunData
from knowgen.sweep.job import Job
from knowgen.validation import Flag, checked

logger = logging.getLogger(__name__)

_LONGEST_TAG = 5000


def plan(configs: Sequence[Config]) -> list[Job]:
    """Every job, checked before any runs. A job's number is its config's position."""
    planner = _Planner()
    jobs = [planner.job(number, params.normalised(each)) for number, each in enumerate(configs)]
    notice_unused_settings(zip(configs, jobs, strict=True))
    pieces = [naming.parts(configs[job.number], job.domain.name, job.params) for job in jobs]
    distinct: dict[tuple[str, str], Job] = {}
    repeats = []
    for job, (title, name) in zip(jobs, naming.titles_and_names(configs, pieces), strict=True):
        if (key := (job.experiment, job.tags[stored_run.CONFIG_TAG])) in distinct:
            repeats.append(title)
        else:
            distinct[key] = replace(job, title=title, name=name)
    if repeats:
        logger.warning(
            f"Left out {len(repeats):,} of the {len(jobs):,} runs, since an earlier one has the "
            f"same settings, seeds and input files: {first_few(repeats, 3)}."
        )
    return list(distinct.values())


def plan_with(config: Config, domain: Domain, sampler: Any, learner: Any) -> Job:
    """The job of a config whose objects have been made already."""
    parts = _Parts.of(config, domain, sampler, learner)
    job = _job(0, config, parts, InputFile.at)
    pieces = naming.parts(config, domain.name, job.params)
    [(title, name)] = naming.titles_and_names([config], [pieces])
    return replace(job, title=title, name=name)


def input_files(config: Config) -> dict[str, Path]:
    """The path of each file that the config's components name, by key."""
    texts = (text for g in catalogue.BUILT for text in inputs.texts_in(config.values[g], g))
    paths = {
        key: config.file_copies.get(key) or inputs.file_named(key, text) for key, text in texts
    }
    return {key: path for key, path in paths.items() if path is not None}


class _Parts(NamedTuple):
    """What the runs of one setting and concept share, whatever their seeds."""

    domain: Domain
    concept: str
    sampler: Any
    learner: Any
    code_tags: dict[str, str]
    #: The values of `n_train` and `shuffle` that the runs use, where the config may say null.
    effective: dict[str, Any]

    @classmethod
    def of(cls, config: Config, domain: Domain, sampler: Any, learner: Any) -> "_Parts":
        _check_bookkeeping(config.values)
        settings = params.settings_of(config)
        nodes = {group: config.values[group] for group in catalogue.BUILT}
        for key in input_files(config):  # mux.txt names a file, and not something in mux.py
            nodes = replaced(nodes, key, None)
        code = (domain, sampler, learner, nodes, settings.grid)
        code_tags = {stored_run.SOURCE_TAG: source.source_fingerprint(*code)}
        if own_code := source.own_code_fingerprint(*code):
            code_tags[stored_run.OWN_CODE_TAG] = own_code
        data = RunData(domain, sampler, replace(settings, imbalance=1.0))
        effective = {"n_train": data.n_train, "shuffle": data.shuffle}
        return cls(domain, domain.fingerprint, sampler, learner, code_tags, effective)


class _Planner:
    """Makes jobs, which share what is slow to make: a domain, a file's hash, a setting's checks."""

    def __init__(self) -> None:
        self._given: dict[str, Domain] = {}
        self._drawn: dict[tuple[str, int], Domain] = {}
        self._parts: dict[tuple[int, str], _Parts] = {}
        self._file_at = cache(InputFile.at)

    def job(self, number: int, config: Config) -> Job:
        settings = params.settings_of(config)
        domain = self._domain(config, settings.seed_of_data)
        unseeded = [item for item in config.values.items() if item[0] not in identity.ALL_SEED_KEYS]
        if (key := (id(domain), repr(unseeded))) not in self._parts:
            sampler, learner = (components.build(config, g) for g in ("sampler", "learner"))
            check(domain, sampler, learner, settings)
            self._parts[key] = _Parts.of(config, domain, sampler, learner)
        return _job(number, config, self._parts[key], self._file_at)

    def _domain(self, config: Config, data_seed: int) -> Domain:
        """One object for each concept, of which a random family has one for each data seed."""
        if (node := repr([config.values["domain"], config.values["drift"]])) not in self._given:
            self._given[node] = components.build(config, "domain")
        if (node, data_seed) not in self._drawn:
            self._drawn[node, data_seed] = self._given[node].for_seed(data_seed)
        return self._drawn[node, data_seed]


def _job(number: int, config: Config, parts: _Parts, file_at: Callable[[Path], InputFile]) -> Job:
    settings = params.settings_of(config)
    public = params.public_values(config, settings)
    logged = params.params_of(public | parts.effective, config.choices)
    files = {key: file_at(path) for key, path in input_files(config).items()}
    digests = {key: file.digest for key, file in files.items()}
    deciding = identity.identity(logged, parts.concept, digests)
    tags = provenance.tags() | {
        **parts.code_tags,
        stored_run.CONFIG_TAG: identity.fingerprint(deciding),
        stored_run.CONCEPT_TAG: parts.concept,
        **{stored_run.INPUT_TAG_PREFIX + key: digest for key, digest in digests.items()},
    }
    if len(classes := json.dumps(list(parts.domain.class_names))) <= _LONGEST_TAG:
        tags[stored_run.CLASSES_TAG] = classes
    return Job(
        number=number,
        title="",
        name="",
        domain=parts.domain,
        sampler=parts.sampler,
        learner=parts.learner,
        settings=settings,
        location=config.location,
        experiment=str(config.values["tracking"]["experiment"]),
        config=public,
        params=logged,
        tags=tags,
        input_files={inputs.artifact_name(key, file.path): file for key, file in files.items()},
    )


def _check_bookkeeping(values: dict[str, Any]) -> None:
    for key in ("resume", "log_figures", "log_model"):
        values[key] = checked(key, values[key], Flag)
    if not str(values["tracking"]["experiment"] or "").strip():
        raise KnowgenError("tracking.experiment needs a name.")
