import os
import shutil
from dataclasses import dataclass

import pytest

import knowgen.tracking  # noqa: F401 (switches telemetry off before any test imports MLflow)

# Set before numpy is imported: the tests already run on every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ.pop("COLUMNS", None)  # tables would wrap to it


@dataclass
class Ended:
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from knowgen.tracking.location import Location
    from knowgen.tracking.store import Store

    folder = tmp_path_factory.mktemp("empty_store")
    Store(Location.of(folder), create=True)
    return folder


@pytest.fixture
def home(tmp_path, empty_store, monkeypatch):
    """The launch folder. It starts with a copy of an empty store, which is slow to make."""
    folder = shutil.copytree(empty_store, tmp_path / "home")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def browser():
    """A page of headless Chromium."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=quiet)
        yield chromium.new_page(viewport={"width": 1440, "height": 900})
        chromium.close()


@pytest.fixture
def cli(home, capsys, monkeypatch):
    """Runs a command line in this process, as a new process would, and expects `status`."""
    import shlex
    import sys

    from knowgen.cli import main, terminal
    from knowgen.records import source
    from knowgen.sweep.open_stores import open_store

    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line, status=0):
        open_store.cache_clear()
        source.forget()
        terminal._told.clear()
        try:
            actual = main(shlex.split(line))
        except SystemExit as exit:
            actual = exit.code
        ended = Ended(actual, *capsys.readouterr())
        assert ended.status == status, ended.err
        assert "Traceback" not in ended.err
        return ended

    return run


@pytest.fixture
def knowgen_run(cli):
    """Runs `knowgen run` without figures, which take most of a small run's time."""
    return lambda words, status=0: cli(f"run log_figures=false {words}", status)
