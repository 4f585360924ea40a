"""The ground truth that a model is scored against."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.domains.dataset import Dataset
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema


class Concept(ABC):
    """The true class of every input, and how likely each input is. Scoring needs no more."""

    name: str
    schema: Schema
    class_names: tuple[str, ...]
    #: The rules as written, with a default class as their `fallback`. None if it has no rules.
    rules: Rules | None = None

    @abstractmethod
    def classify(self, X: Inputs) -> NDArray[np.int64]:
        """The index of each input's true or most probable class; -1 outside the concept."""

    @abstractmethod
    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        """Rows from the concept's own distribution."""

    @property
    @abstractmethod
    def class_priors(self) -> NDArray[np.float64] | None:
        """Each class's share of the distribution; None if it cannot be counted."""

    @property
    def bayes_accuracy(self) -> float:
        """What the best possible classifier is expected to score."""
        return 1.0

    @property
    def optimal(self) -> Optimal | None:
        """[O], computed once. None if the concept has no rules, or is past the budget."""
        return None

    @property
    def n_inputs(self) -> int | None:
        """The number of inputs (the LLIL), where they can be counted and are equally likely."""
        return None

    def has_at_most(self, n_inputs: int) -> bool:
        """Whether the inputs can be counted, and are no more than so many."""
        return self.n_inputs is not None and self.n_inputs <= n_inputs

    def every_input(self) -> Dataset:
        """Each of the `n_inputs` inputs once."""
        raise NotImplementedError
