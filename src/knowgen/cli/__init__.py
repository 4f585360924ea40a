"""The command line. No other package imports Hydra."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from knowgen.cli import arguments, signals, terminal
from knowgen.errors import KnowgenError
from knowgen.sweep import notices


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file must keep every name as it is. A terminal may lack some of its letters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    options = arguments.parse(sys.argv[1:] if argv is None else argv)
    # Users' own classes are found in the launch folder, as `python -m` would find them.
    for folder in filter(None, [os.curdir, getattr(options, "config_dir", None)]):
        sys.path.append(os.path.realpath(folder))
    with signals.stopping_on_signal(), notices.sent_to(terminal.notify):
        try:
            status: int = import_module(f"knowgen.cli.commands.{options.command}").main(options)
            sys.stdout.flush()
            return status
        except KnowgenError as error:
            terminal.error(str(error))
        except SystemExit as exit:
            terminal.error(f"A domain, sampler or learner called sys.exit({exit.code!r}).")
        except BrokenPipeError:  # as in `knowgen generate | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            terminal.error(f"{place}{error.strerror or error}.")
    return 1
