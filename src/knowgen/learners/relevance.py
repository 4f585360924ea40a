"""Weights for the features, from the training data alone.

A term is a feature, or the product of two. Its statistic is the variance of its mean between the
classes, which is χ² where the term says nothing of the class. A feature's score is the sum over its
terms, less what chance would give. So the score sees a feature that matters alone or in a pair,
and is blind to one that matters only among three or more, as in parity.
"""

from __future__ import annotations

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from knowgen.bits import PackedBits
from knowgen.errors import KnowgenError, shortened
from knowgen.learners.input_checks import Matrix, row_blocks

logger = logging.getLogger(__name__)

MOST_COLUMNS = 4096
#: The chance that any feature at all gets a weight by luck.
_FALSE_ALARM = 0.01
#: Scores above this share of the highest get the full weight, so that noise cannot rank them.
_PLATEAU = 0.5


def feature_weights(
    asked: Any, X: Matrix, y: NDArray[np.int32], n_values: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The weights that the parameter of this name asks for. `n_values` is 0 for a real column."""
    if isinstance(asked, str):
        return _computed(X, y, n_values)
    given = np.asarray(asked)
    is_list = given.ndim == 1 and given.dtype.kind in "iuf"
    if not (is_list and np.isfinite(given).all() and given.any() and given.min() >= 0):
        raise KnowgenError(
            "feature_weights must be null, auto, or a list of numbers of at least 0 that are not "
            f"all 0, not {shortened(repr(asked))}."
        )
    if len(asked) != len(n_values):
        raise KnowgenError(
            f"feature_weights has {len(asked):,} numbers, and the data {len(n_values):,} features."
        )
    weights: NDArray[np.float64] = np.asarray(asked, np.float64) / max(asked)
    return weights


def _computed(X: Matrix, y: NDArray[np.int32], n_values: NDArray[np.int64]) -> NDArray[np.float64]:
    columns = _CentredFeatures(X, n_values)
    statistics, is_term = _statistics(columns, y)
    sums = np.bincount(columns.owner, statistics.sum(axis=1)[1:])
    freedom = np.bincount(columns.owner, is_term.sum(axis=1)[1:]) * (len(np.unique(y)) - 1)
    is_clear = stats.chi2.sf(sums, np.maximum(freedom, 1)) < _FALSE_ALARM / len(sums)
    if not is_clear.any():
        logger.warning(
            "feature_weights=auto found no feature that tells the classes apart, alone or in a "
            "pair, so all have the same weight. More training rows may show some."
        )
        return np.ones(len(sums))
    scores = np.where(is_clear, sums - freedom, 0.0)
    weights: NDArray[np.float64] = np.minimum(scores / (_PLATEAU * scores.max()), 1.0) ** 2
    return weights


def _statistics(
    columns: _CentredFeatures, y: NDArray[np.int32]
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The statistic of each product of two columns, and whether that product varies at all."""
    between, total, squares = np.zeros((3, columns.width, columns.width))
    order = np.argsort(y, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(y[order])) + 1):
        own = np.zeros_like(total)
        for rows in row_blocks(len(members), columns.width):
            block = columns.of(members[rows])
            own += block.T @ block
            block *= block
            squares += block.T @ block
        between += own**2 / len(members)
        total += own
    variance = squares / len(y) - (total / len(y)) ** 2
    is_term = variance > 1e-4 * squares / len(y)
    return (between - total**2 / len(y)) / np.where(is_term, variance, np.inf), is_term


class _CentredFeatures:
    """A column of ones, then the features with a mean of 0, which is also a missing cell's value.

    A real feature is given by its rank, and a nominal one by a column for each value.
    """

    def __init__(self, X: Matrix, n_values: NDArray[np.int64]) -> None:
        widths = np.where(n_values > 2, n_values, 1)
        self.owner = np.repeat(np.arange(len(widths)), widths)
        self.width = 1 + len(self.owner)
        if len(self.owner) > MOST_COLUMNS:
            raise KnowgenError(
                f"feature_weights=auto takes at most {MOST_COLUMNS:,} columns, counting each value "
                f"of a nominal feature, and the data has {len(self.owner):,}. Give the weights."
            )
        if not isinstance(X, PackedBits) and not n_values.all():
            X = np.array(X, np.float64)
            X[:, n_values == 0] = stats.rankdata(X[:, n_values == 0], axis=0, nan_policy="omit")
        self._X = X
        self._is_one_hot = (widths > 1)[self.owner]
        self._value = np.concatenate([np.arange(width) for width in widths])[self._is_one_hot]
        blocks = (self._raw(rows) for rows in row_blocks(len(X), self.width))
        sums, counts = np.sum([[np.nansum(b, 0), (b == b).sum(0)] for b in blocks], axis=0)
        self._means = (sums / np.maximum(counts, 1)).astype(np.float32)
        self._scale = np.where(n_values == 0, 1 / len(X), 1)[self.owner].astype(np.float32)

    def of(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        block = np.ones((len(rows), self.width), np.float32)
        block[:, 1:] = np.nan_to_num((self._raw(rows) - self._means) * self._scale, copy=False)
        return block

    def _raw(self, rows: slice | NDArray[np.intp]) -> NDArray[np.float32]:
        cells = np.asarray(self._X[rows], np.float32)
        if len(self._value):
            cells = cells[:, self.owner]
            codes = cells[:, self._is_one_hot]
            cells[:, self._is_one_hot] = np.where(codes == codes, codes == self._value, np.nan)
        return cells
