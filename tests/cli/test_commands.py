import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import knowgen
from knowgen.cli.config import catalogue
from tests import stores
from tests.stores import QUICK


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_lists_the_groups_without_a_slow_import():
    out = modules_after("from knowgen.cli import main; main(['run', '--help'])")
    for group in catalogue.GROUPS:
        assert all(name in out for name in catalogue.files(group))
    assert not {"numpy", "hydra", "mlflow"} & set(out.split())


def test_a_whole_run_needs_neither_hydra_nor_mlflow():
    out = modules_after(
        "import knowgen as k; from knowgen.run import run; "
        "run(k.Multiplexer(), k.RIS(), k.XCSClassifier(n_trials=100))"
    )
    assert not {"hydra", "omegaconf", "mlflow"} & set(out.split())


def test_an_unknown_command_lists_the_commands(cli):
    assert "Choose from: run, compare" in cli("train", status=2).err


def test_compare_gives_the_mean_and_std_of_the_selected_runs(cli):
    small = "domain=position n_train=20 log_figures=false"
    cli(f"run learner=tree {small} -m sampler=srs,ris,rrs seed=0,1,2")
    table = stores.rows(cli("compare sampler=srs,ris --format csv --metric test_accuracy").out)
    assert list(table[0])[:5] == ["sampler", "metric", "mean", "std", "n"]
    assert {row["sampler"] for row in table} == {"srs", "ris"}
    for row in table:
        runs = [run for run in stores.runs() if run.data.params["sampler"] == row["sampler"]]
        values = [run.data.metrics["test_accuracy"] for run in runs]
        assert float(row["mean"]) == pytest.approx(statistics.mean(values))
        assert float(row["std"]) == pytest.approx(statistics.stdev(values))
        assert row["n"] == "3"

    frame = knowgen.compare({"sampler": ["srs", "ris"]}, metrics=["test_accuracy"]).summary()
    assert list(frame["mean"]) == pytest.approx([float(row["mean"]) for row in table])
    cli("compare --pool sampler --out report")
    assert "<html" in Path("report/index.html").read_text()


def test_compare_keeps_experiments_apart_unless_one_is_named(cli, knowgen_run):
    for experiment in ("first", "second"):
        knowgen_run(f"learner=tree tracking.experiment={experiment}")
    line = "compare --format csv --metric test_accuracy"
    assert [row["n"] for row in stores.rows(cli(line).out)] == ["1", "1"]
    assert len(stores.rows(cli(f"{line} tracking.experiment=second").out)) == 1
    assert "first, second" in cli(f"{line} tracking.experiment=third", status=1).err


def test_compare_makes_no_store_where_there_is_none(cli):
    assert "no runs yet" in cli("compare tracking.dir=elsewhere", status=1).err
    assert not Path("elsewhere").exists()


def test_generate_writes_the_rows_that_run_trains_on(cli):
    from knowgen.run import Settings, run

    cli("generate domain=position sampler=rrs n_train=40 seed=3 label_noise=0.2 'out=my set.csv'")
    settings = Settings(n_train=40, seed=3, label_noise=0.2)
    used = run(knowgen.Position(), knowgen.RRS(), knowgen.XCSClassifier(n_trials=1), settings).train
    written = stores.rows(Path("my set.csv").read_text())
    assert [[int(row[f"x{i}"]) for i in range(5)] for row in written] == np.asarray(used.X).tolist()
    assert [int(row["class"]) for row in written] == used.y.tolist()


def test_optimal_prints_a_file_that_scores_100(cli):
    printed = cli("optimal domain=position").out
    assert len(stores.rows(printed)) == 26
    cli("optimal domain=position out=optimal.csv")
    assert Path("optimal.csv").read_text() == printed
    cli("score domain=position rules=optimal.csv out=score.json")
    score = json.loads(Path("score.json").read_text())
    assert (score["pct_optimal"], score["exact_accuracy"], score["missing"]) == (100, 1, [])
    assert "not made of rules" in cli("optimal domain=gaussians", status=1).err


def test_a_runs_rules_score_as_the_run_did(cli, knowgen_run):
    knowgen_run(f"{QUICK}")
    [run] = stores.runs()
    cli(f"score rules={stores.artifacts(run)['rules.csv']} n_test=50 out=score.json")
    score = json.loads(Path("score.json").read_text())
    for metric in ("pct_optimal", "pct_optimal_strict", "test_accuracy", "exact_accuracy"):
        assert score[metric] == run.data.metrics[metric]


