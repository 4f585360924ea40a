"""The lines of a file of rules: which are blank or comments, and the cells of the others."""

from __future__ import annotations

import csv
import re
from typing import NamedTuple

from knowgen.errors import KnowgenError

DELIMITERS = "\t;,|"
INTERVAL = re.compile(r"[\[(]([^\[\]()]*)[\])]")
QUOTED = re.compile(r'"((?:[^"]|"")*)"')

#: Blank lines, banners and comments, but not a row of signs such as `+,-,+`.
BLANK_OR_COMMENT = re.compile(r'(?![+-](?:[,;\t] ?[+-])+$)[#*=_+`\-\s",;|]*|```\w+|"?(?://|%).*')
_UNSPLIT = re.compile(f"{QUOTED.pattern}|{INTERVAL.pattern}")
_HIDE = {ord(mark): 0xFDD0 + at for at, mark in enumerate(f" {DELIMITERS}")}  # noncharacters
_SHOW = {hidden: mark for mark, hidden in _HIDE.items()}


class Row(NamedTuple):
    """A line, its number in the file, and its cells."""

    number: int
    line: str
    delimiter: str
    cells: list[str]

    @property
    def text(self) -> str:
        """The line without the empty cells at its ends."""
        return self.line.strip(f" {DELIMITERS}")


def split_row(number: int, line: str, delimiters: str = DELIMITERS) -> Row:
    """The line split at the first kind of delimiter that it has outside quotes and intervals."""
    line = line.replace("\xa0", " ").strip(" ")
    masked = _UNSPLIT.sub(lambda match: match[0].translate(_HIDE), line)
    delimiter = next((mark for mark in delimiters if mark in masked), " ")
    try:
        cells = next(csv.reader([masked], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise KnowgenError(f"it is not a row of a table ({error}).") from None
    if masked != line:
        cells = [cell.translate(_SHOW) for cell in cells]
    return Row(number, line, delimiter, [cell.strip() for cell in cells])
