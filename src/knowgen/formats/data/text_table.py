"""A data file's cells as text, and what the file itself declares about its columns."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.formula_escaping import plain_text
from knowgen.formats.line_errors import line_error

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>", "<NA>")
#: Put before a word of `MISSING` that the file quotes. Unicode keeps this character out of texts.
WAS_QUOTED = "\ufdd0"
MAX_COLUMNS = 4096 + 64  # the most attributes that a domain has, and some columns beside them
MAX_CELLS = 250_000_000

_ROWS_AT_ONCE = 2000
_SEPARATOR = "\x1f"


class TextRow(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class TextTable:
    """Columns of text. The index of each is the line in which the row starts."""

    source: str
    columns: dict[str, pd.Series[str]]
    has_header: bool = True
    #: What an index counts, for messages.
    unit: str = "line"
    #: The class column, and the other columns that are no inputs, if the file names them.
    target: str | None = None
    unused: set[str] = field(default_factory=set)
    #: The columns that are declared as numbers.
    numeric: set[str] = field(default_factory=set)
    #: The columns that are declared as nominal, each with its values if the file lists them.
    nominal: dict[str, list[str]] = field(default_factory=dict)
    #: The file whose rows were appended, and the position of the first of them.
    appended: tuple[str, int] | None = None

    @classmethod
    def from_rows(cls, source: str, names: Sequence[str], rows: Iterable[TextRow]) -> TextTable:
        """The table of these rows, each of which must have a cell for each name."""
        if repeated := [name for name, n_times in Counter(names).items() if n_times > 1]:
            raise KnowgenError(f"{source} has several columns named {first_few(repeated)}.")
        width, remaining = len(names), ((row.line, _joined(row.cells)) for row in rows)
        lines: list[int] = []
        parts: list[list[pa.Array]] = [[] for _ in names]
        # A Python string takes several times the memory of a cell in an Arrow array.
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            lines += [line for line, _ in batch]
            check_size(source, len(lines), width)
            texts = pa.array([text for _, text in batch], pa.large_string())
            cells = pc.utf8_trim_whitespace(pc.split_pattern(texts, _SEPARATOR).flatten())
            for at, part in enumerate(parts):
                part.append(cells.take(np.arange(at, len(cells), width)))
        index = pd.Index(lines)
        columns = {
            name: pd.Series(pa.chunked_array(part, pa.large_string()), index, dtype="str")
            for name, part in zip(names, parts, strict=True)
        }
        return cls(source, columns)

    @property
    def lines(self) -> pd.Index[int]:
        return next(iter(self.columns.values())).index

    def keep(self, rows: NDArray[np.bool_]) -> None:
        for name, cells in self.columns.items():
            self.columns[name] = cells[rows]

    def append(self, other: TextTable, names: Iterable[str]) -> None:
        """Keep only the named columns, and put another file's rows below this one's."""
        self.appended = other.source, len(self.lines)
        self.columns = {n: pd.concat([self.columns[n], other.columns.pop(n)]) for n in names}

    def rename(self, names: Iterable[str]) -> None:
        self.columns = dict(zip(names, self.columns.values(), strict=True))

    def error(self, is_wrong: NDArray[np.bool_], problem: str) -> KnowgenError:
        """An error that names the line of the first wrong row."""
        at = int(is_wrong.argmax())
        source = self.appended[0] if self.appended and at >= self.appended[1] else self.source
        return line_error(source, self.lines[at], problem, self.unit)


def _joined(cells: list[str]) -> str:
    """A row as one string, which is quicker to hold and to hand to Arrow than its cells."""
    text = _SEPARATOR.join(cells)
    if text.count(_SEPARATOR) < len(cells):
        return text
    return _SEPARATOR.join(cell.replace(_SEPARATOR, " ") for cell in cells)


def check_size(source: str, n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise KnowgenError(f"{source} has {n_columns:,} columns. The limit is {MAX_COLUMNS:,}.")
    if n_rows * n_columns > MAX_CELLS:
        raise KnowgenError(f"{source} has more than the limit of {MAX_CELLS:,} cells.")


def cleaned(cell: str) -> str:
    """A name or a value with single spaces, composed accents and no invisible marks."""
    visible = cell.replace(WAS_QUOTED, "").replace("\ufeff", "").replace("\0", "")
    return plain_text(unicodedata.normalize("NFC", " ".join(visible.split())))
