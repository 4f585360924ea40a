"""`knowgen repeat`: a stored run again, from what was stored with it."""

import math
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from knowgen.cli import sweeping, terminal
from knowgen.cli.config import overrides, planning
from knowgen.cli.config.stored import stored_config
from knowgen.records.stored_run import CONCEPT_TAG, SOURCE_TAG, StoredRun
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
        [job] = planning.plan([config])
        if job.tags[CONCEPT_TAG] != original.tags[CONCEPT_TAG]:
            terminal.notify("The domain no longer describes the concept that this run had.")
        swept = sweeping.sweep([replace(job, name=original.name)])
    return 1 if swept.errors else _verdict(original, swept.finished[0])


def _verdict(original: StoredRun, again: StoredRun) -> int:
    if original.status != "FINISHED":
        terminal.say(f"The original run is {original.status}, so there is nothing to compare.")
        return 0
    compared = sorted(original.metrics.keys() - {"fit_seconds", "fit_cpu_seconds"})
    changes = [
        f"  {key}: {original.metrics[key]:.10g} then, {again.metrics.get(key, math.nan):.10g} now"
        for key in compared
        if not math.isclose(original.metrics[key], again.metrics.get(key, math.nan), rel_tol=1e-12)
    ]
    if not changes:
        terminal.say(f"All {len(compared)} metrics are as in run {original.run_id[:8]}.")
        return 0
    is_same_source = original.tags[SOURCE_TAG] == again.tags[SOURCE_TAG]
    cause = "" if is_same_source else ", which another version of the source made"
    terminal.error("\n".join([f"Metrics differ from run {original.run_id[:8]}{cause}:", *changes]))
    return 1
