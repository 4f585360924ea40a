"""Labelled rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits, stored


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
        The niche that each row was drawn from, or -1 for none, which is the default.
    """

    X: Inputs
    y: NDArray[np.integer[Any]]
    niche: NDArray[np.integer[Any]] = field(default_factory=lambda: np.empty(0, np.int32))

    def __post_init__(self) -> None:
        if not len(self.niche):
            vars(self)["niche"] = np.full(len(self.y), -1, np.int32)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Dataset:
        return Dataset(self.X[rows], self.y[rows], self.niche[rows])


def joined(parts: Sequence[Dataset]) -> Dataset:
    """The rows of each part in turn. They stay packed if all parts are."""
    X: Inputs
    if all(isinstance(part.X, PackedBits) for part in parts):
        X = PackedBits(np.vstack([stored(part.X) for part in parts]), parts[0].X.shape[1])
    else:
        X = np.vstack([np.asarray(part.X, dtype=np.float64) for part in parts])
    y, niche = np.hstack([part.y for part in parts]), np.hstack([part.niche for part in parts])
    return Dataset(X, y, niche)
