"""Conditions with a set of values for each nominal column, and an interval for each real one."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined_methods, record
from knowgen.learners.kernels.bitsets import ANY_KEY, N_KEYS, bit, rows_from_slot_0
from knowgen.learners.kernels.guide import Guide, chance_of_dont_care
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.intervals import IntervalGenes, Reals
from knowgen.learners.kernels.random_numbers import SplitMix, below, mix_bits, uniform

_NOMINAL = record(n_values="i8", first_group="i8", last_group="i8")
_GROUP = record(column="i8", first_value="i8")


@inlined_methods
class ValueSetGenes(NamedTuple):
    """An input `x` has its real cells first, and then the index of each nominal cell's value.

    The alleles are the bounds of the intervals, and then one for each set. A set is stored in
    groups of 16 values, which are the index's groups too. A bit is a nominal column of two values.
    """

    #: For each slot and group, a bit for each value that is ruled out.
    table: NDArray[np.int64]
    n_alleles: int
    reals: IntervalGenes
    nominals: NDArray[Any]
    groups: NDArray[Any]

    @classmethod
    def empty(cls, n_slots: int, n_reals: int, n_values: NDArray[np.int64]) -> ValueSetGenes:
        nominals = []
        groups: list[tuple[int, int]] = []
        for column, size in enumerate(n_values.tolist(), start=n_reals):
            nominals.append((size, len(groups), len(groups) + (size - 1) // N_KEYS))
            groups += [(column, first) for first in range(0, size, N_KEYS)]
        return cls(
            np.zeros((n_slots, len(groups)), np.int64),
            2 * n_reals + len(nominals),
            IntervalGenes.empty(n_slots, n_reals),
            np.array(nominals, _NOMINAL),
            np.array(groups, _GROUP),
        )

    @property
    def n_groups(self) -> int:
        return len(self.groups) + self.reals.n_groups

    def widen_scale(self, X: Reals) -> bool:
        return self.reals.widen_scale(X[:, : self.reals.n_groups])

    def taking(self, slots: NDArray[np.intp]) -> ValueSetGenes:
        return self._replace(
            table=rows_from_slot_0(self.table, slots), reals=self.reals.taking(slots)
        )

    def key(self, x: Reals, group: int) -> int:
        if group >= len(self.groups):
            return self.reals.key(x, group - len(self.groups))
        key = x[self.groups[group].column] - self.groups[group].first_value
        return int(key) if 0 <= key < N_KEYS else ANY_KEY

    def accepted_keys(self, slot: int, group: int) -> np.uint64:
        if group >= len(self.groups):
            return self.reals.accepted_keys(slot, group - len(self.groups))
        return ~np.uint64(self.table[slot, group])

    def needs_exact_match(self, x: Reals) -> bool:
        return len(self.reals.columns) > 0

    def fails_exact_match(self, slot: int, x: Reals) -> bool:
        return self.reals.fails_exact_match(slot, x)

    def copy(self, source: int, slot: int) -> None:
        self.reals.copy(source, slot)
        for group in range(len(self.groups)):
            self.table[slot, group] = self.table[source, group]

    def allows(self, slot: int, nominal: Any, value: int) -> bool:
        return not (self.table[slot, nominal.first_group + (value >> 4)] >> (value & 15)) & 1

    def toggle(self, slot: int, nominal: Any, value: int) -> None:
        self.table[slot, nominal.first_group + (value >> 4)] ^= 1 << (value & 15)

    def n_allowed(self, slot: int, nominal: Any) -> int:
        count = 0
        for value in range(nominal.n_values):
            count += self.allows(slot, nominal, value)
        return count

    def allow_all(self, slot: int, nominal: Any) -> None:
        for group in range(nominal.first_group, nominal.last_group + 1):
            self.table[slot, group] = 0

    def allow_only(self, slot: int, nominal: Any, only: int) -> None:
        for value in range(nominal.n_values):
            if self.allows(slot, nominal, value) != (value == only):
                self.toggle(slot, nominal, value)

    def cover(
        self, slot: int, x: Reals, params: Hyperparameters, guide: Guide, rng: SplitMix
    ) -> None:
        self.reals.cover(slot, x, params, guide, rng)
        for index, nominal in enumerate(self.nominals):
            cell = x[len(self.reals.columns) + index]
            chance = chance_of_dont_care(guide, self.reals.n_alleles + index, params.p_dont_care)
            if uniform(rng) < chance or np.isnan(cell):
                self.allow_all(slot, nominal)
            else:
                self.allow_only(slot, nominal, int(cell))

    def mutate(
        self, slot: int, allele: int, x: Reals, params: Hyperparameters, rng: SplitMix
    ) -> None:
        """Half the time a set jumps between all values and one; else it gains or loses a value."""
        if allele < self.reals.n_alleles:
            self.reals.mutate(slot, allele, x, params, rng)
            return
        nominal = self.nominals[allele - self.reals.n_alleles]
        cell, n_allowed = x[allele - len(self.reals.columns)], self.n_allowed(slot, nominal)
        is_bound_to_input = params.niche_mutation and not np.isnan(cell)
        kept = int(cell) if is_bound_to_input else below(rng, nominal.n_values)
        if uniform(rng) < 0.5:
            if n_allowed < nominal.n_values:
                self.allow_all(slot, nominal)
            else:
                self.allow_only(slot, nominal, kept)
        elif nominal.n_values > 1:
            other = (kept + 1 + below(rng, nominal.n_values - 1)) % nominal.n_values
            if n_allowed > 1 or not self.allows(slot, nominal, other):
                self.toggle(slot, nominal, other)

    def is_specified(self, slot: int, allele: int) -> bool:
        if allele < self.reals.n_alleles:
            return self.reals.is_specified(slot, allele)
        nominal = self.nominals[allele - self.reals.n_alleles]
        return bool(self.n_allowed(slot, nominal) == 1)

    def exclude_input(
        self, slot: int, allele: int, x: Reals, params: Hyperparameters, rng: SplitMix
    ) -> bool:
        """Take the input's value out of this set, unless it is the last."""
        if allele < self.reals.n_alleles:
            return self.reals.exclude_input(slot, allele, x, params, rng)
        cell = x[allele - len(self.reals.columns)]
        if np.isnan(cell) or self.is_specified(slot, allele):
            return False
        self.toggle(slot, self.nominals[allele - self.reals.n_alleles], int(cell))
        return True

    def swap(self, first: int, second: int, word: int, alleles: np.uint64) -> None:
        """Exchange bounds, and whole sets."""
        self.reals.swap(first, second, word, alleles)
        one, other, start = self.table[first], self.table[second], self.reals.n_alleles
        for allele in range(max(64 * word, start), min(64 * word + 64, self.n_alleles)):
            if alleles & bit(allele):
                nominal = self.nominals[allele - start]
                for group in range(nominal.first_group, nominal.last_group + 1):
                    one[group], other[group] = other[group], one[group]

    def contains(self, general: int, specific: int) -> bool:
        for group in range(len(self.groups)):
            if self.table[general, group] & ~self.table[specific, group]:
                return False
        return self.reals.contains(general, specific)

    def generality(self, slot: int) -> float:
        n_reals = len(self.reals.columns)
        shares = n_reals * self.reals.generality(slot) if n_reals else 0.0
        for nominal in self.nominals:
            shares += self.n_allowed(slot, nominal) / nominal.n_values
        return shares / (n_reals + len(self.nominals))

    def digest(self, slot: int) -> np.uint64:
        digest = self.reals.digest(slot)
        for ruled_out in self.table[slot]:
            digest = mix_bits(digest ^ np.uint64(ruled_out))
        return digest
