"""Who made a run, and with which versions of knowgen and its libraries."""

import getpass
import json
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from knowgen.records import stored_run

PACKAGE = Path(__file__).parents[1]
#: The distributions that every result rests on.
LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")


@cache
def version() -> str:
    return metadata.version("knowgen")


@cache
def tags() -> dict[str, str]:
    """The tags that every run of this process has, some under the names that MLflow shows."""
    found = {
        stored_run.FORMAT_TAG: str(stored_run.FORMAT_VERSION),
        stored_run.VERSION_TAG: version(),
        stored_run.LIBRARIES_TAG: ", ".join(
            [f"python {platform.python_version()}"]
            + [f"{name} {metadata.version(name)}" for name in LIBRARIES]
        ),
        "mlflow.source.name": "knowgen",
        "mlflow.source.type": "LOCAL",
    }
    if commit := _git_commit():
        found[stored_run.COMMIT_TAG] = found["mlflow.source.git.commit"] = commit
    with suppress(KeyError, OSError):  # a container's user may have no name
        found["mlflow.user"] = getpass.getuser()
    return found


def _git_commit() -> str | None:
    """The commit of the checkout, or the one that pip installed from; None for a wheel."""
    checkout = PACKAGE.parents[1]
    with suppress(OSError, subprocess.CalledProcessError):
        if PACKAGE.parent.name == "src" and (checkout / ".git").exists():
            command = ["git", "-C", str(checkout), "rev-parse", "HEAD"]
            return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    origin = json.loads(metadata.distribution("knowgen").read_text("direct_url.json") or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit
