"""Sets of the population's slots, 64 to a word."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words
from knowgen.compiled import inlined

ZERO = np.uint64(0)
ONE = np.uint64(1)

#: The index reads an input in groups, each of which has one of so many keys.
N_KEYS = 16
#: The key of a group that can rule nothing out, as when its cell is missing.
ANY_KEY = -1


@inlined
def bit(position: int) -> np.uint64:
    """The bit that stands for a position within its word."""
    return ONE << np.uint64(position & 63)


@inlined
def holds(bitset: Words, position: int) -> bool:
    return bool(bitset[position >> 6] & bit(position))


@inlined
def include(bitset: Words, position: int) -> None:
    bitset[position >> 6] |= bit(position)


@inlined
def exclude(bitset: Words, position: int) -> None:
    bitset[position >> 6] &= ~bit(position)


def rows_from_slot_0(table: NDArray[Any], slots: NDArray[np.intp]) -> NDArray[Any]:
    """A table of the same size, with only the rows of these slots, from slot 0."""
    moved = np.zeros_like(table)
    moved[: len(slots)] = table[slots]
    return moved
