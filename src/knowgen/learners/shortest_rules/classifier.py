"""The scikit-learn classifier: from rows to each class's rules, a default class, and answers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from knowgen.bits import PackedBits
from knowgen.learners.input_checks import (
    checked_examples,
    checked_inputs,
    is_binary,
    schema_of_labelled,
    schema_of_numbers,
)
from knowgen.learners.parameters import RANDOM_STATE, Count, generator_from, validate_parameters
from knowgen.learners.shortest_rules.model import (
    answers,
    first_matches,
    probabilities,
    shortest_model,
)
from knowgen.learners.shortest_rules.search import Search, run_searches
from knowgen.learners.shortest_rules.splits import (
    Conjunction,
    as_conjunctions,
    find_splits,
    tabulate,
)
from knowgen.learners.shortest_rules.thresholds import refine_thresholds
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema


class ShortestRulesClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A rule learner that searches for the rules and default class of least description length.

    It takes bits, real numbers, and a DataFrame's categories or text. A missing cell meets no
    condition. Rules that do not pay for themselves are left out, so it needs no pruning setting.

    Parameters
    ----------
    max_steps : int, default=10_000_000
        The effort for each class. A step counts up to 1,000 rows against every condition. The
        search stops sooner, once a share of these steps has not shortened the description.
    random_state : int, numpy generator or None, default=None
        The seed of the search.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    description_length_ : float
        The bits that state the rules, and the training labels that they get wrong.
    n_steps_ : int
        The steps that were taken, over all classes.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"colour": ["red", "green", "blue"] * 40, "size": range(120)})
    >>> y = ((X["colour"] == "red") & (X["size"] > 58)).map({True: "ripe", False: "unripe"})
    >>> ShortestRulesClassifier(random_state=0).fit(X, y).get_rules()
    1 rule. Where none matches, the class is unripe.
       condition                    action
    0  colour = red and size > 58.5   ripe
    """

    accepts_packed_bits = True
    accepts_frames = True
    rules_are_exact = True
    _parameter_constraints: ClassVar = {"max_steps": [Count(10**15)], "random_state": RANDOM_STATE}

    def __init__(self, max_steps: int = 10_000_000, random_state: Any = None) -> None:
        self.max_steps = max_steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search each class's rules against the other classes, and make one class the default.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows,)
            Their classes.

        Returns
        -------
        self
        """
        validate_parameters(self)
        self.__dict__.pop("_rules", None)  # An interrupted fit leaves no model.
        self._labelled_schema = schema_of_labelled(X)
        inputs, labels = checked_examples(self, X, y, reset=True, schema=self._labelled_schema)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        schema = self._labelled_schema or schema_of_numbers(self, are_bits=is_binary(inputs))

        found = self._search(np.asfortranarray(inputs), classes, schema)
        rules, self.description_length_ = shortest_model(found, schema, inputs, classes)
        self._probabilities = probabilities(rules, inputs, classes)
        self._rules = rules
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of the first rule that matches each row, or else the default class.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        deciders = self._deciders(X)
        return np.asarray(self.classes_[answers(self._rules)[deciders]])

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The classes' smoothed shares among the training rows that the same rule decided.

        `X` is as for `predict`, and the result has a column for each of `classes_`.
        """
        deciders = self._deciders(X)
        return self._probabilities[deciders]

    def get_rules(self) -> Rules:
        """The rules, with the most precise first, and the default class as their `fallback`.

        Returns
        -------
        knowgen.Rules
            They are `ordered` if they name more than one class.
        """
        check_is_fitted(self)
        action, fallback = self.classes_[self._rules.action], self.classes_[self._rules.fallback]
        return replace(self._rules, action=action, fallback=fallback)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_rules")

    def _search(
        self, X: NDArray[Any], y: NDArray[np.intp], schema: Schema
    ) -> list[tuple[int, Conjunction]]:
        """The rules of every class, each with its class."""
        rng, splits = generator_from(self.random_state), find_splits(X, y, schema)
        self.n_steps_ = 0
        if not splits or len(self.classes_) == 1:
            return []
        table, classes = tabulate(splits, X), range(len(self.classes_))
        searches = [Search(table, y == c, int(self.max_steps), rng) for c in classes]
        run_searches(searches)
        found = []
        for c, search in enumerate(searches):
            rules = as_conjunctions(search.finish(), splits)
            found += [(c, rule) for rule in refine_thresholds(rules, X, y == c, rng)]
            self.n_steps_ += search.n_steps
        return found

    def _deciders(self, X: ArrayLike) -> NDArray[np.intp]:
        check_is_fitted(self)
        inputs = checked_inputs(self, X, reset=False, schema=self._labelled_schema)
        assert self._rules.schema is not None
        if self._rules.schema.is_binary and not isinstance(inputs, PackedBits):
            inputs = np.where(inputs == inputs, inputs > 0.5, np.nan)
        return first_matches(self._rules, inputs)
