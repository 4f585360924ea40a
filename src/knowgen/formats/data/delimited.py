"""Tables with an optional header: CSV and its kin, Orange's .tab, and a worksheet's rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, TypeAlias

from knowgen.errors import KnowgenError
from knowgen.formats.data.header import COMMENT_MARKS, Layout, find_layout, usual_width
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.data.orange import find_orange_header
from knowgen.formats.data.text_table import (
    MISSING,
    WAS_QUOTED,
    TextRow,
    TextTable,
    check_size,
    cleaned,
)
from knowgen.formats.line_errors import excerpt, line_error
from knowgen.formats.numbers import is_number

#: The delimiter and the header are looked for in this many rows.
N_FIRST_ROWS = 200

#: How often the first rows have each cell, by its position and its text.
_Seen: TypeAlias = Counter[tuple[int, str]]

_QUOTED_WORD = re.compile(f'(?<!")"({"|".join(filter(str.isalpha, MISSING))}|N/A|n/a)"(?!")')
_BLANK_OR_RULE = re.compile(r"[\s\ufeff\x1a]*|\s*:?[-=*_]{3,}:?\s*|```\w*")


def read_delimited(file: IO[str], source: str, options: ReadOptions) -> TextTable:
    first_lines = list(islice(file, N_FIRST_ROWS))
    delimiter = _best_delimiter(first_lines)
    rows = _split(chain(first_lines, file), delimiter, source)
    return read_rows(rows, source, options, delimiter)


def read_rows(
    rows: Iterator[TextRow], source: str, options: ReadOptions, delimiter: str | None = None
) -> TextTable:
    """The table in rows of cells, which may also hold titles, comments and blank rows."""
    first = list(islice(rows, N_FIRST_ROWS))
    check_size(source, 0, usual_width(first)[0])
    filled = [
        TextRow(line, list(map(cleaned, cells))) for line, cells in first if not _is_blank(cells)
    ]
    orange = find_orange_header(filled)
    layout = orange.layout if orange else find_layout(filled, source, options)
    names = [
        title or (f"column {at}" if layout.header else f"x{at}")
        for at, title in enumerate(layout.titles)
    ]
    seen = Counter(cell for row in filled for cell in enumerate(row.cells))
    data = _data_rows(chain(first, rows), layout, seen, source, delimiter)
    table = TextTable.from_rows(source, names, data)
    table.has_header = layout.header is not None
    if orange:
        orange.declare(table)
    if layout.numeric and _ends_with_totals(table):
        table.keep(table.lines < table.lines[-1])
    return table


def _ends_with_totals(table: TextTable) -> bool:
    first, *_, last = table.columns.values()
    if len(first) < 2 or not re.fullmatch("(grand )?totals?:?", first.iloc[-1], re.I):
        return False
    return all(cells.iloc[-1] not in cells.iloc[:-1].unique() for cells in (first, last))


def _best_delimiter(lines: list[str]) -> str:
    """The delimiter that gives the most lines of one width."""

    def score(delimiter: str) -> float:
        rows: list[TextRow] = []
        for line in lines:
            with suppress(KnowgenError):
                rows += _split([line], delimiter, "")
        _, n_rows = usual_width(rows)
        # Spaces are also in titles and after commas, so they must do clearly better.
        return max(0.5, n_rows - 2.5) if delimiter == " " and n_rows else n_rows

    return max("\t;,| ", key=score)


def _split(lines: Iterable[str], delimiter: str, source: str) -> Iterator[TextRow]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # The csv module does not tell which cells were quoted, and "NA" in quotes is a value.
    lines = (
        _QUOTED_WORD.sub(rf'"{WAS_QUOTED}\1"', line) if '"' in line else line for line in lines
    )
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield TextRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:  # a cell has grown past the module's limit
        raise line_error(source, line, "a quotation mark is not closed.") from None


def _data_rows(
    rows: Iterable[TextRow], layout: Layout, seen: _Seen, source: str, delimiter: str | None
) -> Iterator[TextRow]:
    """The rows of data, each with a cell for each column. A ragged row is refused."""
    width = len(layout.titles)
    # Some programs drop empty cells from the end of a row, where the header has no titles.
    fewest = max((at + 1 for at, title in enumerate(layout.titles) if title), default=width)
    for line, cells in rows:
        if line < layout.first_line or _is_blank(cells):
            continue
        if _repeats_header(cells, layout.header):
            continue  # as in files joined end to end
        if delimiter and _joins_rows(delimiter.join(cells), delimiter, layout):
            problem = "a quotation mark is not closed in its line, and so joins several rows."
            raise line_error(source, line, f"{problem} Remove it, or write out a ditto mark.")
        if _is_comment(cells, layout, seen):
            continue
        if len(cells) < fewest or any(cell.strip() for cell in cells[width:]):
            problem = f"the table has {width} columns, and this row has {len(cells)}"
            raise line_error(source, line, f"{problem}: {excerpt((delimiter or ' ').join(cells))}.")
        yield TextRow(line, cells if len(cells) == width else (cells + [""] * width)[:width])


def _is_blank(cells: list[str]) -> bool:
    return all(map(_BLANK_OR_RULE.fullmatch, cells))


def _repeats_header(cells: list[str], header: TextRow | None) -> bool:
    if header is None or header.cells[-1] not in cells[-1]:  # which spares cleaning most rows
        return False
    return all(cleaned(cell) == title for cell, title in zip(cells, header.cells, strict=False))


def _is_comment(cells: list[str], layout: Layout, seen: _Seen) -> bool:
    """Whether a row is a comment. One that starts like `# of boxes` may be data, if it fits."""
    if not cells[0].startswith(COMMENT_MARKS) or cells[0] in MISSING:
        return False
    if re.fullmatch(r"#[A-Z/0]+[!?]", cells[0]):  # a spreadsheet's error
        return False
    unmarked = cells[0].lstrip("#%/ ")
    if not _fits(cells, layout) or (unmarked and seen[0, unmarked]):  # or a row commented out
        return True
    return not layout.numeric and all(seen[cell] < 2 for cell in enumerate(map(cleaned, cells)))


def _joins_rows(text: str, delimiter: str, layout: Layout) -> bool:
    """Whether a quoted line break is between lines that are rows themselves."""
    return "\n" in text and sum(_fits(x.split(delimiter), layout) for x in text.split("\n")) > 1


def _fits(cells: list[str], layout: Layout) -> bool:
    if len(cells) != len(layout.titles):
        return False
    return all(cleaned(cells[at]) in MISSING or is_number(cells[at]) for at in layout.numeric)
