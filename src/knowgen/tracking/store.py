"""An open MLflow store: its experiments, its runs, and plain messages when it fails."""

import errno
import json
import logging
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Experiment, Run
from mlflow.exceptions import MlflowException

from knowgen.records import identity, inputs
from knowgen.records.stored_run import (
    FORMAT_TAG,
    FORMAT_VERSION,
    INPUT_TAG_PREFIX,
    StoredRun,
)
from knowgen.tracking import sqlite_store, view
from knowgen.tracking.failures import FAILURES, check_connection, store_error
from knowgen.tracking.location import Location, StoreError, runs_page

logger = logging.getLogger(__name__)

# MLflow pages by offset, so each further page searches the earlier ones again. But a server takes
# longer than the time-out to send so large a page.
_PAGE_SIZE = 10_000
_SERVER_PAGE_SIZE = 500
_RUNS_IN_VIEW = 500
_VIEW_NAME = "knowgen"
# The second tag makes the UI open an experiment on its runs rather than on its GenAI view.
_EXPERIMENT_TAGS = {
    FORMAT_TAG: str(FORMAT_VERSION),
    "mlflow.experimentKind": "custom_model_development",
}


class Store:
    """Opens `location`; with `create`, for writing, and makes it if need be."""

    def __init__(self, location: Location, *, create: bool = False) -> None:
        self.location = location
        location.check_reachable()
        with self.translating_errors():
            if location.database:
                self._prepare(location.database, create)
            elif not location.is_server and "://" in location.uri:
                check_connection(location)
        # MLflow calls a schema out of date whether it is older than its own or newer.
        with self.translating_errors("If a newer MLflow wrote the store, upgrade MLflow."):
            self.client = MlflowClient(location.uri)
        with self.translating_errors():
            if location.database and sqlite_store.is_writable(location.database):
                sqlite_store.point_artifacts_here(location.database, location.artifact_root)

    @contextmanager
    def translating_errors(self, remedy: str = "") -> Iterator[None]:
        """Turn a failure of the store into a `StoreError`. `remedy` is for an unknown cause."""
        try:
            yield
        except FAILURES as error:
            raise store_error(self.location, error, remedy) from None

    def open_experiment(self, name: str) -> str:
        """The id of the experiment that new runs go to, which is made if need be."""
        root, database = self.location.artifact_root, self.location.database
        with self.translating_errors(), sqlite_store.lock(root) if database else nullcontext():
            experiment = self.client.get_experiment_by_name(name) or self._create_experiment(name)
            self._refuse_deleted(experiment)
            if FORMAT_TAG not in experiment.tags:
                self.client.set_experiment_tag(experiment.experiment_id, FORMAT_TAG, FORMAT_VERSION)
            if database:
                sqlite_store.point_artifacts_here(database, root)
        if experiment.artifact_location.startswith("mlflow-artifacts:") and database:
            raise StoreError(
                f"The experiment {name!r} keeps its files on an MLflow server. Log through that "
                "server with tracking.uri=http://HOST:PORT, or use tracking.experiment=NEW_NAME."
            )
        return str(experiment.experiment_id)

    def experiments(self, name: str | None = None) -> dict[str, str]:
        """Names by id: of the named experiment, or else of all that knowgen has logged to."""
        with self.translating_errors():
            found = {
                experiment.experiment_id: experiment.name
                for experiment in self._pages(self.client.search_experiments)
                if FORMAT_TAG in experiment.tags
            }
            if name is None:
                return found
            if experiment := self.client.get_experiment_by_name(name):
                self._refuse_deleted(experiment)
                return {experiment.experiment_id: name}
        known = f"It has: {', '.join(sorted(found.values()))}." if found else "It has no runs yet."
        raise StoreError(f"The store at {self.location} has no experiment {name!r}. {known}")

    def runs(self, experiment: str | None = None) -> list[StoredRun]:
        """Every run that knowgen logged, whatever its status, newest first."""
        names = self.experiments(experiment)
        with self.translating_errors():
            found = list(self._pages(self.client.search_runs, list(names))) if names else []
        runs = [_plain(run, names[run.info.experiment_id]) for run in found]
        ours = [run for run in runs if FORMAT_TAG in run.tags]
        readable = [run for run in ours if int(run.tags[FORMAT_TAG]) <= FORMAT_VERSION]
        if newer := len(ours) - len(readable):
            logger.warning("Left out %d runs that a newer knowgen stored. Upgrade it.", newer)
        for run in readable:
            self._add_input_hashes(run)
        return readable

    def find_run(self, run_id: str) -> StoredRun:
        """The one run whose id starts with `run_id`."""
        found = [run for run in self.runs() if run.run_id.startswith(run_id)]
        if len(found) != 1:
            raise StoreError(
                f"{len(found) or 'No'} runs in {self.location} have an id that starts with "
                f"{run_id!r}. The UI shows each run's id; tracking.dir=FOLDER picks another store."
            )
        return found[0]

    def create_run(self, experiment_id: str, name: str, tags: Mapping[str, str]) -> StoredRun:
        with self.translating_errors():
            run = self.client.create_run(experiment_id, tags=dict(tags), run_name=name)
            return _plain(run, self.client.get_experiment(experiment_id).name)

    def read_run(self, run_id: str) -> StoredRun:
        with self.translating_errors():
            run = self.client.get_run(run_id)
            return _plain(run, self.client.get_experiment(run.info.experiment_id).name)

    def artifact_folder(self, run: StoredRun) -> Path | None:
        """Where the run's files are, if they are beside the store."""
        folder = self.location.artifact_root / run.experiment_id / run.run_id / "artifacts"
        return folder if self.location.database and folder.is_dir() else None

    def read_artifact(self, run: StoredRun, name: str) -> bytes | None:
        with self.translating_errors():
            # Looking here first also serves a moved store that is read-only.
            if (folder := self.artifact_folder(run)) and (folder / name).is_file():
                return (folder / name).read_bytes()
            beside = self.client.list_artifacts(run.run_id, name.rpartition("/")[0] or None)
            if name not in (file.path for file in beside):
                return None
            with tempfile.TemporaryDirectory() as scratch:
                return Path(self.client.download_artifacts(run.run_id, name, scratch)).read_bytes()

    def artifact_names(self, run: StoredRun, folder: str | None = None) -> list[str]:
        with self.translating_errors():
            found = self.client.list_artifacts(run.run_id, folder)
        nested = (self.artifact_names(run, f.path) if f.is_dir else [f.path] for f in found)
        return [name for names in nested for name in names]

    def read_curve(self, run: StoredRun, metric: str) -> list[tuple[int, float]]:
        with self.translating_errors():
            points = self.client.get_metric_history(run.run_id, metric)
        in_order = sorted(points, key=lambda point: (point.step, point.timestamp))
        return list({point.step: point.value for point in in_order}.items())

    def end_if_running(self, run_id: str, status: str, error: str = "") -> None:
        """Close a run whose own process could not."""
        with self.translating_errors():
            if self.client.get_run(run_id).info.status == "RUNNING":
                for key, value in view.failure_tags(error).items() if error else ():
                    self.client.set_tag(run_id, key, value)
                self.client.set_terminated(run_id, status)

    def link(self, run: StoredRun) -> str:
        return runs_page(self.location.ui_address(), run.experiment_id, run.run_id)

    def colour_tags(self, experiment_id: str) -> Iterator[dict[str, str]]:
        """A tag for each new run, so that it differs in colour from the experiment's newest."""
        return view.colour_tags(self._newest(experiment_id, len(view.COLOURS)))

    def list_view(self, experiment_id: str) -> dict[str, Any]:
        """The columns and charts that suit an experiment's newest runs."""
        return view.list_view(self._newest(experiment_id, _RUNS_IN_VIEW))

    def shared_view_link(self, experiment_id: str) -> str:
        """A link to an experiment's runs on a server, which shows `list_view` until a reload."""
        page = runs_page(self.location.ui_address(), experiment_id)
        with suppress(StoreError, *FAILURES):  # one who may not write gets the plain list
            tag, state = f"mlflow.sharedViewState.{_VIEW_NAME}", self.list_view(experiment_id)
            self.client.set_experiment_tag(experiment_id, tag, json.dumps(state))
            return f"{page}&viewStateShareKey={_VIEW_NAME}"
        return page

    def _newest(self, experiment_id: str, n_runs: int) -> list[StoredRun]:
        with self.translating_errors():
            name = self.client.get_experiment(experiment_id).name
            found = self.client.search_runs([experiment_id], max_results=n_runs)
        return [_plain(run, name) for run in found]

    def _prepare(self, database: Path, create: bool) -> None:
        root = self.location.artifact_root
        if not sqlite_store.exists(database):
            sqlite_store.refuse_file_store(database, root)
            if not create:
                raise StoreError(
                    f"There are no runs yet: {database} does not exist. Make some with "
                    "`knowgen run`, or name their folder with tracking.dir=FOLDER."
                )
            sqlite_store.create(database, root)
        if create and not sqlite_store.is_writable(database):
            raise PermissionError(errno.EACCES, "Permission denied")

    def _create_experiment(self, name: str) -> Experiment:
        is_placed_for_us = self.location.is_server or self.location.database
        artifacts = None if is_placed_for_us else self.location.artifact_root.as_uri()
        try:
            self.client.create_experiment(name, artifacts, _EXPERIMENT_TAGS)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # else another process came first
                raise
        experiment = self.client.get_experiment_by_name(name)
        assert experiment is not None
        return experiment

    def _refuse_deleted(self, experiment: Experiment) -> None:
        if experiment.lifecycle_stage == "deleted":
            raise StoreError(
                f"The experiment {experiment.name!r} was deleted from {self.location}. Use "
                "tracking.experiment=NEW_NAME, or restore it with that store's URI in "
                f"MLFLOW_TRACKING_URI: mlflow experiments restore -x {experiment.experiment_id}"
            )

    def _pages(self, search: Any, *arguments: Sequence[str]) -> Iterator[Any]:
        size, token = _SERVER_PAGE_SIZE if self.location.is_server else _PAGE_SIZE, None
        while True:
            page = search(*arguments, max_results=size, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _add_input_hashes(self, run: StoredRun) -> None:
        """The first release kept a copy of each input file, but not its hash."""
        for key in filter(identity.is_file_key, run.params):
            tag, path = INPUT_TAG_PREFIX + key, run.params[key]
            if tag in run.tags or path == "None" or identity.is_concept_file(key, run.params):
                continue
            if (content := self.read_artifact(run, inputs.artifact_name(key, path))) is not None:
                run.tags[tag] = inputs.digest_of(content)


def _plain(run: Run, experiment: str) -> StoredRun:
    info, data = run.info, run.data
    return StoredRun(
        run_id=info.run_id,
        name=info.run_name,
        experiment=experiment,
        experiment_id=info.experiment_id,
        status=info.status,
        start_time=info.start_time,
        params=data.params,
        tags=data.tags,
        metrics=view.without_copies(data.metrics),
    )
