"""Errors that name the file and the line at fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from knowgen.errors import KnowgenError, shortened


def line_error(source: str, number: int, problem: str, unit: str = "line") -> KnowgenError:
    return KnowgenError(f"{source}, {unit} {number}: {problem}")


@contextmanager
def at_line(source: str, number: int, unit: str = "line") -> Iterator[None]:
    """A context that puts the file and line before the message of any KnowgenError."""
    try:
        yield
    except KnowgenError as error:
        raise line_error(source, number, str(error), unit) from None


def excerpt(text: str) -> str:
    """The text in quotes, short enough for a message."""
    return repr(shortened(text))
