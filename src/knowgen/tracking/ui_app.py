"""MLflow's web application, with one more page: the one that `knowgen ui` links to.

The UI keeps a list's columns in the browser's local storage. A view that it takes from a link is
not kept, so this page puts ours in that storage, and then opens the list.
"""

import os

from flask import render_template_string
from mlflow.server import app as pages
from mlflow.server import constants
from mlflow.server.fastapi_app import app

from knowgen.tracking.location import Location, StoreError, runs_page
from knowgen.tracking.store import Store

__all__ = ["app"]

_PAGE = """<!doctype html><title>knowgen</title><script>
const key = {{ key|tojson }};
try {
  const kept = JSON.parse(localStorage.getItem(key));
  localStorage.setItem(key, JSON.stringify({...kept, ...{{ view|tojson }}}));
  // Or a run's page would switch to the GenAI menus, and a chat panel would cover the scores.
  localStorage.setItem("mlflow.workflowType_v1", '"machine_learning"');
  localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");
} finally {
  location.replace({{ page|tojson }});
}
</script>"""

_store = Store(Location.of(uri=os.environ[constants.BACKEND_STORE_URI_ENV_VAR]))


@pages.route("/knowgen/<int:experiment_id>")
def open_list(experiment_id: int) -> str:
    try:
        view = _store.list_view(str(experiment_id))
    except StoreError:  # such as an unknown id, which the UI then reports
        view = {}
    key = f'MLflowLocalStorage-1.1-ExperimentPage-["{experiment_id}"]-ReactComponentState'
    page = runs_page("", str(experiment_id))
    return render_template_string(_PAGE, key=key, view=view, page=page)
