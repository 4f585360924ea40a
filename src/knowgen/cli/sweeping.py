"""A sweep as the terminal shows it: a line for each run, a progress bar, and its failures."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from knowgen import metrics
from knowgen.cli import terminal
from knowgen.cli.config import catalogue
from knowgen.errors import KnowgenError
from knowgen.records.stored_run import StoredRun
from knowgen.sweep import shutdown
from knowgen.sweep.job import Executor, Job
from knowgen.sweep.resume import finished_before
from knowgen.sweep.run_job import open_store, run_in_sequence
from knowgen.tracking.location import Location, notice_experiment_variables
from knowgen.tracking.store import Store
from knowgen.tracking.view import MAIN_METRICS

_STOPPED = b"Stopped. Finished runs are stored, and resume=true runs the rest.\n"
_WIDEST_PADDING = 64


@dataclass
class SweepResult:
    """The runs that have finished, now or before, and the errors of the others."""

    store: Store
    finished: list[StoredRun]
    errors: list[str] = field(default_factory=list)


def sweep(jobs: Sequence[Job], execute: Executor = run_in_sequence) -> SweepResult:
    """Run the jobs that are not resumed, and print a line for each."""
    location, experiment = jobs[0].location, jobs[0].experiment
    if any((job.location, job.experiment) != (location, experiment) for job in jobs):
        raise KnowgenError("A sweep logs to one store and one experiment: tracking.* cannot vary.")
    notice_experiment_variables(experiment)
    store, _ = open_store(location, experiment)
    done = finished_before(jobs, store)
    swept = SweepResult(store, list(done.values()))
    if done:
        terminal.say(f"Resuming: {len(done)} of {len(jobs)} runs have finished already.")
    if pending := [job for job in jobs if job.number not in done]:
        with shutdown.on_stop(lambda: os.write(2, _STOPPED)):
            _run(pending, execute, swept, is_single=len(jobs) == 1)
    if swept.errors and len(jobs) > 1:
        terminal.error(f"{len(swept.errors)} of {len(jobs)} runs failed. The UI has their errors.")
    return swept


def ui_hint(location: Location) -> str:
    if location.is_server:
        return f"Browse the runs at {location}"
    store = []
    if location != location.local:
        store = [f"tracking.uri={location.uri if location.database else location}"]
    elif location.folder != Path.cwd():
        store = [f"tracking.dir={location.folder}"]
    if Path.cwd() == catalogue.CONF.parent and not store:
        return "Browse the runs with: make ui"
    return f"Browse the runs with: {shlex.join(['knowgen', 'ui', *store])}"


def _run(jobs: Sequence[Job], execute: Executor, swept: SweepResult, *, is_single: bool) -> None:
    titles = {job.number: job.title for job in jobs}
    width = min(max(map(len, titles.values())), _WIDEST_PADDING)
    losses = []
    with terminal.progress_bar(len(jobs)) as show:
        for outcome in execute(jobs, lambda progress: show(progress.number, progress.share)):
            show(outcome.number, 1.0)
            title = titles[outcome.number]
            if outcome.run is not None:
                swept.finished.append(outcome.run)
                terminal.say(_line(outcome.run, title.ljust(width)), is_result=True)
                if is_single and outcome.missed_rules:
                    terminal.say(outcome.missed_rules, is_result=True)
            elif outcome.is_store_lost:
                losses.append(str(outcome.error))
            else:
                swept.errors.append(str(outcome.error))
                terminal.error(f"{title} FAILED: {outcome.error}")
    if losses:
        causes = "\n".join(dict.fromkeys(losses))
        raise KnowgenError(f"{causes}\nThe sweep stopped. Later, resume=true finishes it.")


def _line(run: StoredRun, title: str) -> str:
    scores = []
    for name in (name for name in MAIN_METRICS if name in run.metrics):
        mark = metrics.ESTIMATE if metrics.is_estimate(name, run.metrics) else ""
        value = mark + metrics.show(name, run.metrics[name])
        scores.append(f"{metrics.label(name)} {value:>5}")
    return "  ".join([run.run_id[:8], title, *scores])
