from knowgen.report import Comparison
from knowgen.report.page.findings import findings
from tests.report.fakes import Archive, replicates, stored


def test_a_difference_is_clear_only_if_it_is_so_among_all_the_metrics_asked_for():
    # On six seeds p is 2/64 at best, which survives Holm's correction for one test and not two.
    runs = [
        stored(f"learner={name} seed={seed}", test_accuracy=score + seed / 100, n_rules=10 * score)
        for name, score in (("knn", 0.9), ("tree", 0.5))
        for seed in range(6)
    ]
    assert "1 differed clearly" in findings(Comparison(runs, Archive()))[-1]
    both = Comparison(runs, Archive(), metrics=["test_accuracy", "n_rules"])
    assert set(both.tests()["verdict"]) == {"too few seeds to tell"}
    assert findings(both)[-1].startswith("There are too few data seeds")


def test_groups_with_no_seed_in_common_are_not_said_to_be_compared():
    runs = [stored(f"learner={x} seed={i}", test_accuracy=i) for i, x in enumerate(("knn", "tree"))]
    assert "compared" not in " ".join(findings(Comparison(runs, Archive())))


def test_a_group_that_never_got_there_has_the_longest_time():
    time = "trials_to_optimal"
    runs = [
        run
        for sampler, trials in (("ris", 900), ("sis", None), ("srs", 500))
        for run in replicates(f"sampler={sampler}", [trials], time, pct_optimal=50, n_trials=1000)
    ]
    text = findings(Comparison(runs, Archive()), [time])[0]
    assert text.endswith("is lowest at 500 (srs), and highest at “never” (sis).")
