"""Sorting ternary conditions and inputs into groups, so that matching need not try every pair."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from knowgen.bits import PackedBits, Words, unpack
from knowgen.rules.conditions.base import Floats, Positions

#: The `care` and the `value` of a list of ternary conditions.
CareAndValue: TypeAlias = tuple[Words, Words]

_ROWS_AT_ONCE = 2**17
_PAIRS_AT_ONCE = 2**18


def groups_that_may_match(
    care: Words, value: Words, X: PackedBits
) -> Iterator[tuple[Positions, Positions]]:
    """Positions of conditions and of rows, such that each pair that matches is in one group.

    Rows are parted on one bit after another, each part keeping the conditions that allow it.
    Every row is in at most one group.
    """
    ones = unpack(value, X.n_bits).view(bool)
    zeros = unpack(care & ~value, X.n_bits).view(bool)
    for start in range(0, len(X), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(X)))
        stack: list[tuple[Positions, Positions, list[int]]] = [(np.arange(len(care)), rows, [])]
        while stack:
            rules, rows, used_bits = stack.pop()
            if not len(rules) or not len(rows):
                continue
            if len(rules) > 8 and len(rules) * len(rows) > _PAIRS_AT_ONCE:
                n_caring = (ones[rules] | zeros[rules]).sum(axis=0)
                n_caring[used_bits] = 0
                bit = int(n_caring.argmax())
                if n_caring[bit]:
                    is_one = (X.words[rows, bit // 64] & np.uint64(1 << bit % 64)) != 0
                    stack.append((rules[~zeros[rules, bit]], rows[is_one], [*used_bits, bit]))
                    stack.append((rules[~ones[rules, bit]], rows[~is_one], [*used_bits, bit]))
                    continue
            yield rules, rows


def groups_that_may_meet(
    first: CareAndValue, second: CareAndValue
) -> Iterator[tuple[Positions, Positions]]:
    """Positions in both lists, such that each pair that meets is in exactly one group."""
    stack = [(np.arange(len(first[0])), np.arange(len(second[0])))]
    while stack:
        mine, theirs = stack.pop()
        n_pairs = len(mine) * len(theirs)
        if n_pairs > _PAIRS_AT_ONCE:
            # A sample is enough to choose the bit on which most pairs disagree.
            my_sides, their_sides = _sides(first, mine), _sides(second, theirs)
            apart = (my_sides * their_sides[::-1]).sum(axis=0)
            bit = int(apart.argmax())
            if apart[bit] > 0.1:
                my_symbols = _symbols(first, mine, bit)
                their_symbols = _symbols(second, theirs, bit)
                stack.append((mine[my_symbols == 0], theirs))
                stack += [(mine[my_symbols == s], theirs[their_symbols != 3 - s]) for s in (1, 2)]
                continue
        if n_pairs:
            yield mine, theirs


def _sides(conditions: CareAndValue, rows: Positions) -> Floats:
    """The share of the conditions that want each bit to be 0, and that want it to be 1."""
    care, value = (words[rows[:: 1 + len(rows) // 256 | 1]] for words in conditions)
    sides = (care & ~value, value)
    return np.array([unpack(side, 64 * care.shape[1]).mean(axis=0) for side in sides])


def _symbols(conditions: CareAndValue, rows: Positions, bit: int) -> Words:
    """0 for a free bit, 1 for a zero and 2 for a one."""
    word, shift = divmod(bit, 64)
    care, value = (words[rows, word] >> shift for words in conditions)
    return np.asarray((care & 1) + (value & 1))
