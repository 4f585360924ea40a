"""Why a classifier system gives its answer on one input."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.bits import PackedBits
from knowgen.errors import KnowgenError, first_few
from knowgen.rules.ruleset import Rules


def as_one_row(x: Any, names: NDArray[Any] | None) -> Any:
    """A table of one row, from that or from its cells, in order or by the attributes' names."""
    if isinstance(x, Mapping | pd.Series) and names is not None:
        if absent := [name for name in names if name not in x]:
            raise KnowgenError(f"The input has no value for {first_few(absent)}.")
        x = [x[name] for name in names]
    if not isinstance(x, pd.DataFrame | PackedBits):
        cells = np.atleast_2d(np.asarray(x, dtype=object)).tolist()
        is_named = names is not None and len(cells[0]) == len(names)
        x = pd.DataFrame(cells, columns=names) if is_named else cells
    if len(x) != 1:
        raise KnowgenError(f"explain takes one input, and this has {len(x):,} rows.")
    return x


def with_votes(matching: Rules, actions: NDArray[Any], scores: NDArray[Any]) -> pd.DataFrame:
    """A table of the rules with their votes. `actions` holds each one's position in `scores`."""
    table = matching.to_frame()
    votes = table["fitness"].to_numpy()
    if matching.prediction is not None:
        totals = np.bincount(actions, votes)[actions]
        votes = matching.prediction * votes / np.where(totals > 0, totals, 1)
    table = table.assign(vote=votes, class_score=scores[actions])
    return table.iloc[np.lexsort((-votes, actions, -scores[actions]))].reset_index(drop=True)
