"""Locks that keep two commands with `resume=true` from making the same runs at once.

Each job locks one byte of an empty file. The system frees a process's locks however it ends.
"""

import fcntl
import hashlib
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from knowgen.records.stored_run import CONFIG_TAG, SOURCE_TAG
from knowgen.sweep.job import Job
from knowgen.tracking.location import Location

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0


@contextmanager
def locked(jobs: Sequence[Job]) -> Iterator[None]:
    """Hold the locks of the jobs that resume, after waiting for any command that has some."""
    if not (positions := [_position(job) for job in jobs if job.config["resume"]]):
        yield
        return
    with _lock_file(jobs[0].location).open("ab") as file:
        if not _lock_all(file, positions):
            logger.warning(
                f"Another command is running the same runs of {jobs[0].experiment!r} on this "
                "store. This one waits for it to end, and then runs whatever is left."
            )
            while not _lock_all(file, positions):
                time.sleep(_RETRY_SECONDS)
        yield


def _lock_file(location: Location) -> Path:
    if location.database:
        return location.artifact_root / ".knowgen-jobs.lock"
    return Path(tempfile.gettempdir(), f"knowgen-jobs-{os.getuid()}.lock")


def _position(job: Job) -> int:
    key = repr((str(job.location), job.experiment, job.tags[CONFIG_TAG], job.tags[SOURCE_TAG]))
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:7])


def _lock_all(file: IO[bytes], positions: Sequence[int]) -> bool:
    """Take all of the locks or none. Of two commands that try at once, the order lets one win."""
    try:
        for position in sorted(positions):
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, position)
    except (BlockingIOError, PermissionError):
        fcntl.lockf(file, fcntl.LOCK_UN)
        return False
    return True
