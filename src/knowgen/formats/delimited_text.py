"""Splitting lines of text into rows of cells, and finding the header among them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line

DELIMITERS = "\t;,|"
#: A header is looked for in this many rows.
MAX_TITLE_ROWS = 200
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


class Table(NamedTuple):
    """The rows above a header, the header, and the rows below. Without one, all are below."""

    above: list[Row]
    header: Row | None
    rows: list[Row]


def read_table(
    lines: Iterable[str], source: str, find_header: Callable[[Sequence[Row]], int | None]
) -> Table:
    """The lines as rows, less blank ones, banners, // and % comments, and repeats of the header.

    `find_header` is given the first rows, and answers with the header's position among them.
    """
    rows = []
    for number, line in enumerate(lines, start=1):
        if not BLANK_OR_COMMENT.fullmatch(line.strip(f" {DELIMITERS}")):
            with at_line(source, number):
                rows.append(split_row(number, line))
    at = find_header(rows[:MAX_TITLE_ROWS])
    if at is None:
        return Table([], None, rows)
    header, mark = rows[at], rows[at].delimiter
    below = [
        row if mark in (row.delimiter, " ") else split_row(row.number, row.line, mark + DELIMITERS)
        for row in rows[at + 1 :]
        if row.text.casefold() != header.text.casefold()  # as in files joined end to end
    ]
    return Table(rows[:at], header, below)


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
