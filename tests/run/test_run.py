import csv
import io
import pickle
import time
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from numba.core.compiler_lock import global_compiler_lock
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from knowgen import KnowgenError, PerceptronClassifier, UCSClassifier, XCSClassifier
from knowgen.domains.continuous import Checkerboard
from knowgen.domains.families import Multiplexer, Position
from knowgen.domains.files import from_rules
from knowgen.domains.gaussians import Gaussians
from knowgen.run import Settings, run, training_set
from knowgen.run.checkpoints import schedule
from knowgen.sampling.samplers import RIS, SIS

MUX = Multiplexer(6)
# Class 1 has two minimum covers of three rules each, and no essential rule.
CYCLIC = from_rules(rules=["00#:1", "#10:1", "1#1:1"], default_class=0)


def xcs(**params):
    return XCSClassifier(**{"n_trials": 8000, **params})


def rows(result, name):
    return list(csv.DictReader(io.StringIO(result.tables[name])))


def inputs(X):
    return ["".join(map(str, row)) for row in np.asarray(X)]


def matches(condition, bits):
    return all(symbol in ("#", bit) for symbol, bit in zip(condition, bits, strict=True))


def without_time(metrics):
    return {name: value for name, value in metrics.items() if "seconds" not in name}


@pytest.fixture(scope="module")
def solved():
    return run(MUX, RIS(), xcs())


def test_xcs_recovers_the_multiplexer(solved):
    expected = {
        "pct_optimal": 100,
        "pct_optimal_strict": 100,
        "pct_best_action": 100,
        "optimal_size": 16,
        "optimal_unique": 1,
        "exact_accuracy": 1,
        "bayes_accuracy": 1,
        "majority_accuracy": 0.5,
        "llil": 64,
        "inputs_covered": 64,
        "niches_covered": 8,
        "n_trials": 8000,
    }
    assert expected.items() <= solved.metrics.items()
    assert "unseen_accuracy" not in solved.metrics
    assert all(type(value) is float for value in solved.metrics.values())


def test_curves_end_at_the_final_metrics_and_fill_their_table(solved):
    assert {"pct_optimal", "pct_recovered", "system_error", "mean_specificity"} < set(solved.curves)
    table = rows(solved, "curves.csv")
    for name, points in solved.curves.items():
        assert len(points) == 100
        assert points[-1] == (8000, solved.metrics[name])
        assert points == [(int(row["step"]), float(row[name])) for row in table]
    first = next(step for step, value in solved.curves["pct_optimal"] if value == 100)
    assert solved.metrics["trials_to_optimal"] == first


@pytest.mark.parametrize("kind", [XCSClassifier, UCSClassifier])
@pytest.mark.parametrize("domain", [MUX, Position(5, n_irrelevant=64), Checkerboard()], ids=str)
def test_each_point_is_the_score_of_a_run_that_ends_there(kind, domain):
    params = {"p_dont_care": 0.99} if domain.n_features > 64 else {}
    settings = Settings(n_checkpoints=4)
    curves = run(domain, RIS(), kind(n_trials=4000, **params), settings).curves
    shorter = run(domain, RIS(), kind(n_trials=1000, **params), settings)
    for name, points in curves.items():
        assert points[1] == (1000, shorter.metrics[name])


def test_rules_are_marked_as_brute_force_marks_them(solved):
    space = MUX.enumerate(64)
    niches = {name.partition(":")[0] for name in MUX.niche_names}
    table = rows(solved, "rules.csv")
    for row in table:
        labelled = zip(inputs(space.X), space.y, strict=True)
        classes = {y for x, y in labelled if matches(row["condition"], x)}
        accurate = "optimal" if row["condition"] in niches else "overspecific"
        assert row["status"] == ("overgeneral" if len(classes) == 2 else accurate)
    assert len({row["status"] for row in table}) == 3


def test_rule_history_agrees_with_the_curve_and_the_rows_presented():
    result = run(Position(5), RIS(), xcs(n_trials=600))
    history = rows(result, "rule_history.csv")
    assert len(history) == 26
    held = sum(int(row["held_at_end"]) for row in history)
    assert 0 < 100 * held / 26 == result.metrics["pct_optimal"] < 100
    presented = inputs(result.train.X[:600])
    for row in history:
        share = np.mean([matches(row["condition"], x) for x in presented])
        assert float(row["train_share"]) == pytest.approx(share)


