"""Notices for settings that are valid, but change nothing in the runs that they were given to."""

import logging
from collections.abc import Iterable, Iterator

from knowgen.cli.config.config import Config, look_up
from knowgen.sweep.job import Job

logger = logging.getLogger(__name__)


def notice_unused_settings(runs: Iterable[tuple[Config, Job]]) -> None:
    """A setting counts as unused only if it is so in every run of the sweep that has it."""
    unused: dict[str, str] = {}
    used: set[str] = set()
    for config, job in runs:
        reasons = dict(_unused_settings(job))
        for key, value in config.typed.items():
            name = key.replace("grid.", "learner.", 1)
            if name not in reasons:
                used.add(key)
            elif value != look_up(config.defaults, key):
                unused[key] = reasons[name]
    for key, reason in unused.items():
        if key not in used:
            logger.warning(f"{key} has no effect on this run, because {reason}.")


def _unused_settings(job: Job) -> Iterator[tuple[str, str]]:
    has_reals = any(attribute.is_real for attribute in job.domain.schema)
    # Tuning may choose the very value that gives a parameter its effect.
    if hasattr(job.learner, "unused_parameters") and not job.settings.tune:
        found = job.learner.unused_parameters(
            n_classes=len(job.domain.class_names), has_reals=has_reals
        )
        yield from ((f"learner.{name}", reason) for name, reason in found.items())
    if job.config["drift"] and hasattr(job.learner, "partial_fit"):
        for key in ("window", "learner.n_trials", "learner.max_iter"):
            yield key, "under drift this learner sees each row once, in order"
    if not has_reals:
        yield "min_overlap", f"{job.domain.name} has no real attributes"
    is_ours = all(job.params[f"{g}._target_"].startswith("knowgen.") for g in ("domain", "sampler"))
    if is_ours and job.params["sampler._target_"] != "knowgen.SIS":
        yield "domain.resolution", "only sampler=sis walks a grid"
