"""A data file's inputs, as compact as they were read. Rows become floats when they are taken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.bits import PackedBits, pack
from knowgen.formats.data.threads import in_threads

_ROWS_AT_ONCE = 4096  # They stay in the cache while their columns are filled in.


class Column(NamedTuple):
    #: Numbers, with NaN where one is missing, or else codes, with -1.
    cells: NDArray[Any]
    #: The number that each code stands for, and then NaN.
    by_code: NDArray[np.float64] | None = None

    @property
    def n_missing(self) -> int:
        is_missing = np.isnan(self.cells) if self.by_code is None else self.cells < 0
        return int(np.count_nonzero(is_missing))

    def numbers(self, rows: slice | NDArray[Any] = slice(None)) -> NDArray[Any]:
        return self.cells[rows] if self.by_code is None else self.by_code.take(self.cells[rows])


def by_value(cells: pd.Categorical, numbers: Sequence[float]) -> Column:
    """The cells as numbers, given that of each category."""
    return Column(cells.codes, np.array([*numbers, np.nan], dtype=np.float64))


@dataclass(frozen=True, eq=False)
class Columns:
    columns: Sequence[Column]

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def __getitem__(self, rows: slice | NDArray[Any]) -> NDArray[np.float64]:
        """Row-major, since compiled learners walk through rows."""
        chosen = np.arange(len(self))[rows]
        X = np.empty((len(chosen), len(self.columns)))

        def fill(part: slice) -> None:
            X[part] = self._stacked(chosen[part])

        list(in_threads(fill, _parts(len(chosen))))
        return X

    def packed(self) -> PackedBits:
        words = [pack(np.ascontiguousarray(self._stacked(part))) for part in _parts(len(self))]
        return PackedBits(np.vstack(words), len(self.columns))

    def _stacked(self, rows: slice | NDArray[Any]) -> NDArray[Any]:
        return np.array([column.numbers(rows) for column in self.columns]).T


def _parts(n_rows: int) -> Iterator[slice]:
    return (slice(at, at + _ROWS_AT_ONCE) for at in range(0, n_rows, _ROWS_AT_ONCE))
