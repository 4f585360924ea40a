import json

from sklearn.tree import DecisionTreeClassifier

import knowgen as k
from knowgen.run import run
from knowgen.tracking.view import MAIN_METRICS
from tests import stores


def test_runs_from_separate_commands_differ_in_colour(cli):
    cli("run learner=tree log_figures=false")
    cli("run learner=tree log_figures=false -m seed=1,2")
    k.track(run(k.Position(), k.RIS(), DecisionTreeClassifier()))
    assert len({each.data.tags["mlflow.runColor"] for each in stores.runs()}) == 4


def test_the_main_scores_are_those_of_fixed_and_of_drifting_concepts():
    assert {"pct_recovered", "pct_optimal", "pct_best_action", "pct_stale"} <= set(MAIN_METRICS)


def test_the_data_set_has_a_schema(cli):
    cli("run domain=gaussians learner=tree log_figures=false")
    [used] = stores.runs()[0].inputs.dataset_inputs
    columns = json.loads(used.dataset.schema)["mlflow_colspec"]
    assert [column["type"] for column in columns] == ["double", "double", "string"]


def test_a_failed_run_is_described_by_its_cause(cli):
    cli("run learner=tests.own_parts.Fragile learner.breaks=true", status=1)
    description = stores.runs()[0].data.tags["mlflow.note.content"]
    assert description == "**Failed.** RuntimeError: the gears jammed"
