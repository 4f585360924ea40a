"""Concepts over real values, made of boxes."""

from __future__ import annotations

from itertools import product
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from knowgen.domains.families import Multiplexer, optimal_of_minimal
from knowgen.domains.limits import MAX_BOXES, Irrelevant, Resolution
from knowgen.domains.rule_domain import RuleDomain
from knowgen.errors import KnowgenError
from knowgen.moved import keep_old_names
from knowgen.rules.conditions import Boxes
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.schema import Schema
from knowgen.validation import Count, Real, validated

keep_old_names(__name__)


class _UnitCubeDomain(RuleDomain):
    """Disjoint boxes of two classes in the unit cube, which are their only minimum covers."""

    _disjoint = True

    def __init__(
        self, name: str, boxes: Boxes, classes: ArrayLike, resolution: int, n_irrelevant: int
    ) -> None:
        schema = Schema.of_reals(boxes.n_features, np.tile([[0.0], [1.0]], boxes.n_features))
        super().__init__(
            name, schema, boxes, classes, "01", resolution=resolution, n_irrelevant=n_irrelevant
        )

    def _known_optimal(self) -> Optimal:
        return optimal_of_minimal(self.rules)


class RealMultiplexer(_UnitCubeDomain):
    """The multiplexer over values from 0 to 1, each of which is a 1 from `threshold` up.

    Parameters
    ----------
    bits
        The number of values, as for `Multiplexer`.
    threshold
        Where a value begins to count as 1.
    resolution
        The number of points along each value in the grid that SIS walks.
    n_irrelevant
        Further values, on the right, that do not affect the class.

    >>> RealMultiplexer(bits=3).niche_names[1]
    '[0.0,0.5] [0.5,1.0] [0.0,1.0]:1'
    """

    @validated("domain.")
    def __init__(
        self,
        bits: Count = 6,
        threshold: Annotated[Real, Field(gt=0, lt=1)] = 0.5,
        resolution: Resolution = 2,
        n_irrelevant: Irrelevant = 0,
    ) -> None:
        binary = Multiplexer(bits)
        symbols = np.array(list(map(list, binary.rules.conditions.to_strings())))
        boxes = Boxes(
            np.where(symbols == "1", threshold, 0.0), np.where(symbols == "0", threshold, 1.0)
        )
        name = f"real_{binary.name}"
        super().__init__(name, boxes, binary.niche_classes, resolution, n_irrelevant)


class Checkerboard(_UnitCubeDomain):
    """The unit cube, cut into cells whose neighbours differ in class.

    Parameters
    ----------
    n_dimensions, n_divisions
        The number of real attributes, and of cells along each.
    resolution
        The number of points along each attribute in the grid that SIS walks.
    n_irrelevant
        Further attributes, on the right, that do not affect the class.

    >>> Checkerboard(n_dimensions=1, n_divisions=2).niche_names
    ('[0.0,0.5]:0', '[0.5,1.0]:1')
    """

    @validated("domain.")
    def __init__(
        self,
        n_dimensions: Annotated[Count, Field(le=13)] = 2,
        n_divisions: Annotated[Count, Field(ge=2, le=4096)] = 4,
        resolution: Resolution = 20,
        n_irrelevant: Irrelevant = 0,
    ) -> None:
        name = f"checkerboard-{'x'.join([str(n_divisions)] * n_dimensions)}"
        if n_divisions**n_dimensions > MAX_BOXES:
            raise KnowgenError(f"{name} has more than the limit of {MAX_BOXES:,} boxes.")
        cells = np.array(list(product(range(n_divisions), repeat=n_dimensions)))
        boxes = Boxes(cells / n_divisions, (cells + 1) / n_divisions)
        super().__init__(name, boxes, cells.sum(axis=1) % 2, resolution, n_irrelevant)
