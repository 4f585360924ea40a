"""What a person sees: results on stdout; notices, errors and the progress bar on stderr."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
def progress_bar(n_runs: int) -> Iterator[Callable[[int, float], None]]:
    """Gives a function that takes a job's number and the share of it that is done."""
    global _bar_console
    if not sys.stderr.isatty():
        yield lambda number, share: None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("1 run" if n_runs == 1 else f"{n_runs} runs"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("left"),
        progress.TimeRemainingColumn(),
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

    _bar_console = bar.console
    try:
        with bar, shutdown.on_stop(bar.stop):
            yield show
    finally:
        _bar_console = None
