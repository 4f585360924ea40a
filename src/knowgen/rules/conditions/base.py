"""What every kind of condition can do, so that other code need not ask which kind it has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.bits import Inputs, Words
from knowgen.errors import KnowgenError
from knowgen.rules.phrases import interval_phrase, values_phrase
from knowgen.rules.schema import Attribute, Schema

Positions: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
#: Part of a match matrix, as (conditions, rows, matches).
Block: TypeAlias = tuple[Positions, Positions, Mask]

_CELLS_PER_BATCH = 1 << 17  # small enough to stay in the cache
_MIN_BATCH = 64


class Parts(NamedTuple):
    """Conditions for comparison: two say the same of bits and nominals if their words are equal."""

    words: Words
    #: A column for each real attribute.
    lower: Floats
    upper: Floats


class Conditions(ABC):
    """A list of conditions. Methods that take two lists need them to be of one kind and width."""

    #: Whether these are a concept's, in which a face that two boxes share belongs to the upper one.
    half_open: bool = False

    @property
    @abstractmethod
    def n_features(self) -> int: ...

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, rows: slice | NDArray[Any]) -> Self: ...

    @abstractmethod
    def followed_by(self, other: Self) -> Self: ...

    @abstractmethod
    def to_strings(self) -> list[str]:
        """Each condition in its kind's own notation, which reads back exactly."""

    @abstractmethod
    def column(self, feature: int, attribute: Attribute) -> NDArray[Any]:
        """What each condition (row) allows of one feature, read as the given attribute.

        That is a flag for each of its values or, for a real, the two ends of an interval.
        """

    @abstractmethod
    def matches(self, X: ArrayLike) -> Mask:
        """A row per condition and a column per input. A missing cell matches any condition."""

    @abstractmethod
    def meets(self, other: Self) -> Mask:
        """Whether each condition (row) shares inputs with each other one, not just a face."""

    @abstractmethod
    def intersect(self, other: Self) -> Self:
        """Row by row, what two conditions that meet have in common."""

    @abstractmethod
    def log_sizes(self) -> Floats:
        """The base-2 logarithm of each condition's number of inputs, or of its volume."""

    @abstractmethod
    def draw(self, rows: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        """One uniform input from each of the given conditions, which must be bounded."""

    @abstractmethod
    def outside(self, features: Positions) -> tuple[Self, Positions]:
        """The inputs that break each condition on its given feature, and on no other.

        An interval has two sides, so the result comes with the row that each part belongs to.
        """

    @abstractmethod
    def parts(self, schema: Schema | None = None) -> Parts:
        """The conditions as arrays to compare. With a schema, intervals are cut to its bounds."""

    def suits(self, schema: Schema) -> bool:
        """Whether these can stand for the schema's attributes as they are."""
        return False

    def as_concept(self) -> Self:
        """The same conditions, marked as a concept's: intervals print without their upper end."""
        return self

    def constrained(self, schema: Schema) -> Mask:
        """Whether each condition (row) rules out some value of each feature (column)."""
        flags = np.empty((len(self), len(schema)), dtype=bool)
        for feature, attribute in enumerate(schema):
            flags[:, feature] = _rules_out(self.column(feature, attribute), attribute)
        return flags

    def to_text(self, schema: Schema) -> list[str]:
        """Each condition as `colour = red and size < 4`, or `true` if it allows every input."""
        phrases: list[list[str]] = [[] for _ in range(len(self))]
        for feature, attribute in enumerate(schema):
            column = self.column(feature, attribute)
            rows = np.flatnonzero(_rules_out(column, attribute))
            for row, allowed in zip(rows.tolist(), column[rows].tolist(), strict=True):
                phrases[row].append(
                    interval_phrase(attribute, allowed[0], allowed[1], self.half_open)
                    if attribute.is_real
                    else values_phrase(attribute, tuple(allowed))
                )
        return [" and ".join(row) or "true" for row in phrases]

    def match_blocks(self, X: Inputs) -> Iterator[Block]:
        """Blocks of `matches(X)`. Each row is in at most one, and all the rest is False."""
        for rows in _batches(len(X), len(self)):
            yield np.arange(len(self)), rows, self.matches(X[rows])

    def meeting_pairs(self, other: Self) -> Iterator[tuple[Positions, Positions]]:
        """Batch by batch, the positions of these conditions and of others that they meet."""
        for rows in _batches(len(self), len(other)):
            mine, theirs = np.divmod(np.flatnonzero(self[rows].meets(other)), len(other))
            yield rows[mine], theirs


def recast(column: NDArray[Any], source: Attribute, target: Attribute) -> NDArray[Any]:
    """What conditions allow of one attribute, in terms of another that stands for the same cells.

    An interval allows the values whose index it holds. A value that the source lacks is allowed
    where all are.
    """
    if source.values == target.values:
        return column
    if source.is_real:
        indices = np.arange(len(target.values))
        return np.asarray((column[:, :1] <= indices) & (indices <= column[:, 1:]))
    is_free = column.all(axis=1)
    if is_free.all() and target.is_real:
        return np.tile([-np.inf, np.inf], (len(column), 1))
    if not is_free.all() and set(source.values).isdisjoint(target.values):
        expected = "intervals, such as [0,0.5]" if target.is_real else "sets of its values"
        raise KnowgenError(
            f"The rules treat {target.name} as a {source.kind} attribute, but it is {target.kind}. "
            f"Conditions on it must be {expected}."
        )
    flags = dict(zip(source.values, column.T, strict=True))
    return np.column_stack([flags.get(value, is_free) for value in target.values])


def _batches(n_rows: int, n_columns: int) -> Iterator[Positions]:
    step = max(_MIN_BATCH, _CELLS_PER_BATCH // max(1, n_columns))
    for start in range(0, n_rows, step):
        yield np.arange(start, min(start + step, n_rows))


def _rules_out(column: NDArray[Any], attribute: Attribute) -> Mask:
    if attribute.is_real:
        low, high = attribute.bounds
        return np.asarray((column[:, 0] > low) | (column[:, 1] < high))
    return np.asarray(~column.all(axis=1))
