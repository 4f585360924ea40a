"""Jobs in worker processes. One that dies or runs out of time costs only the job that it had.

This module imports little, so that the workers start before this process's slow imports.
"""

import logging
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Pipe, wait

import cloudpickle
import psutil

from knowgen.records.stored_run import TIME_OUT_ERROR
from knowgen.sweep import shutdown
from knowgen.sweep.job import Deadline, Job, Listener, Outcome, Progress
from knowgen.tracking.location import StoreError

logger = logging.getLogger(__name__)

_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
)
_STOP_SECONDS = 0.75
_POLL_SECONDS = 0.2


class ProcessPool:
    """Worker processes, which start at once and do their imports while the jobs are checked."""

    def __init__(self, n_workers: int) -> None:
        self._limits = dict.fromkeys(_THREAD_LIMITS, "1") if n_workers > 1 else {}
        self._workers = [_Worker(self._limits) for _ in range(n_workers)]

    def run(self, jobs: Sequence[Job], listener: Listener) -> Iterator[Outcome]:
        """Run the jobs, and give their outcomes as they end. None starts once the store is lost."""
        waiting = deque(jobs)
        with shutdown.on_stop(self.close):
            while busy := self._hand_out(waiting):
                wait([worker.connection for worker in busy], _POLL_SECONDS)
                for worker in busy:
                    if outcome := worker.collect(listener):
                        if outcome.is_store_lost:
                            waiting.clear()
                        yield outcome
        self.close()

    def close(self) -> None:
        """End the workers. Runs that are under way are marked KILLED."""
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.ask_to_stop()
        deadline = time.monotonic() + _STOP_SECONDS
        for worker in workers:
            with suppress(subprocess.TimeoutExpired):
                worker.process.wait(deadline - time.monotonic())
            worker.kill("KILLED")

    def _hand_out(self, waiting: deque[Job]) -> list["_Worker"]:
        """Give each idle worker a job, and return the workers that have one."""
        with shutdown.uninterrupted():
            for position, worker in enumerate(self._workers):
                if waiting and worker.job is None and worker.process.poll() is not None:
                    worker.kill("FAILED")
                    self._workers[position] = _Worker(self._limits)
        for worker in self._workers:
            if waiting and worker.job is None:
                worker.start(waiting.popleft())
        return [worker for worker in self._workers if worker.job is not None]


def kill_descendants(pid: int) -> None:
    """End all that a process has started, even what has left its process group."""
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


class _Worker:
    """One process, in a session of its own: Ctrl-C does not reach it, and its children end too."""

    def __init__(self, thread_limits: dict[str, str]) -> None:
        self.job: Job | None = None
        self._run_id: str | None = None
        self._deadline = math.inf
        # A learner that is killed cannot remove its temporary files.
        self._scratch = tempfile.mkdtemp(prefix="knowgen-")
        self.connection, theirs = Pipe()
        arguments = ["knowgen.sweep.worker", str(theirs.fileno()), self._scratch]
        environment = thread_limits | {"TMPDIR": self._scratch}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", *arguments],
                env=os.environ | environment,
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def start(self, job: Job) -> None:
        self.job, self._run_id = job, None
        rest = replace(job, domain=None)  # type: ignore[arg-type]
        with suppress(ConnectionError):  # it has died, as `collect` will find
            self.connection.send((cloudpickle.dumps(rest), cloudpickle.dumps(job.domain)))

    def collect(self, listener: Listener) -> Outcome | None:
        """Pass on what the worker has sent, and return its job's outcome if that has ended."""
        has_died = self.process.poll() is not None
        try:
            while self.connection.poll():
                match message := self.connection.recv():
                    case Outcome():
                        self.job = None
                        return message
                    case Progress():
                        self._run_id = message.run_id
                        listener(message)
                    case Deadline():
                        self._deadline = message.at
                    case _:
                        logger.warning("%s", message)
        except (EOFError, OSError):
            has_died = True
        if has_died:
            return self.fail("Its process died, perhaps for lack of memory.")
        if self.job and time.monotonic() > self._deadline:
            return self.fail(
                f"{TIME_OUT_ERROR}: time_limit={self.job.config['time_limit']} seconds."
            )
        return None

    def fail(self, cause: str) -> Outcome:
        """End the worker, and its job as failed."""
        assert self.job is not None
        outcome = Outcome(self.job.number, error=cause, failed_run_id=self._run_id)
        with shutdown.uninterrupted():
            self.kill("FAILED", cause)
        return outcome

    def ask_to_stop(self) -> None:
        assert self.process.stdin is not None
        self.process.stdin.close()

    def kill(self, status: str, cause: str = "") -> None:
        """End the process and its children, and close its run if that is still open."""
        if not self.connection.closed:
            if self.process.returncode is None:
                self.process.send_signal(signal.SIGSTOP)  # or it would start more, or report them
                kill_descendants(self.process.pid)
            with suppress(ProcessLookupError, PermissionError):  # it has ended already
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            shutil.rmtree(self._scratch, ignore_errors=True)
            self.ask_to_stop()
            self.connection.close()
        if self.job and self._run_id:
            from knowgen.sweep.open_stores import open_store

            store, _ = open_store(self.job.location, self.job.experiment)
            with suppress(StoreError):  # the next job will tell
                store.end_if_running(self._run_id, status, cause)
        self.job = None
