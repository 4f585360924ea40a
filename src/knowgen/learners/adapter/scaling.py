"""Standardising the real columns for a learner that is sensitive to their scale."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags

from knowgen.bits import Inputs
from knowgen.rules.schema import Schema

#: Attributes differ in range if one spans more than this many times another.
_MAX_RANGE_RATIO = 2


class Standardiser(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """scikit-learn's StandardScaler for some columns of a dense or sparse matrix. The rest stay."""

    def __init__(self, columns: Sequence[int]) -> None:
        self.columns = columns

    def fit(self, X: Any, y: object = None) -> Self:
        cells = X[:, self.columns]
        scaler = StandardScaler().fit(cells.toarray() if sparse.issparse(cells) else cells)
        self.n_features_in_ = X.shape[1]
        self.mean_, self.scale_ = np.zeros(X.shape[1]), np.ones(X.shape[1])
        self.mean_[self.columns], self.scale_[self.columns] = scaler.mean_, scaler.scale_
        return self

    def transform(self, X: Any) -> Any:
        if not sparse.issparse(X):
            return (np.asarray(X, dtype=np.float64) - self.mean_) / self.scale_
        means = sparse.csr_matrix(np.ones((X.shape[0], 1))) @ sparse.csr_matrix(self.mean_)
        return (X - means) @ sparse.diags(1 / self.scale_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def ranges_differ(schema: Schema, X: Inputs) -> bool:
    """Whether the attributes' ranges are unlike. The rows `X` give any range that is not declared.

    A bit, or a nominal attribute's column for one value, spans 1.
    """
    spans = np.where(schema.n_values > 0, 1, np.ptp(schema.bounds, axis=0))
    seen = np.nan_to_num(np.fmax.reduce(X) - np.fmin.reduce(X))
    spans = np.where(np.isfinite(spans), spans, seen)
    return bool(spans.max() > _MAX_RANGE_RATIO * spans[spans > 0].min(initial=np.inf))
