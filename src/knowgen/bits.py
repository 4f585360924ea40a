"""Rows of bits, packed 64 to a word: column i is bit i % 64 of word i // 64."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Words: TypeAlias = NDArray[np.uint64]


def n_words(n_bits: int) -> int:
    return (n_bits + 63) // 64


def pack(bits: ArrayLike) -> Words:
    """Pack a matrix of zeros and ones. The last word's spare bits are zero."""
    matrix = np.asarray(bits).astype(bool, copy=False)
    octets = np.zeros((len(matrix), 8 * n_words(matrix.shape[1])), dtype=np.uint8)
    octets[:, : (matrix.shape[1] + 7) // 8] = np.packbits(matrix, axis=1, bitorder="little")
    return octets.view("<u8")


def unpack(words: Words, n_bits: int) -> NDArray[np.uint8]:
    octets = np.ascontiguousarray(words, dtype="<u8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=n_bits, bitorder="little")


@dataclass(frozen=True, eq=False)
class PackedBits:
    """A matrix of bits that stays packed until `numpy.asarray` is called on it.

    Parameters
    ----------
    words, n_bits
        The packed rows, and their length in bits. `from_array` makes both from a matrix.
    """

    words: Words
    n_bits: int

    @classmethod
    def from_array(cls, bits: ArrayLike) -> PackedBits:
        if isinstance(bits, PackedBits):
            return bits
        matrix = np.asarray(bits)
        return cls(pack(matrix), matrix.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.n_bits

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: slice | NDArray[Any]) -> PackedBits:
        return PackedBits(self.words[rows], self.n_bits)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(unpack(self.words, self.n_bits), dtype=dtype)


Inputs: TypeAlias = PackedBits | NDArray[np.float64]


def stored(X: Inputs) -> NDArray[Any]:
    """The array that holds the rows, one to an entry of its first axis."""
    return X.words if isinstance(X, PackedBits) else X
