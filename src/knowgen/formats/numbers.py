"""Numbers as spreadsheets write them, with decimal commas and marks between thousands."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

#: What a spreadsheet puts beside a formatted number.
UNITS = "$€£¥% "

# A mark that cannot be a thousands separator, since no group of three digits ends at it or follows.
_DECIMAL_MARK = re.compile(r"(?:^[-+]?0|\d{4})([.,])\d|([.,])(?:\d\d?|\d{4,}|\d+[eE].*)$")
# No first group is a lone 0 or has four digits, so 0,125 is never 125.
_THOUSANDS = re.compile(r"(?<=\d)(?<!\b0)(?<!\d{4})[,.'’ \u00a0\u202f](?=\d{3}(\D|$))")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the cells show to be the decimal one. `1,000` alone does not show it."""
    found = next(filter(None, map(_DECIMAL_MARK.search, cells)), None)
    return None if found is None else found[1] or found[2]


def parse_number(text: str, mark: str = ".") -> float | None:
    """The text's number, or None unless it is a finite one.

    >>> parse_number("1,234.5"), parse_number("1.234,5", mark=","), parse_number("18_24")
    (1234.5, 1234.5, None)
    """
    if "_" in text:  # which float would skip
        return None
    whole, point, fraction = text.replace("−", "-").partition(mark)
    try:
        number = float(_THOUSANDS.sub("", whole) + ("." if point else "") + fraction)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    return parse_number(cell) is not None or parse_number(cell, ",") is not None
