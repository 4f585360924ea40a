import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from mlflow.entities import Metric

import knowgen
from knowgen.cli.config import overrides, planning
from knowgen.cli.config.composing import Composer
from knowgen.tracking import sqlite_store
from knowgen.tracking import store as store_module
from knowgen.tracking.location import Location, redact
from knowgen.tracking.run_writer import Point, RunContent, RunWriter
from knowgen.tracking.store import Store
from tests import stores

TABLE = "compare --format csv"


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", ["with space", "what?x=1", "100%25 #1", "größe 概念"])
def test_awkward_paths_hold_the_store_and_its_files(cli, knowgen_run, empty_store, home, name):
    shutil.copytree(empty_store, name)
    Path(name, "concept.txt").write_text("0#:0\n1#:1")
    knowgen_run(f"learner=tree domain=rules 'domain.path={name}/concept.txt' 'tracking.dir={name}'")
    [run] = stores.runs(name)
    assert stores.artifacts(run)["summary.txt"].is_relative_to(home / name / "mlruns")
    assert "100.0" in cli(f"compare 'tracking.dir={name}'").out
    assert {path.name for path in Path().iterdir()} == {"mlflow.db", "mlruns", name}


def test_a_new_store_is_made_whole_and_a_killed_attempt_is_cleared_away(knowgen_run):
    Path("a?b %41").mkdir()
    Path("a?b %41/mlflow.db.unfinished-1").write_text("half a store")
    knowgen_run("learner=tree 'tracking.dir=a?b %41'")
    assert {path.name for path in Path("a?b %41").iterdir()} == {"mlflow.db", "mlruns"}
    assert stores.statuses("a?b %41") == ["FINISHED"]


def test_a_copied_store_opens_whole_and_leaves_the_original_alone(knowgen_run, home):
    knowgen_run("learner=tree")
    before = contents(home)
    copy = shutil.copytree(home, home.parent / "copy")
    knowgen_run(f"learner=knn tracking.dir={copy}")
    assert contents(home) == before
    shutil.rmtree(home / "mlruns")
    for run in stores.runs(copy):
        assert stores.artifacts(run)["summary.txt"].is_relative_to(copy)
    assert len(stores.runs(copy)) == 2


def test_other_peoples_runs_are_neither_compared_nor_moved(cli, knowgen_run, tmp_path):
    mlflow = stores.client()
    theirs = mlflow.create_experiment("knowgen", str(tmp_path / "their_files"))
    for experiment in (theirs, mlflow.create_experiment("vision")):
        run = mlflow.create_run(experiment).info.run_id
        mlflow.log_metric(run, "test_accuracy", 0.1)
        mlflow.set_terminated(run)
    before = [run.info.artifact_uri for run in stores.runs()]
    knowgen_run("learner=tree")
    [row] = stores.rows(cli(f"{TABLE} --metric test_accuracy").out)
    assert (float(row["mean"]), row["n"]) == (1, "1")
    assert [run.info.artifact_uri for run in stores.runs()[:2]] == before
    assert mlflow.get_experiment(theirs).artifact_location == str(tmp_path / "their_files")


def test_a_deleted_experiment_gets_the_remedy(cli, knowgen_run):
    knowgen_run("learner=tree")
    stores.client().delete_experiment("1")
    for line in ("run learner=tree", "compare tracking.experiment=knowgen"):
        assert "mlflow experiments restore -x 1" in cli(line, status=1).err


def test_an_old_file_store_is_left_alone_with_the_remedy(cli):
    Path("old/mlruns/0").mkdir(parents=True)
    Path("old/mlruns/0/meta.yaml").write_text("name: Default")
    before = contents("old")
    for command in ("run", "compare"):
        assert "migrate-filestore" in cli(f"{command} tracking.dir=old", status=1).err
    assert contents("old") == before


def test_a_damaged_store_is_left_alone_with_the_remedy(cli):
    Path("mlflow.db").write_text("not a database at all" * 100)
    assert "restore it from a copy" in cli("run", status=1).err
    assert Path("mlflow.db").read_text().startswith("not a database")


def test_a_report_does_without_a_missing_artifact(cli, knowgen_run):
    knowgen_run(f"{stores.QUICK} -m seed=0,1")
    whole = knowgen.compare().curves()
    for file in stores.artifacts(stores.runs()[0]).values():
        file.unlink()
    assert knowgen.compare().curves()["mean"].tolist() == pytest.approx(whole["mean"].tolist())
    assert "rule_history.csv" in cli("compare --out report").err


def test_every_page_of_runs_is_read(cli, monkeypatch):
    cli("run learner=tree -m seed=range(5) log_figures=false")
    monkeypatch.setattr(store_module, "_PAGE_SIZE", 2)
    assert {row["n"] for row in stores.rows(cli(TABLE).out)} == {"5"}


def test_runs_of_a_newer_format_are_left_out_aloud(cli, knowgen_run):
    knowgen_run("learner=tree -m seed=0,1")
    stores.client().set_tag(stores.runs()[0].info.run_id, "knowgen.format", "999")
    ended = cli(TABLE)
    assert {row["n"] for row in stores.rows(ended.out)} == {"1"}
    assert "newer knowgen" in ended.err


