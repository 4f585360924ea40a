"""Lists of rule conditions: ternary strings over bits, and boxes over real values."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.bits import Inputs, PackedBits, Words, pack, unpack
from knowgen.errors import KnowgenError
from knowgen.rules import matching
from knowgen.rules.operations import Block, Conditions, Floats, Mask, Parts, Positions
from knowgen.rules.schema import Attribute, Schema

__all__ = ["Boxes", "Conditions", "Ternary"]

_ROWS_AT_ONCE = 2**14
_FEW_ROWS = 2**10


@dataclass(frozen=True, eq=False)
class Ternary(Conditions):
    """Conditions such as `01#0##`, one a row. `value` is zero wherever `care` is."""

    care: Words
    value: Words
    n_bits: int

    @classmethod
    def from_strings(cls, conditions: Sequence[str], n_bits: int | None = None) -> Ternary:
        length = len(conditions[0]) if n_bits is None else n_bits
        for condition in conditions:
            if len(condition) != length or condition.strip("01#"):
                raise KnowgenError(f"{condition!r} is not {length} characters from 0, 1 and #.")
        symbols = np.frombuffer("".join(conditions).encode(), np.uint8).reshape(-1, length)
        return cls(pack(symbols != ord("#")), pack(symbols == ord("1")), length)

    def to_strings(self) -> list[str]:
        codes = unpack(self.care, self.n_bits) + unpack(self.value, self.n_bits)
        return [row.tobytes().decode() for row in np.frombuffer(b"#01", np.uint8)[codes]]

    @property
    def n_features(self) -> int:
        return self.n_bits

    def __len__(self) -> int:
        return len(self.care)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Ternary:
        return Ternary(self.care[rows], self.value[rows], self.n_bits)

    def followed_by(self, other: Ternary) -> Ternary:
        care, value = np.vstack([self.care, other.care]), np.vstack([self.value, other.value])
        return Ternary(care, value, self.n_bits)

    def column(self, feature: int, attribute: Attribute) -> NDArray[Any]:
        word, bit = feature // 64, np.uint64(1 << feature % 64)
        is_free, is_one = self.care[:, word] & bit == 0, self.value[:, word] & bit != 0
        return recast(np.column_stack([~is_one, is_free | is_one]), Attribute.bit(""), attribute)

    def suits(self, schema: Schema) -> bool:
        return schema.is_binary

    def constrained(self, schema: Schema) -> Mask:
        return unpack(self.care, self.n_bits).view(bool)

    def matches(self, X: ArrayLike) -> Mask:
        """A row per condition and a column per input. A missing cell matches any condition."""
        inputs, known = PackedBits.from_array(X).words, _known_bits(X)
        matched = np.ones((len(self), len(inputs)), dtype=bool)
        for word, column in enumerate(np.ascontiguousarray(inputs.T)):
            cares = self.care[:, word] != 0
            rows = slice(None) if cares.all() else cares
            care, value = self.care[rows, word, None], self.value[rows, word, None]
            if known is not None:
                care, value = care & known[:, word], value & known[:, word]
            matched[rows] &= (column & care) == value
        return matched

    def match_blocks(self, X: Inputs) -> Iterator[Block]:
        # Parting the inputs bit by bit does not pay for a few of them.
        if len(X) > min(len(self), _FEW_ROWS) and _known_bits(X) is None:
            return matching.match_blocks(self, PackedBits.from_array(X))
        return super().match_blocks(X)

    def meets(self, other: Ternary) -> Mask:
        meets = np.ones((len(self), len(other)), dtype=bool)
        for word in range(self.care.shape[1]):
            both_care = self.care[:, word, None] & other.care[:, word]
            meets &= (self.value[:, word, None] ^ other.value[:, word]) & both_care == 0
        return meets

    def meeting_pairs(self, other: Ternary) -> Iterator[tuple[Positions, Positions]]:
        for mine, theirs in matching.groups_that_may_meet(self, other):
            for rows, columns in Conditions.meeting_pairs(self[mine], other[theirs]):
                yield mine[rows], theirs[columns]

    def intersect(self, other: Ternary) -> Ternary:
        return Ternary(self.care | other.care, self.value | other.value, self.n_bits)

    def log_sizes(self) -> Floats:
        return np.asarray(self.n_bits - np.bitwise_count(self.care).sum(axis=1, dtype=np.float64))

    def draw(self, rows: NDArray[np.integer[Any]], rng: np.random.Generator) -> PackedBits:
        free = pack(np.ones((1, self.n_bits))) & ~self.care
        words = rng.integers(2**64, size=(len(rows), free.shape[1]), dtype=np.uint64)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            chunk = slice(start, start + _ROWS_AT_ONCE)
            words[chunk] &= free.take(rows[chunk], axis=0)
            words[chunk] |= self.value.take(rows[chunk], axis=0)
        return PackedBits(words, self.n_bits)

    def outside(self, features: Positions) -> tuple[Ternary, Positions]:
        rows, value = np.arange(len(self)), self.value.copy()
        value[rows, features // 64] ^= np.uint64(1) << (features % 64).astype(np.uint64)
        return Ternary(self.care, value, self.n_bits), rows

    def parts(self, schema: Schema | None = None) -> Parts:
        no_reals = np.empty((len(self), 0))
        return Parts(np.hstack([self.care, self.value]), no_reals, no_reals)


@dataclass(frozen=True, eq=False)
class Boxes(Conditions):
    """Conditions `lower <= x <= upper`, one a row. Infinite bounds mean "don't care"."""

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


@lru_cache(maxsize=2**12)
def _interval_text(ends: bytes) -> str:
    low, high = struct.unpack("dd", ends)
    return "#" if (low, high) == (-np.inf, np.inf) else f"[{low!r},{high!r}]"


def _known_bits(X: ArrayLike) -> Words | None:
    """The cells that are not missing, or None if that is all of them."""
    if isinstance(X, PackedBits) or (cells := np.asarray(X)).dtype.kind != "f":
        return None
    is_missing = np.isnan(cells)
    return pack(~is_missing) if is_missing.any() else None
