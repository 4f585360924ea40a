"""Sets of a domain's inputs, such as those inside a rule, to draw from or to count exactly."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.rules.conditions import Conditions, Floats, Mask, Positions


@dataclass(frozen=True, eq=False)
class Regions:
    """Each region is a union of disjoint, bounded pieces, and its inputs are equally likely."""

    pieces: Conditions
    #: Each piece's region, in ascending order.
    owners: Positions
    n_regions: int

    def __len__(self) -> int:
        return self.n_regions

    @property
    def is_empty(self) -> Mask:
        return np.asarray(np.bincount(self.owners, minlength=len(self)) == 0)

    def draw(self, regions: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        """One input from each of the given regions, which must not be empty."""
        return self.pieces.draw(self.choose(regions, rng), rng)

    def choose(self, regions: NDArray[np.integer[Any]], rng: np.random.Generator) -> Positions:
        """A piece of each of the given regions, with a chance in proportion to its size."""
        starts = np.searchsorted(self.owners, np.arange(len(self) + 1))
        chosen, last = starts[regions], starts[regions + 1] - 1
        if (chosen < last).any():
            ends = np.append(0, np.cumsum(self.weights))
            found = np.searchsorted(ends, ends[chosen] + rng.random(len(regions)), side="right")
            chosen = (found - 1).clip(chosen, last)
        return np.asarray(chosen)

    @cached_property
    def weights(self) -> Floats:
        """Each piece's share of its region."""
        # A size itself can be past the range of a float, so it is taken relative to the largest.
        log_sizes, largest = self.pieces.log_sizes(), np.full(len(self), -np.inf)
        np.maximum.at(largest, self.owners, log_sizes)
        sizes = np.exp2(log_sizes - largest[self.owners])
        return np.asarray(sizes / np.bincount(self.owners, sizes)[self.owners])


def breaking(conditions: Conditions, rows: Positions, features: Positions) -> Regions:
    """For each pair of a row and a feature, the inputs that break that single condition alone.

    They are unbounded, until `RuleConcept.restrict` has cut them to a domain.
    """
    pieces, owners = conditions[rows].outside(features)
    order = np.argsort(owners, kind="stable")
    return Regions(pieces[order], owners[order], len(rows))


def inside(conditions: Conditions) -> Regions:
    """A region for each condition."""
    return Regions(conditions, np.arange(len(conditions)), len(conditions))
