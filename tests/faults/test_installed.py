"""The package away from its checkout: from a wheel and from git, on old and new Pythons."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from knowgen.cli.config import catalogue
from tests import stores
from tests.processes import ROOT, answers, free_port, read_only

pytestmark = pytest.mark.slow

UV = str(Path(sys.executable).with_name("uv"))
# Loaded by every Python of the new environment: refuses any address but loopback, and notes it.
NETWORK_GUARD = """
import sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost", None):
        with open({log!r}, "a") as log:
            print(host, file=log)
        raise OSError("no network")

sys.addaudithook(guard)
"""


def call(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def find_python(version):
    candidates = [shutil.which(f"python{version}")]
    candidates += Path.home().glob(f".pyenv/versions/{version}.*/bin/python")
    for python in filter(None, candidates):
        if subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    pytest.skip(f"Python {version} is not installed")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    call(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}


@pytest.mark.parametrize(("version", "source"), [("3.11", "wheel"), ("3.13", "git")])
def test_every_command_works_from_a_read_only_install_without_a_network(
    processes, tmp_path, sources, source, version
):
    venv, connections = tmp_path / "venv", tmp_path / "connections.txt"
    call(UV, "venv", "--python", find_python(version), venv)
    lock = ROOT / "requirements.lock"
    call(UV, "pip", "install", "-p", venv, "-c", lock, sources[source])
    [site] = venv.glob("lib/*/site-packages")
    assert not (site / "src").exists()
    (site / "sitecustomize.py").write_text(NETWORK_GUARD.format(log=str(connections)))
    processes.command = [*read_only(venv), venv / "bin/knowgen"]
    # Compiling only the modules that get imported saves a minute.
    caches = {"XDG_CACHE_HOME": tmp_path / "cache", "PYTHONPYCACHEPREFIX": tmp_path / "bytecode"}
    processes.environment = {
        name: value
        for name, value in processes.environment.items()
        if not name.startswith(("PYTHON", "MLFLOW_", "NUMBA_", "PYTEST_")) and name != "CI"
    } | {name: str(folder) for name, folder in caches.items()}

    out, err = processes.run("run learner=xcs sampler=ris -m seed=0,1,2")
    assert "100.0 ± 0.0" in out
    assert "Compiling" in err
    assert ("knowgen.git_commit" in stores.runs(tmp_path)[0].data.tags) == (source == "git")
    assert {file.stem for file in site.glob("knowgen/conf/study/*")} == set(
        catalogue.files("study")
    )
    small = "n_train=100 n_test=100 data_seed=0 learner_seed=0"
    for study, words in {"paper": f"{stores.QUICK} sampler=ris", "course": "learner=tree"}.items():
        assert "Compiling" not in processes.run(f"study {study} {small} {words}")[1]
        assert (tmp_path / "reports" / study / "index.html").exists()
    assert "paper" in processes.run("compare --format csv")[0]

    port = free_port()
    assert f"127.0.0.1:{port}" in processes.start(f"ui --port {port}").stdout.readline()
    assert answers(f"http://127.0.0.1:{port}/")
    assert not connections.exists()
    processes.end_all()
    shutil.rmtree(venv)
