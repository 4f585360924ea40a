"""A data file's cells, before any column is given a part to play."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.errors import KnowgenError
from knowgen.formats.notation import class_name, natural_order
from knowgen.formats.spreadsheet import plain_text
from knowgen.formats.table import line_error

#: Numbers, with NaN where one is missing, or else text.
Cells: TypeAlias = NDArray[Any] | pd.Categorical

#: The first stands in for a missing word. As one letter, it keeps a column of letters quick.
MISSING = ("?", "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>", "<NA>")
MAX_COLUMNS = 4096 + 64  # the most attributes that a domain has, and some columns beside them
MAX_CELLS = 250_000_000


@dataclass
class Sheet:
    source: str
    #: Without a header, the columns are called `column 0`, `column 1` and so on.
    columns: dict[str, Cells]
    #: The line in which each row starts.
    lines: NDArray[np.int64]
    has_header: bool = True
    #: What the file itself says: which column is the class, and which are nominal or no inputs.
    target: str | None = None
    nominal: set[str] = field(default_factory=set)
    unused: set[str] = field(default_factory=set)
    delimiter: str = ","
    #: None unless some number shows which it is.
    decimal_mark: str | None = None

    def error(self, is_wrong: NDArray[np.bool_], problem: str) -> KnowgenError:
        """An error about the first of the given rows."""
        return line_error(self.source, int(self.lines[is_wrong.argmax()]), problem)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        self.lines = self.lines[rows]
        for name, cells in self.columns.items():
            self.columns[name] = kept = cells[rows]
            if isinstance(kept, pd.Categorical) and name not in self.nominal:
                self.columns[name] = kept.remove_unused_categories()


def check_size(source: str, n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise KnowgenError(f"{source} has {n_columns:,} columns. The limit is {MAX_COLUMNS:,}.")
    if n_rows * n_columns > MAX_CELLS:
        raise KnowgenError(f"{source} has more than the limit of {MAX_CELLS:,} cells.")


def as_text(cells: Any, missing: Collection[str] = ()) -> pd.Categorical:
    """Any cells as categories in natural order, of which `1.0` and ` 1` are both `1`."""
    if isinstance(cells, pd.Categorical):
        codes, found = cells.codes, cells.categories
    else:
        codes, found = pd.factorize(cells)
    words = [class_name(plain_text(tidy(str(value)))) for value in found]
    values = sorted(set(words) - set(missing), key=natural_order)
    if values != words:
        position = {value: at for at, value in enumerate(values)}
        new_codes = [*(position.get(word, -1) for word in words), -1]
        codes = np.array(new_codes, np.min_scalar_type(-len(new_codes))).take(codes)
    return pd.Categorical.from_codes(codes, pd.Index(values, dtype=object), validate=False)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"[\s\ufeff]+", " ", text)).strip()
