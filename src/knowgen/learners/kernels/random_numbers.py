"""Random numbers by SplitMix64. The state is one word, so it is pickled with its model."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined

SplitMix: TypeAlias = NDArray[np.uint64]


@inlined
def mix_bits(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def random_word(rng: SplitMix) -> np.uint64:
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return mix_bits(rng[0])


@inlined
def uniform(rng: SplitMix) -> float:
    """A number from [0, 1)."""
    return float(np.int64(random_word(rng) >> np.uint64(11))) * 2.0**-53


@inlined
def below(rng: SplitMix, limit: int) -> int:
    return int(uniform(rng) * limit)


@inlined
def failures_before_success(rng: SplitMix, chance: float) -> int:
    """A geometrically distributed count, from one draw."""
    if chance >= 1.0:
        return 0
    if 1.0 - chance == 1.0:
        return 2**62
    return int(math.log(1.0 - uniform(rng)) / math.log(1.0 - chance))
