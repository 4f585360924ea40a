from pathlib import Path

import pytest

from knowgen.cli.config import catalogue, overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.studies import files
from knowgen.cli.studies.added_learners import study_configs
from knowgen.cli.studies.sweep_lines import configs_by_line
from tests import stores

SMALL = "data_seed=0 learner_seed=0 n_checkpoints=5 n_test=100 log_figures=false"
# Two reports show their runs' figures, and the course has no learner that takes trials.
SHRUNK = {
    "choosing_rows": "n_train=60 sampler.rounds=3",
    "course": "log_figures=true",
    "monks": "log_figures=true learner.n_trials=2000",
}


def test_the_papers_study_is_its_480_runs():
    sweeps = configs_by_line(files.load("paper").sweeps, Composer(), {}, {})
    runs = [repr(config.values) for sweep in sweeps for config in sweep]
    assert len(set(runs)) == len(runs) == 2 * 4 * 5 * 2 * 3 * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", [n for n in catalogue.files("study") if "benchmark" not in n])
def test_every_study_runs_and_reports_when_shrunk(cli, name):
    cli(f"study {name} {SMALL} {SHRUNK.get(name, 'learner.n_trials=2000')} hydra/launcher=basic")
    assert set(stores.statuses()) == {"FINISHED"}
    report = Path("reports", name)
    assert files.load(name).title.split()[-1] in (report / "index.html").read_text()
    figures = {file.stem for file in report.rglob("*.png")}
    assert figures
    assert figures == {file.stem for file in report.rglob("*.pdf")}


@pytest.mark.parametrize(
    ("name", "added", "words", "n_runs", "is_tuned"),
    [
        ("course", "sklearn.svm.SVC", "learner.C=10", 2 * 20, False),
        ("course", "sklearn.svm.SVC", "grid.C=[1,10] seed=0", 2, True),
        ("course", "random_forest", "learner=tree seed=0", 2, True),
        ("concept_recovery", "lookup", "seed=0", 2 + 7 + 1, False),
        ("noise", "tree", "seed=0", 2 * 7, False),
    ],
)
def test_an_added_learner_meets_each_task_once(name, added, words, n_runs, is_tuned):
    typed = overrides.parse(words.split())
    configs = study_configs(files.load(name).sweeps, [added], Composer(), {}, typed)
    entered = [config.values for config in configs if config.choices["learner"] == added]
    assert [values["tune"] for values in entered] == [is_tuned] * n_runs
    assert not any("C" in c.values["learner"] for c in configs if c.choices["learner"] != added)


@pytest.mark.slow
def test_the_course_ranks_an_added_learner_with_the_tuned_methods(cli):
    words = "seed=0 learner=knn n_train=700 n_test=100 log_figures=false hydra/launcher=basic"
    assert "runs untuned" in cli(f"study course {words} --add-learner sklearn.svm.SVC").err
    tables = {file.name: file.read_text() for file in Path("reports/course/tables").glob("0*.csv")}
    with_added = [name for name, text in tables.items() if "sklearn.svm.SVC" in text]
    assert len(with_added) == 2
    assert all("the-tuned-methods" in name for name in with_added)
