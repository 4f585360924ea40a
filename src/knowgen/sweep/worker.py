"""A worker process of the pool. It runs the jobs that it is sent, until its stdin is closed."""

import os
import pickle
import shutil
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from multiprocessing.connection import Connection

from knowgen.sweep import notices, shutdown
from knowgen.sweep.process_pool import kill_descendants

_CLEAN_UP_SECONDS = 1.0
# A domain keeps what is slow to find, such as its [O], so the jobs of one domain share it.
_unpickled_domain = lru_cache(maxsize=4)(pickle.loads)


def main(connection: Connection, scratch: str) -> None:
    """Receive jobs, and send back their notices, their `Progress` and their `Outcome`."""
    threading.Thread(target=_end_with_stdin, args=(scratch,), daemon=True).start()
    os.nice(5)  # Every worker waits for the parent's checks, so those go first.
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending, suppress(OSError):  # the parent has gone, and so will this process
            connection.send(message)

    with notices.sent_to(send), suppress(EOFError, ConnectionError):
        from knowgen.sweep.run_job import run_job  # slow, so it comes after the thread's start
        from knowgen.sweep.time_limit import counting_down

        while True:
            rest, domain = connection.recv()
            job = replace(pickle.loads(rest), domain=_unpickled_domain(domain))
            send(run_job(job, send, counting_down(job, send)))


def _end_with_stdin(scratch: str) -> None:
    """The pool closes stdin to stop a worker, and the system does so if the pool's process dies."""
    os.read(sys.stdin.fileno(), 1)
    shutdown.clean_up(_CLEAN_UP_SECONDS)
    kill_descendants(os.getpid())
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])), sys.argv[2])
