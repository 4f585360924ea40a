"""`knowgen repeat`: a stored run again, from what was stored with it."""

import math
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from knowgen.cli import sweeping, terminal
from knowgen.cli.config import overrides, planning
from knowgen.cli.config.stored import stored_config
from knowgen.records.corrections import DEFAULT_CLASS, corrections, is_version_0_1
from knowgen.records.identity import is_concept_file
from knowgen.records.stored_run import CONCEPT_TAG, OWN_CODE_TAG, SOURCE_TAG, VERSION_TAG, StoredRun
from knowgen.tracking.store import Store


def main(options: Namespace) -> int:
    typed = overrides.parse(options.overrides)
    location, experiment = overrides.take_store(typed)
    overrides.refuse_rest(typed, "repeat")
    store = Store(location)
    original = store.find_run(options.subject)
    tracking = {
        "dir": str(location.folder),
        "uri": None if location == location.local else location.uri,
        "experiment": experiment or original.experiment,
    }
    with tempfile.TemporaryDirectory() as scratch:
        config = stored_config(store, original, Path(scratch))
        config.values.update(resume=False, tracking=tracking)
        if original.status == "FINISHED":  # it may have had a faster machine
            config.values["time_limit"] = None
        [job] = planning.plan([config])
        swept = sweeping.sweep([replace(job, name=original.name)])
    return 1 if swept.errors else _compare_metrics(original, swept.finished[0])


def _compare_metrics(original: StoredRun, again: StoredRun) -> int:
    if original.status != "FINISHED":
        terminal.say(f"The original run is {original.status}, so there is nothing to compare.")
        return 0
    compared = sorted(name for name in original.metrics if not name.endswith("_seconds"))
    changes = [
        f"  {key}: {original.metrics[key]:.10g} then, {again.metrics.get(key, math.nan):.10g} now"
        for key in compared
        if not math.isclose(original.metrics[key], again.metrics.get(key, math.nan), rel_tol=1e-12)
    ]
    if not changes:
        terminal.say(f"All {len(compared)} metrics are as in run {original.run_id[:8]}.")
        return 0
    lines = [f"Metrics differ from run {original.run_id[:8]}:", *changes]
    if reasons := _reasons(original, again):
        lines += [f"Since knowgen {original.tags[VERSION_TAG]} stored that run:"]
        lines += [f"  {reason}." for reason in reasons]
    terminal.error("\n".join(lines))
    return 1


def _reasons(original: StoredRun, again: StoredRun) -> list[str]:
    """What has changed that may explain other numbers, the most specific causes alone."""
    changed = {tag for tag in original.tags if original.tags[tag] != again.tags.get(tag)}
    reasons = corrections(original)
    if CONCEPT_TAG in changed:
        if is_version_0_1(original) and is_concept_file("domain.path", original.params):
            reasons.append(DEFAULT_CLASS)
        elif not reasons:
            reasons.append("its settings have come to describe another concept")
    if OWN_CODE_TAG in changed:
        reasons.append("your own code, or a library that you chose, has changed")
    if SOURCE_TAG in changed and not reasons:
        reasons.append("the source of knowgen, or the version of a library, has changed")
    return list(dict.fromkeys(reasons))
