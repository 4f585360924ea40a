"""One run on its way into a store. It is FINISHED only when all of it has arrived."""

from __future__ import annotations

import json
import logging
import math
import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import mlflow
from mlflow.entities import (
    Dataset,
    DatasetInput,
    InputTag,
    LoggedModelOutput,
    Metric,
    Param,
    RunTag,
)
from mlflow.exceptions import MlflowException

from knowgen.records.stored_run import StoredRun
from knowgen.tracking import sqlite_store, view
from knowgen.tracking.location import RunDeletedError, StoreError
from knowgen.tracking.store import Store

logger = logging.getLogger(__name__)

#: The folder among a run's artifacts that holds its model, and the name of that model.
MODEL = "model"
#: Every search for runs returns each one's schema, so a wider one is left out.
_MOST_COLUMNS = 1000


class Point(NamedTuple):
    """One value of a metric."""

    metric: str
    step: int
    value: float


def with_copies(curves: Sequence[Point]) -> list[Point]:
    """The points of curves, and the main ones again under the names that the UI shows first."""
    main = (point for point in curves if point.metric in view.MAIN_METRICS)
    return [*curves, *(Point(view.CURVES_PREFIX + key, step, value) for key, step, value in main)]


class DataInput(NamedTuple):
    """A training set, as the UI lists it among a run's inputs."""

    name: str
    digest: str
    n_rows: int
    n_features: int
    #: The name and the MLflow type of each column, the class included.
    columns: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class RunContent:
    """A run, or a part of one, as it is to be stored."""

    params: Mapping[str, str] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    points: Iterable[Point] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    data: Iterable[DataInput] = ()

    def __or__(self, other: RunContent) -> RunContent:
        return RunContent(
            {**self.params, **other.params},
            {**self.tags, **other.tags},
            [*self.points, *other.points],
            {**self.files, **other.files},
            [*self.data, *other.data],
        )

    @classmethod
    def read(cls, store: Store, run: StoredRun) -> RunContent:
        names = [*run.metrics, *(view.CURVES_PREFIX + name for name in view.MAIN_METRICS)]
        curves = {metric: store.read_curve(run, metric) for metric in names}
        files = {name: store.read_artifact(run, name) for name in store.artifact_names(run)}
        return cls(
            run.params,
            run.tags,
            [Point(metric, *point) for metric, curve in curves.items() for point in curve],
            {name: content for name, content in files.items() if content is not None},
        )


