"""What can be known to be wrong with a learner before it trains, and its seeding."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone

from knowgen.errors import KnowgenError
from knowgen.learners.adapter.wrapper import parameters_of, tags_of


def check_is_classifier(learner: Any) -> None:
    if isinstance(learner, type):
        raise KnowgenError(f"The learner must be an instance: write {learner.__name__}().")
    name = type(learner).__name__
    for method in ("fit", "predict", "get_params", "set_params"):
        if not hasattr(learner, method):
            raise KnowgenError(
                f"{name} is not a scikit-learn classifier: it has no {method}. A learner needs "
                "fit and predict, and inherits the rest from sklearn.base.BaseEstimator."
            )
    kind = getattr(tags_of(learner), "estimator_type", None)
    if kind not in (None, "classifier"):
        raise KnowgenError(f"{name} is not a classifier: scikit-learn lists it as {kind!r}.")


def seeded_clone(learner: Any, seeds: np.random.SeedSequence) -> Any:
    """An unfitted copy, with a seed for every `random_state` in it. One that is set is refused."""
    model = clone(learner)
    params = model.get_params()
    keys = sorted(key for key in params if key.rpartition("__")[2] == "random_state")
    for key in keys:
        owner = params.get(key.rpartition("__")[0], model)
        declared = parameters_of(type(owner)).get("random_state")
        # A few estimators have a default other than None, and compiled ones do not show theirs.
        is_default = params[key] is None or (declared and params[key] == declared.default)
        if not is_default and parameters_of(type(owner)):
            raise KnowgenError(
                f"learner.{key} cannot be set: the run seeds the learner, so that every pair of "
                "seeds is a fresh replicate. Use seed or learner_seed."
            )
    model.set_params(**dict(zip(keys, seeds.generate_state(len(keys)).tolist(), strict=True)))
    return model


def check_parameters(model: Any) -> None:
    """Validate the parameters of a model, and of the estimators inside it."""
    for part in (model, *model.get_params().values()):
        if hasattr(part, "check_params"):
            part.check_params()
        # scikit-learn has no public way to validate parameters short of fitting.
        elif hasattr(part, "_parameter_constraints") and hasattr(part, "_validate_params"):
            part._validate_params()


def check_enough_rows(model: Any, n_rows: int) -> None:
    for key, value in model.get_params().items():
        if key.rpartition("__")[2] == "n_neighbors" and isinstance(value, int) and value > n_rows:
            raise KnowgenError(
                f"learner.{key}={value} is more than the {n_rows:,} rows that it would be trained "
                "on. Lower it, or raise n_train."
            )


@contextmanager
def plain_parameter_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise KnowgenError(str(error)) from error


@contextmanager
def without_notices() -> Iterator[None]:
    """Silence the learners, whose notices would describe a check's few rows."""
    learners = logging.getLogger("knowgen.learners")
    level = learners.level
    learners.setLevel(logging.ERROR)
    try:
        yield
    finally:
        learners.setLevel(level)
