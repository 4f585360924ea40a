"""A seeded copy of a user's learner, which is refused if it is no classifier."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import clone

from knowgen.errors import KnowgenError
from knowgen.learners.adapter.wrapper import parameters_of, tags_of


def seeded_clone(learner: Any, seeds: np.random.SeedSequence) -> Any:
    """An unfitted copy, with a seed for every `random_state` in it. One that is set is refused."""
    _check_is_classifier(learner)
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


def _check_is_classifier(learner: Any) -> None:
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