def test_out_never_overwrites_an_input(cli):
    Path("concept.csv").write_text("0#:0\n1#:1\n")
    cli("optimal domain=rules domain.path=concept.csv out=./concept.csv", status=1)
    cli("score rules=concept.csv out=concept.csv", status=1)
    assert Path("concept.csv").read_text() == "0#:0\n1#:1\n"


def test_repeat_gives_the_same_run_after_its_rule_file_is_gone(cli, knowgen_run):
    Path("concept.pla").write_text(".i 3\n.o 2\n11- 01\n0-1 01\n.e\n")
    knowgen_run(
        f"domain=rules domain.path=concept.pla domain.output=1 label_noise=0.1 seed=4 {QUICK}"
    )
    Path("concept.pla").unlink()
    ended = cli(f"repeat {stores.runs()[0].info.run_id[:8]}")
    original, again = stores.runs()
    assert stores.scores(again) == stores.scores(original)
    assert again.data.params | {"tracking.dir": "."} == original.data.params
    assert again.data.tags.pop("mlflow.runColor") != original.data.tags.pop("mlflow.runColor")
    assert again.data.tags == original.data.tags
    assert "metrics are as in" in ended.err
    cli(f"repeat tracking.dir=. {again.info.run_id}")


def test_repeat_says_what_differs_or_is_missing(cli, knowgen_run):
    knowgen_run("learner=tree")
    [run] = stores.runs()
    stores.client().log_metric(run.info.run_id, "test_accuracy", 0.25, step=10**6)
    assert "test_accuracy: 0.25 then, 1 now" in cli(f"repeat {run.info.run_id}", status=1).err
    stores.artifacts(run)["config.yaml"].unlink()
    assert "lost its artifact config.yaml" in cli(f"repeat {run.info.run_id}", status=1).err
    assert "No runs" in cli("repeat zzz", status=1).err


@pytest.fixture
def own_study(home):
    Path("mine/study").mkdir(parents=True)
    Path("mine/study/pair.yaml").write_text(
        "title: A <pair>\n"
        "sweeps: ['learner=tree learner.max_depth=1,2 data_seed=0,1', 'learner=knn data_seed=0']\n"
    )
    return "study pair --config-dir mine hydra/launcher=basic log_figures=false"


def test_a_study_runs_its_sweeps_once_and_reports_on_them_alone(cli, own_study):
    cli("run learner=logistic_regression tracking.experiment=pair")
    cli(own_study)
    assert len(stores.runs()) == 6
    page = Path("reports/pair/index.html").read_text()
    assert "A &lt;pair&gt;" in page
    assert "logistic" not in page
    shutil.rmtree("reports")
    assert "5 of 5 runs have finished" in cli(own_study).err
    assert len(stores.runs()) == 6
    assert Path("reports/pair/index.html").exists()


def test_a_studys_words_apply_where_they_exist(cli, own_study):
    cli(f"{own_study} learner.n_neighbors=3 data_seed=0")
    chosen = [run.data.params.get("learner.n_neighbors") for run in stores.runs()]
    assert chosen == [None, None, "3"]
    assert "1 of 1 runs" in cli(f"{own_study} learner=knn learner.n_neighbors=3").err
    assert "No run of this study" in cli(f"{own_study} learner.n_trials=9", status=1).err
    assert "knn, tree" in cli(f"{own_study} learner=xcs", status=1).err
    assert "course" in cli("study absent", status=1).err


def test_score_reads_an_ordered_list_and_gives_its_recovery(cli):
    Path("list.txt").write_text("11#:1\n###:0\n")
    concept = """domain=rules 'domain.rules=["11#:1"]' domain.default_class=0"""
    cli(f"score {concept} rules=list.txt ordered=true out=score.json")
    score = json.loads(Path("score.json").read_text())
    assert (score["pct_recovered"], score["exact_accuracy"], score["unrecovered"]) == (100, 1, [])


def test_redirected_output_keeps_its_names_in_an_ascii_locale(tmp_path):
    (tmp_path / "accent.txt").write_text("1:café\n0:thé\n", encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "knowgen", "optimal", "domain=rules", "domain.path=accent.txt"]
    out = subprocess.check_output(command, cwd=tmp_path, env=os.environ | ascii_only)
    assert "1,café,1000" in out.decode()
