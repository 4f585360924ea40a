"""A trained model for use outside a run: attributes in, class names out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.errors import KnowgenError, first_few
from knowgen.learners.adapter.adapter import Adapter
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema
from knowgen.rules.voting import vote


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A trained model that takes attributes and gives class names.

    It can be pickled, and holds no data but what the model itself keeps.
    """

    schema: Schema
    class_names: tuple[str, ...]
    _classify: Callable[[Inputs], NDArray[np.int64]]

    @classmethod
    def of_rules(cls, rules: Rules, schema: Schema, class_names: Sequence[str]) -> Predictor:
        classify = partial(vote, rules.over(schema), n_classes=len(class_names))
        return cls(schema, tuple(class_names), classify)

    @classmethod
    def of_model(cls, adapter: Adapter) -> Predictor:
        schema = adapter.columns.schema
        if not adapter.wrapper.can_be_pickled and (rules := adapter.rules()):
            leaves = cls.of_rules(rules, schema, adapter.class_names)._classify
            filled = partial(_on_filled_rows, leaves, adapter.columns.fill)
            return cls(schema, tuple(adapter.class_names), filled)
        return cls(schema, tuple(adapter.class_names), adapter.predict)

    def predict(self, X: Any) -> NDArray[np.object_]:
        """The class name of each row, from its attributes.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_attributes)
            A DataFrame with the attributes among its columns, or their values in order.

        Returns
        -------
        ndarray of shape (n_samples,)
            Class names, and None where a set of rules has no answer.
        """
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X, dtype=object))
        has_names = self.schema.named and all(isinstance(name, str) for name in frame.columns)
        if has_names and (absent := [name for name in self.schema.names if name not in frame]):
            raise KnowgenError(f"The data has no column for the attributes {first_few(absent)}.")
        indices = self._classify(self.schema.encode(frame.infer_objects()))
        return np.array([*self.class_names, None], dtype=object)[indices]

    def __repr__(self) -> str:
        return f"Predictor({first_few(self.schema.names)} -> {first_few(self.class_names)})"


def _on_filled_rows(
    classify: Callable[[Inputs], NDArray[np.int64]], fill: Any, X: Inputs
) -> NDArray[np.int64]:
    return classify(np.where(np.isnan(X), fill, X))
