"""What is stored of a job: before it trains, and once it has a result."""

import json
import logging
from dataclasses import asdict

import yaml

from knowgen import report
from knowgen.errors import shortened
from knowgen.records.identity import param_text
from knowgen.records.stored_run import DATA_TAG
from knowgen.run import Result
from knowgen.sweep import run_summary
from knowgen.sweep.job import Job
from knowgen.tracking import view
from knowgen.tracking.run_writer import DataInput, Point, RunContent, with_copies

logger = logging.getLogger(__name__)

#: The attributes and the classes, with which a run's rules are read without making its domain.
ATTRIBUTES = "attributes.json"


def before_training(job: Job) -> RunContent:
    """The params, the tags, the config and the input files."""
    config = yaml.safe_dump(job.config, sort_keys=False, allow_unicode=True)
    files = {name: file.read() for name, file in job.input_files.items()}
    return RunContent(job.params, job.tags, files={"config.yaml": config.encode(), **files})


def after_training(job: Job, result: Result) -> RunContent:
    """The metrics, the tables, the description, and the figures and the model if asked for."""
    curves = [Point(key, *point) for key, curve in result.curves.items() for point in curve]
    last_step = max((point.step for point in curves), default=len(result.train))
    finals = [Point(k, last_step, v) for k, v in result.metrics.items() if k not in result.curves]
    attributes = asdict(result.domain.schema) | {"class_names": result.domain.class_names}
    texts = {"summary.txt": run_summary.summary(result), ATTRIBUTES: json.dumps(attributes)}
    files = {name: text.encode() for name, text in (result.tables | texts).items()}
    if job.config["log_figures"]:
        files |= report.draw(result, job.title)
    if job.config["log_model"]:
        files |= _model_files(result)
    return RunContent(
        params={f"tuned.{key}": param_text(value) for key, value in result.tuned.items()},
        tags={
            DATA_TAG: result.data_fingerprint,
            view.DESCRIPTION_TAG: run_summary.description(result),
        },
        points=with_copies(curves) + finals,
        files=files,
        data=[_training_set(result)],
    )


def _training_set(result: Result) -> DataInput:
    domain, (n_rows, n_features) = result.domain, result.train.X.shape
    columns = [(each.name, "double" if each.is_real else "string") for each in domain.schema]
    columns.append(("class", "string"))
    return DataInput(domain.name, result.data_fingerprint, n_rows, n_features, columns)


def _model_files(result: Result) -> dict[str, bytes]:
    from knowgen.tracking.model import model_files

    try:
        return model_files(result.predictor, result.model)
    except Exception as error:  # a model may hold anything, and the result is worth keeping
        cause = shortened(f"{type(error).__name__}: {error}", 300)
        logger.warning(f"The run is stored without its model, which could not be saved: {cause}")
        return {}