@pytest.mark.parametrize("has_later_schema", [False, True])
def test_points_read_back_in_order_and_as_plain_numbers(home, has_later_schema):
    if has_later_schema:
        with closing(sqlite3.connect("mlflow.db")) as connection:
            connection.execute("ALTER TABLE metrics ADD COLUMN unit TEXT")
    store = Store(Location.of(home), create=True)
    points = [Point("m", np.int64(step), np.float32(step)) for step in (3, 1, 2)]
    first = RunContent(points=[*points, Point("m", 4, float("inf"))])
    writer = RunWriter(store, store.open_experiment("e"), "name", first)
    writer.add(RunContent(points=points))
    run = writer.end("FINISHED")
    assert run.metrics == stores.runs()[0].data.metrics == {"m": 3}
    assert store.read_curve(run, "m") == [(1, 1), (2, 2), (3, 3)]
    assert len(stores.client().get_metric_history(run.run_id, "m")) == 3


def test_a_curve_is_stored_as_mlflow_itself_stores_it(home):
    store = Store(Location.of(home), create=True)
    experiment = store.open_experiment("e")
    points = [Point(key, step, step % 3 / 7) for key in "ab" for step in range(50)]
    ours = RunWriter(store, experiment, "ours", RunContent(points=points)).run_id
    theirs = store.client.create_run(experiment).info.run_id
    store.client.log_batch(theirs, [Metric(key, value, 0, step) for key, step, value in points])
    with closing(sqlite3.connect("mlflow.db")) as connection:
        for table in ("metrics", "latest_metrics"):
            columns = "key, quote(step), quote(value), quote(is_nan), typeof(timestamp)"
            query = f"SELECT {columns} FROM {table} WHERE run_uuid = ? ORDER BY key, step"
            first, second = (connection.execute(query, [run]).fetchall() for run in (ours, theirs))
            assert first == second != []


@pytest.mark.parametrize("password", ["s3cret", "open s3cret", "12 s3cret", "a@b/c? s3cret"])
def test_a_server_that_is_not_there_is_reported_without_its_password(cli, password):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        uri = f"http://ada:{password}@{address}"
        [job] = planning.plan([Composer().one(overrides.parse([f"tracking.uri={uri}"]))])
        assert "s3cret" not in repr([job.config, job.params, job.tags, str(job.location)])
        if "/" not in password:  # which a URI must escape
            assert f"at http://{address} does not" in cli(f"run 'tracking.uri={uri}'", 1).err
    said = [cli(f"run 'tracking.uri={uri}' {flags}") for flags in ("-c all", "-c job --resolve")]
    said.append(cli(f"run 'tracking.uri=ada:{password}@{address}'", status=1))
    if " " in password:  # unquoted, so that the shell splits it
        said.append(cli(f"run tracking.uri={uri}", status=1))
    assert "s3cret" not in repr(said)


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("at http://ada:p@ss/w@host:5000/x now", "at http://host:5000/x now"),
        ("at http://ada:open sesame@host failed", "at http://host failed"),
        ("http://host:5000/x, said ada@home", None),
        ("postgresql://host/db?password=s3cret", "postgresql://host/db"),
        ("http://127.0.0.1:5000/#/experiments/1/runs?view=a", None),
        ("sqlite:////home/a@b/mlflow.db", None),
    ],
)
def test_redaction(text, public):
    assert redact(text) == (public or text)


def test_deleting_a_running_run_fails_that_run_alone(knowgen_run):
    ended = knowgen_run(
        "learner=tests.own_parts.SelfDeleting -m learner.deletes=true,false", status=1
    )
    assert "deleted from the store" in ended.err
    assert "1 of 2 runs failed" in ended.err
    assert stores.statuses() == ["FINISHED"]


def test_a_learner_logs_to_its_own_run_and_cannot_pass_for_knowgen(knowgen_run):
    ended = knowgen_run("learner=tests.own_parts.Chatty -m seed=0,1")
    assert stores.statuses() == ["FINISHED"] * 2
    for run in stores.runs():
        assert run.data.metrics["my_loss"] == 0.25
        assert run.data.metrics["test_accuracy"] == pytest.approx(0.5, abs=0.05)
    assert "logs a metric test_accuracy" in ended.err


@pytest.mark.parametrize(
    ("version", "remedy"), [("bd07f7e963c5", "mlflow db upgrade"), ("f0f0f0f0f0f0", "newer MLflow")]
)
def test_another_schema_gets_its_remedy_and_is_not_written_to(cli, knowgen_run, version, remedy):
    knowgen_run("learner=tree")
    moved = shutil.copytree(".", f"../{version}")
    with closing(sqlite3.connect(Path(moved, "mlflow.db"))) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [version])
    before = Path(moved, "mlflow.db").read_bytes()
    assert remedy in cli(f"compare tracking.dir={moved}", status=1).err
    assert Path(moved, "mlflow.db").read_bytes() == before


def test_a_moved_store_with_unknown_tables_is_not_repaired_blindly(home, caplog):
    with closing(sqlite3.connect("mlflow.db")) as connection:
        connection.execute("ALTER TABLE runs RENAME COLUMN artifact_uri TO place")
    before = Path("mlflow.db").read_bytes()
    sqlite_store.point_artifacts_here(home / "mlflow.db", home / "elsewhere")
    assert "does not know" in caplog.text
    assert Path("mlflow.db").read_bytes() == before


def test_a_missing_database_driver_is_named(cli):
    ended = cli("run tracking.uri=postgresql+pg8000://ada:s3cret@127.0.0.1/runs", status=1)
    assert "pg8000" in ended.err
    assert "driver that is not installed" in ended.err


def test_mlflows_experiment_variable_gets_a_notice_and_moves_nothing(knowgen_run, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "vision")
    assert "tracking.experiment=NAME" in knowgen_run("learner=tree").err
    assert stores.client().get_experiment_by_name("vision") is None
    assert "is not used" not in knowgen_run("learner=tree tracking.experiment=vision").err
