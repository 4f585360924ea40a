"""Statistics as pure functions of arrays. scipy is imported only by those that need it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ALPHA = 0.05
#: With fewer pairs, even the most extreme outcome has p = 2 / 2**n > 0.05.
MIN_PAIRS = 6
N_DRAWS = 9_999
MAX_EXACT_PAIRS = 32
_ROUNDING = 1e-12


def t_interval(
    mean: ArrayLike, std: ArrayLike, n: ArrayLike, overlap: ArrayLike = 0.0
) -> tuple[Floats, Floats]:
    """Student's 95% interval for the mean of `n` values; NaN where n < 2.

    For values from overlapping splits of one data set, `overlap` is the test rows over the
    training rows, which widens it as in Nadeau and Bengio's corrected resampled t.
    """
    from scipy.special import stdtrit

    count = np.where(np.asarray(n) < 2, np.nan, n)
    error = np.asarray(std) * np.sqrt(1 / count + np.asarray(overlap))
    half_width = stdtrit(count - 1, 1 - ALPHA / 2) * error
    return np.asarray(mean) - half_width, np.asarray(mean) + half_width


def sample_std(values: ArrayLike) -> Floats:
    """The standard deviation down the first axis, with ddof 1; NaN for a single value."""
    array = np.asarray(values, dtype=float)
    if len(array) < 2:
        return np.full(array.shape[1:], np.nan)
    # Without the shift, equal values can have a spread of 1e-16.
    return np.asarray((array - array[0]).std(axis=0, ddof=1))


def unit_means(values: ArrayLike, units: ArrayLike) -> Floats:
    """The mean of each unit's rows, in the sorted order of the units."""
    array = np.asarray(values, dtype=float)
    names, index = np.unique(np.asarray(units), return_inverse=True)
    return np.array([array[index == unit].mean(axis=0) for unit in range(len(names))])


class PairedDifference:
    """`a - b`, where position i of both comes from one unit. `overlap` is as in `t_interval`."""

    def __init__(self, a: ArrayLike, b: ArrayLike, overlap: float = 0.0) -> None:
        first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
        # A difference carries the rounding error of its two values, however small it is itself.
        self._noise = _ROUNDING * max(np.abs(first).max(), np.abs(second).max())
        self.differences = np.where(np.abs(first - second) <= self._noise, 0.0, first - second)
        self.mean, std = float(self.differences.mean()), float(sample_std(self.differences))
        self.varies = bool(std > self._noise)
        self.low, self.high = map(
            float, t_interval(self.mean, std if self.varies else 0.0, len(first), overlap)
        )
        #: Cohen's d_z.
        self.effect_size = self.mean / std if self.varies else math.nan
        self._overlap = overlap
        #: Whether p comes from the corrected t-test. A lone unit would get it with more of them.
        self.by_t_test = bool(overlap) and (self.varies or len(first) < 2)

    def p_value(self, n_draws: int = N_DRAWS) -> float:
        """Two-sided: by flipping signs or, where units overlap, by the corrected t-test."""
        if not self.by_t_test:
            return sign_flip_p(self.differences, self._noise, n_draws)
        from scipy.special import stdtr

        n = len(self.differences)
        return float(2 * stdtr(n - 1, -abs(self.effect_size) / math.sqrt(1 / n + self._overlap)))


def sign_flip_p(differences: Floats, noise: float, n_draws: int = N_DRAWS) -> float:
    """The share of all ways to flip the signs whose sum is as far from zero as the observed one.

    Sums tie if the `noise` in each difference could explain their gap. The share is counted for
    up to `MAX_EXACT_PAIRS` differences other than zero, and beyond that comes from seeded draws.
    """
    nonzero = differences[differences != 0]
    reach = abs(nonzero.sum()) - len(nonzero) * noise
    if reach <= 0:
        return 1.0
    if len(nonzero) > MAX_EXACT_PAIRS:
        signs = 2 * np.random.default_rng(0).integers(2, size=(n_draws, len(nonzero)), dtype="i1")
        return (1 + int(np.count_nonzero(np.abs((signs - 1) @ nonzero) >= reach))) / (1 + n_draws)
    # Every sum is one from each half, so sorting one half counts them all.
    left, right = _signed_sums(nonzero[::2]), np.sort(_signed_sums(nonzero[1::2]))
    n_above = (len(right) - np.searchsorted(right, reach - left)).sum()
    return float(2 * n_above / 2 ** len(nonzero))


def _signed_sums(values: Floats) -> Floats:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return sums


def pairs_needed(n_tests: int) -> int:
    """The fewest pairs on which a sign-flip test can survive Holm's correction.

    >>> pairs_needed(1), pairs_needed(9)
    (6, 9)
    """
    return math.ceil(math.log2(2 * n_tests / ALPHA))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjustment. A NaN is no test, and is not counted in the family."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, np.nan)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def share_solved(spent: ArrayLike, solved: ArrayLike) -> tuple[Floats, Floats]:
    """Kaplan and Meier's share solved by each trial at which a run was solved or gave up."""
    trials, index, leaving = np.unique(
        np.asarray(spent, dtype=float), return_inverse=True, return_counts=True
    )
    successes = np.bincount(index, np.asarray(solved, dtype=float), len(trials))
    at_risk = leaving[::-1].cumsum()[::-1]
    return trials, 1 - np.cumprod(1 - successes / at_risk)


def median_trials(spent: ArrayLike, solved: ArrayLike) -> float:
    """The first trial by which half of the runs were solved; NaN if half never were."""
    trials, share = share_solved(spent, solved)
    reached = trials[share >= 0.5 - _ROUNDING]
    return float(reached[0]) if len(reached) else math.nan


