import shutil
import statistics
from pathlib import Path

import pytest
import yaml

import knowgen
from knowgen.cli.config import catalogue, overrides, planning
from knowgen.cli.config.composing import Composer
from tests import stores
from tests.stores import QUICK


def test_the_headline_command_logs_three_whole_runs_and_their_table(cli):
    ended = cli("run learner=xcs sampler=ris -m seed=0,1,2")

    runs = stores.runs()
    assert [run.data.params["seed"] for run in runs] == ["0", "1", "2"]
    assert stores.statuses() == ["FINISHED"] * 3
    run = runs[0]
    assert run.info.run_name == "seed=0 xcs ris multiplexer-6"
    typed = {"learner": "xcs", "learner.population_size": "500", "shuffle": "false"}
    assert typed.items() <= run.data.params.items()
    for tag in ("source", "config", "concept", "data"):
        assert len(run.data.tags[f"knowgen.{tag}_fingerprint"]) == 16
    assert run.data.tags["knowgen.format"] == "1"
    assert run.data.metrics["optimal_size"] == 16
    assert run.data.metrics["llil"] == 64
    files = stores.artifacts(run)
    expected = {"config.yaml", "boundary.png", "trajectory.png", "concept.txt", "rules.csv"}
    assert expected <= files.keys()

    history = stores.client().get_metric_history(run.info.run_id, "pct_optimal")
    table = stores.rows(files["curves.csv"].read_text())
    assert len(history) > 80
    assert sorted((point.step, point.value) for point in history) == [
        (int(row["step"]), pytest.approx(float(row["pct_optimal"]))) for row in table
    ]
    times = [run.data.metrics["trials_to_optimal"] for run in runs]
    assert f"{statistics.mean(times):,.0f} ± {statistics.stdev(times):,.0f}" in ended.out
    assert "knowgen ui" in ended.err
    assert sorted(path.name for path in Path().iterdir()) == ["mlflow.db", "mlruns"]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("learner=xsc", ["no learner 'xsc'", "tree", "xcs"]),
        ("learner.populaton_size=9", ["Did you mean population_size?"]),
        ("n_trian=9", ["Did you mean n_train?"]),
        ("'learner={betta:0.1}'", ["Did you mean beta?"]),
        ("-m 'learner.beta=glob(*)'", ["glob takes a group"]),
        ("+colour=red", ["no setting colour"]),
        ("domain.bits=7", ["7", "11", "20"]),
        ("n_train=0", ["n_train"]),
        ("'learner.n_trials=${n_train}'", ["Add n_train=1000"]),
        ("resume=maybe", ["true or false"]),
        ("n_train=1e12", ["n_train", "TB"]),
        ("-m n_train=10,0", ["n_train"]),
        ("-m learner=xcs,tree learner.population_size=9", ["learner=tree has no setting"]),
        ("experiment=mux20 learner=tree", ["learner=tree has no setting", "experiment=mux20"]),
        ("seed=0,1", ["Add -m"]),
        ("-m seed=interval(0,1)", ["cannot be swept"]),
        ("seed=7 data_seed=1 learner_seed=2", ["seed has no effect"]),
        ("learner=tree grid.max_depth=[1,2]", ["only with tune=true"]),
        ("learner=tree tune=true learner.max_depth=2", ["grid.max_depth"]),
        ("learner=tree learner.max_depth=-1", ["max_depth"]),
        ("learner.random_state=1", ["learner_seed"]),
        ("domain=gaussians sampler=sis", ["SIS", "ris"]),
        ("domain=rules", ["domain.path"]),
        ("domain=rules domain.path=absent.txt", ["absent.txt"]),
        ("domain=rules domain.rules=[01#:a]", ["quotes"]),
        ("learner=mlp 'learner.hidden_layer_sizes=(9,9)'", ["=[9,9]"]),
        ("~tune", ["Give it a value"]),
        ("learner=absent.Learner", ["Cannot import absent.Learner"]),
        ("learner=collections.Counter", ["not a learner"]),
        ("xcs", ["key=value"]),
        ("tracking.uri=results", ["tracking.dir"]),
        ("hydra/launcher=cloud", ["joblib"]),
        ("--config-dir absent", ["not a folder"]),
    ],
)
def test_a_mistake_gets_one_message_before_any_run(cli, line, told):
    ended = cli(f"run {line}", status=1)
    assert ended.err.count("error:") == 1
    for fragment in told:
        assert fragment in ended.err
    assert ended.out == ""
    assert stores.runs() == []


def test_values_are_read_as_users_mean_them(knowgen_run):
    knowgen_run("learner=tree learner.max_depth=None n_train=1e2 label_noise=0 +experiment=none")
    knowgen_run("learner=tree learner.max_depth=null n_train=100")
    first, second = stores.runs()
    assert first.data.params == second.data.params
    assert (first.data.params["n_train"], first.data.params["learner.max_depth"]) == ("100", "None")


