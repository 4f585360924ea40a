"""Conditions over bits: ternary strings such as `01#0##`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.bits import Inputs, PackedBits, Words, pack, unpack
from knowgen.errors import KnowgenError
from knowgen.rules.conditions.base import Block, Conditions, Floats, Mask, Parts, Positions, recast
from knowgen.rules.conditions.ternary_groups import groups_that_may_match, groups_that_may_meet
from knowgen.rules.schema import Attribute, Schema

_ROWS_AT_ONCE = 2**14
_FEW_ROWS = 2**10


@dataclass(frozen=True, eq=False)
class Ternary(Conditions):
    """Conditions such as `01#0##`, one a row. `from_strings` makes them from such text.

    Parameters
    ----------
    care, value
        Packed bits: which ones each condition specifies, and which of those must be 1.
    n_bits
        The length of a condition.
    """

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
            X = PackedBits.from_array(X)
            groups = groups_that_may_match(self.care, self.value, X)
            return ((mine, rows, self[mine].matches(X[rows])) for mine, rows in groups)
        return super().match_blocks(X)

    def meets(self, other: Ternary) -> Mask:
        meets = np.ones((len(self), len(other)), dtype=bool)
        for word in range(self.care.shape[1]):
            both_care = self.care[:, word, None] & other.care[:, word]
            meets &= (self.value[:, word, None] ^ other.value[:, word]) & both_care == 0
        return meets

    def meeting_pairs(self, other: Ternary) -> Iterator[tuple[Positions, Positions]]:
        for mine, theirs in groups_that_may_meet(
            (self.care, self.value), (other.care, other.value)
        ):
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


def _known_bits(X: ArrayLike) -> Words | None:
    """The cells that are not missing, or None if that is all of them."""
    if isinstance(X, PackedBits) or (cells := np.asarray(X)).dtype.kind != "f":
        return None
    is_missing = np.isnan(cells)
    return pack(~is_missing) if is_missing.any() else None
