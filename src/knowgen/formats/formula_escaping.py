"""Escaping text in CSV cells, so that a spreadsheet shows it and never runs it as a formula."""

import re
from typing import TypeVar

T = TypeVar("T")

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")


def spreadsheet_text(cell: T) -> T | str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _needs_guard(cell) else cell


def plain_text(cell: str) -> str:
    """The inverse of `spreadsheet_text`."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded is guarded again, so that it reads back as it was.
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)
