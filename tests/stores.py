"""Reading a store with MLflow's own client, so that tests do not rest on knowgen's reader."""

import csv
import io
from pathlib import Path
from urllib.parse import quote

from mlflow import MlflowClient

QUICK = "learner.n_trials=300 n_checkpoints=5 n_test=50"
#: Whole numbers, words that pandas takes for flags, and gaps in a bit and in a real column.
AWKWARD_ROWS = "age,member,fever,dose,class\n" + "".join(
    f"{20 + i % 7},{['true', 'false'][i % 2]},{['0', '1', ''][i % 3]},"
    f"{['?', '0.5', '1.5', '2.5', '3.5'][i % 5]},{['yes', 'no'][i % 2]}\n"
    for i in range(60)
)


def client(place="."):
    if str(place).startswith("http"):
        return MlflowClient(place)
    return MlflowClient("sqlite:///" + quote(str(Path(place, "mlflow.db").resolve())))


def runs(place="."):
    """Every run, oldest first."""
    mlflow = client(place)
    experiments = [experiment.experiment_id for experiment in mlflow.search_experiments()]
    return list(mlflow.search_runs(experiments, order_by=["start_time ASC"]))


def statuses(place="."):
    return [run.info.status for run in runs(place)]


def artifacts(run):
    from mlflow.utils.file_utils import local_file_uri_to_path

    folder = Path(local_file_uri_to_path(run.info.artifact_uri))
    return {file.name: file for file in folder.iterdir()}


def scores(run):
    return {key: value for key, value in run.data.metrics.items() if "seconds" not in key}


def rows(text):
    """A CSV's rows, less the one metric that varies from one time to the next."""
    rows = csv.DictReader(io.StringIO(text))
    return [row for row in rows if "seconds" not in row.get("metric", "")]
