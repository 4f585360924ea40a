"""Ending a process from any thread: a write to the store finishes, and then the clean-ups run."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_clean_ups: list[Callable[[], object]] = []
_writing = threading.Lock()
_stopping = threading.Event()


@contextmanager
def on_stop(clean_up: Callable[[], object]) -> Iterator[None]:
    """Call `clean_up` if the process is stopped within this. Inner ones are called first."""
    _clean_ups.append(clean_up)
    try:
        yield
    finally:
        _clean_ups.remove(clean_up)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A block that the clean-ups wait for, such as a write to the store."""
    try:
        with _writing:
            yield
    finally:
        if _stopping.is_set():
            pause_until_exit()


def pause_until_exit() -> None:
    """Keep the main thread from competing with the clean-ups, unless it has a write to finish."""
    _stopping.set()
    while not _writing.locked():
        time.sleep(60)


def clean_up(seconds: float) -> None:
    """Run the clean-ups, for at most this long. The caller then ends the process."""
    _stopping.set()
    cleaner = threading.Thread(target=_run_clean_ups, daemon=True)
    cleaner.start()
    cleaner.join(seconds)


def _run_clean_ups() -> None:
    while _writing.locked():
        time.sleep(0.005)
    for each in reversed(_clean_ups.copy()):
        with suppress(Exception):  # the others must still run
            each()
