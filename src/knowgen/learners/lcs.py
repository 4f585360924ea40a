"""What XCS and UCS share as scikit-learn classifiers."""

from __future__ import annotations

import copy
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self, get_type_hints

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from knowgen.compiled import Kernel, short_chunks
from knowgen.errors import KnowgenError
from knowgen.learners.compaction import compact
from knowgen.learners.explanation import as_one_row, with_votes
from knowgen.learners.forms import choose_form
from knowgen.learners.input_checks import (
    Matrix,
    checked_examples,
    checked_inputs,
    class_indices,
    distinct,
    schema_of_labelled,
    schema_of_numbers,
)
from knowgen.learners.kernels.guide import UNGUIDED, guide_from
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import Workspace
from knowgen.learners.kernels.population import SPARE_SLOTS, Population
from knowgen.learners.lcs_parameters import CONSTRAINTS, SharedParameters, unused_parameters
from knowgen.learners.locking import locked
from knowgen.learners.operators import compile_operators, custom_functions
from knowgen.learners.parameters import generator_from, validate_parameters
from knowgen.learners.relevance import feature_weights
from knowgen.learners.rulebase import RuleBase
from knowgen.learners.training import Training
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

_ROWS_FOR_SYSTEM_ERROR = 100
_TYPES = get_type_hints(Hyperparameters)
#: What older pickles lack, with the values that keep their behaviour.
_SINCE_RELEASE_1 = {
    "feature_weights": None,
    "feature_weights_": None,
    "absumption": False,
    "accuracy": "power",
    "action_set_subsumption": False,
}


