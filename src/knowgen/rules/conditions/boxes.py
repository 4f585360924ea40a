"""Conditions over real values: an interval for each attribute."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.rules.conditions.base import Conditions, Floats, Mask, Parts, Positions, recast
from knowgen.rules.schema import Attribute, Schema


@dataclass(frozen=True, eq=False)
class Boxes(Conditions):
    """Conditions `lower <= x <= upper`, one a row.

    Parameters
    ----------
    lower, upper
        A column for each attribute. Infinite bounds mean "don't care".
    half_open
        Whether a face that two boxes share belongs to the upper one, as in a concept.
    """

    lower: NDArray[np.float64]
    upper: NDArray[np.float64]
    half_open: bool = False

    def to_strings(self) -> list[str]:
        """Each box as `[0.0,0.5] # [0.5,inf]`, with digits enough to read it back exactly."""
        # Wide boxes repeat a few intervals. They are told apart by their bytes, as -0.0 == 0.0.
        ends = np.empty((*self.lower.shape, 2))
        ends[..., 0], ends[..., 1] = self.lower, self.upper
        return [" ".join(map(_interval_text, row.tolist())) for row in ends.view("V16")[..., 0]]

    @property
    def n_features(self) -> int:
        return int(self.lower.shape[1])

    def __len__(self) -> int:
        return len(self.lower)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Boxes:
        return Boxes(self.lower[rows], self.upper[rows], self.half_open)

    def followed_by(self, other: Boxes) -> Boxes:
        return Boxes(np.vstack([self.lower, other.lower]), np.vstack([self.upper, other.upper]))

    def suits(self, schema: Schema) -> bool:
        return schema.is_real

    def as_concept(self) -> Boxes:
        return Boxes(self.lower, self.upper, half_open=True)

    def column(self, feature: int, attribute: Attribute) -> NDArray[Any]:
        ends = np.column_stack([self.lower[:, feature], self.upper[:, feature]])
        return recast(ends, Attribute.real(""), attribute)

    def matches(self, X: ArrayLike) -> Mask:
        """A row per condition and a column per input. A missing cell matches any condition."""
        inputs = np.asarray(X, dtype=np.float64)
        missed = np.zeros((len(self), len(inputs)), dtype=bool)
        for low, high, column in zip(self.lower.T, self.upper.T, inputs.T, strict=True):
            missed |= (column < low[:, None]) | (high[:, None] < column)
        return ~missed

    def meets(self, other: Boxes) -> Mask:
        mine, theirs = (np.asarray((b.lower <= b.upper).all(axis=1)) for b in (self, other))
        meets = mine[:, None] & theirs
        for feature in range(self.n_features):
            meets &= self.lower[:, feature, None] < other.upper[:, feature]
            meets &= self.upper[:, feature, None] > other.lower[:, feature]
        return np.asarray(meets)

    def intersect(self, other: Boxes) -> Boxes:
        return Boxes(np.maximum(self.lower, other.lower), np.minimum(self.upper, other.upper))

    def log_sizes(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log2((self.upper - self.lower).clip(0)).sum(axis=1))

    def draw(self, rows: NDArray[np.integer[Any]], rng: np.random.Generator) -> Floats:
        points = rng.random((len(rows), self.n_features))
        points *= (self.upper - self.lower).take(rows, axis=0)
        points += self.lower.take(rows, axis=0)
        # In a thin box, rounding can reach the upper face, which belongs to the neighbour.
        last = np.nextafter(self.upper, self.lower)
        return np.minimum(points, last.take(rows, axis=0), out=points)

    def outside(self, features: Positions) -> tuple[Boxes, Positions]:
        rows = np.arange(len(self))
        sources = rows.repeat(2)
        sides, below, above = self[sources], (2 * rows, features), (2 * rows + 1, features)
        sides.lower[below], sides.upper[below] = -np.inf, self.lower[rows, features]
        sides.lower[above], sides.upper[above] = self.upper[rows, features], np.inf
        return sides, sources

    def parts(self, schema: Schema | None = None) -> Parts:
        boxes = self if schema is None else self.intersect(Boxes(*schema.bounds[:, None]))
        return Parts(np.empty((len(self), 0), dtype=np.uint64), boxes.lower, boxes.upper)


@lru_cache(maxsize=2**12)
def _interval_text(ends: bytes) -> str:
    low, high = struct.unpack("dd", ends)
    return "#" if (low, high) == (-np.inf, np.inf) else f"[{low!r},{high!r}]"
