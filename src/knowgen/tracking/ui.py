"""The MLflow UI, started light and on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NoReturn

import requests
from mlflow.server import constants

from knowgen.tracking.location import DEFAULT_UI_PORT, Location, StoreError, redact

_START_SECONDS = 120


def free_port(wanted: int | None, usual: int) -> int:
    """The port asked for, or else the store's usual one, or the first free one from MLflow's."""
    if wanted is not None and not 0 < wanted < 2**16:
        raise StoreError(f"--port {wanted} is not a port. Choose one from 1 to 65535.")
    ports = [wanted] if wanted else [usual, *range(DEFAULT_UI_PORT, DEFAULT_UI_PORT + 100)]
    for port in ports:
        with socket.socket() as probe, suppress(OSError):
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", port))
            return port
    raise StoreError(f"Port {ports[0]} is in use. Choose another with --port.")


class UiServer:
    def __init__(self, location: Location, port: int) -> None:
        self.address = location.ui_address(port)
        with suppress(OSError):  # a read-only store can be browsed too
            location.port_file.write_text(str(port))
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the server)
        # One process and no job runner: a fraction of the memory and the wait of `mlflow ui`.
        options = ["knowgen.tracking.ui_app:app", "--host=127.0.0.1", f"--port={port}"]
        environment = {
            constants.BACKEND_STORE_URI_ENV_VAR: location.uri,
            constants.REGISTRY_STORE_URI_ENV_VAR: location.uri,
            constants.ARTIFACT_ROOT_ENV_VAR: location.artifact_root.as_uri(),
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "MLFLOW_MODEL_CATALOG_URI": "",  # else fetched from the internet
        }
        self._process = subprocess.Popen(
            [sys.executable, "-m", "uvicorn", *options, "--workers=1"],
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def link(self, experiment_id: str) -> str:
        """The link to an experiment's runs, with their scores."""
        return f"{self.address}/knowgen/{experiment_id}"

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        with requests.Session() as session:
            session.trust_env = False  # a proxy has no business with loopback
            while self._process.poll() is None and time.monotonic() < deadline:
                with suppress(requests.RequestException):
                    if session.get(f"{self.address}/health", timeout=2).ok:
                        return
                time.sleep(0.2)
        raise self._failure("did not start")

    def serve_forever(self) -> NoReturn:
        self._process.wait()
        raise self._failure("stopped")

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGTERM)

    def _failure(self, what: str) -> StoreError:
        self.stop()
        self._log.seek(0)
        last_lines = self._log.read().decode(errors="replace").strip().splitlines()[-5:]
        return StoreError(redact("\n".join([f"The MLflow UI {what}.", *last_lines])))
