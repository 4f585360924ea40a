"""Which of a sweep's jobs have finished before."""

from collections.abc import Iterator, Sequence

from knowgen.records.stored_run import CONFIG_TAG, MEANT_FOR_TAG, SOURCE_TAG, StoredRun
from knowgen.sweep.job import Job
from knowgen.sweep.run_job import store_whole
from knowgen.tracking.location import DATABASE_NAME, Location
from knowgen.tracking.run_writer import RunContent
from knowgen.tracking.store import Store


def finished_before(jobs: Sequence[Job], store: Store) -> dict[int, StoredRun]:
    """By job number, the newest run with the same identity and source, where `resume` is set.

    A run that lacks the figures or the model that a job asks for does not count.
    """
    wanted = {_key(job): job for job in jobs if job.config["resume"]}
    if not wanted:
        return {}
    experiment = jobs[0].experiment
    done: dict[object, StoredRun] = {}

    def is_needed(run: StoredRun) -> bool:
        job = wanted.get(_key(run))
        return job is not None and _key(run) not in done and _is_complete(run, job)

    for run in store.runs(experiment):  # newest first
        if is_needed(run):
            done[_key(run)] = run
    # Results that were kept here while the server was away are sent, not computed again.
    for local, run in _kept_locally(store.location, experiment):
        if is_needed(run):
            content = RunContent.read(local, run)
            done[_key(run)] = store_whole(store.location, experiment, run.name, content)
    return {job.number: done[key] for key, job in wanted.items() if key in done}


def _kept_locally(location: Location, experiment: str) -> Iterator[tuple[Store, StoredRun]]:
    """The runs that were meant for this server, each with the store that has it."""
    if location.database or not (location.folder / DATABASE_NAME).is_file():
        return
    local = Store(location.local)
    for run in local.runs():
        if run.tags.get(MEANT_FOR_TAG) == str(location) and run.experiment == experiment:
            yield local, run


def _is_complete(run: StoredRun, job: Job) -> bool:
    has_figures = run.params.get("log_figures") != "false" or not job.config["log_figures"]
    has_model = run.params.get("log_model") == "true" or not job.config["log_model"]
    return run.status == "FINISHED" and has_figures and has_model


def _key(item: Job | StoredRun) -> tuple[str | None, str | None]:
    return item.tags.get(CONFIG_TAG), item.tags.get(SOURCE_TAG)
