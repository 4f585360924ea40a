"""A classifier of river's as one of scikit-learn's.

river's own wrapper takes no seed, hides the parameters from a grid, and refuses nominal values.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from knowgen.errors import KnowgenError


class RiverClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a copy of `estimator`, which becomes `estimator_`, a row at a time.

    The estimator's parameters count as this object's own, and `random_state` is its every `seed`.
    """

    def __init__(self, estimator: Any, random_state: int | None = None) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        inner = self.estimator._get_params() if deep else {}
        own: dict[str, Any] = super().get_params(deep=False)
        return {name: value for name, value in inner.items() if name != "seed"} | own

    def set_params(self, **params: Any) -> Self:
        self.random_state = params.pop("random_state", self.random_state)
        self.estimator = params.pop("estimator", self.estimator).clone(params)
        return self

    def check_params(self) -> None:
        if not hasattr(self.estimator, "predict_proba_one"):
            raise KnowgenError(f"{type(self.estimator).__name__} is not a classifier.")
        if self.estimator._get_params().get("seed") is not None:
            raise KnowgenError(
                "learner.seed cannot be set: the run seeds the learner. Use seed or learner_seed."
            )

    def fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        self.__dict__.pop("estimator_", None)
        return self.partial_fit(X, y, classes)

    def partial_fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        if not hasattr(self, "estimator_"):
            self.classes_ = np.unique(y if classes is None else classes)
            self.estimator_ = _seeded(self.estimator, self.random_state)
            if isinstance(X, pd.DataFrame) and hasattr(self.estimator_, "nominal_attributes"):
                named = self.estimator_.nominal_attributes or ()
                nominal = [*named, *X.select_dtypes(exclude="number")]
                self.estimator_ = self.estimator_.clone({"nominal_attributes": nominal})
        for row, label in zip(_rows(X), np.searchsorted(self.classes_, y).tolist(), strict=True):
            self.estimator_.learn_one(row, label)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A row on which the estimator has no opinion gets the first class."""
        answers = [int(self.estimator_.predict_one(row) or 0) for row in _rows(X)]
        return np.asarray(self.classes_[answers])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        found = map(self.estimator_.predict_proba_one, _rows(X))
        return np.array([[each.get(at, 0.0) for at in range(len(self.classes_))] for each in found])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = getattr(self.estimator, "_multiclass", True)
        return tags


def as_estimator(learner: Any) -> Any:
    """The learner itself, unless it is river's."""
    is_rivers = hasattr(learner, "learn_one") and not hasattr(learner, "fit")
    return RiverClassifier(learner) if is_rivers and not isinstance(learner, type) else learner


def _rows(X: Any) -> Iterator[dict[Any, Any]]:
    """A dict for each row, without its missing cells."""
    is_frame = isinstance(X, pd.DataFrame)
    for cells in (X.to_numpy(object) if is_frame else np.asarray(X)).tolist():
        named = zip(X.columns, cells, strict=True) if is_frame else enumerate(cells)
        yield {name: cell for name, cell in named if cell == cell}


def _seeded(part: Any, seed: int | None) -> Any:
    """A copy of an estimator, or of its parameters, with the seed at every depth."""
    if hasattr(part, "_get_params") and not isinstance(part, type):
        return part.clone(_seeded(part._get_params(), seed))
    if isinstance(part, dict):
        return {key: seed if key == "seed" else _seeded(each, seed) for key, each in part.items()}
    if type(part) in (list, tuple):
        return type(part)(_seeded(each, seed) for each in part)
    return part
