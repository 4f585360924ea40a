import shutil

from knowgen.records.stored_run import MEANT_FOR_TAG
from tests import stores


def test_a_result_kept_locally_is_sent_on_only_if_it_has_what_is_asked_for(cli, home, tmp_path):
    # With its driver named, SQLite counts as another database, and needs no server.
    other = shutil.copytree(home, tmp_path / "other")
    uri = f"sqlite+pysqlite:///{other}/mlflow.db"
    sweep = "run learner=tree log_figures=false resume=true -m"
    cli(f"{sweep} seed=0,1")
    for run in stores.runs():
        stores.client().set_tag(run.info.run_id, MEANT_FOR_TAG, uri)

    assert "Resuming: 1 of 1" in cli(f"{sweep} seed=0 tracking.uri={uri}").err
    assert "Resuming" not in cli(f"{sweep} seed=1 tracking.uri={uri} log_model=true").err
    assert [run.data.params["log_model"] for run in stores.runs(other)] == ["false", "true"]