def planned(line):
    return planning.plan(Composer().sweep(overrides.parse(line.split()), multirun=True))


@pytest.mark.parametrize(
    ("line", "key", "logged"),
    [
        ("label_noise=range(0.1,0.4,0.1)", "label_noise", ["0.1", "0.2", "0.3"]),
        ("seed=0,1,1.0", "data_seed", ["0", "1"]),
        ("data_seed=null seed=0,1", "data_seed", ["0", "1"]),
        ("shuffle=0,false", "shuffle", ["false"]),
        ("learner=sklearn.svm.SVC", "learner.C", ["1.0"]),
        ("tune=true grid.n_neighbors=1,5,1e2", "grid.n_neighbors", ["[1, 5, 100]"]),
        (
            "domain=rules domain.rules=['11:a'] domain.default_class=1.10,négatif",
            "domain.default_class",
            ["1.10", "négatif"],
        ),
    ],
)
def test_params_hold_the_values_that_are_used(line, key, logged):
    assert [job.params[key] for job in planned(f"learner=knn {line}")] == logged


def test_flags_may_come_before_words(cli):
    shown = yaml.safe_load(cli("run learner=tree --cfg job --resolve seed=3").out)
    assert (shown["data_seed"], shown["learner"]["criterion"]) == (3, "gini")


def test_a_failed_run_is_marked_and_the_others_go_on(cli, knowgen_run):
    ended = knowgen_run("learner=tests.own_parts.Fragile -m learner.breaks=true,false seed=0,1", 1)
    assert stores.statuses() == ["FAILED", "FAILED", "FINISHED", "FINISHED"]
    assert "the gears jammed" in stores.runs()[0].data.tags["knowgen.error"]
    assert "2 of 4 runs failed" in ended.err
    assert "2 failed" in cli("compare").err


def test_a_learner_that_exits_fails_its_runs_and_the_command(cli):
    ended = cli("run learner=tests.own_parts.Quitter -m seed=0,1", status=1)
    assert stores.statuses() == ["FAILED"] * 2
    assert "sys.exit(0)" in ended.err


def test_a_sweep_says_which_jobs_it_leaves_out(caplog):
    assert len(planned("learner=tree seed=0,1,1.0")) == 2
    assert "Left out 1 of the 3 runs" in caplog.text


def test_runs_with_other_settings_have_other_names_within_the_26_letters_shown():
    line = "learner=tree learner.criterion=entropy learner.splitter=random learner.max_depth="
    assert planned(f"{line}1")[0].name != planned(f"{line}2")[0].name
    assert len({job.name[:26] for job in planned(f"{line}1,2 seed=0,1")}) == 4


def test_resume_skips_only_what_finished_with_the_same_identity_and_source(knowgen_run):
    knowgen_run(f"{QUICK} -m seed=0,1")
    stale = stores.runs()[1].info.run_id
    stores.client().set_tag(stale, "knowgen.source_fingerprint", "older")
    ended = knowgen_run(f"{QUICK} -m data_seed=0,1,2 'learner_seed=${{data_seed}}' resume=true")
    assert [run.data.params["data_seed"] for run in stores.runs()] == ["0", "1", "1", "2"]
    assert "1 of 3 runs have finished" in ended.err


def test_a_changed_rule_file_is_another_run_and_a_renamed_one_is_not(knowgen_run):
    for name, rules in [("a.txt", "0#:0\n1#:1"), ("b.txt", "0#:0\n1#:1"), ("b.txt", "#0:0\n#1:1")]:
        Path(name).write_text(rules)
        knowgen_run(f"learner=tree domain=rules domain.path={name} resume=true")
    assert [run.data.params["domain.path"] for run in stores.runs()] == ["a.txt", "b.txt"]


def test_tuned_values_are_logged_in_place_of_those_they_replace(knowgen_run):
    ended = knowgen_run("domain=gaussians learner=tree tune=true n_train=100 n_test=50")
    assert str(stores.artifacts(stores.runs()[0])["validation.csv"].parent) in ended.err
    params = stores.runs()[0].data.params
    assert params["tuned.max_depth"] in ("1", "2", "4", "8", "None")
    assert "learner.max_depth" not in params


