"""What a person sees: results on stdout; notices, errors and the progress bar on stderr."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from knowgen.errors import shortened
from knowgen.sweep import shutdown
from knowgen.tracking.location import redact

if TYPE_CHECKING:
    from rich.console import Console

_LONGEST_NOTICE = 700
_MOST_ALIKE = 5

_told: dict[str, set[str]] = {}
_bar_console: "Console | None" = None


def say(text: str, *, is_result: bool = False) -> None:
    stream = sys.stdout if is_result else sys.stderr
    if _bar_console is not None and stream.isatty():
        _bar_console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
    else:
        print(text, file=stream, flush=True)


def notify(text: str) -> None:
    """Give a notice once, however many runs raise it, and only a few that begin alike."""
    opening = " ".join(re.sub(r"\d[\d,.]*", "N", text).split()[:6])
    alike = _told.setdefault(opening, set())
    if text not in alike and len(alike) < _MOST_ALIKE:
        alike.add(text)
        last = " Further notices of this kind are not shown." if len(alike) == _MOST_ALIKE else ""
        say(f"note: {shortened(redact(text), _LONGEST_NOTICE)}{last}")


def error(text: str) -> None:
    say(f"error: {redact(text)}")


@contextmanager
def progress_bar(
    n_runs: int, slow_run: Callable[[], tuple[str, float] | None]
) -> Iterator[Callable[[int, float], None]]:
    """A function that takes a job's number and the share of it that is done.

    `slow_run` gives the title and the seconds of a run that is taking unusually long. The bar
    names it, or a notice does where there is no bar.
    """
    global _bar_console
    if not sys.stderr.isatty():

        def notify_of_slow_run() -> None:
            if slow := slow_run():
                notify(
                    f"A run is taking unusually long: {slow[0]}. time_limit=SECONDS ends such runs."
                )

        with _every_second(notify_of_slow_run):
            yield lambda number, share: None
        return
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    bar = progress.Progress(
        progress.TextColumn("1 run" if n_runs == 1 else f"{n_runs} runs"),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("left"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", "yellow", markup=False, table_column=Column()),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        refresh_per_second=4,
    )
    task = bar.add_task("", total=n_runs)
    shares: dict[int, float] = {}

    def show(number: int, share: float) -> None:
        before = shares.get(number, 0.0)
        shares[number] = max(before, share)
        bar.advance(task, shares[number] - before)

    def name_slow_run() -> None:
        slow = slow_run()
        text = f"slow: {slow[0]} ({timedelta(seconds=int(slow[1]))})" if slow else ""
        bar.update(task, description=text)

    _bar_console = bar.console
    try:
        with bar, shutdown.on_stop(bar.stop), _every_second(name_slow_run):
            yield show
    finally:
        _bar_console = None


@contextmanager
def _every_second(action: Callable[[], None]) -> Iterator[None]:
    has_ended = threading.Event()

    def repeat() -> None:
        while not has_ended.wait(1):
            action()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()
