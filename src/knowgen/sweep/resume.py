"""Which of a sweep's jobs have finished before."""

from collections.abc import Sequence

from knowgen.records.stored_run import CONFIG_TAG, MEANT_FOR_TAG, SOURCE_TAG, StoredRun
from knowgen.sweep.job import Job
from knowgen.sweep.run_job import store_whole
from knowgen.tracking.location import DATABASE_NAME
from knowgen.tracking.run_writer import RunContent
from knowgen.tracking.store import Store


def finished_before(jobs: Sequence[Job], store: Store) -> dict[int, StoredRun]:
    """By job number, the newest run with the same identity and source, where `resume` is set.

    A run that lacks the figures or the model that a job asks for does not count.
    """
    wanted = {_key(job): job for job in jobs if job.config["resume"]}
    if not wanted:
        return {}
    location, experiment = store.location, jobs[0].experiment
    done = {
        _key(run): run
        for run in store.runs(experiment)[::-1]
        if run.status == "FINISHED"
        and _key(run) in wanted
        and _has_artifacts(run, wanted[_key(run)])
    }
    if not location.database and (location.folder / DATABASE_NAME).is_file():
        # Results that were kept here while the server was away are sent, not computed again.
        local = Store(location.local)
        for run in local.runs():
            is_for_here = run.tags.get(MEANT_FOR_TAG) == str(location)
            is_missing = _key(run) in wanted and _key(run) not in done
            if (
                is_for_here
                and is_missing
                and (run.experiment, run.status) == (experiment, "FINISHED")
            ):
                done[_key(run)] = store_whole(
                    location, experiment, run.name, RunContent.read(local, run)
                )
    return {job.number: done[key] for key, job in wanted.items() if key in done}


def _has_artifacts(run: StoredRun, job: Job) -> bool:
    has_figures = run.params.get("log_figures") != "false" or not job.config["log_figures"]
    return has_figures and (run.params.get("log_model") == "true" or not job.config["log_model"])


def _key(item: Job | StoredRun) -> tuple[str | None, str | None]:
    return item.tags.get(CONFIG_TAG), item.tags.get(SOURCE_TAG)