@pytest.mark.parametrize(("n_steps", "count"), [(50_000, 100), (100, 100), (7, 100), (9, 1)])
def test_checkpoints_rise_to_the_end_and_are_denser_early(n_steps, count):
    steps = schedule(n_steps, count)
    assert len(steps) == min(count, n_steps)
    assert steps[-1] == n_steps
    assert np.diff(steps, prepend=0).min() >= 1
    assert steps[(len(steps) - 1) // 2] <= n_steps / 2 + 1 or count == 1


def test_the_seed_streams_are_the_documented_ones():
    def stream(*key):
        return np.random.SeedSequence(5, spawn_key=key)

    domain = Gaussians()
    result = run(domain, RIS(), DecisionTreeClassifier(), Settings(data_seed=5, learner_seed=9))
    train = RIS().sample(domain, 1000, np.random.default_rng(stream(0)))
    np.testing.assert_array_equal(result.train.X, train.X)
    test = domain.sample(2000, np.random.default_rng(stream(1)))
    np.testing.assert_array_equal(result.test.X, test.X)
    assert result.model.random_state == stream(2, 9).generate_state(1)[0]


def test_every_pair_of_seeds_is_a_fresh_replicate_under_sis_too():
    pairs = [(0, 0), (0, 1), (1, 0)]
    settings = [Settings(data_seed=data, learner_seed=learner) for data, learner in pairs]
    results = [run(MUX, SIS(), xcs(n_trials=300), each) for each in settings]
    assert len({result.data_fingerprint for result in results}) == 1
    assert len({result.tables["rules.csv"] for result in results}) == 3


def test_a_run_repeats_whatever_its_checkpoints_and_leaves_its_arguments_alone(solved):
    learner = xcs()
    before = pickle.dumps((learner, np.random.get_state()))  # noqa: NPY002
    assert without_time(run(MUX, RIS(), learner).metrics) == without_time(solved.metrics)
    sparse = run(MUX, RIS(), learner, Settings(n_checkpoints=3))
    assert sparse.tables["rules.csv"] == solved.tables["rules.csv"]
    assert pickle.dumps((learner, np.random.get_state())) == before  # noqa: NPY002


def test_the_data_is_the_same_for_every_learner_and_for_training_set(solved):
    tree = run(MUX, RIS(), DecisionTreeClassifier())
    assert tree.data_fingerprint == solved.data_fingerprint
    assert inputs(training_set(MUX, RIS()).X) == inputs(solved.train.X)
    other = run(MUX, RIS(), DecisionTreeClassifier(), Settings(label_noise=0.1))
    assert other.data_fingerprint != solved.data_fingerprint


def test_the_observer_hears_each_point_once_while_the_clock_is_stopped(monkeypatch):
    heard = []
    monkeypatch.setattr(
        "knowgen.run.stopwatch.perf_counter", lambda: time.time() + 1e6 * len(heard)
    )
    result = run(MUX, RIS(), xcs(), Settings(n_checkpoints=5), lambda *told: heard.append(told))
    assert {n_steps for _, n_steps, _ in heard} == {8000}
    for name, points in result.curves.items():
        assert [(step, metrics[name]) for step, _, metrics in heard] == points
    assert 0 < result.metrics["fit_seconds"] < 1e6


def test_compilation_is_not_training_time(monkeypatch):
    clock = [0.0]
    for timer in ("perf_counter", "process_time"):
        monkeypatch.setattr(f"knowgen.run.stopwatch.{timer}", lambda: clock[0])

    class Compiling(KNeighborsClassifier):
        def fit(self, X, y):
            with global_compiler_lock:
                clock[0] += 100
            clock[0] += 2
            return super().fit(X, y)

    metrics = run(MUX, RIS(), Compiling()).metrics
    assert metrics["fit_seconds"] == metrics["fit_cpu_seconds"] == 2


def test_coverage_counts_only_the_rows_presented(caplog):
    metrics = run(MUX, SIS(), xcs(n_trials=20)).metrics
    assert (metrics["inputs_covered"], metrics["niches_covered"]) == (20, 3)
    assert "5 of the 8 niches" in caplog.text
    assert "11###1:1" in caplog.text
    assert "000###" not in caplog.text


@pytest.mark.parametrize("learner", [xcs(), UCSClassifier(n_trials=20_000)])
def test_stopping_at_optimal_ends_where_a_full_run_first_gets_there(learner):
    full = run(MUX, RIS(), learner).metrics
    stopped = run(MUX, RIS(), learner, Settings(stop_at_optimal=True))
    milestone = "trials_to_optimal" if "pct_optimal" in full else "trials_to_best_action"
    assert stopped.metrics["n_trials"] == stopped.metrics[milestone] == full[milestone]
    assert stopped.model.n_trials_ == full[milestone] < learner.n_trials


def test_final_metrics_are_those_of_the_compacted_model(solved):
    compacted = run(MUX, RIS(), xcs(compaction=True))
    assert compacted.metrics["n_rules"] == len(compacted.model.get_rules())
    assert compacted.metrics["n_rules"] < solved.metrics["n_rules"]
    assert compacted.curves["n_rules"][:-1] == solved.curves["n_rules"][:-1]
    assert compacted.curves["n_rules"][-1][1] == compacted.metrics["n_rules"]


def test_with_several_covers_the_curve_is_made_at_the_end():
    heard = []
    result = run(CYCLIC, RIS(), xcs(), observer=lambda *told: heard.append(told[2]))
    assert (result.metrics["optimal_unique"], result.metrics["optimal_size"]) == (0, 10)
    assert result.metrics["pct_optimal"] == 100
    assert len(result.curves["pct_optimal"]) == 100
    assert "trials_to_optimal" in result.metrics
    assert not any("pct_optimal" in metrics for metrics in heard[:-1])
    assert {row["condition"] for row in rows(result, "rule_history.csv")} == {"011", "100"}


def test_without_a_known_optimum_a_run_goes_on():
    domain = Multiplexer(6)
    domain.concept.optimal = None
    result = run(domain, RIS(), xcs())
    assert set(result.curves) == {"n_rules", "test_accuracy", "system_error", "mean_specificity"}
    assert {row["status"] for row in rows(result, "rules.csv")} == {"accurate", "overgeneral"}


@pytest.mark.parametrize(
    ("domain", "learner", "present", "absent"),
    [
        (MUX, UCSClassifier(n_trials=500), "pct_best_action n_trials", "pct_optimal"),
        (MUX, DecisionTreeClassifier(), "pct_best_action n_rules", "pct_optimal n_trials"),
        (MUX, KNeighborsClassifier(), "exact_accuracy", "n_rules optimal_size"),
        (MUX, xcs(n_trials=10), "pct_optimal", "trials_to_optimal mean_best_overlap"),
        (MUX, xcs(conditions="interval"), "pct_optimal", "mean_best_overlap"),
        (Multiplexer(70), xcs(n_trials=50), "unseen_accuracy llil", "exact_accuracy"),
        (Gaussians(), xcs(n_trials=50), "n_rules niches_covered", "pct_optimal llil"),
        (Checkerboard(), xcs(n_trials=50), "pct_optimal mean_best_overlap", "exact_accuracy"),
    ],
)
def test_a_metric_that_does_not_apply_is_absent(domain, learner, present, absent):
    metrics = run(domain, RIS(), learner, Settings(n_checkpoints=3)).metrics
    assert set(present.split()) <= set(metrics)
    assert not set(absent.split()) & set(metrics)


def test_a_tree_holds_all_of_position():
    result = run(Position(5), RIS(), DecisionTreeClassifier())
    assert result.curves == {}
    assert "trials_to_best_action" not in result.metrics
    assert (result.metrics["pct_best_action"], result.metrics["n_rules"]) == (100, 6)


def test_the_perceptron_has_a_point_for_each_epoch():
    result = run(Gaussians(), RIS(), PerceptronClassifier(n_epochs=3))
    assert set(result.curves) == {"train_loss", "train_accuracy", "test_accuracy"}
    assert [step for step, _ in result.curves["train_loss"]] == [1000, 2000, 3000]
    assert result.metrics["train_accuracy"] == result.model.score(result.train.X, result.train.y)


def test_noise_and_imbalance_change_the_training_set_alone(solved):
    result = run(MUX, RIS(), xcs(), Settings(n_train=9000, imbalance=8))
    assert result.metrics["realised_imbalance"] == pytest.approx(8, rel=0.1)
    noisy = run(MUX, RIS(), DecisionTreeClassifier(), Settings(label_noise=0.2, shuffle=True))
    assert noisy.metrics["train_accuracy"] == pytest.approx(0.8, abs=0.04)
    for each in (result, noisy):
        np.testing.assert_array_equal(each.test.y, solved.test.y)


def test_probabilities_have_a_column_for_a_class_never_trained_on():
    result = run(Position(5), RIS(), KNeighborsClassifier(1), Settings(n_train=6))
    assert len(result.model.classes_) < 6
    probabilities = result.predict_proba(result.test.X)
    assert probabilities.shape == (2000, 6)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), result.predict(result.test.X))


