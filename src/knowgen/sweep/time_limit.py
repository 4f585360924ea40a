"""A run's `time_limit`. Its worker keeps the time, and the pool ends a worker that is overdue."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from knowgen.compiled import around_compilation
from knowgen.sweep.job import Deadline, Job
from knowgen.validation import Real, checked


def seconds_allowed(job: Job) -> float | None:
    """The job's limit, if it has one."""
    seconds = job.config["time_limit"]
    return None if seconds is None else checked("time_limit", seconds, Annotated[Real, Field(gt=0)])


@contextmanager
def counting_down(job: Job, send: Callable[[Deadline], object]) -> Iterator[None]:
    """Within this, the job's time runs, except while Numba compiles."""
    if (seconds := seconds_allowed(job)) is None:
        yield
        return
    countdown = _Countdown(seconds, send)
    try:
        with around_compilation(countdown.pause, countdown.resume):
            yield
    finally:
        send(Deadline(math.inf))


class _Countdown:
    """Stands still during a compilation, which a short limit would otherwise never let finish."""

    def __init__(self, seconds: float, send: Callable[[Deadline], object]) -> None:
        self._send = send
        self._depth = 0
        self._paused_at = 0.0
        self._deadline = time.monotonic() + seconds
        send(Deadline(self._deadline))

    def pause(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._paused_at = time.monotonic()
            self._send(Deadline(math.inf))

    def resume(self) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._deadline += time.monotonic() - self._paused_at
            self._send(Deadline(self._deadline))
