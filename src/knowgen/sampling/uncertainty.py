"""Uncertainty sampling: labels are asked for where the model is least sure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from knowgen.bits import stored
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.dataset import joined
from knowgen.sampling.current_model import CurrentModel
from knowgen.sampling.samplers import RIS, USUAL_ROUNDS
from knowgen.validation import Count


@dataclass(frozen=True)
class Uncertainty(RIS):
    """Random rows at first, and then those of a fresh pool with the model's smallest margins.

    An input that is among the training rows is chosen only if the pool has too few others.

    Parameters
    ----------
    rounds
        The number of equal parts in which the `n_train` rows are labelled. The first is random.
    pool_size
        The random inputs that each round passes over, besides those that it labels.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from knowgen import Majority
    >>> from knowgen.run import Settings, run
    >>> result = run(Majority(7), Uncertainty(rounds=4), LogisticRegression(), Settings(n_train=60))
    >>> [labels for labels, accuracy in result.curves["test_accuracy"]]
    [15, 30, 45, 60]
    """

    rounds: Count = USUAL_ROUNDS
    pool_size: Count = 2000
    needs_confidence: ClassVar[bool] = True

    def query(
        self, domain: Domain, n_rows: int, rng: np.random.Generator, model: CurrentModel
    ) -> Dataset:
        pool = domain.sample(n_rows + self.pool_size, rng)
        _, first = np.unique(stored(joined([model.train, pool]).X), axis=0, return_index=True)
        is_repeat = ~np.isin(len(model.train) + np.arange(len(pool)), first)
        return pool[np.lexsort([model.confidence(pool.X), is_repeat])[:n_rows]]
