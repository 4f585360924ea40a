"""A failure of the store as one plain message, with its remedy and without a password."""

import errno
import sqlite3
from collections.abc import Iterator

import requests
import sqlalchemy
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

from knowgen.tracking.location import Location, StoreError, redact

#: What MLflow and the libraries under it raise.
FAILURES = (MlflowException, SQLAlchemyError, sqlite3.Error, OSError)

_CONNECT_SECONDS = 5
# By the codes of the system, of SQLite and of MLflow.
_REMEDIES = {
    ("ENOSPC", "EDQUOT", "EFBIG", "SQLITE_FULL", "SQLITE_IOERR"): (
        "The disk may be full: free some space, then add resume=true."
    ),
    ("EROFS", "EACCES", "SQLITE_READONLY", "SQLITE_CANTOPEN"): (
        "It is read-only: make it writable, or use tracking.dir=ANOTHER_FOLDER."
    ),
    ("SQLITE_NOTADB", "SQLITE_CORRUPT"): (
        "The file is damaged: restore it from a copy, or use tracking.dir=ANOTHER_FOLDER."
    ),
    ("UNAUTHENTICATED", "PERMISSION_DENIED"): (
        "Check the user name and password (MLFLOW_TRACKING_USERNAME, MLFLOW_TRACKING_PASSWORD)."
    ),
}


def store_error(location: Location, error: BaseException, otherwise: str = "") -> StoreError:
    """The error to show. `otherwise` is the remedy for a cause that has none of its own."""
    causes = list(_with_causes(error))
    if any(isinstance(each, requests.ConnectionError | requests.Timeout) for each in causes):
        return StoreError(f"The store at {location} failed: it does not answer.")
    codes = set(map(_code, causes))
    remedy = next((text for known, text in _REMEDIES.items() if codes & set(known)), otherwise)
    cause = redact(str(error)).partition("\n")[0][:400].rstrip(".")
    return StoreError(f"The store at {location} failed: {cause}. {remedy}".strip())


def check_connection(location: Location) -> None:
    """Try a database once. MLflow takes any refusal for a slow start, and waits 100 seconds."""
    url = sqlalchemy.make_url(location.uri)
    if url.get_backend_name() not in ("postgresql", "mysql", "mssql"):
        return
    options = {} if url.get_backend_name() == "mssql" else {"connect_timeout": _CONNECT_SECONDS}
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)
        engine.connect().close()
    except (ImportError, NoSuchModuleError) as error:
        raise StoreError(
            f"The store at {location} needs a database driver that is not installed ({error}). "
            "Install it, or name another in the URI, as in postgresql+psycopg2://."
        ) from None
    except SQLAlchemyError as error:
        remedy = "Check the host, the database's name, the user and the password in tracking.uri."
        raise store_error(location, error, remedy) from None


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _code(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return errno.errorcode.get(error.errno or 0)
    if name := getattr(error, "sqlite_errorname", None):
        return "_".join(name.split("_")[:2])  # SQLITE_IOERR_WRITE is a kind of SQLITE_IOERR
    return getattr(error, "error_code", None)
