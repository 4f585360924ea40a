"""A model's error rate in each region that %[R] looks at: counted, enumerated or estimated."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc

from knowgen.bits import Inputs, PackedBits, stored
from knowgen.rules.conditions import Floats, Mask, Positions
from knowgen.rules.regions import Regions
from knowgen.scoring.accuracy import Classifier
from knowgen.scoring.decision_diagram import Diagram
from knowgen.scoring.recovery_regions import RegionSample, RuleRegions

#: The draws of a region in doubt are multiplied by `GROWTH`, up to so many times.
MAX_ROUNDS, GROWTH = 4, 4
# A region is in doubt while a share at its threshold would give such a count of failures with more
# than this chance. The first lets 400 draws without a failure pass.
_DOUBT_INSIDE, _DOUBT_NEXT_TO = 0.02, 0.001


class ErrorRates(NamedTuple):
    """The share of each region on which a model fails, and whether that is low enough."""

    shares: Floats
    passes: Mask
    is_exact: bool
    #: From regions that fail to an input of each on which the model does.
    examples: Callable[[Positions], Inputs]


def counted(
    regions: RuleRegions, diagram: Diagram, min_agreement: float, rng: np.random.Generator
) -> ErrorRates:
    """Exact shares, from the decision diagram of a model's rules."""
    inputs = regions.inputs
    assert isinstance(inputs, Regions)
    pieces, owners = inputs.pieces, inputs.owners
    classes, agreeing = regions.classes[owners], ~regions.is_inside[owners]
    parts = diagram.shares(pieces, classes, agreeing) * inputs.weights
    shares = np.bincount(owners, parts, len(inputs)).clip(max=1)

    def examples(failing: Positions) -> Inputs:
        worst = np.lexsort([-parts, owners])[np.searchsorted(owners, failing)]
        return diagram.examples(pieces[worst], classes[worst], agreeing[worst], rng)

    return ErrorRates(shares, shares <= regions.thresholds(min_agreement), True, examples)


def sampled(
    sample: RegionSample,
    answers: NDArray[np.int64],
    classify: Classifier,
    min_agreement: float,
    rng: np.random.Generator,
) -> ErrorRates:
    """Shares from the answers to a first sample and, unless that is every input, further draws."""
    regions, thresholds = sample.regions, sample.regions.thresholds(min_agreement)
    n_drawn, n_failed = np.zeros((2, len(thresholds)), dtype=np.int64)
    rows = np.zeros((len(thresholds), stored(sample.X).shape[1]), dtype=stored(sample.X).dtype)
    n_rounds = np.zeros(len(thresholds), dtype=np.int64)
    while True:
        failures = sample.failures(answers)
        first = np.full(len(thresholds), len(answers), dtype=np.int32)
        np.minimum.at(first, sample.region[failures], sample.row[failures])
        is_new = (first < len(answers)) & (n_failed == 0)
        rows[is_new] = stored(sample.X)[first[is_new]]
        n_drawn, n_failed = n_drawn + sample.sizes, n_failed + sample.count(failures)
        shares = n_failed / n_drawn.clip(1)
        passes = (shares <= thresholds) | ~regions.is_testable[regions.rule]
        if regions.is_enumerated:
            break
        in_doubt = _in_doubt(regions, n_failed, n_drawn, thresholds)
        # A share of exactly one half is common. It fails, and no number of draws tells it apart.
        passes &= regions.is_inside | ~in_doubt | (n_rounds < MAX_ROUNDS)
        is_open = in_doubt & regions.is_recovered(passes | in_doubt)[regions.rule]
        is_open &= n_rounds < MAX_ROUNDS
        more = (GROWTH - 1) * n_drawn * is_open
        n_left = min(regions.max_predictions - n_drawn.sum(), regions.max_rows)
        if more.sum() > n_left:
            more = more * max(n_left, 0) // more.sum()
        else:
            n_rounds += is_open
        if not more.any():
            break
        sample = regions.sample(more, rng)
        answers = classify(sample.X)
    X = PackedBits(rows, sample.X.n_bits) if isinstance(sample.X, PackedBits) else rows
    return ErrorRates(shares, passes, regions.is_enumerated, lambda failing: X[failing])


def _in_doubt(
    regions: RuleRegions, n_failed: NDArray[np.int64], n_drawn: NDArray[np.int64], at: Floats
) -> Mask:
    chance = np.minimum(bdtr(n_failed, n_drawn, at), bdtrc(n_failed - 1, n_drawn, at))
    least = np.where(regions.is_inside, _DOUBT_INSIDE, _DOUBT_NEXT_TO)
    return np.asarray((n_drawn > 0) & (chance > least))
