"""A sweep as the terminal shows it: a line for each run, a progress bar, and its failures."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from knowgen import metrics
from knowgen.cli import terminal
from knowgen.cli.config import catalogue
from knowgen.errors import KnowgenError
from knowgen.records.stored_run import StoredRun
from knowgen.sweep import job_locks, shutdown
from knowgen.sweep.job import Executor, Job, Progress
from knowgen.sweep.open_stores import open_store
from knowgen.sweep.resume import finished_before
from knowgen.sweep.run_job import run_in_sequence
from knowgen.sweep.slow_runs import SlowRuns
from knowgen.sweep.time_limit import seconds_allowed
from knowgen.tracking.location import Location, notice_experiment_variables
from knowgen.tracking.store import Store
from knowgen.tracking.view import MAIN_METRICS

_STOPPED = b"Stopped. Finished runs are stored, and resume=true runs the rest.\n"
_WIDEST_PADDING = 64


@dataclass
class SweepResult:
    """The runs that have finished, now or before, and the others with their errors."""

    store: Store
    finished: list[StoredRun]
    failed: list[StoredRun] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def sweep(jobs: Sequence[Job], execute: Executor = run_in_sequence) -> SweepResult:
    """Run the jobs that are not resumed, and print a line for each."""
    location, experiment = jobs[0].location, jobs[0].experiment
    if any((job.location, job.experiment) != (location, experiment) for job in jobs):
        raise KnowgenError("A sweep logs to one store and one experiment: tracking.* cannot vary.")
    for job in jobs:
        seconds_allowed(job)  # refuses a bad limit before any run starts
    notice_experiment_variables(experiment)
    store, experiment_id = open_store(location, experiment)
    with job_locks.locked(jobs):
        done = finished_before(jobs, store)
        swept = SweepResult(store, list(done.values()))
        if done:
            terminal.say(f"Resuming: {len(done)} of {len(jobs)} runs have finished already.")
        if pending := [job for job in jobs if job.number not in done]:
            colours = store.colour_tags(experiment_id)
            pending = [replace(job, tags=job.tags | next(colours)) for job in pending]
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
    times = SlowRuns()

    def slow_run() -> tuple[str, float] | None:
        slowest = None if is_single else times.slowest()
        return slowest and (titles[slowest[0]], slowest[1])

    def listen(progress: Progress) -> None:
        times.note_start(progress.number)
        show(progress.number, progress.share)

    with terminal.progress_bar(len(jobs), slow_run) as show:
        for outcome in execute(jobs, listen):
            times.note_end(outcome.number, has_finished=outcome.run is not None)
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
                if outcome.failed_run_id:
                    swept.failed.append(swept.store.read_run(outcome.failed_run_id))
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
