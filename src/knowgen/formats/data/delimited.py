"""The cells of a delimited file. pandas parses its rows, a part in each thread."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.errors import KnowgenError
from knowgen.formats.data.layout import Layout
from knowgen.formats.data.rows import Rows, checked_rows
from knowgen.formats.data.sheet import MISSING, Cells, Sheet, as_text
from knowgen.formats.data.threads import in_threads
from knowgen.formats.data.vocabulary import Vocabulary


def read_rows(file: IO[str], source: str, layout: Layout, values: Collection[str] = ()) -> Sheet:
    """`values` are words that stand for themselves, though they look like a missing cell."""
    missing = [word for word in MISSING if word not in values]
    parsed, lines = _parse(checked_rows(file, source, layout), source, layout, missing)
    # pandas guesses a type for each stretch of rows, and a number has lost its spelling by then.
    if mixed := [name for name, column in parsed.items() if column.is_mixed]:
        parsed.clear()
        parsed, lines = _parse(checked_rows(file, source, layout), source, layout, missing, mixed)
    cells = in_threads(lambda name: parsed.pop(name).cells(), layout.names)
    columns = dict(zip(layout.names, cells, strict=True))
    sheet = Sheet(source, columns, lines, has_header=layout.header is not None)
    sheet.delimiter, sheet.decimal_mark = layout.delimiter, layout.decimal_mark
    return sheet


def _parse(
    parts: Iterable[Rows],
    source: str,
    layout: Layout,
    missing: list[str],
    texts: Collection[str] = (),
) -> tuple[dict[str, _Column], NDArray[np.int64]]:
    """The columns, of which `texts` are left as they are written, and each row's line."""
    columns = {name: _Column(missing) for name in layout.names}

    def parse(rows: Rows) -> NDArray[np.int64]:
        try:
            frame = pd.read_csv(
                rows,
                sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                header=None,
                names=layout.names,
                usecols=range(len(layout.names)),
                index_col=False,
                dtype=dict.fromkeys(texts, str) or None,
                # Looking each word up here would be slow, and `as_text` finds the missing ones.
                na_values={name: missing for name in columns if not columns[name].has_words},
                keep_default_na=False,
                decimal=layout.decimal_mark or ".",
            )
        except pd.errors.ParserError as error:
            raise KnowgenError(f"{source} is not a table ({str(error).strip()}).") from None
        if len(frame) != len(rows.lines):
            raise KnowgenError(f"{source} has a quotation mark that is not closed.")
        for name, cells in frame.items():
            columns[str(name)].add(rows.lines[0], cells)
        return rows.lines

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is read as text
        return columns, np.concatenate([np.arange(0), *in_threads(parse, parts)])


class _Column:
    """A column that comes in parts, in any order, each of numbers or of the codes of words."""

    def __init__(self, missing: list[str]) -> None:
        self._missing = missing
        self._parts: dict[int, NDArray[Any]] = {}
        self._kinds: set[str] = set()
        self._vocabulary = Vocabulary(missing[0])

    @property
    def has_words(self) -> bool:
        return "string" in self._kinds

    @property
    def is_mixed(self) -> bool:
        return len(self._kinds) > 1 or not self._kinds <= {"number", "string", "boolean"}

    def add(self, first_line: int, cells: pd.Series[Any]) -> None:
        if cells.dtype.kind in "iuf":
            self._parts[first_line] = numbers = _narrowed(cells.to_numpy())
            if not (np.isnan(numbers[0]) and np.isnan(numbers).all()):
                self._kinds.add("number")
        else:
            self._kinds.add(pd.api.types.infer_dtype(cells))
            text = cells if isinstance(cells.dtype, pd.StringDtype) else cells.astype("string")
            self._parts[first_line] = self._vocabulary.codes(text.array)

    def cells(self) -> Cells:
        parts = [self._parts[line] for line in sorted(self._parts)] or [np.empty(0)]
        if self._kinds <= {"number"}:
            return np.concatenate(parts)
        # A part in which every cell is missing came as NaN.
        codes = [np.full(len(p), -1, np.int8) if p.dtype.kind == "f" else p for p in parts]
        words = pd.Index(self._vocabulary.words, dtype=object)
        cells = pd.Categorical.from_codes(np.concatenate(codes), words, validate=False)
        return as_text(cells, self._missing)


def _narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    """Bits and small counts take a byte each."""
    is_small = numbers.dtype.kind == "i" and numbers.min() >= -128 and numbers.max() < 128
    return numbers.astype(np.int8) if is_small else numbers
