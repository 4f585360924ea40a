"""A model's answers over a plane, asked for closely only where they change."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import zoom

from knowgen.domains.base import Domain

Floats = NDArray[np.float64]

#: Points along each side of a finished surface.
SIDE = 257
_STRIDE = 4
_SMOOTH_STEP = 0.12


@dataclass(frozen=True)
class Plane:
    """The first two features, with the others held at `held`."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    held: tuple[float, ...]
    n_features: int
    #: Test points would mislead on a slice of boxes, where the held features decide their class.
    shows_points: bool

    @classmethod
    def through(cls, domain: Domain) -> "Plane":
        """Of a few seeded planes, the one in which the class changes most often."""
        probes = np.asarray(domain.sample(256, np.random.default_rng(0)).X)
        bounds = domain.bounds
        low, high = (probes.min(axis=0), probes.max(axis=0)) if bounds is None else bounds
        ranges = [*zip(low[:2].tolist(), high[:2].tolist(), strict=True), (0.0, 1.0)]
        # The middle of a concept made of boxes is often the very edge of them all.
        has_boxes = domain.concept is not None and domain.concept.rules is not None
        anchors = probes[:8] if has_boxes else [(low + high) / 2]
        shows_points = domain.n_features <= 2 or not has_boxes
        planes = [
            cls(ranges[0], ranges[1], tuple(anchor[2:].tolist()), domain.n_features, shows_points)
            for anchor in anchors
        ]
        coarse = np.indices((8, 8)).reshape(2, -1) * (SIDE // 8) + SIDE // 16
        return max(planes, key=lambda p: np.count_nonzero(np.diff(domain.classify(p.at(*coarse)))))

    @property
    def xs(self) -> Floats:
        return np.linspace(*self.x_range, SIDE)

    @property
    def ys(self) -> Floats:
        return np.linspace(*self.y_range, SIDE)

    def at(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
        """The inputs at these points of the grid."""
        inputs = np.empty((len(rows), 2 + len(self.held)))
        inputs[:, 0], inputs[:, 1], inputs[:, 2:] = self.xs[columns], self.ys[rows], self.held
        return inputs[:, : self.n_features]

    def evaluate(self, answer: Callable[[Floats], Floats]) -> Floats:
        """`answer`'s rows of values over the grid, as an array of rows, columns and values.

        A coarse grid is interpolated, and only the cells whose corners disagree are asked about
        in full, so sharp edges cost a fraction of a full grid.
        """
        side = SIDE // _STRIDE + 1
        rows, columns = np.indices((side, side)).reshape(2, -1) * _STRIDE
        coarse = answer(self.at(rows, columns)).reshape(side, side, -1).astype(float)
        # Rounding keeps a class's index a whole number.
        values: Floats = zoom(coarse, (SIDE / side, SIDE / side, 1), order=1).round(9)
        corners = sliding_window_view(coarse, (2, 2), axis=(0, 1))
        is_rough = (np.ptp(corners, axis=(3, 4)) > _SMOOTH_STEP).any(axis=2)
        is_asked = np.pad(is_rough.repeat(_STRIDE, 0).repeat(_STRIDE, 1), (0, 1), "edge")
        if is_asked.any():
            values[is_asked] = answer(self.at(*np.nonzero(is_asked)))
        return values
