"""Drift from the command line to the report."""

from pathlib import Path

import pytest
from sklearn.tree import DecisionTreeClassifier

import knowgen
from knowgen.cli.config import overrides, planning
from knowgen.cli.config.composing import Composer
from knowgen.records.stored_run import CONFIG_TAG
from knowgen.run import Settings, run
from tests import stores

QUICK = "learner=tree n_train=32 n_test=20 n_checkpoints=8 log_figures=false"


def planned(line):
    return planning.plan(Composer().sweep(overrides.parse(line.split()), multirun=True))


def test_compare_counts_the_runs_that_recovered_and_lists_the_rules(cli):
    Path("old.txt").write_text("11##:1\n##11:1\nelse 0\n")
    Path("new.txt").write_text("11##:1\n##00:1\nelse 0\n")
    phases = "domain=rules domain.path=old.txt drift=[{},{path:new.txt}]"
    cli(f"run -m {phases} {QUICK} sampler=sis window=16,null seed=0,1")
    comparison = knowgen.compare()
    times = comparison.time_to_100("rows_to_recover_phase_2").set_index("window")
    assert times["success_rate"].to_dict() == {"16": 1, "None": 0}
    rules = comparison.rule_changes().query("phase == 2 and change == 'went'")
    assert rules[["rule", "share_followed"]].to_numpy().tolist() == [["##11:1", 1], ["##11:1", 0]]
    assert "never (0/2)" in cli("compare").out

    Path("new.txt").unlink()
    cli(f"repeat {stores.runs()[0].info.run_id}")


def test_a_drift_from_python_has_the_identity_of_the_same_run_by_command(cli):
    drift = knowgen.Drift([knowgen.Stagger(problem) for problem in (1, 2, 3)])
    settings = Settings(n_train=32, n_test=20, n_checkpoints=8)
    knowgen.track(run(drift, knowgen.RIS(), DecisionTreeClassifier(), settings))
    [stored], [job] = stores.runs(), planned(f"experiment=stagger {QUICK}")
    assert stored.data.tags[CONFIG_TAG] == job.tags[CONFIG_TAG]


def test_each_seed_of_a_family_has_one_of_its_own_rules_replaced():
    jobs = planned(f"domain=random_dnf domain.seed=null drift=[{{n_replaced:1}}] seed=3,4 {QUICK}")
    for seed, job in zip((3, 4), jobs, strict=True):
        old, new = (set(phase.niche_names) for phase in job.domain.phases)
        assert old == set(knowgen.RandomDNF(seed=seed).niche_names)
        assert len(old - new) == len(new - old) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("drift=[{bits:11}]", "has 11 attributes where phase 0"),
        ("drift=[{bots:6}]", "Phase 1 of drift: domain=multiplexer has no setting bots"),
        ("drift=[1,2]", "drift must be a list of changes"),
        ("drift=[{}] learner.compaction=true", "compaction"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(line, message):
    with pytest.raises(knowgen.KnowgenError, match=message):
        planned(line)
