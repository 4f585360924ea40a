"""The time that training alone takes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import perf_counter, process_time

import psutil

from knowgen.compiled import around_compilation


class Stopwatch:
    """Wall and CPU time. It stands still while numba compiles a kernel or loads one."""

    def __init__(self) -> None:
        self.seconds = self.cpu_seconds = 0.0
        self._n_holds, self._resumed = 1, (0.0, 0.0)

    @contextmanager
    def running(self) -> Iterator[None]:
        # Looking for child processes is slow, so they are timed across the pauses.
        before = _cpu_seconds_of_children()
        with around_compilation(self._hold, self._release):
            self._release()
            yield
            self._hold()
        self.cpu_seconds += _cpu_seconds_of_children() - before

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._hold()
        try:
            yield
        finally:
            self._release()

    def _hold(self) -> None:
        if not self._n_holds:
            self.seconds += perf_counter() - self._resumed[0]
            self.cpu_seconds += process_time() - self._resumed[1]
        self._n_holds += 1

    def _release(self) -> None:
        self._n_holds -= 1
        self._resumed = perf_counter(), process_time()


def _cpu_seconds_of_children() -> float:
    """Of those that have ended, and of those that live on, as joblib's workers do."""
    process = psutil.Process()
    times = process.cpu_times()
    total: float = times.children_user + times.children_system
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total
