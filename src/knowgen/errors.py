"""The one error that users are meant to see, and the phrases that messages share."""

import difflib
from collections.abc import Iterable

_MOST_CHOICES = 40
_LONGEST_NAME = 60


class KnowgenError(ValueError):
    """A request that cannot be met. Its message names the cause and, if there is one, the fix."""


class NotInstalledError(KnowgenError):
    """A library or a program is missing."""


def did_you_mean(typed: str, valid: Iterable[str]) -> str:
    """The end of a message about a name that does not exist.

    >>> did_you_mean("tre", ["xcs", "tree"])
    'Did you mean tree? Choose from: tree, xcs.'
    """
    names = sorted(valid)
    close = difflib.get_close_matches(typed, names, n=1, cutoff=0.75)
    guess = f"Did you mean {close[0]}? " if close else ""
    return f"{guess}Choose from: {first_few(names, _MOST_CHOICES)}." if names else "There are none."


def first_few(names: Iterable[object], most: int = 5, width: int = _LONGEST_NAME) -> str:
    """A list that is short enough for a message, however many and however long the names are.

    >>> first_few(range(1000), most=3)
    '0, 1, 2 and 997 more'
    """
    listed = list(names)
    shown = ", ".join(shortened(str(name), width) for name in listed[:most])
    return f"{shown} and {len(listed) - most:,} more" if len(listed) > most else shown


def shortened(text: str, width: int = _LONGEST_NAME) -> str:
    """The text's two ends, if it is too long to quote whole."""
    return text if len(text) <= width else f"{text[: width - 15]}...{text[-12:]}"
