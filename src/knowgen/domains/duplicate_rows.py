"""Finding the copies among a file's rows, which must not fall on both sides of a split."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.rules.schema import Attribute, Schema

#: Equal rows are copies if the columns allow this many times as many inputs as there are rows.
INPUTS_PER_ROW = 100
#: A real column with no more values than this holds codes, and allows no others.
_MOST_CODES = 10


def copy_groups(X: Inputs, schema: Schema) -> NDArray[np.intp]:
    """A number for each row, which its copies share. The numbers rise as they first appear.

    Where repeats are natural, every row has a number of its own.
    """
    if repeats_are_natural(X, schema):
        return np.arange(len(X))
    import pandas as pd

    return pd.factorize(row_hashes(X))[0]


def repeats_are_natural(X: Inputs, schema: Schema) -> bool:
    """Whether the columns allow so few inputs that independent rows would often be equal."""
    n_inputs = 1.0
    for feature, attribute in enumerate(schema):
        n_inputs *= 2 if isinstance(X, PackedBits) else _n_possible(attribute, X[:, feature])
        if n_inputs >= INPUTS_PER_ROW * len(X):
            return False
    return True


def row_hashes(X: Inputs) -> NDArray[np.uint64]:
    """A 64-bit hash of each row. Missing cells are equal to one another."""
    import pandas as pd  # which takes a while to import

    cells = X.words if isinstance(X, PackedBits) else X
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cells, copy=False), index=False)
    return np.asarray(hashes, dtype=np.uint64)


def _n_possible(attribute: Attribute, cells: NDArray[Any]) -> float:
    """How many values a column allows: for a real one, those in its range with as many decimals."""
    if not attribute.is_real:
        return len(attribute.values)
    values = np.unique(cells[~np.isnan(cells)])
    if len(values) <= _MOST_CODES:
        return max(1, len(values))
    n_decimals = next((n for n in range(15) if (values.round(n) == values).all()), None)
    return np.inf if n_decimals is None else float(np.ptp(values) * 10.0**n_decimals + 1)
