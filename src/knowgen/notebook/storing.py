"""`knowgen.track`: a result from Python, stored as the command line would store it."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from knowgen.cli.config import planning
from knowgen.cli.config.config import Config
from knowgen.domains.planted import PlantedDomain
from knowgen.errors import KnowgenError
from knowgen.formats.data.writer import write_dataset
from knowgen.notebook.configs import DESCRIBED, ROWS, config_of
from knowgen.records import source
from knowgen.run import Result
from knowgen.run.data import fingerprint, training_set
from knowgen.sampling.from_file import FromFile
from knowgen.sweep import job_record, notices, run_job
from knowgen.sweep.open_stores import open_store
from knowgen.tracking.location import uri_or_environment
from knowgen.tracking.run_writer import RunContent


def track(
    result: Result,
    *,
    dir: str | os.PathLike[str] = ".",
    uri: str | None = None,
    experiment: str = "knowgen",
    log_model: bool = False,
) -> str:
    """Store a result as a run, which `compare` groups with the same run from the command line.

    Parameters
    ----------
    result
        What `knowgen.run.run` returned. It is refused if a file that it used has changed since.
    dir, uri, experiment
        The `tracking.*` keys. `uri=""` ignores MLFLOW_TRACKING_URI.
    log_model
        Whether to store the trained model too, as an MLflow model.

    Returns
    -------
    str
        The id of the new run.
    """
    if not isinstance(result, Result) or result.settings is None or result.started is None:
        raise KnowgenError("track takes a Result that this version's knowgen.run.run returned.")
    domain = result.domain
    config = config_of(domain, result.sampler, result.learner, result.settings)
    tracking = {"dir": os.fspath(dir), "uri": uri_or_environment(uri), "experiment": experiment}
    config = replace(config, values=config.values | {"tracking": tracking, "log_model": log_model})
    # A notebook outlives installs, and stores that are deleted and made anew.
    source.forget()
    open_store.cache_clear()
    with notices.sent_to(lambda notice: None):  # they were given when the files were first read
        if changed := _changed_file(result, config):
            raise KnowgenError(
                f"{changed} has changed since this result was computed, so the run would be stored "
                "with a file that does not give its metrics. Read the file and run again."
            )
    with tempfile.TemporaryDirectory() as scratch:
        if config.values["domain"].get("path") == DESCRIBED:
            config.file_copies["domain.path"] = file = Path(scratch, DESCRIBED)
            file.write_text(domain.describe(), encoding="utf-8")
        if isinstance(domain, PlantedDomain) and domain.recipe is None:
            config.file_copies["domain.inputs"] = file = Path(scratch, ROWS)
            rows = domain.rows
            write_dataset(rows.X, rows.y, domain.schema, domain.class_names, domain.name, file)
        job = planning.plan_with(config, domain, result.sampler, result.learner)
        content = job_record.before_training(job) | job_record.after_training(job, result)
    store, experiment_id = open_store(job.location, job.experiment)
    content |= RunContent(tags=next(store.colour_tags(experiment_id)))
    return run_job.store_whole(job.location, job.experiment, job.name, content).run_id


def _changed_file(result: Result, config: Config) -> str | None:
    """The name of an input file or a module that is no longer as it was for the result.

    A domain or `FromFile` may have read its file long before the run, so that is read again.
    """
    assert result.settings is not None
    domain, sampler, settings = result.domain, result.sampler, result.settings
    files = planning.input_files(config)
    paths = [str(files.pop(key)) for key in [*files] if key.startswith("domain.")]
    if domain.recipe and (paths or domain.recipe[1].get("path")):
        maker, arguments = domain.recipe
        again = maker(**arguments).for_seed(settings.seed_of_data)
        if (again.fingerprint, again.schema) != (domain.fingerprint, domain.schema):
            return " or ".join(paths)
    if isinstance(sampler, FromFile):
        files.pop("sampler.path", None)
        if fingerprint(training_set(domain, replace(sampler), settings)) != result.data_fingerprint:
            return str(sampler.path)
    others = [*files.values(), *source.own_modules(domain, sampler, result.learner).values()]
    return next((str(f) for f in others if f.stat().st_mtime > (result.started or 0)), None)
