"""How weights on the features steer covering and mutation. An empty guide steers nothing."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined, record
from knowgen.learners.kernels.random_numbers import SplitMix, uniform

#: A record for each allele.
Guide: TypeAlias = NDArray[Any]

_ALLELE = record(
    weight="f8",  # 1 for the heaviest
    hold="f8",  # the chance that a mutation leaves the allele alone once it is specified
    running_share="f8",  # of the weights up to and with this one
)
UNGUIDED: Guide = np.zeros(0, _ALLELE)
_FIRMEST_HOLD = 0.9


def guide_from(weights: NDArray[np.float64]) -> Guide:
    guide = np.zeros(len(weights), _ALLELE)
    guide["weight"] = weights / weights.max()
    guide["hold"] = _FIRMEST_HOLD * np.maximum(guide["weight"] - guide["weight"].mean(), 0)
    guide["running_share"] = np.cumsum(weights) / weights.sum()
    return guide


@inlined
def chance_of_dont_care(guide: Guide, allele: int, p_dont_care: float) -> float:
    return float(1.0 - (1.0 - p_dont_care) * guide[allele].weight) if len(guide) else p_dont_care


@inlined
def is_held(guide: Guide, allele: int, rng: SplitMix) -> bool:
    return bool(uniform(rng) < guide[allele].hold)


@inlined
def draw_by_weight(guide: Guide, rng: SplitMix) -> int:
    point, low, high = uniform(rng), 0, len(guide) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if point < guide[middle].running_share else (middle + 1, high)
    return low
