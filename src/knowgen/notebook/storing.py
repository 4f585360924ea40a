"""`knowgen.track`: a result from Python, stored as the command line would store it."""

import json
import os
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from knowgen.cli.config import planning
from knowgen.errors import KnowgenError
from knowgen.notebook.configs import DESCRIBED, config_of
from knowgen.records import source
from knowgen.run import Result
from knowgen.sweep import run_job, stored_content
from knowgen.tracking.location import uri_or_environment
from knowgen.tracking.run_writer import RunContent

#: A domain that was made in a notebook cannot be made again, so its run says what it was like.
ATTRIBUTES = "attributes.json"


def track(
    result: Result,
    *,
    dir: str | os.PathLike[str] = ".",
    uri: str | None = None,
    experiment: str = "knowgen",
    log_model: bool = False,
) -> str:
    """Store what `knowgen.run.run` returned, and give the run's id.

    `compare` groups it with runs of the same settings from the command line. `dir`, `uri` and
    `experiment` are the `tracking.*` keys; `uri=""` ignores MLFLOW_TRACKING_URI.
    """
    if not isinstance(result, Result) or result.settings is None:
        raise KnowgenError("track takes a Result that this version's knowgen.run.run returned.")
    domain = result.domain
    config = config_of(domain, result.sampler, result.learner, result.settings)
    tracking = {"dir": os.fspath(dir), "uri": uri_or_environment(uri), "experiment": experiment}
    config = replace(config, values=config.values | {"tracking": tracking, "log_model": log_model})
    # A notebook outlives edits to the user's files, and stores that are deleted and made anew.
    source.forget()
    run_job.open_store.cache_clear()
    with tempfile.TemporaryDirectory() as scratch:
        if config.values["domain"].get("path") == DESCRIBED:
            config.file_copies["domain.path"] = file = Path(scratch, DESCRIBED)
            file.write_text(domain.describe(), encoding="utf-8")
        job = planning.plan_with(config, domain, result.sampler, result.learner)
        content = stored_content.before_training(job) | stored_content.after_training(job, result)
    attributes = json.dumps(asdict(domain.schema) | {"class_names": domain.class_names})
    content |= RunContent(files={ATTRIBUTES: attributes.encode()})
    return run_job.store_whole(job.location, job.experiment, job.name, content).run_id