def test_class_names_stay_text_in_a_spreadsheet():
    domain = from_rules(rules=["0#:=cmd", "1#:ok"])
    result = run(domain, RIS(), xcs(n_trials=200))
    for table in ("rules.csv", "rule_history.csv"):
        assert {row["action"] for row in rows(result, table)} == {"'=cmd", "ok"}


def test_settings_have_the_defaults_of_the_configuration():
    config = yaml.safe_load((Path(__file__).parents[2] / "conf/config.yaml").read_text())
    for field in fields(Settings):
        if field.name not in ("grid", "data_seed", "learner_seed"):
            assert field.default == config[field.name]
    of_the_command_line = {"drift", "defaults", "hydra", "tracking", "resume", "objective"}
    of_the_command_line |= {"log_model", "log_figures", "time_limit"}
    assert set(config) - {field.name for field in fields(Settings)} == of_the_command_line


def test_a_changed_seed_carries_the_other_two_with_it():
    changed = training_set(MUX, RIS(), replace(Settings(), seed=4))
    assert inputs(changed.X) == inputs(training_set(MUX, RIS(), Settings(data_seed=4)).X)


@pytest.mark.parametrize(
    "words",
    [
        {"n_train": 0},
        {"n_train": 2.5},
        {"n_test": "many"},
        {"n_test": True},
        {"seed": -1},
        {"seed": None},
        {"label_noise": 1.5},
        {"attribute_noise": float("nan")},
        {"imbalance": 0.5},
        {"min_overlap": 0},
        {"tune": "yes please"},
        {"grid": {"max_depth": []}},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(words):
    with pytest.raises(KnowgenError, match=next(iter(words))):
        Settings(**words)