class RunWriter:
    """Opens a run with its first content, and writes to it until it ends."""

    def __init__(self, store: Store, experiment_id: str, name: str, content: RunContent) -> None:
        self._store, self._client = store, store.client
        self._sent: dict[Point, None] = {}  # a set that keeps its order
        self._was_shared = False
        self._run = store.create_run(experiment_id, name, content.tags)
        self.run_id = self._run.run_id
        self.add(replace(content, tags={}))

    def add(self, content: RunContent) -> None:
        """Store more of the run. Points that were sent before are not sent again."""
        now = int(1000 * time.time())
        # A numpy integer as step would read back as bytes.
        plain = [Point(key, int(step), float(value)) for key, step, value in content.points]
        points = [p for p in dict.fromkeys(plain) if p not in self._sent and math.isfinite(p.value)]
        with self._writing():
            rest = self._add_history(now, points)
            self._client.log_batch(
                self.run_id,
                metrics=[Metric(key, value, now, step) for key, step, value in rest],
                params=[Param(key, value) for key, value in content.params.items()],
                tags=[RunTag(key, value) for key, value in content.tags.items()],
                synchronous=True,
            )
            if content.data:
                self._add_inputs([*map(_as_dataset, content.data)])
            if content.files:
                self._add_files(content.files)
        self._sent.update(dict.fromkeys(points))
        self._run.params.update(content.params)
        self._run.tags.update(content.tags)

    @contextmanager
    def as_active_run(self) -> Iterator[None]:
        """Within this, `mlflow.log_metric` and its like log to this run."""
        ours = {"MLFLOW_TRACKING_URI": self._store.location.uri, "MLFLOW_RUN_ID": self.run_id}
        before = {name: os.environ[name] for name in ours if name in os.environ}
        # MLflow takes the run up at the first such call, so a learner that makes none pays nothing.
        os.environ.update(ours)
        try:
            yield
        finally:
            self._was_shared = "MLFLOW_RUN_ID" not in os.environ
            with suppress(StoreError), self._store.translating_errors():  # the next write will tell
                while self._was_shared and mlflow.active_run():
                    mlflow.end_run("RUNNING")
            for name in ours:
                os.environ.pop(name, None)
            os.environ.update(before)

    def end(self, status: str, cause: str = "", trace: str = "") -> StoredRun:
        """Close the run, unless it is closed already."""
        if self._run.status == "RUNNING":
            if cause:
                self.add(RunContent(tags=view.failure_tags(cause, trace)))
            with self._writing():
                if self._was_shared:
                    self._restore_final_values()
                self._client.set_terminated(self.run_id, status)
            last_values = {key: point.value for key, point in _last_of_each(self._sent).items()}
            self._run = replace(self._run, status=status, metrics=view.without_copies(last_values))
        return self._run

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Turn a failure into a `StoreError`, or a `RunDeletedError` if that is its cause."""
        with self._store.translating_errors():
            try:
                yield
            except MlflowException as error:
                if error.error_code == "INVALID_PARAMETER_VALUE" and self._is_deleted():
                    raise RunDeletedError("It was deleted from the store while it ran.") from None
                raise

    def _is_deleted(self) -> bool:
        return bool(self._client.get_run(self.run_id).info.lifecycle_stage == "deleted")

    def _restore_final_values(self) -> None:
        """A metric that the learner logged under one of our names must not pass for ours."""
        for key, point in _last_of_each(self._sent).items():
            history = self._client.get_metric_history(self.run_id, key)
            if any(Point(key, each.step, each.value) not in self._sent for each in history):
                logger.warning(
                    f"The learner logs a metric {key}, as knowgen does. Its final value is "
                    "knowgen's, but the UI mixes the two curves. Give the learner's another name."
                )
                step = max(each.step for each in history) + 1
                self._client.log_metric(self.run_id, key, point.value, step=step)

    def _add_inputs(self, inputs: list[DatasetInput]) -> None:
        try:
            self._client.log_inputs(self.run_id, inputs)
        except MlflowException:
            # MLflow looks for a data set and then adds it, and a parallel run may get in between.
            self._client.log_inputs(self.run_id, inputs)

    def _add_files(self, files: Mapping[str, bytes]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in files.items():
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).write_bytes(content)
            self._client.log_artifacts(self.run_id, scratch)
            if f"{MODEL}/MLmodel" in files:
                self._add_logged_model(Path(scratch, MODEL))

    def _add_logged_model(self, folder: Path) -> None:
        """The UI lists, and the registry takes, only a model that is stored apart from its run."""
        try:
            model = self._client.create_logged_model(self._run.experiment_id, MODEL, self.run_id)
        except MlflowException as error:
            if error.error_code == "ENDPOINT_NOT_FOUND":  # a server from before MLflow 3
                return
            raise
        self._client.log_model_artifacts(model.model_id, str(folder))
        self._client.finalize_logged_model(model.model_id, "READY")
        self._client.log_outputs(self.run_id, [LoggedModelOutput(model.model_id, step=0)])

    def _add_history(self, now: int, points: list[Point]) -> list[Point]:
        """Write what can go the quick way, and return the points that are left for MLflow."""
        database, last = self._store.location.database, _last_of_each(points)
        earlier = [point for point in points if point != last[point.metric]]
        if database and earlier and sqlite_store.add_history(database, self.run_id, now, earlier):
            return list(last.values())
        return points


def _as_dataset(data: DataInput) -> DatasetInput:
    profile = json.dumps({"num_rows": data.n_rows, "num_features": data.n_features})
    source = json.dumps({"tags": {"mlflow.source.name": "knowgen"}})
    columns = [{"name": name, "type": kind} for name, kind in data.columns]
    schema = json.dumps({"mlflow_colspec": columns}) if 0 < len(columns) <= _MOST_COLUMNS else None
    dataset = Dataset(data.name, data.digest, "code", source, schema, profile)
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def _last_of_each(points: Iterable[Point]) -> dict[str, Point]:
    return {point.metric: point for point in sorted(points, key=lambda point: point.step)}
