"""Learners that hang or die, and commands that would make the same runs."""

from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests import stores
from tests.processes import finish, wait_for

pytestmark = pytest.mark.slow

HANGING = "tests.faults.hanging.Hanging"
STUDY = """
title: Faults
description: Learners with faults.
sweeps: ["learner={} seed=0,1 log_figures=false"]
report: [{{kind: scores, title: Scores}}]
"""


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("launch", ["", "-m hydra.job.chdir=false hydra.output_subdir=.hydra"])
def test_a_run_that_hangs_fails_with_its_cause_and_leaves_nothing(processes, tmp_path, launch):
    _, err = processes.run(f"run learner={HANGING} time_limit=3 {launch}", status=1)
    assert "FAILED: It timed out: time_limit=3 seconds." in err
    [run] = stores.runs(tmp_path)
    assert run.info.status == "FAILED"
    assert "It timed out" in run.data.tags["mlflow.note.content"]
    *children, folder = (tmp_path / "left.txt").read_text().split()
    wait_for(lambda: all(map(has_ended, children)), seconds=10)
    assert not Path(folder).exists()


def test_a_sweep_goes_on_and_its_limit_does_not_part_groups(processes, tmp_path):
    processes.run(f"run -m learner={HANGING},tree time_limit=10 log_figures=false", status=1)
    _, err = processes.run("run -m learner=tree seed=0,1 resume=true log_figures=false")
    assert "1 of 2 runs have finished already" in err
    out, _ = processes.run("compare --format csv --metric test_accuracy")
    assert [row["n"] for row in stores.rows(out)] == ["2"]


def test_a_study_outlives_learners_that_hang_or_die_and_its_report_says_so(processes, tmp_path):
    (tmp_path / "faults.yaml").write_text(STUDY.format(f"{HANGING},tests.own_parts.Fatal,tree"))
    processes.run("study faults.yaml time_limit=10 hydra.launcher.n_jobs=2", status=1)
    assert sorted(stores.statuses(tmp_path)) == ["FAILED"] * 4 + ["FINISHED"] * 2
    page = (tmp_path / "reports/faults/index.html").read_text()
    assert "2 timed out" in page
    assert "2 failed" in page


def test_a_second_command_waits_for_the_first_and_repeats_none_of_its_runs(processes, tmp_path):
    (tmp_path / "gated.yaml").write_text(STUDY.format("tests.own_parts.Gated"))
    first = processes.start("study gated.yaml hydra.launcher.n_jobs=1")
    wait_for((tmp_path / "gate.waiting").exists)
    second = processes.start("study gated.yaml hydra.launcher.n_jobs=1 --out second")
    assert "Another command is running" in second.stderr.readline()
    (tmp_path / "gate").touch()
    finish(first)
    assert "2 of 2 runs have finished already" in finish(second)[1]
    assert stores.statuses(tmp_path) == ["FINISHED"] * 2