class ClassifierSystem(SharedParameters, ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """The base class of XCS and UCS, which differ in their trial and in how rules vote."""

    _parameter_constraints = CONSTRAINTS
    accepts_packed_bits = True
    accepts_frames = True
    _train: ClassVar[Kernel[..., None]]
    _votes_by_payoff: ClassVar[bool]
    _base: RuleBase
    #: Only for training data that held categories or text.
    _schema: Schema | None = None

    def check_params(self, n_classes: int = 1) -> None:
        """Raise KnowgenError for a parameter that `fit` would refuse, given so many classes."""
        validate_parameters(self)
        custom_functions(vars(self))
        if self.population_size < n_classes:
            raise KnowgenError(
                f"population_size must be at least the number of classes, {n_classes}, "
                f"not {self.population_size}."
            )

    def unused_parameters(self, *, n_classes: int, has_reals: bool) -> dict[str, str]:
        """Each parameter that has no effect on such data under the others' values, and why."""
        return unused_parameters(self.get_params(), has_reals)

    @locked
    def fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Start afresh and run `n_trials` trials, reading the rows in order and wrapping round.

        Parameters
        ----------
        X : array-like, DataFrame or PackedBits of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their labels.
        classes : array-like, optional
            Every class, for a `y` that lacks some.

        Returns
        -------
        self
        """
        self.start_fit(X, y, classes).complete()
        return self

    @locked
    def start_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Training:
        """Begin `fit`, and leave it to the caller to advance and finish. A step is a trial."""
        inputs, actions = self._take_examples(X, y, classes, afresh=True)
        run_trials = self._trainer(inputs, actions)
        run_trials(slice(0, 0))  # Load or compile the kernel before anyone times it.

        def train(start: int, stop: int) -> int:
            for trials in short_chunks(start, stop):
                run_trials(trials)
            rows = np.arange(stop, stop + min(_ROWS_FOR_SYSTEM_ERROR, len(inputs))) % len(inputs)
            self._next_examples = inputs[rows], actions[rows]
            return stop

        def finish() -> None:
            if self.compaction:
                self._base = compact(self._base, inputs, actions, self._fallback)

        return Training(int(self.n_trials), train, finish)

    @locked
    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Run one more trial for each row, never compact, and return the model.

        The arguments are those of `fit`, and only the first call needs `classes`.
        """
        inputs, actions = self._take_examples(X, y, classes, afresh=not hasattr(self, "_base"))
        run_trials = self._trainer(inputs, actions)
        for trials in short_chunks(0, len(inputs)):
            run_trials(trials)
        return self

    @locked
    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class with the highest vote among the matching rules.

        A tie goes to the first class in `classes_`, and an input that no rule matches to the most
        frequent training class.

        Parameters
        ----------
        X : array-like, DataFrame or PackedBits of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        inputs = self._take_inputs(X)
        labels: NDArray[Any] = self.classes_[self._base.decide(inputs, self._fallback)]
        return labels

    @locked
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The votes, scaled to sum to 1; the training frequencies where no rule matches.

        `X` is as for `predict`. The result has a column for each of `classes_`, and holds shares of
        a vote, which are not calibrated probabilities.
        """
        inputs = self._take_inputs(X)
        scores = self._base.scores(inputs)
        best = scores.max(axis=1, keepdims=True)
        weights = np.where(best > 0, scores.clip(min=0), scores == 0)
        weights = np.where(best < 0, self.class_count_, weights)
        shares: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
        return shares

    @locked
    def explain(self, x: Any) -> pd.DataFrame:
        """The rules that match one input, with those of the predicted class first.

        Parameters
        ----------
        x : list, dict, Series or table of one row
            The input's cells, in order or by the attributes' names.

        Returns
        -------
        DataFrame
            A row for each matching rule. Its `vote` is what it adds to `class_score`, and the class
            with the highest score is predicted.
        """
        rules = self.get_rules()
        row = as_one_row(x, getattr(self, "feature_names_in_", None))
        inputs = checked_inputs(self, row, reset=False, schema=self._schema)
        scores = self._base.scores(self._base.form.encode(inputs))[0]
        matching = rules[rules.conditions.matches(inputs)[:, 0]]
        return with_votes(matching, class_indices(matching.action, self.classes_), scores)

    @locked
    def curve_metrics(self) -> dict[str, float]:
        """The mean specificity and, from `fit`, XCS's system error on the rows that come next."""
        check_is_fitted(self)
        metrics = {"mean_specificity": self._base.mean_specificity()}
        if self._votes_by_payoff and hasattr(self, "_next_examples"):
            metrics["system_error"] = self._base.system_error(*self._next_examples, self._fallback)
        return metrics

    @locked
    def get_rules(self) -> Rules:
        """A copy of the population's macroclassifiers, in the order in which they vote.

        Returns
        -------
        knowgen.Rules
            Their actions are labels from `classes_`.
        """
        check_is_fitted(self)
        slots = self._base.slots
        rules = self._base.pop.rules
        return Rules(
            conditions=self._base.form.conditions(self._base.genes, slots),
            action=self.classes_[rules["action"][slots]],
            prediction=rules["prediction"][slots] if self._votes_by_payoff else None,
            error=rules["error"][slots],
            fitness=rules["fitness"][slots],
            numerosity=rules["numerosity"][slots].astype(np.int64),
            experience=rules["experience"][slots],
            fallback=self.classes_[self._fallback],
            schema=self._attributes(),
        )

    @locked
    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread may train the model while the state is being written."""
        state = dict(super().__getstate__())
        state.pop("_next_examples", None)  # A stored model holds no training rows.
        learned = state.keys() & {"_base", "class_count_"}
        return state | {name: copy.copy(state[name]) for name in learned}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(_SINCE_RELEASE_1 | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_base")

    @abstractmethod
    def _derived_hyperparameters(self) -> dict[str, Any]:
        """The kernels' values that are not parameters of the same name."""

    def _hyperparameters(self, n_columns: int) -> Hyperparameters:
        values = vars(self) | self._derived_hyperparameters()
        values["tournament"] = self.selection == "tournament"
        values["uniform_crossover"] = self.crossover == "uniform"
        values["niche_mutation"] = self.mutation == "niche"
        if self.cover_spread == "auto":
            # A new rule then has a handful of finite bounds, however many columns there are.
            values["cover_spread"] = n_columns / 8
        # An int in place of a float would have the kernels compiled again.
        return Hyperparameters(**{k: cast(values[k]) for k, cast in _TYPES.items() if k in values})

    @property
    def _fallback(self) -> int:
        return int(self.class_count_.argmax())

    def _trainer(self, X: NDArray[Any], y: NDArray[np.int32]) -> Callable[[slice], None]:
        pop, genes, params = self._base.pop, self._base.genes, self._base.params
        functions, work = custom_functions(vars(self)), Workspace.for_population(pop)
        custom = compile_operators(functions, self._base, X[0])

        def run_trials(trials: slice) -> None:
            try:
                self._train(pop, genes, work, custom, X, y, trials.start, trials.stop, params)
            except Exception as error:
                if not functions:
                    raise
                del self._base  # The trial was left half done.
                names = " or ".join(f"{kind}={each.__name__}" for kind, each in functions.items())
                raise KnowgenError(f"Training stopped in {names}: {error!r}.") from error
            self.n_trials_ = int(pop.totals[0].time)

        return run_trials

    def _take_examples(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, *, afresh: bool
    ) -> tuple[NDArray[Any], NDArray[np.int32]]:
        if afresh:
            self.__dict__.pop("_base", None)
            self.__dict__.pop("_next_examples", None)
            self._schema = schema_of_labelled(X)
        matrix, labels = checked_examples(self, X, y, reset=afresh, schema=self._schema)
        if afresh:
            self.classes_ = distinct(labels if classes is None else classes)
            self.class_count_ = np.zeros(len(self.classes_), dtype=np.int64)
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise KnowgenError(f"classes must stay {self.classes_.tolist()}, as in the first call.")
        self.check_params(len(self.classes_))
        actions = class_indices(labels, self.classes_)
        params = self._hyperparameters(matrix.shape[1])
        base = self._empty_base(matrix, actions, params) if afresh else self._base
        if self.population_size != base.params.population_size:
            raise KnowgenError("population_size cannot change during training. Call fit again.")
        inputs = base.form.encode(matrix)

        base.params = params
        if base.genes.widen_scale(inputs) and not afresh:
            base = base.keeping(base.slots)
        self._base = base
        self.class_count_ += np.bincount(actions, minlength=len(self.classes_))
        return inputs, actions

    def _empty_base(self, X: Matrix, y: NDArray[np.int32], params: Hyperparameters) -> RuleBase:
        if self._votes_by_payoff and self.population_size < 2 * len(self.classes_):
            logger.warning(
                f"XCS needs a rule for each of the {len(self.classes_):,} classes on every input, "
                f"so with population_size={self.population_size} covering will keep replacing "
                "the population. Raise it to many times the number of classes, or use UCS."
            )
        form = choose_form(self.conditions, X, self._schema)
        self.conditions_ = form.name
        weights = None
        if self.feature_weights is not None:
            weights = feature_weights(self.feature_weights, X, y, self._attributes().n_values)
        self.feature_weights_ = weights
        genes = form.empty(int(self.population_size) + SPARE_SLOTS, int(X.shape[1]), weights)
        guide = UNGUIDED if weights is None else guide_from(form.by_allele(weights))
        seed = int(generator_from(self.random_state).integers(2**63))
        pop = Population.empty(genes, len(self.classes_), seed, guide)
        return RuleBase(pop, genes, params, self._votes_by_payoff, form)

    def _take_inputs(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        return self._base.form.encode(checked_inputs(self, X, reset=False, schema=self._schema))

    def _attributes(self) -> Schema:
        return self._schema or schema_of_numbers(self, are_bits=self.conditions_ == "ternary")
