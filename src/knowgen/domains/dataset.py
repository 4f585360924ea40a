"""Labelled rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows, as a sampler returns them.

    Parameters
    ----------
    X
        The inputs: `PackedBits`, or a matrix in which a nominal cell is the index of its value.
    y
        The index of each row's class.
    niche
        The niche that each row was drawn from, or -1 for none.
    """

    X: Inputs
    y: NDArray[np.integer[Any]]
    niche: NDArray[np.integer[Any]]

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Dataset:
        return Dataset(self.X[rows], self.y[rows], self.niche[rows])
