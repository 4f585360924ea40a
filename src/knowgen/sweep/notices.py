"""Where the notices of a process go."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Warnings that a user cannot act on. Some learners' libraries would override a filter for them.
_IGNORED_WARNINGS = (
    "The ``noload`` loader strategy",  # SQLAlchemy, of MLflow's code
    "A worker stopped while some jobs",  # joblib, when it renews a worker that has grown
)


class _Forwarder(logging.Handler):
    def __init__(self, listener: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._listener = listener

    def emit(self, record: logging.LogRecord) -> None:
        self._listener(record.getMessage())


@contextmanager
def sent_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Send knowgen's notices, and the first line of any library's warning, to `listener` alone."""
    logger = logging.getLogger("knowgen")
    before = logger.handlers, logger.propagate
    logger.handlers, logger.propagate = [_Forwarder(listener)], False

    def show(message: Warning | str, *_: object, **__: object) -> None:
        first_line = str(message).strip().partition("\n")[0]
        if not first_line.startswith(_IGNORED_WARNINGS):
            logger.warning("%s", first_line)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = show
            yield
    finally:
        logger.handlers, logger.propagate = before
