"""Conditions over real and mixed columns, and the operators that depend on their form.

These are XCSR's operators (Wilson, 2000) on a lower and an upper bound. A bound that reaches the
edge of the training data becomes infinite. A column of bits has its only finite bound at 0.5, and
so behaves as 0, 1 or #.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined_methods, record
from knowgen.learners.kernels.bitsets import ANY_KEY, ZERO, bit, rows_from_slot_0
from knowgen.learners.kernels.guide import Guide, chance_of_dont_care
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.random_numbers import SplitMix, mix_bits, uniform

Reals: TypeAlias = NDArray[np.float64]

LARGEST_VALUE = 1e300

_COLUMN = record(low="f8", high="f8", bins_per_unit="f8", is_binary="?")


@inlined_methods
class IntervalGenes(NamedTuple):
    """A row for each slot: column c's lower bound is allele 2c, and its upper bound 2c + 1."""

    table: Reals
    n_alleles: int
    columns: NDArray[Any]

    @classmethod
    def empty(cls, n_slots: int, n_columns: int) -> IntervalGenes:
        columns = np.array([(LARGEST_VALUE, -LARGEST_VALUE, 0.0, True)] * n_columns, _COLUMN)
        return cls(np.zeros((n_slots, 2 * n_columns)), 2 * n_columns, columns)

    def widen_scale(self, X: Reals) -> bool:
        """Take in more training data. True if the bins have moved, which outdates the index."""
        columns = self.columns
        low = np.fmin(columns["low"], np.fmin.reduce(X))
        high = np.fmax(columns["high"], np.fmax.reduce(X))
        moved = bool(np.any(low != columns["low"]) or np.any(high != columns["high"]))
        columns["is_binary"] &= ((X == 0) | (X == 1) | np.isnan(X)).all(axis=0)
        # Rules made from a sliver of a column would otherwise match all of it, and block covering.
        old_span = columns["high"] - columns["low"]
        for column in np.flatnonzero((old_span >= 0) & (high - low > 2 * old_span)):
            self._confine(int(column), low[column], high[column])
        columns["low"], columns["high"] = low, high
        columns["bins_per_unit"] = 16 * (high >= low) / np.maximum(high - low, 1e-300)
        return moved

    def _confine(self, column: int, new_low: float, new_high: float) -> None:
        scale = self.columns[column]
        lowers, uppers = self.table[:, 2 * column], self.table[:, 2 * column + 1]
        if new_low < scale.low:
            lowers[np.isinf(lowers)] = 0.5 if scale.is_binary else scale.low
        if new_high > scale.high:
            uppers[np.isinf(uppers)] = 0.5 if scale.is_binary else scale.high

    @property
    def n_groups(self) -> int:
        """The index cuts each column into 16 bins."""
        return len(self.columns)

    def taking(self, slots: NDArray[np.intp]) -> IntervalGenes:
        return self._replace(table=rows_from_slot_0(self.table, slots))

    def clip(self, value: float, column: int) -> float:
        clipped: float = min(max(value, self.columns[column].low), self.columns[column].high)
        return clipped

    def bin_of(self, value: float, column: int) -> int:
        scale = self.columns[column]
        return min(15, int((self.clip(value, column) - scale.low) * scale.bins_per_unit))

    def key(self, x: Reals, group: int) -> int:
        return ANY_KEY if np.isnan(x[group]) else self.bin_of(x[group], group)

    def accepted_keys(self, slot: int, group: int) -> np.uint64:
        first = self.bin_of(self.table[slot, 2 * group], group)
        last = self.bin_of(self.table[slot, 2 * group + 1], group)
        return bit(last + 1) - bit(first)

    def needs_exact_match(self, x: Reals) -> bool:
        """The index offers every rule that reaches into the input's bins."""
        return True

    def fails_exact_match(self, slot: int, x: Reals) -> bool:
        bounds, outside = self.table[slot], False
        for column in range(len(self.columns)):
            outside |= (x[column] < bounds[2 * column]) | (bounds[2 * column + 1] < x[column])
        return outside

    def copy(self, source: int, slot: int) -> None:
        for allele in range(self.n_alleles):
            self.table[slot, allele] = self.table[source, allele]

    def set_bounds(self, slot: int, column: int, lower: float, upper: float) -> None:
        """A bound that is NaN, from a missing cell, is no bound."""
        scale = self.columns[column]
        self.table[slot, 2 * column] = lower if lower > scale.low else -np.inf
        self.table[slot, 2 * column + 1] = upper if upper < scale.high else np.inf

    def cover(
        self, slot: int, x: Reals, params: Hyperparameters, guide: Guide, rng: SplitMix
    ) -> None:
        for column in range(len(self.columns)):
            scale = self.columns[column]
            if uniform(rng) < chance_of_dont_care(guide, 2 * column, params.p_dont_care):
                down = up = np.inf
            elif scale.is_binary:
                down = up = 0.5
            else:
                reach = params.cover_spread * (scale.high - scale.low)
                down, up = reach * uniform(rng), reach * uniform(rng)
            self.set_bounds(slot, column, x[column] - down, x[column] + up)

    def mutate(
        self, slot: int, allele: int, x: Reals, params: Hyperparameters, rng: SplitMix
    ) -> None:
        column, is_upper = allele >> 1, allele & 1
        scale = self.columns[column]
        lower = self.clip(self.table[slot, 2 * column], column)
        upper = self.clip(self.table[slot, 2 * column + 1], column)
        if not scale.is_binary:
            step = (2 * uniform(rng) - 1) * params.mutation_step * (scale.high - scale.low)
            lower, upper = (lower, upper + step) if is_upper else (lower + step, upper)
        elif params.niche_mutation and is_upper == x[column]:
            return  # Bounding this side would shut the input out.
        elif is_upper:
            lower, upper = 0.0, 1.5 - upper
        else:
            lower, upper = 0.5 - lower, 1.0
        if params.niche_mutation and not np.isnan(x[column]):
            lower, upper = min(lower, x[column]), max(upper, x[column])
        self.set_bounds(slot, column, min(lower, upper), max(lower, upper))

    def is_specified(self, slot: int, allele: int) -> bool:
        """Only a bit is, since mutation tunes the bound of a real column and seldom drops it."""
        return bool(self.columns[allele >> 1].is_binary and np.isfinite(self.table[slot, allele]))

    def exclude_input(
        self, slot: int, allele: int, x: Reals, params: Hyperparameters, rng: SplitMix
    ) -> bool:
        """Move this bound past the input, by up to a step of mutation, if there is room."""
        column, is_upper = allele >> 1, allele & 1
        lower, upper = self.table[slot, 2 * column], self.table[slot, 2 * column + 1]
        scale, step = self.columns[column], 0.5
        if not scale.is_binary:
            step = uniform(rng) * params.mutation_step * (scale.high - scale.low)
        if is_upper and self.clip(lower, column) < x[column] - step < x[column]:
            self.set_bounds(slot, column, lower, x[column] - step)
        elif not is_upper and x[column] < x[column] + step < self.clip(upper, column):
            self.set_bounds(slot, column, x[column] + step, upper)
        else:
            return False
        return True

    def swap(self, first: int, second: int, word: int, alleles: np.uint64) -> None:
        """Exchange bounds, but only whole intervals where they are apart.

        Both rules match the input, so that can be only in a column whose cell is missing.
        """
        one, other = self.table[first], self.table[second]
        for lower in range(64 * word, min(64 * word + 64, self.n_alleles), 2):
            upper = lower + 1
            start, end = max(one[lower], other[lower]), min(one[upper], other[upper])
            are_apart = start > end or (start == end and self.columns[lower >> 1].is_binary)
            if alleles & bit(lower):
                one[lower], other[lower] = other[lower], one[lower]
            if alleles & bit(lower if are_apart else upper):
                one[upper], other[upper] = other[upper], one[upper]

    def read(self, slot: int, bounds: Reals) -> None:
        for allele in range(self.n_alleles):
            bounds[allele] = self.clip(self.table[slot, allele], allele >> 1)

    def write(self, slot: int, bounds: Reals) -> None:
        for column in range(len(self.columns)):
            if np.isnan(bounds[2 * column]) or np.isnan(bounds[2 * column + 1]):
                raise ValueError("a bound cannot be NaN")
            one = self.clip(bounds[2 * column], column)
            other = self.clip(bounds[2 * column + 1], column)
            self.set_bounds(slot, column, min(one, other), max(one, other))

    def read_input(self, x: Reals, cells: Reals) -> int:
        """Returns the number of cells."""
        for column in range(len(x)):
            cells[column] = x[column]
        return len(x)

    def contains(self, general: int, specific: int) -> bool:
        outer, inner = self.table[general], self.table[specific]
        for lower in range(0, self.n_alleles, 2):
            if outer[lower] > inner[lower] or outer[lower + 1] < inner[lower + 1]:
                return False
        return True

    def generality(self, slot: int) -> float:
        sixteenths = 0.0
        for column in range(len(self.columns)):
            lower = self.clip(self.table[slot, 2 * column], column)
            upper = self.clip(self.table[slot, 2 * column + 1], column)
            sixteenths += (upper - lower) * self.columns[column].bins_per_unit
        return sixteenths / (16 * len(self.columns))

    def digest(self, slot: int) -> np.uint64:
        digest = ZERO
        for bound in self.table[slot]:
            # Adding zero turns -0.0 into the 0.0 that it equals.
            digest = mix_bits(digest ^ np.float64(bound + 0.0).view(np.uint64))
        return digest
