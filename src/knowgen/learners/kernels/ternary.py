"""Conditions over bits, such as 01#0##, and the operators that depend on their form."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words, n_words
from knowgen.compiled import inlined, inlined_methods, record
from knowgen.learners.kernels.bitsets import ANY_KEY, ONE, ZERO, bit, rows_from_slot_0
from knowgen.learners.kernels.guide import Guide, chance_of_dont_care
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.random_numbers import SplitMix, mix_bits, random_word, uniform

_MASKS = record(care="u8", value="u8")
#: How an operator of the user's own sees #.
DONT_CARE = -1.0
_NIBBLE = np.uint64(15)
# Bit k of _ACCEPTED[care, value] says whether four symbols match the four input bits k.
_ACCEPTED = np.array(
    [
        [sum(1 << key for key in range(16) if key & care == value) for value in range(16)]
        for care in range(16)
    ],
    dtype=np.uint16,
)
_SYMBOLS = np.array(
    [
        [
            [value >> at & 1 if care >> at & 1 else DONT_CARE for at in range(4)]
            for value in range(16)
        ]
        for care in range(16)
    ]
)


@inlined
def _unpack_nibble(
    care: np.uint64, value: np.uint64, nibble: int, symbols: NDArray[np.float64]
) -> None:
    shift = np.uint64(4 * nibble & 63)
    for at in range(4):
        symbol = _SYMBOLS[(care >> shift) & _NIBBLE, (value >> shift) & _NIBBLE, at]
        symbols[np.uint64(4 * nibble + at)] = symbol


@inlined_methods
class TernaryGenes(NamedTuple):
    """A row of masks for each slot of the population.

    An input `x` is a row of packed words. In data with missing cells, as many again mark those.
    """

    table: NDArray[Any]
    n_alleles: int
    #: The nibbles of the input that the index reads, unless it reads them all.
    nibbles: NDArray[np.int64] = np.zeros(0, np.int64)

    @classmethod
    def empty(cls, n_slots: int, n_bits: int) -> TernaryGenes:
        return cls(np.zeros((n_slots, n_words(n_bits)), _MASKS), n_bits)

    @property
    def n_groups(self) -> int:
        """The index takes the bits four at a time."""
        return len(self.nibbles) or (self.n_alleles + 3) // 4

    def guided_by(self, weights: NDArray[np.float64]) -> TernaryGenes:
        """Nearly all rules will specify the heavy bits, so an index of only those is enough."""
        nibbles = np.unique(np.flatnonzero(weights >= weights.max() / 2) // 4)
        return self._replace(nibbles=nibbles) if 2 * len(nibbles) <= self.n_groups else self

    def widen_scale(self, X: Words) -> bool:
        return False

    def taking(self, slots: NDArray[np.intp]) -> TernaryGenes:
        return self._replace(table=rows_from_slot_0(self.table, slots))

    def missing(self, x: Words, word: int) -> np.uint64:
        width = self.table.shape[1]
        return np.uint64(x[width + word]) if len(x) > width else ZERO

    def nibble_of(self, group: int) -> int:
        return int(self.nibbles[group]) if len(self.nibbles) else group

    def key(self, x: Words, group: int) -> int:
        nibble = self.nibble_of(group)
        word, shift = nibble >> 4, np.uint64(4 * nibble & 63)
        if (self.missing(x, word) >> shift) & _NIBBLE:
            return ANY_KEY
        return int(np.int64((x[word] >> shift) & _NIBBLE))

    def accepted_keys(self, slot: int, group: int) -> np.uint64:
        nibble = self.nibble_of(group)
        masks, shift = self.table[slot, nibble >> 4], np.uint64(4 * nibble & 63)
        care, value = (masks.care >> shift) & _NIBBLE, (masks.value >> shift) & _NIBBLE
        return np.uint64(_ACCEPTED[care, value])

    def needs_exact_match(self, x: Words) -> bool:
        """The index is exact if it reads every nibble, which a missing cell prevents."""
        return bool(len(self.nibbles) > 0 or len(x) > self.table.shape[1])

    def fails_exact_match(self, slot: int, x: Words) -> bool:
        differences = ZERO
        for word in range(self.table.shape[1]):
            masks = self.table[slot, word]
            differences |= (x[word] ^ masks.value) & masks.care & ~self.missing(x, word)
        return bool(differences)

    def copy(self, source: int, slot: int) -> None:
        for word in range(self.table.shape[1]):
            self.table[slot, word] = self.table[source, word]

    def cover(
        self, slot: int, x: Words, params: Hyperparameters, guide: Guide, rng: SplitMix
    ) -> None:
        for word in range(self.table.shape[1]):
            care = ZERO
            for position in range(min(64, self.n_alleles - 64 * word)):
                chance = chance_of_dont_care(guide, 64 * word + position, params.p_dont_care)
                care |= np.uint64(uniform(rng) >= chance) << np.uint64(position)
            self.table[slot, word].care = care & ~self.missing(x, word)
            self.table[slot, word].value = care & x[word]

    def mutate(
        self, slot: int, allele: int, x: Words, params: Hyperparameters, rng: SplitMix
    ) -> None:
        masks, chosen = self.table[slot, allele >> 6], bit(allele)
        if params.niche_mutation and not chosen & self.missing(x, allele >> 6):
            masks.care ^= chosen
            masks.value = masks.care & (masks.value | x[allele >> 6] & chosen)
        elif not masks.care & chosen:
            masks.care |= chosen
            masks.value |= chosen & random_word(rng)
        elif uniform(rng) < 0.5:
            masks.value ^= chosen
        else:
            masks.care ^= chosen
            masks.value &= masks.care

    def is_specified(self, slot: int, allele: int) -> bool:
        return bool(self.table[slot, allele >> 6].care & bit(allele))

    def exclude_input(
        self, slot: int, allele: int, x: Words, params: Hyperparameters, rng: SplitMix
    ) -> bool:
        """Narrow this allele so that the input no longer matches. False if that cannot be done."""
        masks = self.table[slot, allele >> 6]
        chosen = bit(allele) & ~masks.care & ~self.missing(x, allele >> 6)
        masks.care |= chosen
        masks.value |= chosen & ~x[allele >> 6]
        return bool(chosen)

    def swap(self, first: int, second: int, word: int, alleles: np.uint64) -> None:
        """Exchange those of alleles 64 * word onwards whose bits are set in `alleles`."""
        one, other = self.table[first, word], self.table[second, word]
        care, value = (one.care ^ other.care) & alleles, (one.value ^ other.value) & alleles
        one.care ^= care
        one.value ^= value
        other.care ^= care
        other.value ^= value

    def read(self, slot: int, symbols: NDArray[np.float64]) -> None:
        """`symbols` has room for a whole number of nibbles."""
        for nibble in range((self.n_alleles + 3) >> 2):
            masks = self.table[slot, nibble >> 4]
            _unpack_nibble(masks.care, masks.value, nibble, symbols)

    def read_input(self, x: Words, cells: NDArray[np.float64]) -> int:
        """Returns the number of cells. A missing one reads as #."""
        for nibble in range((self.n_alleles + 3) >> 2):
            _unpack_nibble(~self.missing(x, nibble >> 4), x[nibble >> 4], nibble, cells)
        return self.n_alleles

    def write(self, slot: int, symbols: NDArray[np.float64]) -> None:
        for word in range(self.table.shape[1]):
            zeros = ones = n_known = ZERO
            part = symbols[64 * word : min(64 * word + 64, self.n_alleles)]
            for at in range(len(part)):
                is_zero, is_one = part[at] == 0.0, part[at] == 1.0
                zeros |= np.uint64(is_zero) << np.uint64(at)
                ones |= np.uint64(is_one) << np.uint64(at)
                n_known += np.uint64(is_zero | is_one | (part[at] == DONT_CARE))
            if n_known != len(part):
                raise ValueError("a condition over bits may hold only 0, 1 and -1")
            self.table[slot, word].care, self.table[slot, word].value = zeros | ones, ones

    def contains(self, general: int, specific: int) -> bool:
        for word in range(self.table.shape[1]):
            outer, inner = self.table[general, word], self.table[specific, word]
            if (outer.care & ~inner.care) | ((inner.value & outer.care) ^ outer.value):
                return False
        return True

    def generality(self, slot: int) -> float:
        n_dont_cares = self.n_alleles
        for word in range(self.table.shape[1]):
            care = self.table[slot, word].care
            while care:
                care &= care - ONE
                n_dont_cares -= 1
        return n_dont_cares / self.n_alleles

    def digest(self, slot: int) -> np.uint64:
        digest = ZERO
        for word in range(self.table.shape[1]):
            masks = self.table[slot, word]
            digest = mix_bits(mix_bits(digest ^ masks.care) ^ masks.value)
        return digest
