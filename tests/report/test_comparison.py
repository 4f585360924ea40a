from contextlib import nullcontext

import numpy as np
import pytest
from scipy import stats

from knowgen.errors import KnowgenError
from knowgen.records.stored_run import OWN_CODE_TAG, VERSION_TAG
from knowgen.report import Comparison, render
from tests.report.fakes import Archive, replicates, stored


def compare(runs, **options):
    return Comparison(runs, Archive(), **options)


def test_mean_std_and_interval():
    values = [0.5, 0.6, 0.62, 0.7]
    row = compare(replicates("", values)).summary().iloc[0]
    assert (row["mean"], row["std"], row["n"]) == pytest.approx((0.605, np.std(values, ddof=1), 4))
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(interval)


def test_the_interval_counts_data_seeds_and_not_runs():
    runs = [
        stored(f"data_seed={d} learner_seed={s}", n_rules=100 + 10 * d + s)
        for d in range(3)
        for s in range(5)
    ]
    row = compare(runs).summary().iloc[0]
    assert (row["n"], row["n_data_seeds"]) == (15, 3)
    interval = stats.ttest_1samp([102, 112, 122], 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(interval)


def test_unequal_replicates_have_one_mean_in_every_table():
    archive, runs = Archive(), []
    for sampler in ("ris", "srs"):
        for data_seed, values in enumerate([[8, 9, 10, 9], [13], [14]]):
            for seed, value in enumerate(values):
                words = f"sampler={sampler} data_seed={data_seed} learner_seed={seed}"
                time = value if data_seed < 2 else None
                runs.append(stored(words, pct_optimal=value, n_trials=20, trials_to_optimal=time))
                archive.add(runs[-1], "curves.csv", f"step,pct_optimal\n1,0\n2,{value}\n")
    comparison = Comparison(runs, archive)
    row, time = (comparison.summary([m]).iloc[0] for m in ("pct_optimal", "trials_to_optimal"))
    assert row["mean"] == 12 == comparison.tests(["pct_optimal"]).iloc[0]["mean_a"]
    interval = stats.ttest_1samp([9, 13, 14], 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(interval)
    assert comparison.curves(["pct_optimal"])["mean"].iloc[-1] == 12
    expected = comparison.time_to_100()["expected_trials"].iloc[0]
    assert time["mean"] == expected == pytest.approx((9 + 13 + 20) / 2)
    assert "that of their means" in render(comparison, "markdown")


def test_overlapping_splits_widen_intervals_and_tests_and_the_output_says_so():
    spread, gain = np.linspace(0.7, 0.8, 8), np.linspace(0, 0.02, 8)

    def two_learners(words, **metrics):
        runs = replicates(f"learner=knn {words}", spread + gain, **metrics)
        return compare(runs + replicates(f"learner=tree {words}", spread, **metrics))

    split = two_learners("domain.test_path=None", test_share=0.3)
    error = spread.std(ddof=1) * np.sqrt(1 / 8 + 3 / 7)
    row = split.summary(["test_accuracy"]).iloc[1]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(stats.t.interval(0.95, 7, 0.75, error))
    assert split.tests()["verdict"].tolist() == ["no clear difference"]
    assert "Nadeau and Bengio" in render(split, "markdown")


def test_a_constant_gap_on_too_few_overlapping_splits_is_not_called_unclear():
    words, spread = "domain.test_path=None", np.linspace(0.5, 0.6, 6)
    runs = [
        run
        for number, name in enumerate(("knn", "tree", "xcs"))
        for run in replicates(f"learner={name} {words}", spread + number / 10, test_share=0.3)
    ]
    tests = compare(runs).tests()
    assert set(zip(tests["verdict"], tests["seeds_needed"], strict=True)) == {
        ("too few seeds to tell", 7)
    }


def test_a_fixed_test_file_gives_no_interval_and_no_p():
    # The seeds agree closely, but only because all of them meet the same test rows.
    words, jitter = "domain.test_path=/test.csv", np.linspace(0, 0.001, 8)
    runs = [
        stored(f"learner={name} seed={seed} {words}", test_accuracy=score, n_rules=100 * score)
        for name, mean in (("knn", 0.53), ("tree", 0.5))
        for seed, score in enumerate(mean + jitter)
    ]
    comparison = compare(runs)
    accuracy, size = comparison.tests(["test_accuracy", "n_rules"]).to_dict("records")
    assert accuracy["verdict"] == "not tested: one fixed test file"
    assert accuracy["difference"] == pytest.approx(0.03)
    assert np.isnan([accuracy[name] for name in ("p", "p_holm", "ci_low", "ci_high")]).all()
    assert size["verdict"] == accuracy["verdict"]
    assert comparison.summary(["test_accuracy"])["ci_low"].isna().all()
    assert "no interval and no test" in render(comparison, "markdown", tests=True)


def test_a_rerun_counts_once_as_its_newest_finished_run(caplog):
    runs = [
        stored("resume=false", test_accuracy=0.1),
        stored("resume=true seed=7 data_seed=0 learner_seed=0", test_accuracy=0.9),
        stored(status="FAILED", test_accuracy=0.2),
        stored("seed=1", status="RUNNING"),
    ]
    assert compare(runs[::-1]).summary()[["mean", "n"]].to_numpy().tolist() == [[0.9, 1]]
    assert "2 unfinished runs (1 still running or cut off, 1 failed)" in caplog.text
    assert "1 run that a newer run repeats" in caplog.text


def test_experiments_and_concepts_stay_apart():
    runs = [
        stored("domain=rules domain.path=/a/one.txt", concept="1"),
        stored("domain=rules domain.path=/b/copy.txt seed=1", concept="1"),
        stored("domain=rules domain.path=/a/one.txt", concept="2"),
        stored("domain=rules domain.path=/a/one.txt", concept="1", experiment="paper"),
    ]
    comparison = compare(runs)
    assert comparison.keys == ["tracking.experiment", "concept"]
    assert [len(group.runs) for group in comparison.groups] == [2, 1, 1]


def test_concepts_go_by_their_file_names():
    runs = [stored(f"domain=rules domain.path=/a/{n}.txt", n_rules=1) for n in ("x", "y")]
    assert compare(runs).summary()["domain.path"].tolist() == ["x.txt", "y.txt"]
    assert compare(runs, select={"domain.path": ["y.txt"]}).runs == runs[1:]


def test_values_that_mean_different_things_to_a_learner_are_not_pooled():
    runs = [stored(f"learner=tree learner.max_features={value}") for value in ("1", "1.0")]
    assert len(compare(runs).groups) == 2


def test_values_that_mean_the_same_form_one_group():
    words = ["learner.C=1", "learner.C=1.0 seed=1", "learner.C=1.0 sampler=srs"]
    comparison = compare([stored(each) for each in words])
    assert [len(group.runs) for group in comparison.groups] == [2, 1]
    assert (comparison.keys, comparison.unshown_keys) == (["sampler"], [])


def test_input_files_count_by_content_and_go_by_name():
    key = "learner.table_path"
    files = [("/a.txt", "aa"), ("/copy.txt", "aa"), ("/b.txt", "b1"), ("/b.txt", "b2")]
    runs = [
        stored(f"{key}={path} seed={seed}", tags={f"knowgen.input.{key}": content}, n_rules=1)
        for seed, (path, content) in enumerate(files)
    ]
    assert compare(runs).summary()[[key, "n"]].to_numpy().tolist() == [
        ["a.txt", 2],
        ["b.txt (b1)", 1],
        ["b.txt (b2)", 1],
    ]


def own(code, sizes, seeds):
    return [
        stored(f"learner=my.Learner n_train={n} seed={seed}", tags={OWN_CODE_TAG: code}, n_rules=n)
        for n in sizes
        for seed in seeds
    ]


def test_two_versions_of_a_users_learner_are_never_averaged():
    halves = compare(own("aa", [1], [0, 1]) + own("bb", [1], [2])).summary()
    assert halves[["own_code", "n"]].to_numpy().tolist() == [["aa", 2], ["bb", 1]]
    pooled = compare(own("aa", [1], [0]) + own("bb", [3], [0]), pool=["n_train"])
    assert pooled.summary()["mean"].tolist() == [1, 3]
    replaced = compare(own("aa", [1], [0, 1]) + own("bb", [1], [0, 1]))
    assert (replaced.keys, len(replaced.runs)) == ([], 2)


def test_runs_that_a_correction_bears_on_are_not_averaged_or_paired_with_later_ones():
    def runs(version, learner, target, value):
        words = f"learner={learner} learner._target_={target}"
        return replicates(words, [value] * 6, tags={VERSION_TAG: version})

    old = runs("0.1.0", "ripper", "wittgenstein.RIPPER", 0.25) + runs(
        "0.1.0", "xcs", "knowgen.X", 1
    )
    new = runs("0.3.0", "ripper", "wittgenstein.RIPPER", 0.75)
    assert (compare(old).keys, len(compare(old).tests())) == (["learner"], 1)
    both = compare(old + new)
    assert both.summary()[["knowgen_version", "learner", "mean"]].to_numpy().tolist() == [
        ["before 0.3", "ripper", 0.25],
        ["current", "ripper", 0.75],
        ["current", "xcs", 1],
    ]
    assert both.tests()[["mean_a", "mean_b"]].to_numpy().tolist() == [[0.75, 1]]
    assert len(compare(old + new, pool=["learner"]).groups) == 2
    assert "RIPPER now learns the rarer class" in both.notices[0]


def test_labels_use_the_fewest_keys_and_the_rest_are_named():
    runs = [
        stored("learner=xcs learner.beta=0.2 learner.nu=5 n_train=100"),
        stored("learner=tree learner.max_depth=None n_train=500"),
    ]
    comparison = compare(runs)
    assert (comparison.keys, comparison.unshown_keys) == (["learner"], ["n_train"])


def test_a_key_that_two_learners_share_is_named_if_it_differs():
    runs = [
        stored("learner=xcs learner._target_=X learner.n_trials=200 learner.beta=1 learner.a=1"),
        stored("learner=ucs learner._target_=U learner.n_trials=2000 learner.beta=1 learner.b=2"),
    ]
    assert compare(runs).unshown_keys == ["learner.n_trials"]


def test_a_target_is_named_if_it_differs_under_one_name():
    runs = [stored(f"learner._target_={n} n_train={n}") for n in (1, 2)]
    assert compare(runs).unshown_keys == ["learner._target_"]


def test_files_label_their_concepts_before_any_other_key():
    runs = [
        stored(f"domain=rules domain.path=/{name}.pla domain.output={output}")
        for name, output in (("a", 0), ("b", 5))
    ]
    comparison = compare(runs)
    assert (comparison.keys, comparison.unshown_keys) == (["domain.path"], ["domain.output"])


def test_groups_are_in_natural_order():
    runs = [stored(f"learner.max_depth={d}", n_rules=1) for d in ("None", "10", "2")]
    assert compare(runs).summary()["learner.max_depth"].tolist() == ["2", "10", "None"]


@pytest.mark.parametrize(
    ("logged", "typed"),
    [("1000000", "1e6"), ("None", "null"), ("0.0", "0"), ("false", "False"), ("[1, 2]", "[1,2]")],
)
def test_values_select_as_users_mean_them(logged, typed):
    runs = [stored({"key": logged}), stored({"key": "other"})]
    assert compare(runs, select={"key": [typed]}).runs == runs[:1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select": {"samplr": ["ris"]}}, "no key|Did you mean sampler"),
        ({"select": {"sampler": ["sis"]}}, "No run matches sampler=sis.*ris, srs"),
        ({"select": {"sampler": ["srs"]}}, "nothing to compare but 1 unfinished run"),
        ({"metrics": ["accuracy"]}, "metric accuracy.*test_accuracy"),
        ({"pool": ["n_trian"]}, "No run has the key n_trian"),
    ],
)
def test_a_mistake_is_refused_with_the_choices(options, message):
    with pytest.raises(KnowgenError, match=message):
        compare([stored(test_accuracy=1), stored("sampler=srs", status="FAILED")], **options)


def test_an_empty_store_says_how_to_fill_it():
    with pytest.raises(KnowgenError, match="knowgen run"):
        compare([])


def test_pooling_keeps_every_run_and_is_refused_when_uneven(caplog):
    runs = [stored(f"learner.population_size={n}", n_rules=n) for n in (500, 2000)]
    pool = ["learner.population_size"]
    assert compare(runs, pool=pool).summary()[["mean", "n"]].to_numpy().tolist() == [[1250, 2]]
    assert not caplog.text
    with pytest.raises(KnowgenError, match=r"same values of learner\.population_size"):
        compare([*runs, stored("sampler=srs learner.population_size=500")], pool=pool)


def test_pooling_over_a_domain_key_pools_its_concepts():
    runs = [stored(f"domain=random_rules domain.seed={seed}") for seed in range(3)]
    assert len(compare(runs, pool=["domain.seed"]).groups) == 1


def filled(sampler, seeds_of):
    return [
        stored(f"sampler={sampler} n_train={size} seed={seed}", n_rules=size)
        for size, seeds in seeds_of.items()
        for seed in seeds
    ]


@pytest.mark.parametrize(
    ("first", "second", "is_uneven"),
    [
        ({20: range(8), 2000: range(8)}, {20: range(8), 2000: [0]}, True),
        ({20: [0], 2000: [1]}, {20: [1], 2000: [0]}, True),
        ({20: [0]}, {2000: [1]}, True),
        ({20: range(8), 2000: range(8)}, {20: range(3), 2000: range(3)}, False),
        ({20: [0], 2000: [1]}, {20: [0], 2000: [1]}, False),
    ],
)
def test_a_pool_must_be_filled_alike_on_each_data_seed(first, second, is_uneven):
    refusal = pytest.raises(KnowgenError, match="same values of n_train")
    with refusal if is_uneven else nullcontext():
        compare(filled("rrs", first) + filled("srs", second), pool=["n_train"])


def test_two_pooled_keys_must_be_combined_alike():
    cells = ["a=0 b=0", "a=1 b=1", "sampler=srs a=0 b=1", "sampler=srs a=1 b=0"]
    with pytest.raises(KnowgenError, match="of a and b"):
        compare([stored(c) for c in cells], pool=["a", "b"])


def test_uneven_pools_of_two_concepts_are_not_tested():
    runs = [stored(f"domain.bits={n} n_train={n}", n_rules=n) for n in (6, 11)]
    comparison = compare(runs, pool=["n_train"])
    assert comparison.tests()["verdict"].tolist() == ["not tested: the pooled values differ"]


@pytest.mark.parametrize("later", ["", "learner=tree", "domain.path=/b/e.txt"])
def test_pooling_refuses_to_merge_the_versions_of_a_file(later):
    runs = [
        stored(f"domain=rules domain.path=/a/e.txt domain.n_irrelevant={n} {words}", concept=v + n)
        for v, words in (("old", ""), ("new", later))
        for n in "01"
    ]
    pool = ["domain.n_irrelevant"]
    with pytest.raises(KnowgenError, match=r"new0 and old0 at domain\.n_irrelevant=0 .*e\.txt"):
        compare(runs, pool=pool)
    assert compare(runs, pool=pool, select={"concept": ["new0", "new1"]}).runs == runs[2:]
    if "learner" not in later:  # two learners must meet the same concepts
        assert len(compare(runs, pool=[*pool, "concept"]).runs) == 4


@pytest.mark.parametrize("key", ["domain", "domain.path"])
def test_files_of_one_name_can_be_pooled_on_purpose(key):
    runs = [stored(f"domain=rules domain.path=/{folder}/e.txt") for folder in "ab"]
    assert len(compare(runs, pool=[key]).groups) == 1


def test_each_selected_value_without_a_run_gets_a_notice():
    runs = [stored(), stored("learner=ucs"), stored("learner=tree sampler=srs")]
    comparison = compare(runs, select={"learner": ["xcs", "uccs", "tree"], "sampler": ["ris"]})
    assert comparison.notices == [
        "No run matches learner=uccs. Did you mean ucs? Choose from: tree, ucs, xcs.",
        "No run matches learner=tree and the rest of the selection.",
    ]
    assert not compare(runs).narrowed({"learner": ["xcs", "knn"]}).notices


@pytest.mark.parametrize("key", ["learner.n_trials", "n_checkpoints"])
def test_times_across_different_checkpoints_are_not_tested(key):
    online = {"pct_optimal": 100, "n_trials": 50, "trials_to_optimal": 50}
    comparison = compare([stored(f"{key}={n}", **online) for n in (100, 900)])
    verdicts = comparison.tests(["pct_optimal", "trials_to_optimal"])["verdict"]
    assert verdicts.tolist() == ["too few seeds to tell", "not tested: the checkpoints differ"]


def test_a_tree_has_no_time_and_is_no_failure():
    time = "trials_to_best_action"
    runs = replicates("learner.n_trials=99", [10, 30], time, pct_best_action=100, n_trials=99)
    runs += replicates("learner=tree", [100, 50], "pct_best_action")
    comparison = compare(runs)
    for table in (
        comparison.summary([time]),
        comparison.time_to_100(time),
        comparison.share_solved(time),
    ):
        assert set(table["learner"]) == {"xcs"}
    assert comparison.tests([time]).empty
    assert comparison.correlations(["pct_best_action"], time)["n"].tolist() == [2]
    assert not comparison.notices
    pooled = compare(runs, pool=["learner"]).summary([time])
    assert pooled[["mean", "n", "success_rate"]].to_numpy().tolist() == [[20, 2, 1]]


def test_strict_comes_with_pct_optimal():
    comparison = compare([stored(pct_optimal=80, pct_optimal_strict=5)], metrics=["pct_optimal"])
    assert comparison.summary()["metric"].tolist() == ["pct_optimal", "pct_optimal_strict"]


def test_time_to_100_counts_the_runs_that_never_got_there():
    online = {"metric": "trials_to_optimal", "pct_optimal": 90, "n_trials": 1000}
    runs = replicates("", [100, 300, None], **online) + replicates("sampler=sis", [None], **online)
    comparison = compare([*runs, stored("learner=tree", pct_best_action=100)])
    summary = comparison.summary(["trials_to_optimal"])
    np.testing.assert_allclose(
        summary[["mean", "std", "n", "success_rate"]],
        [[700, np.nan, 3, 2 / 3], [np.nan] * 2 + [1, 0]],
    )
    np.testing.assert_allclose(comparison.time_to_100()["median_trials"], [300, np.nan])
    np.testing.assert_allclose(comparison.share_solved()["share_solved"], [1 / 3, 2 / 3, 2 / 3, 0])


def test_tuned_runs_form_one_group_and_their_choices_are_counted():
    runs = [
        stored(f"learner=tree tune=true grid.max_depth=[2,4] tuned.max_depth={depth} seed={seed}")
        for seed, depth in enumerate([4, 2, 4])
    ]
    assert compare(runs).tuned_choices().to_numpy().tolist() == [
        ["max_depth", "2", 1, 3],
        ["max_depth", "4", 2, 3],
    ]


def test_curves_come_from_the_file_or_else_from_the_store():
    archive = Archive()
    filed, lost = replicates("", [1.0, 0.8], n_trials=20)
    archive.add(filed, "curves.csv", "step,n_rules,test_accuracy\n5,3,\n10,4,0.5\n15,4,1.0\n")
    archive.histories[lost.run_id, "test_accuracy"] = [(10, 0.3), (20, 0.8)]
    curves = Comparison([filed, lost], archive).curves(["test_accuracy"])
    np.testing.assert_allclose(
        curves[["step", "mean", "n", "n_running"]],
        [[10, 0.4, 2, 2], [15, 0.65, 2, 2], [20, 0.9, 2, 1]],
    )


def test_rule_discovery_across_seeds(caplog):
    archive = Archive()
    runs = replicates("", [50] * 4, "pct_best_action", n_trials=99)
    header = "condition,action,prediction,first_found,lost_again,held_at_end,train_share\n"
    for run, rare in zip(runs, ["40,1,0", ",0,0", ",0,0"], strict=False):
        archive.add(
            run, "rule_history.csv", f"{header}1#,1,1000,10,0,1,0.5\n00,'=a,1000,{rare},0.1\n"
        )
    rules = Comparison(runs, archive).rule_discovery()
    assert rules[["condition", "action"]].to_numpy().tolist() == [["1#", "1"], ["00", "=a"]]
    np.testing.assert_allclose(
        rules[["share_found", "share_lost_again", "median_first_found", "train_share"]],
        [[1, 0, 10, 0.5], [1 / 3, 1 / 3, np.nan, 0.1]],
    )
    assert "1 run whose rule_history.csv is missing" in caplog.text


def test_validation_curves_average_each_candidate(caplog):
    archive = Archive()
    runs = replicates("tune=true tuned.max_depth=1", [0.9] * 3, bayes_accuracy=0.92)
    header = "max_depth,mean_accuracy,std_accuracy\n"
    archive.add(runs[0], "validation.csv", f"{header}1,0.8,0\nNone,0.6,0\n")
    archive.add(runs[1], "validation.csv", f"{header}1,0.9,0\nNone,,\n")
    archive.add(runs[2], "validation.csv", f"{header}1,0.")
    curves = Comparison(runs, archive).validation_curves()
    assert curves["value"].tolist() == ["1", "None"]
    np.testing.assert_allclose(curves[["mean", "n"]], [[0.85, 2], [0.6, 1]])
    assert "1 run whose validation.csv" in caplog.text
