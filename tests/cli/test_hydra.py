"""What a Hydra user knows, works."""

import random
import re
from pathlib import Path

import hydra
import pytest
import yaml
from omegaconf import OmegaConf

from knowgen.cli.config import catalogue, overrides
from knowgen.cli.config.composing import Composer
from tests import stores
from tests.own_parts import Diary
from tests.stores import QUICK

POOL = [
    "n_train=50",
    "n_train=1e3",
    "seed=4",
    "label_noise=0",
    "tune=true",
    "domain.bits=11",
    "domain={n_irrelevant:2}",
    "sampler=srs",
    "learner.max_features=1",
    "learner.max_features=1.0",
    "learner.max_depth=${seed}",
    "learner.max_depth=null",
    "learner.criterion='entropy'",
    "learner.splitter='it\\'s #1, or ${seed}'",
    "learner={max_depth:3,ccp_alpha:1}",
    "++learner.class_weight={0:1,1:2.5}",
    "++learner.monotonic_cst=[1,0,[null,true]]",
    "+grid={min_samples_leaf:[1,2]}",
    "grid={max_depth:[3]}",
    "grid.max_depth=[1,null]",
    "tracking={experiment:other}",
    "tracking.experiment=${hydra:runtime.choices.learner}",
    "~learner.min_samples_leaf",
]


def by_hydra(lines):
    with hydra.initialize_config_dir(str(catalogue.CONF), version_base="1.3"):
        config = hydra.compose("config", list(lines), return_hydra_config=True)
    hydra.core.hydra_config.HydraConfig.instance().set_config(config)
    job = OmegaConf.masked_copy(config, [key for key in config if key != "hydra"])
    return yaml.safe_dump(OmegaConf.to_container(job, resolve=True))  # which tells 1 from 1.0


@pytest.mark.parametrize("seed", range(6))
def test_the_quick_composition_and_a_jobs_own_overrides_equal_hydras(seed):
    lines = ["learner=tree", *random.Random(seed).sample(POOL, 9)]
    config = Composer().one(overrides.parse(lines))
    assert yaml.safe_dump(config.values) == by_hydra(lines) == by_hydra(config.overrides)


def test_a_sweep_of_dicts_merges_each_into_the_defaults():
    typed = overrides.parse(["learner={beta:0.1},{nu:3}", "sampler=glob(s*)"])
    configs = Composer().sweep(typed, multirun=True)
    found = [(c.choices["sampler"], *map(c.values["learner"].get, ["beta", "nu"])) for c in configs]
    assert found == [("sis", 0.1, 5), ("sis", 0.2, 3), ("srs", 0.1, 5), ("srs", 0.2, 3)]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def test_one_feature_is_not_all_of_them_but_one_is_one(cli, knowgen_run):
    write("mine/learner/wide.yaml", "_target_: sklearn.tree.ExtraTreeClassifier\nmax_features: 1.0")
    knowgen_run("-cd mine learner=wide -m learner.max_features=1,1.0")
    assert [run.data.params["learner.max_features"] for run in stores.runs()] == ["1", "1.0"]
    for value, seed in [("1", 0), ("1.0", 1)]:
        knowgen_run(f"learner=sklearn.svm.SVC learner.C={value} seed={seed} n_train=50")
    table = stores.rows(cli("compare --format csv --metric test_accuracy").out)
    assert sorted(row["n"] for row in table) == ["1", "1", "2"]


@pytest.mark.parametrize("learner", ["tree", "sklearn.tree.ExtraTreeClassifier"])
def test_each_job_is_launched_with_its_own_overrides(cli, learner):
    folders = "hydra.sweep.dir=jobs 'hydra.sweep.subdir=${hydra.job.override_dirname}'"
    cli(f"run learner={learner} domain=position -m seed=7,8 hydra.output_subdir=.hydra {folders}")
    for seed in (7, 8):
        saved = Path(f"jobs/domain=position,learner={learner},seed={seed}/.hydra/config.yaml")
        config = yaml.safe_load(saved.read_text())
        assert (config["seed"], config["domain"]["_target_"]) == (seed, "knowgen.Position")
        assert "Tree" in config["learner"]["_target_"]
    assert stores.statuses() == ["FINISHED"] * 2


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        ("seed=3", ["run_start 3", "job_start 3", "job_end 3", "run_end 3"]),
        (
            "-m seed=3,4",
            ["multirun_start 3", "job_start 3", "job_end 3", "job_start 4", "job_end 4"],
        ),
    ],
)
def test_an_overlays_callbacks_folder_and_environment_reach_its_jobs(knowgen_run, line, heard):
    write(
        "mine/experiment/watched.yaml",
        "# @package _global_\n"
        "hydra:\n"
        "  callbacks: {diary: {_target_: tests.own_parts.Diary}}\n"
        "  job: {chdir: true, env_set: {TELLTALE: set}}\n",
    )
    Diary.lines.clear()
    knowgen_run(f"-cd mine experiment=watched learner=tests.own_parts.Telltale {line}")
    assert Diary.lines[: len(heard)] == heard
    traces = list(Path("mlruns/hydra").rglob("environment.txt"))
    assert [trace.read_text() for trace in traces] == ["set"] * len(stores.runs())


