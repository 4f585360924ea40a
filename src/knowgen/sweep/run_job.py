"""One job from start to end: trained, scored, drawn and stored, whatever goes wrong."""

import math
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext

from knowgen.errors import KnowgenError
from knowgen.records.stored_run import MEANT_FOR_TAG, StoredRun
from knowgen.run import run
from knowgen.sweep import job_record, run_summary, shutdown
from knowgen.sweep.job import Job, Listener, Outcome, Progress
from knowgen.sweep.open_stores import open_store
from knowgen.sweep.process_pool import ProcessPool
from knowgen.tracking.location import Location, RunDeletedError, StoreError
from knowgen.tracking.run_writer import Point, RunContent, RunWriter, with_copies

_SECONDS_BETWEEN_UPDATES = 2.0
_SECONDS_BETWEEN_REPORTS = 0.25


def run_in_sequence(
    jobs: Sequence[Job], listener: Listener = lambda progress: None
) -> Iterator[Outcome]:
    """Run the jobs in this process, or in one worker if any has a time limit.

    None starts once the store is lost.
    """
    if any(job.config["time_limit"] for job in jobs):
        with closing(ProcessPool(1)) as pool:
            yield from pool.run(jobs, listener)
        return
    for job in jobs:
        yield (outcome := run_job(job, listener, nullcontext()))
        if outcome.is_store_lost:
            return


def run_job(job: Job, listener: Listener, timer: AbstractContextManager[None]) -> Outcome:
    """Train and score one job within `timer`, and store it, whether it finishes or fails."""
    try:
        store, experiment_id = open_store(job.location, job.experiment)
        opening = job_record.before_training(job)
        with ExitStack() as stack:
            with shutdown.uninterrupted():
                writer = RunWriter(store, experiment_id, job.name, opening)
                stack.enter_context(shutdown.on_stop(lambda: writer.end("KILLED")))
                listener(Progress(job.number, writer.run_id, 0.0))
            return _run_and_store(job, writer, opening, listener, timer)
    except KnowgenError as error:
        is_store_lost = isinstance(error, StoreError) and not isinstance(error, RunDeletedError)
        return Outcome(job.number, error=str(error), is_store_lost=is_store_lost)


def store_whole(location: Location, experiment: str, name: str, content: RunContent) -> StoredRun:
    """Store a run that has finished already."""
    store, experiment_id = open_store(location, experiment)
    with shutdown.uninterrupted():
        return RunWriter(store, experiment_id, name, content).end("FINISHED")


def _run_and_store(
    job: Job,
    writer: RunWriter,
    opening: RunContent,
    listener: Listener,
    timer: AbstractContextManager[None],
) -> Outcome:
    try:
        with writer.as_active_run():
            observer = _LiveCurves(job.number, writer, listener)
            with timer:
                result = run(job.domain, job.sampler, job.learner, job.settings, observer)
            ending = job_record.after_training(job, result)
    except BaseException as error:  # a learner may raise anything, or exit, and the sweep goes on
        summary, trace = _message_and_traceback(error)
        with shutdown.uninterrupted():
            writer.end("FAILED", summary, trace)
        return Outcome(job.number, error=summary, failed_run_id=writer.run_id)
    try:
        with shutdown.uninterrupted():
            writer.add(ending)
            finished = writer.end("FINISHED")
        return Outcome(job.number, finished, missed_rules=run_summary.missed_rules(result))
    except StoreError as error:
        if job.location.database or isinstance(error, RunDeletedError):
            raise
        origin = RunContent(tags={MEANT_FOR_TAG: str(job.location)})
        store_whole(job.location.local, job.experiment, job.name, opening | ending | origin)
        raise StoreError(f"{error} The result of {job.title} is in {job.location.local}.") from None


def _message_and_traceback(error: BaseException) -> tuple[str, str]:
    if isinstance(error, KnowgenError):
        return str(error), ""
    trace = "".join(traceback.format_tb(error.__traceback__)[-8:])
    if isinstance(error, SystemExit):
        return f"The run's code called sys.exit({error.code!r}).", trace
    return f"{type(error).__name__}: {error}", trace


class _LiveCurves:
    """Stores a run's points as it trains, the first at once: a page opened before stays empty."""

    def __init__(self, number: int, writer: RunWriter, listener: Listener) -> None:
        self._number, self._writer, self._listener = number, writer, listener
        self._waiting: list[Point] = []
        self._report_due = self._update_due = time.monotonic()

    def __call__(self, step: int, n_steps: int, metrics: Mapping[str, float]) -> None:
        self._waiting += [Point(key, step, value) for key, value in metrics.items()]
        if time.monotonic() >= self._report_due:
            self._listener(Progress(self._number, self._writer.run_id, step / max(n_steps, 1)))
            self._report_due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        if time.monotonic() >= self._update_due:
            self._update()

    def _update(self) -> None:
        try:
            with shutdown.uninterrupted():
                self._writer.add(RunContent(points=with_copies(self._waiting)))
            self._update_due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        except RunDeletedError:
            raise
        except StoreError:  # training goes on, and the end of the run tries again
            self._update_due = math.inf
        self._waiting = []
