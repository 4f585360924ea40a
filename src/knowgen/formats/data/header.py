"""Finding a table's header and its first row of data, below any titles."""

from __future__ import annotations

import logging
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from knowgen.errors import KnowgenError
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.data.text_table import MISSING, TextRow
from knowgen.formats.labels import CLASS_TITLE
from knowgen.formats.line_errors import excerpt, line_error
from knowgen.formats.numbers import is_number, parse_number

logger = logging.getLogger(__name__)

COMMENT_MARKS = ("#", "%", "//")


class Layout(NamedTuple):
    #: Empty for a column without a title.
    titles: list[str]
    header: TextRow | None
    first_line: int
    #: The positions of the columns that hold mostly numbers.
    numeric: set[int]


def find_layout(rows: list[TextRow], source: str, options: ReadOptions) -> Layout:
    """The layout that a file's first rows show. Their cells are cleaned, and no row is blank."""
    width, _ = usual_width(rows)
    if not width:
        raise KnowgenError(f"{source} has no table of data, with columns of inputs and a class.")
    numeric = _numeric_columns(rows, width)
    most_filled = max(map(_n_filled, rows))
    wide = [
        row
        for row in rows
        if len(row.cells) >= width - 1 and _n_filled(row) > min(2, most_filled / 2)
    ] or rows
    header = None if options.header is False else _find_header(wide, numeric)
    if header is None and options.header:
        header = wide[0]
    if header is None:
        # A short first row that ends like the others is ragged data, and not a title.
        ends = {row.cells[-1] for row in wide}
        first = next(row for row in rows if len(row.cells) >= width or row.cells[-1] in ends)
        return Layout([""] * width, None, first.line, numeric)
    below = [row for row in rows if row.line > header.line]
    skipped = [row for row in wide if row.line < header.line and len(row.cells) >= width]
    first_line = header.line + 1
    if _starts_with_units(below, width):
        skipped.append(below[0])
        first_line = below[0].line + 1
    for row in skipped[-1:]:
        shown = excerpt(" ".join(row.cells))
        logger.warning(f"{source}, line {row.line}: {shown} is part of the heading, and not data.")
    data = [row for row in below if len(row.cells) == width]
    return Layout(_titles(header, data, width, source), header, first_line, numeric)


def usual_width(rows: list[TextRow]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(row.cells) for row in reversed(rows) if len(row.cells) > 1)
    return widths.most_common(1)[0] if widths else (0, 0)


def _find_header(rows: list[TextRow], numeric: set[int]) -> TextRow | None:
    """Of the rows above the data that could be names, the first that is most like a header."""
    candidates = []
    for at, row in enumerate(rows):
        if _could_be_names(row, rows[at + 1 :], numeric):
            candidates.append(row)
        elif not row.cells[0].startswith(COMMENT_MARKS) or _recurs(len(row.cells) - 1, row, rows):
            break

    def likeness(row: TextRow) -> tuple[bool, bool, int]:
        is_comment = row.cells[0].startswith(("# ", "%", "//"))
        return any(map(CLASS_TITLE.fullmatch, row.cells)), not is_comment, len({"", *row.cells})

    return max(candidates, key=likeness, default=None)


def _could_be_names(row: TextRow, below: list[TextRow], numeric: set[int]) -> bool:
    words = {at: cell for at, cell in enumerate(row.cells) if cell and not is_number(cell)}
    new = {at for at, cell in words.items() if cell not in MISSING and not _recurs(at, row, below)}
    numbers = [cell for cell in row.cells if is_number(cell)]
    if not numbers:
        return bool(new & numeric) or 2 * len(new) > len(words)
    if any(CLASS_TITLE.fullmatch(words[at]) for at in new):
        return True
    if numbers == [str(at) for at in range(len(numbers))]:  # a data frame's default names
        return len(new) == len(words) and len(numbers) > (1 if words else 3)
    # Years or wavelengths rise, and are followed by a title that is none of the few classes.
    values = [parse_number(cell.replace(",", ".")) or 0.0 for cell in numbers]
    rises = len(values) > 2 and all(first < second for first, second in pairwise(values))
    has_few_classes = 3 * len({other.cells[-1] for other in below}) <= len(below)
    return rises and has_few_classes and len(row.cells) - 1 in new and len(new) == len(words)


def _starts_with_units(rows: list[TextRow], width: int) -> bool:
    """Whether the first row has no numbers, and words where all the others have numbers."""
    if len(rows) < 3 or any(map(is_number, rows[0].cells)):
        return False
    words = {at for at, cell in enumerate(rows[0].cells) if cell not in MISSING}
    recurs = any(_recurs(at, rows[0], rows[1:]) for at in words)
    return bool(words & _numeric_columns(rows[1:], width)) and not recurs


def _titles(header: TextRow, data: list[TextRow], width: int, source: str) -> list[str]:
    titles = list(header.cells)
    if titles[0] == "#" and len(titles) > width:  # NumPy writes its header as a comment
        titles.pop(0)
    titles[0] = re.sub(r"^#+ (?!of )", "", titles[0])
    while len(titles) > width and not titles[-1]:
        titles.pop()
    if len(titles) < width and not any(cell for row in data for cell in row.cells[len(titles) :]):
        return titles + [""] * (width - len(titles))
    if len(titles) == width - 1 and len({row.cells[0] for row in data}) == len(data):
        return ["", *titles]  # R gives its column of row names no cell in the header
    if len(titles) < width:
        problem = f"the header has {len(titles)} names, and the rows have {width} cells."
        raise line_error(source, header.line, problem)
    return titles


def _numeric_columns(rows: list[TextRow], width: int) -> set[int]:
    full = [row.cells for row in rows if len(row.cells) == width][-20:]
    known = [[cell for cell in column if cell not in MISSING] for column in zip(*full, strict=True)]
    return {at for at, cells in enumerate(known) if 2 * sum(map(is_number, cells)) > len(cells)}


def _recurs(at: int, row: TextRow, below: list[TextRow]) -> bool:
    """Whether a row's cell is also in a different row, in the same column."""
    cell = [row.cells[at]]
    return any(other.cells[at : at + 1] == cell and other.cells != row.cells for other in below)


def _n_filled(row: TextRow) -> int:
    return sum(map(bool, row.cells))
