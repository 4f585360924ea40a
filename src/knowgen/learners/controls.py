"""A learner that cannot generalise, as a control: a task that it solves tests only memory."""

from __future__ import annotations

from collections import defaultdict
from statistics import multimode
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class LookupClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Answers a row that it has seen with its training label, and any other with the commonest.

    A row that was seen with several labels gets the commonest of them. Ties go to the first class.

    Examples
    --------
    >>> model = LookupClassifier().fit([[0, 0], [0, 1], [1, 0]], ["no", "yes", "no"])
    >>> model.predict([[0, 1], [1, 1]]).tolist()
    ['yes', 'no']
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows with their labels.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)

        Returns
        -------
        self
        """
        rows, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self._default = int(np.bincount(classes).argmax())
        seen = defaultdict(list)
        for key, label in zip(_keys(rows), classes.tolist(), strict=True):
            seen[key].append(label)
        self._table = {key: min(multimode(found)) for key, found in seen.items()}
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Look up each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        check_is_fitted(self)
        keys = _keys(validate_data(self, X, reset=False))
        return np.asarray(self.classes_[[self._table.get(key, self._default) for key in keys]])


def _keys(rows: NDArray[Any]) -> list[bytes]:
    return [row.tobytes() for row in rows.astype(np.float64) + 0.0]  # -0.0 becomes 0.0
