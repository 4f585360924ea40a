"""Kernels on bitsets: which rows a rule matches, and how many of them meet each condition."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words, n_words, pack, unpack
from knowgen.compiled import inlined, lowest_bit

Indices = NDArray[np.int32]

ONE = np.uint64(1)
_NIBBLE_ONES = np.uint64(0x1111111111111111)
_LOW_NIBBLES = np.uint64(0x0F0F0F0F0F0F0F0F)
_FOUR = np.uint64(4)
_NIBBLE_MAX, _BYTE_MAX = 15, 255
_ROWS_AT_ONCE = 1024


class ConditionTable(NamedTuple):
    """Which training rows meet which conditions, packed both ways. Condition c ^ 1 negates c."""

    #: For each condition, a bitset of rows.
    by_condition: Words
    #: For each row, a bitset of conditions. Bit 8i + j of a word stands for its condition 8j + i,
    #: which is the order in which `count_conditions` gets its sums.
    by_row: Words
    #: For each condition, the bits that it takes to name it.
    cost: NDArray[np.float32]

    @classmethod
    def of(cls, by_condition: Words, n_rows: int, cost: NDArray[np.float32]) -> ConditionTable:
        width = n_words(len(cost))
        by_row = np.empty((n_rows, width), np.uint64)
        for start in range(0, n_rows, _ROWS_AT_ONCE):
            size = min(_ROWS_AT_ONCE, n_rows - start)
            block = np.zeros((64 * width, size), np.uint8)
            block[: len(cost)] = unpack(by_condition[:, start // 64 :][:, : n_words(size)], size)
            reordered = block.reshape(width, 8, 8, size).transpose(3, 0, 2, 1)
            by_row[start : start + size] = pack(reordered.reshape(size, -1))
        return cls(by_condition, by_row, cost)


class CountBuffers(NamedTuple):
    """Scratch space for counting, since kernels do not allocate."""

    #: A bitset of rows.
    matched: Words
    rows: Indices
    #: A byte for each condition, seen as words and as bytes.
    sum_words: Words
    sum_bytes: NDArray[np.uint8]
    #: The counts for each condition.
    positives: Indices
    negatives: Indices

    @classmethod
    def beside(cls, table: ConditionTable) -> CountBuffers:
        n_rows, width = table.by_row.shape
        sums = np.zeros(8 * width, np.uint64)
        rows, matched = np.zeros(n_rows, np.int32), np.zeros(n_words(n_rows), np.uint64)
        positives, negatives = np.zeros((2, len(table.cost)), np.int32)
        return cls(matched, rows, sums, sums.view(np.uint8), positives, negatives)


@inlined
def narrow(among: Words, table: ConditionTable, conditions: Indices, matched: Words) -> None:
    """Write into `matched` the rows of a bitset that meet all the conditions."""
    for word in range(len(matched)):
        matched[word] = among[word]
    for condition in conditions:
        meets = table.by_condition[condition]
        for word in range(len(matched)):
            matched[word] &= meets[word]


@inlined
def list_rows(matched: Words, among: Words, rows: Indices) -> int:
    """Write the rows that are in both bitsets at the start of `rows`, and return their number."""
    n_rows = 0
    for word in range(len(matched)):
        bits = matched[word] & among[word]
        while bits:
            rows[np.uint64(n_rows)] = 64 * word + lowest_bit(bits)
            n_rows += 1
            bits &= bits - ONE
    return n_rows


@inlined
def count_conditions(
    table: ConditionTable, rows: Indices, counter: CountBuffers, counts: Indices
) -> None:
    """Count, for every condition, the listed rows that meet it.

    One addition serves 16 conditions, in a nibble each. Before they can overflow, nibbles are
    emptied into bytes, and bytes into `counts`.
    """
    counts[:] = 0
    sums = counter.sum_words
    for start in range(0, len(rows), _BYTE_MAX):
        sums[:] = 0
        for first in range(start, min(start + _BYTE_MAX, len(rows)), _NIBBLE_MAX):
            few = rows[first : first + _NIBBLE_MAX]
            for word in range(table.by_row.shape[1]):
                a = b = c = d = np.uint64(0)
                for row in few:
                    bits = table.by_row[np.uint32(row), word]
                    a += bits & _NIBBLE_ONES
                    b += (bits >> ONE) & _NIBBLE_ONES
                    c += (bits >> np.uint64(2)) & _NIBBLE_ONES
                    d += (bits >> np.uint64(3)) & _NIBBLE_ONES
                for lane, nibbles in enumerate((a, b, c, d)):
                    sums[np.uint64(8 * word + lane)] += nibbles & _LOW_NIBBLES
                    sums[np.uint64(8 * word + lane + 4)] += (nibbles >> _FOUR) & _LOW_NIBBLES
        for condition in range(len(counts)):
            counts[condition] += counter.sum_bytes[condition]
