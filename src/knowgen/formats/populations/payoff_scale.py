"""The scale on which a tool paid its rules, brought to ours."""

from __future__ import annotations

import logging
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from knowgen.rules.ruleset import MAX_PAYOFF, Rules

logger = logging.getLogger(__name__)

# As shares of the payoff: how far from it, and from 0, the highest and lowest predictions may be.
_TOLERANCE = 0.25


def with_standard_payoffs(rules: Rules, source: str) -> Rules:
    """Other tools may pay 1, 10 or 100 for a right answer, which their best rules approach."""
    if rules.prediction is None:
        return rules
    low, high = _range_of(rules.prediction, rules.fitness)
    if high < -_TOLERANCE * low and low < 0:
        logger.warning(
            f"The rules in {source} are read as paid 0 for a right answer and {low:.4g} for a "
            "wrong one."
        )
        return _rescaled(rules, rules.prediction - low, MAX_PAYOFF / -low)
    payoff = next((each for each in (1, 10, 100) if high <= 3 * each), MAX_PAYOFF)
    misses_top = high > 0 and abs(high - payoff) > _TOLERANCE * payoff
    misses_zero = _TOLERANCE * payoff < low < 0.95 * high  # all alike: only the right actions
    if misses_top or misses_zero or low < -_TOLERANCE * payoff:
        logger.warning(
            f"The rules in {source} are read as paid {payoff:g} for a right answer and 0 for a "
            f"wrong one, but they predict from about {low:.4g} to {high:.4g}. Strict %[O] asks "
            f"which side of {payoff / 2:g} a rule predicts. If they were paid otherwise, rescale "
            "the predictions to 1000 and 0."
        )
    elif payoff in (10, 100):
        logger.warning(f"The rules in {source} are read as paid {payoff} for a right answer.")
    return _rescaled(rules, rules.prediction, MAX_PAYOFF / payoff)


def _rescaled(rules: Rules, prediction: NDArray[np.float64], scale: float) -> Rules:
    error = None if rules.error is None else rules.error * scale
    return replace(rules, prediction=prediction * scale, error=error)


def _range_of(
    prediction: NDArray[np.float64], fitness: NDArray[np.float64] | None
) -> tuple[float, float]:
    """Not the extremes: an unfit rule with a linear prediction can be far off the scale."""

    def quantile(share: float, among: NDArray[np.bool_]) -> float:
        weights = fitness[among] if fitness is not None and fitness[among].any() else None
        return float(np.quantile(prediction[among], share, weights=weights, method="inverted_cdf"))

    everything, paid = np.ones(len(prediction), dtype=np.bool_), prediction > 0.5
    return quantile(0.1, everything), quantile(0.9, paid if paid.any() else everything)
