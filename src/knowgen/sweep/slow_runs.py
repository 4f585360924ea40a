"""Which of a sweep's runs is taking unusually long."""

import time
from collections.abc import Callable

_LEAST_SECONDS = 30
_TIMES_THE_LONGEST = 3


class SlowRuns:
    """Times the jobs of a sweep. `slowest` may be called from another thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started: dict[int, float] = {}
        self._longest = 0.0

    def note_start(self, number: int) -> None:
        self._started.setdefault(number, self._clock())

    def note_end(self, number: int, *, has_finished: bool) -> None:
        started = self._started.pop(number, None)
        if has_finished and started is not None:
            self._longest = max(self._longest, self._clock() - started)

    def slowest(self) -> tuple[int, float] | None:
        """The number and seconds of the oldest job, if it has taken far longer than any other."""
        for number, started in self._started.copy().items():
            seconds = self._clock() - started
            if seconds > max(_LEAST_SECONDS, _TIMES_THE_LONGEST * self._longest):
                return number, seconds
        return None