def test_an_overlay_may_sweep_and_then_seed_is_refused(knowgen_run):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/pair.yaml").write_text(
        "# @package _global_\n"
        "defaults: [{override /learner: tree}]\n"
        "hydra: {mode: MULTIRUN, sweeper: {params: {data_seed: '4,5'}}}\n"
    )
    assert "seed has no effect" in knowgen_run("-cd mine experiment=pair seed=7", 1).err
    Path("mine/experiment/mux20.yaml").touch()
    assert (
        "mux20.yaml has the name of a built-in" in knowgen_run("-cd mine experiment=mux20", 1).err
    )
    knowgen_run("-cd mine experiment=pair")
    assert [run.data.params["data_seed"] for run in stores.runs()] == ["4", "5"]


def test_chdir_moves_the_job_but_not_the_store_or_its_files(knowgen_run):
    Path("concept.txt").write_text("0#:0\n1#:1")
    line = "domain=rules domain.path=concept.txt learner=tests.own_parts.Telltale"
    knowgen_run(f"{line} hydra.job.chdir=true")
    assert stores.statuses() == ["FINISHED"]
    [trace] = Path().rglob("*.threads")
    assert trace.parts[:2] == ("mlruns", "hydra")
    assert len(list(Path().rglob("mlflow.db"))) == 1


@pytest.mark.parametrize("learner", sorted(catalogue.files("learner").keys() - {"command"}))
@pytest.mark.parametrize("domain", ["position", "gaussians"])
def test_every_learner_runs_on_bits_and_on_real_values(cli, domain, learner):
    if learner in ("weka", "jrip", "part", "j48") and not shutil.which("weka"):
        pytest.skip("needs Debian's weka")
    brief = {"xcs": QUICK, "ucs": QUICK, "mlp": "learner.max_iter=5"}.get(learner, "")
    line = f"run domain={domain} learner={learner} n_train=100 n_test=50 {brief}"
    if domain == "position" and learner in ("ripper", "rule_list"):
        assert "two classes only" in cli(line, status=1).err
        assert not stores.runs()
        return
    cli(line)
    [run] = stores.runs()
    assert 0 < run.data.metrics["test_accuracy"] <= 1
    assert stores.artifacts(run)["boundary.png"].read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("overlay", catalogue.files("experiment"))
def test_every_overlay_runs_when_shrunk(cli, overlay):
    cli(f"run experiment={overlay} {QUICK} n_train=300 log_figures=false")
    [run] = stores.runs()
    n_trials = 300 * run.data.metrics.get("n_phases", 1)
    assert (run.data.params["experiment"], run.data.metrics["n_trials"]) == (overlay, n_trials)


def test_a_single_run_names_the_rules_that_it_missed(knowgen_run):
    out = knowgen_run("domain=position learner=tree learner.max_depth=1").out
    first, heading, *missed, split = out.splitlines()
    assert "%[R]  16.7" in first
    assert (heading, len(missed)) == ("Not recovered (the first 3 of 5):", 3)
    assert "the training rows support 5 and lack evidence for 0" in split
    assert split in stores.runs()[0].data.tags["mlflow.note.content"]
    assert "Not recovered" not in knowgen_run("-m learner=tree n_train=5,6").out


def test_a_null_domain_seed_gives_one_group_with_a_concept_for_each_data_seed(cli):
    family = "domain=random_rules domain.seed=null"
    line = f"run {family} learner=tree n_train=40 log_figures=false resume=true -m"
    cli(f"{line} seed=0,1")
    assert "2 of 3 runs have finished" in cli(f"{line} seed=0,1,2").err
    concepts = [run.data.tags["knowgen.concept_fingerprint"] for run in stores.runs()]
    assert concepts == [knowgen.RandomRules(seed=seed).fingerprint for seed in range(3)]
    assert "metrics are as in" in cli(f"repeat {stores.runs()[1].info.run_id}").err
    [row] = stores.rows(cli("compare --format csv --metric test_accuracy").out)
    assert row["n"] == "3"
    for command in ("optimal", "generate"):
        fixed = cli(f"{command} domain=random_rules domain.seed=2 seed=2").out
        assert cli(f"{command} {family} seed=2").out == fixed


def test_a_file_is_shuffled_and_a_samplers_rows_are_not_and_the_params_say_so(home):
    Path("rows.csv").write_text("a,class\n" + "".join(f"{i % 7},{i % 2}\n" for i in range(40)))
    lines = ["", "domain=data domain.path=rows.csv", "domain=data domain.path=rows.csv shuffle=0"]
    logged = [planned(f"learner=tree {line}")[0].params for line in lines]
    assert [(each["shuffle"], each["n_train"]) for each in logged] == [
        ("false", "1000"),
        ("true", "30"),
        ("false", "30"),
    ]


def test_a_sweep_gives_only_a_few_notices_of_one_kind(cli):
    line = "run -m domain=decoder domain.bits=6 learner=tree 'n_train=range(1,9)' log_figures=false"
    err = cli(line).err
    assert err.count("Training never showed") == 5
    assert err.count("Further notices of this kind") == 1
