"""The real MLflow UI, in headless Chromium."""

import re

import pytest
import requests
from playwright.sync_api import expect

from tests import stores
from tests.processes import answers, count, free_port, wait_for

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


def expect_our_columns(browser):
    for column in ("pct_recovered", "pct_optimal", "test_accuracy", "learner.beta"):
        expect(browser.get_by_role("columnheader", name=column).first).to_be_visible()
    expect(browser.get_by_role("columnheader", name="Models")).to_have_count(0)


def test_the_ui_tells_the_story(processes, browser, tmp_path):
    """One test, since the UI is slow to start. It serves a store that has been moved."""
    quick = "domain=position learner.n_trials=300 tracking.dir=before"
    processes.run(f"run {quick} -m learner.beta=0.1,0.2,0.3")
    folder = (tmp_path / "before").rename(tmp_path / "après? 100%")
    store = f"'tracking.dir={folder}'"
    ui = processes.start(f"ui {store} --port {free_port()}")
    link = ui.stdout.readline().split()[-1]
    address = re.match(r"http://127\.0\.0\.1:\d+", link)[0]
    browser.set_viewport_size({"width": 1920, "height": 1080})

    browser.goto(link)
    expect_our_columns(browser)
    browser.reload()
    expect_our_columns(browser)
    runs = stores.runs(folder)
    assert len({run.data.tags["mlflow.runColor"] for run in runs}) == 3

    browser.get_by_role("link", name=re.compile(r"^beta=0\.1 ")).click()
    expect(browser.locator("li", has_text="%[R]")).to_contain_text("pct_recovered")
    expect(browser.get_by_text(re.compile(r"position-5 \(\w+\)"))).to_be_in_viewport()
    browser.go_back()
    expect_our_columns(browser)
    browser.get_by_role("button", name="Group by").click()
    browser.get_by_role("menuitemcheckbox", name="learner.beta", exact=True).click()
    expect(browser.get_by_text("Group: 0.1").first).to_be_visible()
    browser.reload()
    expect(browser.get_by_text("Group: 0.1").first).to_be_visible()

    browser.goto(f"{address}/#/experiments/1/runs/{runs[0].info.run_id}")
    browser.get_by_role("tab", name="Model metrics").click()
    expect(browser.get_by_text(re.compile(r"^Curves"))).to_be_in_viewport()
    expect(browser.locator("path.js-line").first).to_be_in_viewport()
    query = {"run_uuid": runs[0].info.run_id, "path": "boundary.png"}
    assert requests.get(f"{address}/get-artifact", query).content.startswith(b"\x89PNG")

    processes.run(f"compare {store} --out report")
    assert f"{address}/#/experiments/1/runs/" in (tmp_path / "report/index.html").read_text()

    processes.start(f"run learner.n_trials=1e9 n_checkpoints=2000 {store}")
    wait_for(lambda: count(folder, "runs") == 4)
    mlflow, training = stores.client(address), stores.runs(folder)[3].info.run_id
    seen = len(wait_for(lambda: mlflow.get_metric_history(training, "pct_optimal")))
    wait_for(lambda: len(mlflow.get_metric_history(training, "pct_optimal")) > seen)
    sent_first, sent_next = (
        p.timestamp for p in mlflow.get_metric_history(training, "pct_optimal")[:2]
    )
    assert sent_first < sent_next  # the first point did not wait for a batch
    browser.goto(f"{address}/#/experiments/1/runs/{training}/model-metrics")
    expect(browser.locator("path.js-line").first).to_be_in_viewport()
    assert mlflow.get_run(training).info.status == "RUNNING"

    ui.terminate()
    wait_for(lambda: not answers(f"{address}/health"))
