"""How to train, ask and read any scikit-learn classifier. `libraries.py` has the exceptions."""

from __future__ import annotations

import inspect
import logging
import math
import re
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from knowgen.errors import KnowgenError
from knowgen.learners.training import Training
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

_EPOCH_PARAMETERS = ("n_epochs", "max_iter", "epochs")
# A single pass is cut the same way whatever the checkpoints, so that they cannot change the model.
_MAX_BATCHES = 100
_MIN_BATCH_ROWS = 10
# Loose on purpose: a list that is meant as our rules, and has a mistake, should be told so.
_RULE_NOTATION = re.compile(r"\s*([-01#*]|\[[^]]*]|[\s,])+(:|=>|->).*|\s*if .* then .*")


class Wrapper:
    """A classifier, alone or at the end of a Pipeline, in terms of its own columns and labels.

    A subclass names a library's models in `paths`, and overrides whatever they do differently.
    """

    #: Every subclass, in the order of definition.
    kinds: ClassVar[list[type[Wrapper]]] = []
    #: The import paths of the models' classes, or the name of their whole package.
    paths: ClassVar[tuple[str, ...]] = ()
    #: Whether the rules that are read from those classes give their very predictions.
    reads_rules: ClassVar[bool] = False
    #: A model that cannot be pickled is stored as its rules.
    can_be_pickled: ClassVar[bool] = True
    #: Whether each call of `predict` is costly, however few its rows.
    has_costly_calls: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        Wrapper.kinds.append(cls)

    def __init__(self, model: Any, seed: int = 0) -> None:
        self.model = model
        #: For a model whose randomness `random_state` does not reach.
        self.seed = seed

    @classmethod
    def classes(cls) -> tuple[type, ...]:
        """The classes in `paths`. Nothing is imported: a model's own package is loaded already."""
        homes = (path.rpartition(".") for path in cls.paths)
        found = (getattr(sys.modules.get(module), name, None) for module, _, name in homes)
        return tuple(filter(None, found))

    @classmethod
    def suits(cls, model: Any) -> bool:
        classifier = _steps_of(model)[-1]
        in_package = any(_package_of(kind) in cls.paths for kind in type(classifier).__mro__)
        return in_package or isinstance(classifier, cls.classes())

    @property
    def steps(self) -> list[Any]:
        """The steps of a Pipeline that do something, or else the model alone."""
        return _steps_of(self.model)

    @property
    def classifier(self) -> Any:
        return self.steps[-1]

    @property
    def name(self) -> str:
        return str(getattr(self.model, "__name__", type(self.model).__name__))

    @property
    def classifier_name(self) -> str:
        """The name of a Pipeline's last step, or else of the model."""
        return type(self)(self.classifier).name

    @property
    def is_from_known_library(self) -> bool:
        """Whether its errors are written for users, unlike those of a user's own code."""
        known = {path.partition(".")[0] for kind in self.kinds for path in kind.paths}
        return _package_of(type(self.model)) in (known - {"knowgen"}) | {"xcsf"}

    # What the model takes

    @property
    def takes_packed_bits(self) -> bool:
        return bool(getattr(self.model, "accepts_packed_bits", False))

    @property
    def takes_categories(self) -> bool:
        return bool(getattr(self.model, "accepts_frames", False))

    @property
    def needs_declared_values(self) -> bool:
        """Whether it needs a DataFrame in which bits, too, are categories."""
        return False

    @property
    def takes_sparse(self) -> bool:
        return all((tags := tags_of(step)) and tags.input_tags.sparse for step in self.steps)

    @property
    def takes_missing_values(self) -> bool:
        for step in self.steps:
            if type(step).__module__.startswith("sklearn.impute"):
                return True
            if (tags := tags_of(step)) is None or not tags.input_tags.allow_nan:
                return False
        return True

    @property
    def needs_names(self) -> bool:
        """Whether the first step is a ColumnTransformer that picks columns by name or by type."""
        picks = [columns for _, _, columns in getattr(self.steps[0], "transformers", ())]
        return any(callable(pick) or np.asarray(pick).dtype.kind == "U" for pick in picks)

    @property
    def needs_scaling(self) -> bool:
        return False

    @property
    def two_classes_only(self) -> bool:
        tags = getattr(tags_of(self.classifier), "classifier_tags", None)
        return tags is not None and not tags.multi_class

    # Training

    @property
    def is_online(self) -> bool:
        """Whether it can be scored while it learns, unless `Training.is_online` says otherwise."""
        return hasattr(self.model, "start_fit") or hasattr(self.model, "partial_fit")

    @property
    def has_epochs(self) -> bool:
        """Whether its pauses fall between passes over the whole training set."""
        return self.is_online and self._n_epochs is not None

    @property
    def learns_row_by_row(self) -> bool:
        """Whether it has a `start_single_pass`."""
        return hasattr(self.model, "partial_fit")

    @property
    def predicts_when_partly_trained(self) -> bool:
        """Whether it promises to, as only knowgen's own learners do."""
        return _package_of(type(self.model)) == "knowgen"

    def check_parameters(self) -> None:
        """Validate the parameters of the model, and of the estimators inside it."""
        for part in (self.model, *self.model.get_params().values()):
            if hasattr(part, "check_params"):
                part.check_params()
            # scikit-learn has no public way to validate parameters short of fitting.
            elif hasattr(part, "_parameter_constraints") and hasattr(part, "_validate_params"):
                part._validate_params()

    def check_enough_rows(self, n_rows: int) -> None:
        for key, value in self.model.get_params().items():
            is_count = key.rpartition("__")[2] == "n_neighbors" and isinstance(value, int)
            if is_count and value > n_rows:
                raise KnowgenError(
                    f"learner.{key}={value} is more than the {n_rows:,} rows that it would be "
                    "trained on. Lower it, or raise n_train."
                )

    def start(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> Training:
        """Begin to train the model in place, in the smallest steps that it allows."""
        if hasattr(self.model, "start_fit"):
            training: Training = self.model.start_fit(X, y, classes)
            return training
        if self.is_online and self._can_fit_partially(X, y, classes):
            return self._start_partial_fit(X, y, classes)

        def train(step: int, target: int) -> int:
            self.fit(X, y, classes)
            return len(y)

        return Training(len(y), train, is_online=False)

    def fit(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> None:
        """Train in one go."""
        self.model.fit(X, y, **_classes_argument(self.model.fit, classes))

    def _start_partial_fit(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> Training:
        """Begin to train by `partial_fit`: an epoch at a time, or else in small batches."""
        model, seed = self.model, getattr(self.model, "random_state", None)
        options = _classes_argument(model.partial_fit, classes)
        size = self._batch_size(len(y))
        # Given a number, scikit-learn seeds each call anew, and shuffles every epoch the same way.
        repeats_order = self.has_epochs and _package_of(model.partial_fit) == "sklearn"
        if repeats_order:
            model.random_state = np.random.RandomState(seed)

        def train_batch(step: int, target: int) -> int:
            first = step % len(y)
            rows = slice(first, min(first + size, len(y)))
            model.partial_fit(X[rows], y[rows], **options)
            return step + int(rows.stop - first)

        def finish() -> None:
            if repeats_order:
                model.random_state = seed

        return Training(len(y) * (self._n_epochs or 1), train_batch, finish)

    def start_single_pass(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> Training:
        """Begin to present each row once. Each gets its own call, so that pauses change nothing."""
        options = _classes_argument(self.model.partial_fit, classes)

        def train_row(step: int, target: int) -> int:
            self.model.partial_fit(X[step : step + 1], y[step : step + 1], **options)
            return step + 1

        return Training(len(y), train_row)

    def curve_metrics(self) -> dict[str, float]:
        """What the model itself reports of its training."""
        if hasattr(self.classifier, "curve_metrics"):
            return dict(self.classifier.curve_metrics())
        losses = getattr(self.classifier, "loss_curve_", None)  # scikit-learn's neural networks
        return {} if losses is None else {"train_loss": losses[-1]}

    @property
    def _n_epochs(self) -> int | None:
        params = self.model.get_params(deep=False)
        counts = (params.get(name) for name in _EPOCH_PARAMETERS)
        return next((int(n) for n in counts if isinstance(n, int | np.integer) and n > 0), None)

    def _batch_size(self, n_rows: int) -> int:
        return n_rows if self._n_epochs else max(_MIN_BATCH_ROWS, math.ceil(n_rows / _MAX_BATCHES))

    def _can_fit_partially(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> bool:
        """Some settings, such as `early_stopping`, rule out a `partial_fit` that the model has."""
        first = slice(self._batch_size(len(y)))
        options = _classes_argument(self.model.partial_fit, classes)
        try:
            clone(self.model).partial_fit(X[first], y[first], **options)
        except (ValueError, NotImplementedError) as error:
            logger.warning(
                f"{type(self.model).__name__} is trained by fit, without curves, since its "
                f"partial_fit says: {error}"
            )
            return False
        return True

    # Predicting

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.model, "predict_proba")

    @property
    def has_confidence(self) -> bool:
        return self.has_probabilities or hasattr(self.model, "decision_function")

    def confidence(self, X: Any, columns: Schema) -> NDArray[np.float64]:
        """How far each row's best class is ahead of the next, in probability or else in score."""
        ask = self.model.predict_proba if self.has_probabilities else self.model.decision_function
        scores = np.asarray(ask(X), dtype=np.float64).reshape(X.shape[0], -1)
        if scores.shape[1] == 1:  # a signed distance, or the probability of the only class
            return np.abs(scores[:, 0])
        return np.diff(np.sort(scores)[:, -2:])[:, 0]

    @property
    def positive_label(self) -> Any:
        """The label that True stands for, if the model answers True or False in place of labels."""
        return None

    def predict(self, X: Any) -> Any:
        return self.model.predict(X)

    def transform(self, X: Any) -> Any:
        """The rows as the last step gets them."""
        for step in self.steps[:-1]:
            X = step.transform(X) if hasattr(step, "transform") else X
        return X

    def keeps_columns(self, X: Any) -> bool:
        """Whether the last step gets the rows `X` as they are, apart from filled cells."""
        if len(self.steps) == 1:
            return True
        try:
            before, after = (np.asarray(rows, np.float64) for rows in (X, self.transform(X)))
        except (TypeError, ValueError):  # text, or a sparse matrix
            return False
        return before.shape == after.shape and bool(((before == after) | np.isnan(before)).all())

    # Reading rules

    @property
    def offers_rules(self) -> bool:
        return self.reads_rules or hasattr(self.classifier, "get_rules")

    @property
    def rules_are_exact(self) -> bool:
        """Whether the rules are known to give the model's predictions, as a subclass's are not."""
        is_declared = vars(type(self.model)).get("rules_are_exact", False)
        return is_declared or (self.reads_rules and type(self.model) in self.classes())

    def get_rules(self) -> Rules | list[str] | None:
        """What the model's `get_rules()` gives; None if it has none, or one for another purpose."""
        if not hasattr(self.classifier, "get_rules"):
            return None
        parameters = parameters_of(self.classifier.get_rules).values()
        if any(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters):
            return None
        found = self.classifier.get_rules()
        if isinstance(found, Rules):
            return found
        if isinstance(found, str) or hasattr(found, "columns") or not np.iterable(found):
            return None
        items = list(found)
        is_ours = any(isinstance(item, str) and _RULE_NOTATION.fullmatch(item) for item in items)
        return items if is_ours or not items else None

    def read_rules(self, columns: Schema) -> Rules | None:
        """The rules inside the model, over its `columns`. Actions are what `predict` answers."""
        return None


def tags_of(model: Any) -> Tags | None:
    try:
        return get_tags(model)
    except AttributeError:  # tags are optional outside scikit-learn
        return None


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # compiled code may have no signature
        return {}


def _steps_of(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [model]
    active = [step for _, step in model.steps if step is not None and step != "passthrough"]
    return [inner for step in active for inner in _steps_of(step)]


def _package_of(class_or_method: Any) -> str:
    return str(getattr(class_or_method, "__module__", "")).partition(".")[0]


def _classes_argument(method: Any, classes: NDArray[Any]) -> dict[str, Any]:
    return {"classes": classes} if "classes" in parameters_of(method) else {}
