"""What a store on disk needs beyond MLflow: safe creation, quick curves, and surviving a move."""

import logging
import os
import sqlite3
import uuid
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient

from knowgen.records.stored_run import FORMAT_TAG
from knowgen.tracking.location import StoreError, sqlite_uri

logger = logging.getLogger(__name__)

_MOVE_COLUMNS = {
    "experiment_tags": {"experiment_id", "key"},
    "experiments": {"experiment_id", "artifact_location"},
    "logged_models": {"model_id", "experiment_id", "artifact_location"},
    "runs": {"run_uuid", "experiment_id", "artifact_uri"},
}
# A table, its column of ids, and its column of artifact folders.
_RUN_COLUMNS = ("runs", "run_uuid", "artifact_uri")
_MODEL_COLUMNS = ("logged_models", "model_id", "artifact_location")
_METRIC_COLUMNS = ("key", "step", "value", "timestamp", "run_uuid", "is_nan")


def lock(artifact_root: Path) -> FileLock:
    artifact_root.mkdir(parents=True, exist_ok=True)
    return FileLock(artifact_root / ".knowgen.lock")


def exists(database: Path) -> bool:
    return database.is_file() and database.stat().st_size > 0


def is_writable(database: Path) -> bool:
    """SQLite writes a journal beside the file, so the folder counts too."""
    return os.access(database, os.W_OK) and os.access(database.parent, os.W_OK)


def refuse_file_store(database: Path, artifact_root: Path) -> None:
    if any(artifact_root.glob("[0-9]*/meta.yaml")):
        raise StoreError(
            f"{artifact_root} is an MLflow file store, a format that MLflow no longer opens. "
            f"To keep its runs, convert it in {database.parent}: mlflow migrate-filestore "
            f"--source . --target sqlite:///{database.name}. Or use tracking.dir=ANOTHER_FOLDER."
        )


def create(database: Path, artifact_root: Path) -> None:
    """Build the store under another name, so that a kill never leaves half of one."""
    with lock(artifact_root):
        if exists(database):
            return
        prefix = f"{database.name}.unfinished-"
        for leftover in database.parent.iterdir():
            if leftover.name.startswith(prefix):
                leftover.unlink()
        draft = database.with_name(prefix + uuid.uuid4().hex)
        MlflowClient(sqlite_uri(draft))
        with closing(sqlite3.connect(draft)) as connection, connection:
            default = _artifact_uri(artifact_root / "0")
            connection.execute("UPDATE experiments SET artifact_location = ?", (default,))
        draft.replace(database)


def add_history(
    database: Path, run_id: str, timestamp: int, points: Iterable[tuple[str, int, float]]
) -> bool:
    """Write points that are not the last of their curves. False if the table is not as expected.

    MLflow builds an object for each point while it holds the database's one write lock, which
    takes longer than a small run's training and keeps parallel workers waiting for each other.
    """
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        if _columns(connection, "metrics") != set(_METRIC_COLUMNS):
            return False
        connection.executemany(
            f"INSERT INTO metrics ({', '.join(_METRIC_COLUMNS)}) VALUES (?, ?, ?, ?, ?, 0)",
            [(*point, timestamp, run_id) for point in points],
        )
    return True


def point_artifacts_here(database: Path, artifact_root: Path) -> None:
    """MLflow stores absolute paths, which after a move or a copy still name the old folder."""
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        if any(not _columns(connection, table) >= used for table, used in _MOVE_COLUMNS.items()):
            logger.warning(
                f"{database} has tables that knowgen does not know, so if it was moved, its runs "
                "still look for their files in the old place."
            )
            return
        ours = connection.execute(
            "SELECT experiment_id FROM experiment_tags WHERE key = ?", (FORMAT_TAG,)
        ).fetchall()
        for number, location in connection.execute(
            "SELECT experiment_id, artifact_location FROM experiments"
        ).fetchall():
            folder = artifact_root / str(number)
            has_runs_here = _point_here(connection, _RUN_COLUMNS, number, folder)
            _point_here(connection, _MODEL_COLUMNS, number, folder / "models")
            is_default_layout = str(location).endswith(f"/mlruns/{number}") and (
                "://" not in location or location.startswith("file:")
            )
            belongs_here = is_default_layout and (has_runs_here or (number,) in ours)
            if belongs_here and location != _artifact_uri(folder):
                connection.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                    (_artifact_uri(folder), number),
                )


def _point_here(
    connection: sqlite3.Connection, columns: tuple[str, str, str], experiment: int, folder: Path
) -> bool:
    """Change the runs or models whose files are here. Others may be kept elsewhere on purpose."""
    table, key, uri = columns
    here = _artifact_uri(folder) + "/"
    elsewhere = connection.execute(
        f"SELECT {key} FROM {table} WHERE experiment_id = ? AND substr({uri}, 1, ?) != ?",
        (experiment, len(here), here),
    ).fetchall()
    moved = [(f"{here}{each}/artifacts", each) for (each,) in elsewhere if (folder / each).is_dir()]
    if moved:
        connection.executemany(f"UPDATE {table} SET {uri} = ? WHERE {key} = ?", moved)
    return bool(moved)


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    return {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}


def _artifact_uri(folder: Path) -> str:
    # MLflow unquotes even a plain path, so one with special characters has to be a URI.
    path = folder.as_posix()
    return path if quote(path) == path else folder.as_uri()
