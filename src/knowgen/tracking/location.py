"""Where runs are kept, and how to name that place without giving away a password."""

from __future__ import annotations

import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from knowgen.errors import KnowgenError

DATABASE_NAME = "mlflow.db"
DEFAULT_UI_PORT = 5000
_PROBE_SECONDS = 3
_SQLITE = "sqlite:///"
# After "user:", anything but a port is a password, which may hold a space or an @.
_USER_AND_PASSWORD = re.compile(r"(?<=://)(?!/)(?:[^\s/:]*:(?!\d+(?:/|\W?$|\W\s)).*|\S*)@")
_QUERY = re.compile(r"(://[^/\s?#]+[^\s?#]*)\?[^\s#'\"]+")


class StoreError(KnowgenError):
    """The store cannot be read or written."""


class RunDeletedError(StoreError):
    """Someone deleted the run that was being written. The store itself is well."""


def redact(text: str) -> str:
    """The text with the credentials and the query taken out of every URI in it."""
    return _QUERY.sub(r"\1", _USER_AND_PASSWORD.sub("", text))


def public_uri(uri: str) -> str:
    """One URI, even a malformed one, without its user, its password and its query.

    >>> public_uri("postgresql://ada:open sesame@host/runs?sslkey=a@b"), public_uri("ada:pw@host")
    ('postgresql://host/runs', 'host')
    """
    if uri.startswith(_SQLITE):
        return uri
    scheme = "".join(re.findall(r"^[\w+.-]+://", uri))
    rest = re.split(r"\?\w+=", uri.removeprefix(scheme))[0]
    return scheme + rest.rpartition("@")[2].partition("?")[0]


def uri_or_environment(uri: str | None) -> str | None:
    """The `uri` argument of a Python function, with the default that `tracking.uri` has."""
    return (os.environ.get("MLFLOW_TRACKING_URI") if uri is None else uri) or None


def notice_experiment_variables(experiment: str) -> None:
    """To obey them would move the runs of those who have one set for another project."""
    for name in ("MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID"):
        if os.environ.get(name, experiment) not in ("", experiment):
            logging.getLogger(__name__).warning(
                f"{name} is not used: these runs go to the experiment {experiment!r}. Choose "
                "another with tracking.experiment=NAME."
            )


def runs_page(address: str, experiment_id: str, run_id: str = "") -> str:
    """The link to an experiment's runs, or to one. Without the query, it opens a GenAI view."""
    page = f"{address}/#/experiments/{experiment_id}/runs/{run_id}".rstrip("/")
    return f"{page}?workflowType=machine_learning"


def sqlite_uri(database: Path) -> str:
    # Unquoted, a ? or % in the path would silently name another file.
    return _SQLITE + quote(str(database))


@dataclass(frozen=True)
class Location:
    """A store: SQLite on this machine, an MLflow server, or another database."""

    folder: Path
    uri: str = field(repr=False)

    @classmethod
    def of(cls, folder: str | os.PathLike[str] = ".", uri: str | None = None) -> Location:
        """The store that `tracking.dir` and `tracking.uri` name."""
        home = Path(folder).expanduser().resolve()
        if not uri:
            return cls(home, sqlite_uri(home / DATABASE_NAME))
        if uri.startswith(_SQLITE):
            path = Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0]))
            return cls(home, sqlite_uri(path.resolve()))
        if uri.startswith("file:") or ("://" not in uri and uri != "databricks"):
            raise StoreError(  # It is not quoted, since a password could be anywhere in it.
                "tracking.uri, or MLFLOW_TRACKING_URI, is neither a server (http://HOST:PORT) nor "
                "a database (sqlite:///FILE). For a folder, use tracking.dir=FOLDER."
            )
        # With its spaces escaped, the URI is one word wherever a library's message quotes it.
        return cls(home, re.sub(r"\s", lambda space: quote(space[0]), uri.strip().rstrip("/")))

    @property
    def database(self) -> Path | None:
        """The SQLite file, if the store is one."""
        is_sqlite = self.uri.startswith(_SQLITE)
        return Path(unquote(self.uri.removeprefix(_SQLITE))) if is_sqlite else None

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @property
    def artifact_root(self) -> Path:
        return (self.database.parent if self.database else self.folder) / "mlruns"

    @property
    def local(self) -> Location:
        """The store in `tracking.dir`, which takes a result that a server could not."""
        return Location.of(self.folder)

    def check_reachable(self) -> None:
        if not self.is_server:
            return
        import requests

        try:
            requests.get(f"{self.uri}/health", timeout=_PROBE_SECONDS)
        except requests.exceptions.SSLError:
            return  # The server is there, and MLflow has its own settings for certificates.
        except requests.RequestException:
            raise StoreError(
                f"The MLflow server at {self} does not answer. Start it, or correct "
                "tracking.uri or MLFLOW_TRACKING_URI. tracking.uri=null uses the local store."
            ) from None

    @property
    def port_file(self) -> Path:
        """Where `knowgen ui` notes its port, for the links in reports and for its next start."""
        return self.artifact_root / ".knowgen-ui-port"

    @property
    def ui_port(self) -> int:
        with suppress(OSError, ValueError):
            return int(self.port_file.read_text())
        return DEFAULT_UI_PORT

    def ui_address(self, port: int | None = None) -> str:
        return str(self) if self.is_server else f"http://127.0.0.1:{port or self.ui_port}"

    def __str__(self) -> str:
        return str(self.database) if self.database else public_uri(self.uri)
