"""Conditions over mixed attributes: a set of values for each nominal, an interval for each real."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.bits import pack
from knowgen.rules.conditions.base import Conditions, Floats, Mask, Parts, Positions, recast
from knowgen.rules.conditions.boxes import Boxes
from knowgen.rules.schema import Attribute, Schema


@dataclass(frozen=True, eq=False)
class ValueSets(Conditions):
    """Conditions such as `colour in {red, green} and size <= 4`, one a row."""

    schema: Schema
    #: A column for each value of each bit and nominal attribute, in the schema's order.
    allowed: Mask
    #: A column for each real attribute, in the schema's order.
    reals: Boxes
    half_open: bool = False

    def to_strings(self) -> list[str]:
        if self.half_open:
            return self.to_text(self.schema)
        # An interval that ends at the bounds of a learner's data still shuts out what is beyond.
        unbounded = (Attribute.real(a.name) if a.is_real else a for a in self.schema)
        return self.to_text(Schema(tuple(unbounded)))

    @property
    def n_features(self) -> int:
        return len(self.schema)

    def __len__(self) -> int:
        return len(self.allowed)

    def __getitem__(self, rows: slice | NDArray[Any]) -> ValueSets:
        return ValueSets(self.schema, self.allowed[rows], self.reals[rows], self.half_open)

    def followed_by(self, other: ValueSets) -> ValueSets:
        allowed = np.vstack([self.allowed, other.allowed])
        return ValueSets(self.schema, allowed, self.reals.followed_by(other.reals))

    def as_concept(self) -> ValueSets:
        return replace(self, half_open=True)

    def column(self, feature: int, attribute: Attribute) -> NDArray[Any]:
        own, earlier = self.schema[feature], self.schema.n_values[:feature]
        if own.is_real:
            return self.reals.column(int((earlier == 0).sum()), attribute)
        start = int(earlier.sum())
        return recast(self.allowed[:, start : start + len(own.values)], own, attribute)

    def matches(self, X: ArrayLike) -> Mask:
        inputs = np.asarray(X, dtype=np.float64)
        matched = self.reals.matches(inputs[:, self._is_real])
        for feature, allowed in self._sets():
            cells, n_values = inputs[:, feature], allowed.shape[1]
            codes = np.fmax(np.fmin(cells, n_values - 1), 0).astype(np.intp)
            is_missing = np.isnan(cells)
            matched[:, (codes != cells) & ~is_missing] = False  # the index of no value
            if not allowed.all():
                matched &= allowed[:, codes] | is_missing
        return matched

    def meets(self, other: ValueSets) -> Mask:
        meets = self.reals.meets(other.reals)
        for (_, mine), (_, theirs) in zip(self._sets(), other._sets(), strict=True):
            if not (mine.all() and theirs.all()):
                meets &= mine.astype(np.float32) @ theirs.astype(np.float32).T > 0
        return meets

    def intersect(self, other: ValueSets) -> ValueSets:
        reals = self.reals.intersect(other.reals)
        return ValueSets(self.schema, self.allowed & other.allowed, reals)

    def log_sizes(self) -> Floats:
        sizes = self.reals.log_sizes()
        with np.errstate(divide="ignore"):
            for _, allowed in self._sets():
                sizes += np.log2(allowed.sum(axis=1))
        return sizes

    def draw(self, rows: NDArray[np.integer[Any]], rng: np.random.Generator) -> Floats:
        points = np.empty((len(rows), self.n_features))
        points[:, self._is_real] = self.reals.draw(rows, rng)
        for feature, allowed in self._sets():
            allowed_first = np.argsort(~allowed, axis=1, kind="stable")
            points[:, feature] = allowed_first[rows, rng.integers(allowed.sum(axis=1)[rows])]
        return points

    def outside(self, features: Positions) -> tuple[ValueSets, Positions]:
        on_real = self._is_real[features]
        discrete, real = np.flatnonzero(~on_real), np.flatnonzero(on_real)
        feature_of_value = np.repeat(np.arange(self.n_features), self.schema.n_values)
        flipped = self.allowed[discrete] ^ (feature_of_value == features[discrete, None])
        sides, sources = self.reals[real].outside(np.cumsum(self._is_real)[features[real]] - 1)
        broken = replace(self[discrete], allowed=flipped).followed_by(
            ValueSets(self.schema, self.allowed[real[sources]], sides)
        )
        return broken, np.concatenate([discrete, real[sources]])

    def parts(self, schema: Schema | None = None) -> Parts:
        of_reals = None if schema is None else Schema(tuple(a for a in schema if a.is_real))
        return self.reals.parts(of_reals)._replace(words=pack(self.allowed))

    @property
    def _is_real(self) -> Mask:
        return np.asarray(self.schema.n_values == 0)

    def _sets(self) -> Iterator[tuple[int, Mask]]:
        """Each bit and nominal feature, with its columns of `allowed`."""
        start = 0
        for feature, n_values in enumerate(self.schema.n_values.tolist()):
            if n_values:
                yield feature, self.allowed[:, start : start + n_values]
            start += n_values
