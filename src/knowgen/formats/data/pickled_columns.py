"""The form in which release 2 pickled a data file's inputs. Nothing else uses it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    cells: NDArray[Any]
    #: If the cells are codes, the number that each stands for.
    by_code: NDArray[np.float64] | None = None


class Columns:
    columns: list[Column]

    def matrix(self) -> NDArray[np.float64]:
        numbers = [cells if by_code is None else by_code[cells] for cells, by_code in self.columns]
        return np.column_stack(numbers).astype(np.float64)
