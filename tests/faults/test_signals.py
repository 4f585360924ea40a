import os
import signal
import time
from pathlib import Path

import pytest

from tests import stores
from tests.processes import count, finish, kill, wait_for

pytestmark = pytest.mark.slow

ENDLESS = "domain.bits=20 learner.n_trials=1e9 n_checkpoints=2000"
PARALLEL = "hydra/launcher=joblib hydra.launcher.n_jobs=2"
# One call into scikit-learn's compiled code, which lasts for minutes.
ONE_LONG_CALL = "domain=gaussians learner=sklearn.svm.SVC n_train=200000"


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def terminate(process):
    process.terminate()


@pytest.mark.alone
@pytest.mark.parametrize(
    ("words", "n_under_way", "stop", "status"),
    [
        (ENDLESS, 1, terminate, 143),
        (ONE_LONG_CALL, 1, press_ctrl_c, 130),
        (f"{ENDLESS} {PARALLEL}", 2, press_ctrl_c, 130),
        (f"{ONE_LONG_CALL} {PARALLEL}", 2, terminate, 143),
    ],
)
def test_a_signal_stops_the_sweep_and_marks_its_runs_killed(
    processes, tmp_path, words, n_under_way, stop, status
):
    process = processes.start(f"run {words} -m seed=0,1,2,3")
    wait_for(lambda: count(tmp_path, "params WHERE key = 'seed'") == n_under_way)
    time.sleep(2)
    stop(process)
    _, err = process.communicate(timeout=2)  # ends when the workers have closed stderr too
    assert process.returncode == status
    assert err.endswith("resume=true runs the rest.\n")
    assert "Traceback" not in err
    assert stores.statuses(tmp_path) == ["KILLED"] * n_under_way


def has_a_worker(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return any(
        b"knowgen.sweep.worker" in Path(f"/proc/{pid}/cmdline").read_bytes() for pid in children
    )


@pytest.mark.alone
@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux's /proc")
@pytest.mark.parametrize("delay", [0.0, 0.4])
def test_ctrl_c_while_the_workers_start_is_quiet(processes, delay):
    process = processes.start(f"run {PARALLEL} -m seed=0,1")
    wait_for(lambda: has_a_worker(process))
    time.sleep(delay)
    press_ctrl_c(process)
    assert process.communicate(timeout=2) == ("", "")
    assert process.returncode == 130


def test_a_mistake_found_while_the_workers_start_is_one_line(processes):
    _, err = processes.run(f"run n_train=0 {PARALLEL} -m seed=0,1", status=1)
    assert err.startswith("error: n_train=0")
    assert err.count("\n") == 1


def test_workers_do_not_outlive_a_killed_sweep(processes, tmp_path):
    process = processes.start(f"run {ENDLESS} {PARALLEL} -m seed=0,1,2")
    wait_for(lambda: count(tmp_path, "params WHERE key = 'seed'") == 2)
    process.kill()
    process.communicate(timeout=30)
    assert stores.statuses(tmp_path) == ["KILLED"] * 2


def test_a_dead_worker_costs_only_its_own_run(processes, tmp_path):
    learners = "learner=tests.own_parts.Fatal,tree"
    _, err = processes.run(f"run {learners} {PARALLEL} -m seed=0,1 log_figures=false", status=1)
    assert "2 of 4 runs failed" in err
    assert stores.statuses(tmp_path) == ["FAILED", "FAILED", "FINISHED", "FINISHED"]
    assert "process died" in stores.runs(tmp_path)[0].data.tags["knowgen.error"]


def test_after_sigkill_at_any_moment_resume_gives_the_undisturbed_table(processes, tmp_path):
    sweep = (
        "run domain=position learner.n_trials=20000 -m sampler=srs,ris seed=range(4) resume=true"
    )
    processes.run(f"{sweep} tracking.dir=undisturbed")

    def one_more(rows):
        before = count(tmp_path, rows)
        return lambda: count(tmp_path, rows) > before

    process = processes.start(sweep)
    wait_for(lambda: list(tmp_path.glob("mlflow.db.unfinished-*")))
    time.sleep(0.2)
    kill(process)
    for rows in ("runs", "metrics", "runs WHERE status = 'FINISHED'"):
        moment = one_more(rows)
        process = processes.start(sweep)
        wait_for(moment)
        kill(process)

    statuses = stores.statuses(tmp_path)
    assert "RUNNING" in statuses
    out, err = processes.run("compare --format csv --metric test_accuracy --pool sampler")
    assert int(stores.rows(out)[0]["n"]) == statuses.count("FINISHED")
    assert "unfinished" in err

    processes.run(sweep)
    table = stores.rows(processes.run("compare --format csv")[0])
    assert table == stores.rows(processes.run("compare --format csv tracking.dir=undisturbed")[0])
    [files] = {frozenset(stores.artifacts(run)) for run in stores.runs(tmp_path / "undisturbed")}
    for run in stores.runs(tmp_path):
        assert run.info.status != "FINISHED" or stores.artifacts(run).keys() == files


def test_several_processes_share_an_empty_folder(processes, tmp_path):
    started = [processes.start(f"run seed={seed} log_figures=false") for seed in range(4)]
    for process in started:
        finish(process)
    runs = stores.runs(tmp_path)
    assert stores.statuses(tmp_path) == ["FINISHED"] * 4
    assert {run.info.experiment_id for run in runs} == {"1"}
    for run in runs:
        history = stores.client(tmp_path).get_metric_history(run.info.run_id, "pct_optimal")
        assert len(history) == len(stores.rows(stores.artifacts(run)["curves.csv"].read_text()))


def test_a_parallel_sweep_equals_a_serial_one(processes, tmp_path):
    sweep = f"run domain=position {stores.QUICK} -m seed=range(4)"
    out, _ = processes.run(f"{sweep} {PARALLEL}")
    assert out.count("xcs position-5") == 4
    processes.run(f"{sweep} tracking.dir=serial")
    parallel, serial = (
        {run.info.run_name: stores.scores(run) for run in stores.runs(folder)}
        for folder in (tmp_path, tmp_path / "serial")
    )
    assert parallel == serial


def test_workers_use_one_thread_each_and_a_failed_run_does_not_stop_them(processes, tmp_path):
    processes.environment.pop("OMP_NUM_THREADS")
    learners = "learner=tests.own_parts.Quitter,tests.own_parts.Telltale"
    _, err = processes.run(f"run -m {learners} seed=0,1 log_figures=false {PARALLEL}", status=1)
    assert "2 of 4 runs failed" in err
    assert {file.read_text() for file in tmp_path.glob("*.threads")} == {"1"}