def wilson_interval(share: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a share of `n` independent units."""
    from scipy.special import ndtri

    p, weight = np.asarray(share, dtype=float), ndtri(1 - ALPHA / 2) ** 2 / np.asarray(n)
    half_width = np.sqrt(weight * p * (1 - p) + weight**2 / 4)
    low, high = ((p + weight / 2 + sign * half_width) / (1 + weight) for sign in (-1, 1))
    return np.where(p == 0, 0.0, low), np.where(p == 1, 1.0, high)


def size_at_half(sizes: ArrayLike, shares: ArrayLike, n: ArrayLike) -> tuple[float, float, float]:
    """The size at which a rising share reaches a half, and the ends of its 95% interval.

    `shares` are of `n` units at each of the ascending `sizes`. They are made non-decreasing by
    isotonic regression, and interpolated against log size. The interval holds the sizes at which
    Wilson's interval includes a half. A value is 0 if it is not above the smallest size, and
    infinite if it is above the largest.

    >>> [round(rows) for rows in size_at_half([100, 400], [0, 1], [10, 10])]
    [200, 100, 400]
    """
    from scipy.optimize import isotonic_regression
    from scipy.special import logit

    counts = np.asarray(n, dtype=float)
    rising = isotonic_regression(np.asarray(shares, dtype=float), weights=counts).x
    lower, upper = wilson_interval(rising, counts)
    middle = _first_zero(sizes, rising - 0.5)
    # On the logit scale a jump from none to all leaves the whole step open, as it should.
    low, high = _first_zero(sizes, logit(upper)), _first_zero(sizes, logit(lower))
    return middle, min(low, middle), max(high, middle)


def _first_zero(sizes: ArrayLike, heights: Floats) -> float:
    """Where `heights` first reach zero, interpolated against log size."""
    reached = np.flatnonzero(heights >= -_ROUNDING)
    if not len(reached):
        return math.inf
    if (index := reached[0]) == 0:
        return 0.0
    smaller, larger = np.asarray(sizes, dtype=float)[index - 1 : index + 1]
    below, above = heights[index - 1 : index + 1]
    if below == -math.inf or above <= _ROUNDING:
        return float(larger)
    return float(smaller * (larger / smaller) ** (below / (below - above)))


def ratio_interval(a: Sequence[float], b: Sequence[float]) -> tuple[float, float]:
    """An interval for a / b, from each one's value, lower end and upper end.

    This is Zou and Donner's recovery of variances, on the log scale. It takes the two as
    independent, so it is too wide rather than too narrow where they rise and fall together.
    """
    with np.errstate(divide="ignore"):
        (x, x_low, x_high), (y, y_low, y_high) = np.log([a, b])
    down, up = np.hypot(x - x_low, y_high - y), np.hypot(x_high - x, y - y_low)
    return float(np.exp(x - y - down)), float(np.exp(x - y + up))


def capped_trials(spent: ArrayLike, solved: ArrayLike) -> Floats:
    """Times cut off where the first unsolved run gave up, so that every one is known exactly."""
    trials = np.asarray(spent, dtype=float)
    return np.asarray(np.minimum(trials, trials[~np.asarray(solved, bool)].min(initial=np.inf)))


def align_curves(curves: Sequence[Floats], max_steps: int = 400) -> tuple[Floats, Floats]:
    """Common steps, and each curve's latest value at each. A curve is rows of step and value.

    The steps start when every curve has begun. A curve that has ended keeps its last value,
    as its model does, so that runs which stop early do not drop out of a mean.
    """
    steps = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
    steps = steps[steps >= max(curve[0, 0] for curve in curves)]
    if len(steps) > max_steps:
        steps = steps[np.linspace(0, len(steps) - 1, max_steps).round().astype(int)]
    latest = [curve[np.searchsorted(curve[:, 0], steps, side="right") - 1, 1] for curve in curves]
    return steps, np.array(latest)


def rank_correlation(x: ArrayLike, y: ArrayLike, strata: ArrayLike | None = None) -> float:
    """Spearman's ρ; NaN if either side is constant. With `strata`, of ranks within each."""
    from scipy.stats import rankdata

    points = np.column_stack([np.asarray(x, dtype=float), np.asarray(y, dtype=float)])
    stratum = np.zeros(len(points)) if strata is None else np.asarray(strata)
    for name in np.unique(stratum):
        rows = stratum == name
        points[rows] = (rankdata(points[rows], axis=0) - (rows.sum() + 1) / 2) / rows.sum()
    scale = math.sqrt((points**2).sum(axis=0).prod())
    return float(points.prod(axis=1).sum() / scale) if scale else math.nan


def rank_correlation_interval(
    x: ArrayLike, y: ArrayLike, units: ArrayLike, strata: ArrayLike | None = None
) -> tuple[float, float]:
    """A 95% interval for `rank_correlation`, by the jackknife over units on Fisher's z scale."""
    first, second, unit = np.asarray(x), np.asarray(y), np.asarray(units)
    stratum = np.zeros(len(unit)) if strata is None else np.asarray(strata)
    subsets = [unit != name for name in np.unique(unit)]
    if len(subsets) < MIN_PAIRS:
        return math.nan, math.nan
    rho = [rank_correlation(first[s], second[s], stratum[s]) for s in (slice(None), *subsets)]
    z = np.arctanh(np.clip(rho, -1 + _ROUNDING, 1 - _ROUNDING))
    low, high = t_interval(z[0], (len(subsets) - 1) * sample_std(z[1:]), len(subsets))
    return float(np.tanh(low)), float(np.tanh(high))
