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
from urllib.parse import unquote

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
    """Writes one run to the store, from its start to its end."""

    def __init__(self, store: Store, experiment: str, experiment_id: str, name: str) -> None:
        self._store = store
        self._sent: dict[Point, None] = {}  # a set that keeps its order
        self._was_shared = False
        self._artifact_uri = ""
        self._head = (experiment, experiment_id, name)
        self.run: StoredRun | None = None

    def start(self, content: RunContent) -> str:
        """Open the run, and return its id."""
        experiment, experiment_id, name = self._head
        with self._store.translating_errors():
            info = self._store.client.create_run(
                experiment_id, tags=dict(content.tags), run_name=name
            ).info
        self._artifact_uri = info.artifact_uri
        self.run = StoredRun(
            run_id=info.run_id,
            name=name,
            experiment=experiment,
            experiment_id=experiment_id,
            status=info.status,
            start_time=info.start_time,
            params={},
            tags=dict(content.tags),
            metrics={},
        )
        self.add(replace(content, tags={}))
        return self.run.run_id

    def add(self, content: RunContent) -> None:
        """Store more of the run. Points that were sent before are not sent again."""
        assert self.run is not None
        now = int(1000 * time.time())
        # A numpy integer as step would read back as bytes.
        plain = [Point(key, int(step), float(value)) for key, step, value in content.points]
        points = [p for p in dict.fromkeys(plain) if p not in self._sent and math.isfinite(p.value)]
        with self._store.translating_errors(), self._noticing_deletion(self.run.run_id):
            rest = self._add_history(self.run.run_id, now, points)
            self._store.client.log_batch(
                self.run.run_id,
                metrics=[Metric(key, value, now, step) for key, step, value in rest],
                params=[Param(key, value) for key, value in content.params.items()],
                tags=[RunTag(key, value) for key, value in content.tags.items()],
                synchronous=True,
            )
            if content.data:
                self._add_inputs(self.run.run_id, [*map(_as_dataset, content.data)])
            if content.files:
                self._add_files(self.run.run_id, content.files)
            if f"{MODEL}/MLmodel" in content.files:
                self._add_logged_model(self.run, content.files)
        self._sent.update(dict.fromkeys(points))
        self.run.params.update(content.params)
        self.run.tags.update(content.tags)

    @contextmanager
    def as_active_run(self) -> Iterator[None]:
        """Within this, `mlflow.log_metric` and its like log to this run."""
        assert self.run is not None
        ours = {"MLFLOW_TRACKING_URI": self._store.location.uri, "MLFLOW_RUN_ID": self.run.run_id}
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
        assert self.run is not None
        if self.run.status == "RUNNING":
            if cause:
                self.add(RunContent(tags=view.failure_tags(cause, trace)))
            with self._store.translating_errors(), self._noticing_deletion(self.run.run_id):
                if self._was_shared:
                    self._restore_final_values(self.run.run_id)
                self._store.client.set_terminated(self.run.run_id, status)
            last_values = {key: point.value for key, point in _last_of_each(self._sent).items()}
            self.run = replace(self.run, status=status, metrics=view.without_copies(last_values))
        return self.run

    @contextmanager
    def _noticing_deletion(self, run_id: str) -> Iterator[None]:
        try:
            yield
        except MlflowException as error:
            is_refusal = error.error_code == "INVALID_PARAMETER_VALUE"
            if is_refusal and self._store.client.get_run(run_id).info.lifecycle_stage == "deleted":
                raise RunDeletedError("It was deleted from the store while it ran.") from None
            raise

    def _restore_final_values(self, run_id: str) -> None:
        """A metric that the learner logged under one of our names must not pass for ours."""
        for key, point in _last_of_each(self._sent).items():
            history = self._store.client.get_metric_history(run_id, key)
            if any(Point(key, each.step, each.value) not in self._sent for each in history):
                logger.warning(
                    f"The learner logs a metric {key}, as knowgen does. Its final value is "
                    "knowgen's, but the UI mixes the two curves. Give the learner's another name."
                )
                step = max(each.step for each in history) + 1
                self._store.client.log_metric(run_id, key, point.value, step=step)

    def _add_inputs(self, run_id: str, inputs: list[DatasetInput]) -> None:
        try:
            self._store.client.log_inputs(run_id, inputs)
        except MlflowException:
            # MLflow looks for a data set and then adds it, and a parallel run may get in between.
            self._store.client.log_inputs(run_id, inputs)

    def _add_files(self, run_id: str, files: Mapping[str, bytes]) -> None:
        # MLflow would read the whole run back to find its folder, and then copy each file there.
        if self._store.location.database and self._artifact_uri.startswith(("/", "file:///")):
            _write(files, unquote(self._artifact_uri.removeprefix("file://")))
            return
        with tempfile.TemporaryDirectory() as scratch:
            _write(files, scratch)
            self._store.client.log_artifacts(run_id, scratch)

    def _add_logged_model(self, run: StoredRun, files: Mapping[str, bytes]) -> None:
        """The UI lists, and the registry takes, only a model that is stored apart from its run."""
        client = self._store.client
        try:
            model = client.create_logged_model(run.experiment_id, MODEL, run.run_id)
        except MlflowException as error:
            if error.error_code == "ENDPOINT_NOT_FOUND":  # a server from before MLflow 3
                return
            raise
        with tempfile.TemporaryDirectory() as scratch:
            _write({name: files[name] for name in files if name.startswith(f"{MODEL}/")}, scratch)
            client.log_model_artifacts(model.model_id, str(Path(scratch, MODEL)))
        client.finalize_logged_model(model.model_id, "READY")
        client.log_outputs(run.run_id, [LoggedModelOutput(model.model_id, step=0)])

    def _add_history(self, run_id: str, now: int, points: list[Point]) -> list[Point]:
        """Write what can go the quick way, and return the points that are left for MLflow."""
        database, last = self._store.location.database, _last_of_each(points)
        earlier = [point for point in points if point != last[point.metric]]
        if database and earlier and sqlite_store.add_history(database, run_id, now, earlier):
            return list(last.values())
        return points


def _write(files: Mapping[str, bytes], folder: str) -> None:
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def _as_dataset(data: DataInput) -> DatasetInput:
    profile = json.dumps({"num_rows": data.n_rows, "num_features": data.n_features})
    source = json.dumps({"tags": {"mlflow.source.name": "knowgen"}})
    columns = [{"name": name, "type": kind} for name, kind in data.columns]
    schema = json.dumps({"mlflow_colspec": columns}) if 0 < len(columns) <= _MOST_COLUMNS else None
    dataset = Dataset(data.name, data.digest, "code", source, schema, profile)
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def _last_of_each(points: Iterable[Point]) -> dict[str, Point]:
    return {point.metric: point for point in sorted(points, key=lambda point: point.step)}