def test_a_key_of_ones_own_serves_interpolation_and_makes_no_group(knowgen_run):
    knowgen_run("learner=tree +rows=5e1 'n_train=${rows}' 'learner.max_depth=${n_train}'")
    knowgen_run("learner=tree n_train=50 learner.max_depth=50")
    first, second = stores.runs()
    assert first.data.params == second.data.params
    assert "no setting row" in knowgen_run("+row=50 'n_train=${rows}'", status=1).err


def test_a_jobs_number_can_be_its_seed(knowgen_run):
    knowgen_run("learner=tree -m n_train=10,20 'seed=${hydra:job.num}'")
    assert [run.data.params["data_seed"] for run in stores.runs()] == ["0", "1"]


def test_hydras_flags(cli, monkeypatch):
    monkeypatch.setattr("logging.root.handlers", [])
    monkeypatch.setattr("logging.root.level", 30)
    assert "learner/ucs" in cli("run learner=ucs --info defaults").out
    assert "hydra/launcher" in cli("run --hydra-help").out
    assert yaml.safe_load(cli("run learner=knn --cfg job --package learner").out)["p"] == 2
    assert cli("run --cfg job -p domain.bits").out == "6\n"
    write("mine/main.yaml", "defaults: [config, {override learner: tree}, _self_]\nn_train: 30")
    cli("run -cd mine --config-name main")
    params = stores.runs()[0].data.params
    assert (params["learner"], params["n_train"]) == ("tree", "30")
    write("mine/bare.yaml", "n_train: 30")
    assert "defaults: [config" in cli("run -cd mine -cn bare", status=1).err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("knowgen co", "compare"),
        ("knowgen run learner=x", "learner=xcs"),
        ("knowgen run learner=knn -m seed=0,1 learner.n_n", "learner.n_neighbors="),
    ],
)
def test_shell_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setattr("sys.argv", ["knowgen"])
    monkeypatch.setenv("COMP_LINE", typed)
    assert cli("-sc query=bash").out.split() == [offered]
    assert cli("-sc install=bash").out.rstrip().endswith("hydra_bash_completion knowgen")


SEARCH = f"run -m hydra/sweeper=optuna {QUICK} log_figures=false"


@pytest.mark.parametrize(
    ("objective", "direction", "pick"),
    [
        ("pct_optimal", "", max),
        ("n_rules", "", min),
        ("pct_optimal", "hydra.sweeper.direction=minimize", min),
    ],
)
def test_optuna_logs_every_trial_and_seeks_the_good_direction(cli, objective, direction, pick):
    space = "'learner.beta=interval(0.05,0.5)' sampler=srs,ris hydra.sweeper.sampler.seed=0"
    ended = cli(f"{SEARCH} objective={objective} {direction} {space} hydra.sweeper.n_trials=4")
    runs = stores.runs()
    assert len({run.data.params["learner.beta"] for run in runs}) == 4
    assert len({run.data.metrics[objective] for run in runs}) > 1
    best = pick(runs, key=lambda run: run.data.metrics[objective]).data
    value, settings = re.search(rf"Best: {objective} = (\S+) with (.*)", ended.out).groups()
    assert float(value) == best.metrics[objective]
    assert set(settings.split()) == {f"{k}={best.params[k]}" for k in ("learner.beta", "sampler")}
    assert "fresh seeds" in ended.err


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("learner.beta=0.1,0.2", "Add objective="),
        ("objective=pct_optimal seed=0,1", "luckiest seed"),
        ("objective=llil learner.beta=0.1,0.2", "Add hydra.sweeper.direction="),
        ("objective=pct_optimum learner.beta=0.1,0.2", "Did you mean pct_optimal?"),
    ],
)
def test_a_search_that_cannot_work_says_what_to_do(cli, line, told):
    assert told in cli(f"{SEARCH} {line}", status=1).err


def test_a_setting_without_effect_gets_a_notice(cli):
    line = f"run learner=ucs {QUICK} learner.beta=0.9 log_figures=false"
    assert "learner.beta has no effect" in cli(line).err
    assert "no effect" not in cli(f"{line} -m learner.fitness_sharing=true,false").err


def test_a_study_may_be_a_path(cli):
    write("my_study.yaml", "sweeps: ['learner=tree seed=0,1']")
    cli("study my_study.yaml hydra/launcher=basic")
    assert Path("reports/my_study/index.html").exists()
    assert len(stores.runs()) == 2
