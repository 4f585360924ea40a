import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import requests

from tests import stores
from tests.processes import answers, finish, free_port, wait_for

pytestmark = pytest.mark.slow


def test_a_server_takes_run_resume_compare_and_repeat_and_no_password_leaks(
    processes, server, tmp_path
):
    store = f"tracking.uri=http://ada:s3cret@127.0.0.1:{server.port}"
    sweep = f"run {stores.QUICK} {store} resume=true"
    said = [*processes.run(f"{sweep} -m seed=0,1"), *processes.run(f"{sweep} -m seed=0,1,2")]
    assert stores.statuses(server.uri) == ["FINISHED"] * 3
    said += processes.run(f"repeat {stores.runs(server.uri)[0].info.run_id} {store}")
    processes.environment["MLFLOW_TRACKING_URI"] = store.partition("=")[2]
    out, err = processes.run("compare --format csv --metric pct_optimal --out report")
    assert stores.rows(out)[0]["n"] == "3"
    assert "Downloading" not in err
    assert f"{server.uri}/#/experiments/1/runs/" in (tmp_path / "report/index.html").read_text()

    assert not (tmp_path / "mlflow.db").exists()
    assert "s3cret" not in "".join([*said, out, err])
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert {"config.yaml", "server.db", "index.html"} <= {file.name for file in files}
    assert not [file for file in files if b"s3cret" in file.read_bytes()]


@pytest.mark.alone
def test_a_silent_server_is_reported_within_ten_seconds(processes, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"http://127.0.0.1:{silent.getsockname()[1]}"
        process = processes.start(f"run learner=tests.own_parts.Gated tracking.uri={uri}")
        process.wait(timeout=10)
    assert "does not answer" in finish(process, status=1)[1]
    assert not (tmp_path / "gate.waiting").exists()


def test_a_result_outlives_its_server_and_resume_delivers_it(processes, server, tmp_path):
    store = f"tracking.uri=http://ada:s3cret@127.0.0.1:{server.port}"
    sweep = f"run learner=tests.own_parts.Gated -m seed=0,1 {store}"
    process = processes.start(sweep)
    wait_for((tmp_path / "gate.waiting").exists)
    server.kill()
    (tmp_path / "gate").touch()
    _, err = finish(process, status=1)
    assert "The sweep stopped" in err
    assert str(tmp_path / "mlflow.db") in err
    assert "s3cret" not in err
    assert b"s3cret" not in (tmp_path / "mlflow.db").read_bytes()
    [kept] = stores.runs(tmp_path)
    assert kept.info.status == "FINISHED"

    server.start()
    processes.run(f"{sweep} resume=true")
    _, delivered, last = stores.runs(server.uri)
    assert stores.statuses(server.uri) == ["RUNNING", "FINISHED", "FINISHED"]
    assert delivered.data.metrics == kept.data.metrics
    files = stores.client(server.uri).list_artifacts(delivered.info.run_id)
    assert {file.path for file in files} == stores.artifacts(kept).keys()
    assert last.data.params["seed"] == "1"


def test_a_stored_model_is_served_where_knowgen_is_not_installed(processes, tmp_path):
    (tmp_path / "rows.csv").write_text(stores.AWKWARD_ROWS)
    processes.run("run domain=data domain.path=rows.csv learner=tree log_model=true")
    model, port = f"runs:/{stores.runs(tmp_path)[0].info.run_id}/model", free_port()
    # With this on the path, Python forgets the folder from which knowgen is installed.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.path[:] = [p for p in sys.path if not os.path.isdir(os.path.join(p, 'knowgen'))]\n"
    )
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    processes.start_any(
        ["mlflow", "models", "serve", "-m", model, "--env-manager=local", f"--port={port}"],
        env=processes.environment | {"PYTHONPATH": str(tmp_path), "PATH": path},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    wait_for(lambda: answers(f"http://127.0.0.1:{port}/ping"))
    post = partial(requests.post, f"http://127.0.0.1:{port}/invocations")
    answer = post(stores.AWKWARD_ROWS, headers={"Content-Type": "text/csv"})
    assert answer.json() == {"predictions": [r["class"] for r in stores.rows(stores.AWKWARD_ROWS)]}
    record = {"age": 21, "member": "false", "fever": None, "dose": 0.5}
    for rows in ([record], record, [list(record.values())], {k: [v] for k, v in record.items()}):
        assert post(json={"inputs": rows}).json() == {"predictions": ["no"]}
    for form in ("dataframe_records", "instances"):
        assert post(json={form: [record] * 2}).json() == {"predictions": ["no"] * 2}


def test_a_postgresql_store_takes_runs_and_a_wrong_name_is_refused(processes, postgres):
    store = f"tracking.uri=postgresql+psycopg2://postgres@127.0.0.1:{postgres}"
    process = processes.start(f"run learner=tree {store}/absent")
    process.wait(timeout=60)  # MLflow itself would go on trying for 100 seconds
    assert 'database "absent" does not exist' in finish(process, status=1)[1]
    assert "%[R]" in processes.run(f"run learner=tree {store}/postgres")[0]
