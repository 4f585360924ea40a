"""What one run yields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.domains.base import Dataset, Domain
from knowgen.learners.adapter import Adapter, ColumnEncoding, Predictor
from knowgen.rules.ruleset import Rules
from knowgen.scoring import MissedRule, display
from knowgen.scoring.missed_rule import support_summary
from knowgen.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A trained model, the data it met, and its scores. Classes are indices throughout.

    Attributes
    ----------
    metrics
        The final value of every metric that applies, curves included.
    curves
        Points `(training examples presented, value)`. Empty for a learner that trains in one go.
    tuned
        The parameter values that `tune` chose.
    model, rules
        The trained learner, and its rules if it has any.
    domain, train, test, data_fingerprint
        The domain, the rows, and a hash of the training rows.
    tables
        The text of each file that a run stores, by file name.
    unrecovered, recovered
        The concept's rules that the model has missed, with most inputs first, and the others.
    untestable
        Sentences that name the rules and conditions which no row of `domain.inputs` can test.
    sampler, learner, settings, started
        What `run` was given, with the learner unfitted, and when, in seconds since the epoch.
    """

    metrics: dict[str, float]
    curves: dict[str, list[tuple[int, float]]]
    tuned: dict[str, Any]
    data_fingerprint: str
    model: Any
    domain: Domain
    train: Dataset
    test: Dataset
    rules: Rules | None
    tables: dict[str, str]
    # A result that an earlier release pickled may lack the rest.
    unrecovered: Sequence[MissedRule] = ()
    recovered: Sequence[str] = ()
    untestable: Sequence[str] = ()
    sampler: Any = None
    learner: Any = None
    settings: Settings | None = None
    started: float | None = None
    _columns: ColumnEncoding | None = None

    @property
    def support_summary(self) -> str:
        """How many missed rules the training rows support, as a sentence. It may be empty."""
        return support_summary(self.unrecovered)

    def predict(self, X: Inputs) -> NDArray[np.int64]:
        """The class index of each row, given as in `train.X`."""
        return self._adapter.predict(X)

    def predict_proba(self, X: Inputs) -> NDArray[np.float64] | None:
        """A column for each of the domain's classes; None if the model gives no probabilities."""
        return self._adapter.predict_proba(X)

    @property
    def predictor(self) -> Predictor:
        """The model alone: its `predict` takes the domain's attributes, and gives class names."""
        return Predictor.of_model(self._adapter)

    @property
    def _adapter(self) -> Adapter:
        domain = self.domain
        return Adapter.restored(self.model, domain.schema, domain.class_names, self._columns)

    @property
    def _title(self) -> str:
        return f"{self._adapter.name} on {self.domain.name}, {len(self.train):,} rows"

    def __repr__(self) -> str:
        return display.as_text(self._title, self.metrics, self.unrecovered, self.untestable)

    def _repr_html_(self) -> str:
        return display.as_html(self._title, self.metrics, self.unrecovered, self.untestable)
