"""The record overlays as whole commands, beside the unguided `mux135`. It takes half an hour.

Give it overlays to run only those, each with any overrides: "carry12 label_noise=0.05".
"""

import os
import subprocess
import sys
import tempfile

from mlflow import MlflowClient

ENVIRONMENT = os.environ | {"MLFLOW_TRACKING_URI": ""}

STOP = "stop_at_optimal=true"
BASELINE = f"mux135 seed=0 {STOP}"
RECORDS = [
    f"mux135_guided {STOP}",
    "majority11",
    "carry12",
    f"mux264 {STOP}",
    "majority13",
    f"mux521 {STOP}",
]
METRICS = ["n_trials", "pct_best_action", "pct_rules_optimal", "test_accuracy", "fit_cpu_seconds"]


def knowgen_run(overrides):
    """The CPU seconds and peak megabytes of the command, and its run's metrics."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "knowgen", "run", *overrides.split()]
        process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"knowgen run {overrides} failed.")
        store = MlflowClient(f"sqlite:///{folder}/mlflow.db")
        [run] = store.search_runs([store.get_experiment_by_name("knowgen").experiment_id])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, run.data.metrics


def main():
    for learner in ("xcs", "ucs"):  # so that no command below has to compile
        knowgen_run(f"learner={learner} learner.n_trials=10 learner.compaction=true")
    baseline = None
    for line in sys.argv[1:] or [BASELINE, *RECORDS]:
        for seed in [""] if "seed=" in line else ["seed=0", "seed=1", "seed=2"]:
            seconds, megabytes, metrics = knowgen_run(f"experiment={line} {seed}")
            baseline = seconds if line == BASELINE else baseline
            ratio = f" (mux135 takes {baseline / seconds:.1f} times that)" if baseline else ""
            print(f"{line} {seed}: {seconds:.1f} CPU s{ratio}, {megabytes:,.0f} MB")
            print("   ", *(f"{name}={metrics[name]:,.7g}" for name in METRICS), flush=True)


if __name__ == "__main__":
    main()
