"""What the learners' parameters may be, declared as scikit-learn's estimators declare theirs."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, InvalidParameterError

from knowgen.errors import KnowgenError, shortened


class Count(Interval):  # type: ignore[misc]
    """A whole number from 1 to `most`. Unlike scikit-learn's, it may be written as 1e6."""

    def __init__(self, most: int) -> None:
        super().__init__(Real, 1, most, closed="both")

    def is_satisfied_by(self, value: Any) -> bool:
        return not isinstance(value, bool) and super().is_satisfied_by(value) and value % 1 == 0

    def __str__(self) -> str:
        return f"a whole number from 1 to {self.right:,}"


PROBABILITY = Interval(Real, 0, 1, closed="both")
POSITIVE = Interval(Real, 0, None, closed="neither")
RANDOM_STATE = [
    Interval(Integral, 0, None, closed="left"),
    np.random.RandomState,
    np.random.Generator,
    np.random.SeedSequence,
    None,
]


def validate_parameters(estimator: Any) -> None:
    """Raise KnowgenError for a parameter outside the estimator's `_parameter_constraints`."""
    try:
        estimator._validate_params()
    except InvalidParameterError as error:
        raise KnowgenError(shortened(str(error), 400)) from None


def generator_from(random_state: Any) -> np.random.Generator:
    """A generator for `random_state`. None takes fresh entropy, not numpy's global generator."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**32, size=4, dtype=np.uint32)
    return np.random.default_rng(random_state)
