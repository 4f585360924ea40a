"""Any model, in terms of a schema's rows and of class indices."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Timer
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from knowgen.bits import Inputs
from knowgen.errors import KnowgenError, shortened
from knowgen.formats.populations import rules_from_strings
from knowgen.learners.adapter.answers import answers_as_indices, index_labels, labels_of
from knowgen.learners.adapter.columns import ColumnEncoding
from knowgen.learners.adapter.libraries import wrap
from knowgen.learners.adapter.scaling import Standardiser, ranges_differ
from knowgen.learners.adapter.seeding import seeded_clone
from knowgen.learners.adapter.wrapper import Wrapper
from knowgen.learners.river_classifier import as_estimator
from knowgen.learners.training import Training
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

#: A model that has been answering for this long gets a notice.
PATIENCE_SECONDS = 10.0

_MAX_CELLS_PER_BATCH = 1 << 22
# A batch that fits the processor's cache is the quickest, if it has rows enough to be worth a call.
_CACHED_CELLS, _ROWS_WORTH_A_CALL = 1 << 19, 4096
_ROWS_TO_INSPECT = 1000


@dataclass(eq=False)
class Adapter:
    """Trains a model, asks it and reads its rules. It encodes the rows, and checks the answers."""

    #: After `start`, a Pipeline that begins with a `Standardiser` if the learner needed one.
    model: Any
    columns: ColumnEncoding
    class_names: Sequence[str]
    #: What the model answers for each class. None is the class's index, as in every run.
    labels: Sequence[str] | None = None
    #: For a learner that takes its randomness from numpy's global generator.
    global_seed: int = 0
    #: Whether the rows come from a data file, whose columns may be in any units.
    from_file: bool = False
    _has_rules: bool = True
    _n_answered: int = 0

    @classmethod
    def untrained(
        cls,
        learner: Any,
        schema: Schema,
        class_names: Sequence[str],
        seeds: np.random.SeedSequence,
        *,
        from_file: bool = False,
    ) -> Adapter:
        """A seeded copy of the learner, ready for `start` or `fit`."""
        model, seed = seeded_clone(as_estimator(learner), seeds), int(seeds.generate_state(1)[0])
        columns = ColumnEncoding.for_model(wrap(model), schema)
        return cls(model, columns, class_names, global_seed=seed, from_file=from_file)

    @classmethod
    def trained(cls, model: Any, schema: Schema, class_names: Sequence[str], X: Inputs) -> Adapter:
        """A model that was trained elsewhere. Its answers to `X` may show how it writes classes."""
        wrapper = wrap(model)
        columns = ColumnEncoding.for_model(wrapper, schema)
        if getattr(model, "_trained_by_knowgen", None) == (columns.seen.names, tuple(class_names)):
            adapter = cls(model, columns, class_names)
        else:
            adapter = cls(model, ColumnEncoding.of_fitted(wrapper, schema), class_names)
            adapter.labels = labels_of(adapter._known_answers(X), class_names, adapter.name)
        adapter._has_rules = wrapper.keeps_columns(adapter.columns.encode(X))
        return adapter

    @classmethod
    def restored(
        cls, model: Any, schema: Schema, class_names: Sequence[str], columns: ColumnEncoding | None
    ) -> Adapter:
        """A run's trained model. A result that release 1 pickled has no `columns`."""
        plain = ColumnEncoding(schema, packed=wrap(model).takes_packed_bits)
        return cls(model, columns or plain, class_names)

    def with_params(self, params: dict[str, Any]) -> Adapter:
        """An untrained copy, with other values for some of the learner's parameters."""
        return replace(self, model=clone(self.wrapper.model).set_params(**params))

    @cached_property
    def wrapper(self) -> Wrapper:
        """What is known of the learner, without a `Standardiser` that `start` has put before it."""
        wrapper = wrap(self.model)
        is_standardised = isinstance(wrapper.steps[0], Standardiser)
        return wrap(wrapper.classifier) if is_standardised else wrapper

    @property
    def name(self) -> str:
        return self.wrapper.name

    # Training

    def check_parameters(self, X: Inputs, y: NDArray[Any]) -> int | None:
        """Refuse the parameters that training would refuse on rows like these few.

        Returns the steps of training on those rows, if the learner can tell without training.
        """
        try:
            self.wrapper.check_parameters()
            if not hasattr(self.wrapper.model, "start_fit"):
                return None
            with _without_notices():
                return self.with_params({}).start(X, y).n_steps
        except ValueError as error:
            raise KnowgenError(str(error)) from error

    def start(self, X: Inputs, y: NDArray[Any], *, first_phase: int | None = None) -> Training:
        """Begin to train a fresh copy of the learner, which becomes `model`.

        Given the length of a `first_phase`, it sees each row once, in order, and can be paused at
        any row. Only that phase's rows then decide how cells are scaled and filled in.
        """
        learner = self.wrapper = wrap(clone(self.wrapper.model), self.global_seed)
        self.model, schema = learner.model, self.columns.schema
        known = X[:first_phase]
        self.columns = ColumnEncoding.for_training(learner, schema, known)
        with self._plain_training_errors(len(y)):
            rows = self.columns.encode(X)
            reals = [at for at, column in enumerate(self.columns.seen) if column.is_real]
            if learner.needs_scaling and reals and (self.from_file or ranges_differ(schema, known)):
                self.model = make_pipeline(scaler := Standardiser(reals), learner.model)
                rows = scaler.fit(rows[:first_phase]).transform(rows)
            start = learner.start_single_pass if first_phase else learner.start
            training = start(rows, y, np.arange(len(self.class_names)))
        self._has_rules = learner.offers_rules
        # So that `trained` need not guess the columns and labels of a run's own model.
        with suppress(AttributeError):  # a compiled class may take no new attribute
            self.model._trained_by_knowgen = self.columns.seen.names, tuple(self.class_names)

        def finish() -> None:
            training.finish()
            self._has_rules = self._has_rules and learner.keeps_columns(rows[:_ROWS_TO_INSPECT])

        guarded = self._plain_training_errors(len(y))
        return replace(training, train=guarded(training.train), finish=guarded(finish))

    def fit(self, X: Inputs, y: NDArray[Any]) -> None:
        """Train a fresh copy of the learner to the end."""
        self.start(X, y).complete()

    def curve_metrics(self) -> dict[str, float]:
        """What the model itself reports of its training."""
        metrics = self.wrapper.curve_metrics()
        return {name: float(value) for name, value in metrics.items() if math.isfinite(value)}

    # Predictions and rules

    def predict(self, X: Inputs) -> NDArray[np.int64]:
        """The index of each row's class. Anything but one known class a row is refused."""
        parts, model = [], wrap(self.model)
        for rows in self._batches(X):
            parts.append(self._indices(model.predict(rows), rows.shape[0], f"{self.name}.predict"))
            self._n_answered += rows.shape[0]
        return np.concatenate(parts) if parts else np.empty(0, dtype=np.int64)

    def predict_proba(self, X: Inputs) -> NDArray[np.float64] | None:
        """A column for each class; None if the model gives no probabilities."""
        if not self.wrapper.has_probabilities:
            return None
        known = np.concatenate([self.model.predict_proba(rows) for rows in self._batches(X)])
        classes = getattr(self.model, "classes_", range(known.shape[1]))
        probabilities = np.zeros((len(X), len(self.class_names)))
        probabilities[:, self._indices(classes, known.shape[1], f"{self.name}.classes_")] = known
        return probabilities

    def confidence(self, X: Inputs) -> NDArray[np.float64]:
        """The margin between each row's two best classes. The lowest is the least sure."""
        model, columns = wrap(self.model), self.columns.seen
        return np.concatenate([model.confidence(rows, columns) for rows in self._batches(X)])

    def rules(self) -> Rules | None:
        """The model's rules over the schema's attributes, with class indices for actions."""
        if not self._has_rules:
            return None
        source = f"{self.wrapper.classifier_name}.get_rules()"
        found = self.wrapper.get_rules()
        if found is None:
            found = self.wrapper.read_rules(self.columns.seen)
        if found is None:
            self._has_rules = False
            if hasattr(self.wrapper.classifier, "get_rules"):
                logger.warning(
                    f"{source} gives neither knowgen.Rules nor strings such as 01#0##:0, so the "
                    "model is scored by its predictions alone, without %[O] and %[B]."
                )
            return None
        if isinstance(found, list):
            rules = self._parsed(found, source)
        else:
            rules = replace(found, action=self._indices(found.action, len(found), source))
            if found.fallback is not None:
                rules = replace(rules, fallback=int(self._indices([found.fallback], 1, source)[0]))
        try:
            return replace(self.columns.decode(rules), class_names=tuple(self.class_names))
        except KnowgenError as error:
            raise KnowgenError(f"{source} does not fit the attributes. {error}") from None

    @contextmanager
    def watched(self, most_rows: int, remedy: str) -> Iterator[None]:
        """Give a notice if the work inside, which predicts up to so many rows, takes long."""
        before = self._n_answered

        def tell() -> None:
            logger.warning(
                f"Scoring {self.name} is slow: after {PATIENCE_SECONDS:g} s it has answered "
                f"{self._n_answered - before:,} of up to {most_rows:,} rows. {remedy}"
            )

        timer = Timer(PATIENCE_SECONDS, tell)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def __getstate__(self) -> dict[str, Any]:
        """Wrappers stay out of pickles, so that they are free to change."""
        return {name: value for name, value in vars(self).items() if name != "wrapper"}

    def _known_answers(self, X: Inputs) -> list[Any]:
        if (positive := self.wrapper.positive_label) is not None:
            known = [positive]
        elif hasattr(self.model, "classes_"):
            known = self.model.classes_
        else:
            try:
                known = self.model.predict(self.columns.encode(X))
            except NotFittedError:
                raise KnowgenError(f"{self.name} is not fitted. Call its fit first.") from None
        return list(np.ravel(known).tolist())

    def _batches(self, X: Inputs) -> Iterator[Any]:
        width = max(8 if self.columns.packed else self.columns.cells_per_row, len(self.class_names))
        n_rows = max(1, _MAX_CELLS_PER_BATCH // width)
        # A model that takes packed bits builds an index on each call.
        if not (self.columns.packed or self.wrapper.has_costly_calls):
            n_rows = min(n_rows, max(_ROWS_WORTH_A_CALL, _CACHED_CELLS // width))
        for start in range(0, len(X), n_rows):
            yield self.columns.encode(X[start : start + n_rows])

    def _indices(self, answers: Any, n_rows: int, source: str) -> NDArray[np.int64]:
        if (label := self.wrapper.positive_label) is not None:
            [positive] = answers_as_indices([label], 1, 2, self.labels, source)
            return np.asarray(np.where(answers, positive, 1 - positive))
        return answers_as_indices(answers, n_rows, len(self.class_names), self.labels, source)

    def _parsed(self, strings: list[str], source: str) -> Rules:
        """Classes are written as the model learned them, or failing that by name."""
        columns, labels = self.columns.seen, self.labels or index_labels(len(self.class_names))

        def parse(classes: Sequence[str]) -> Rules:
            return rules_from_strings(strings, len(columns), classes, source, schema=columns)

        try:
            return parse(labels)
        except KnowgenError:
            with suppress(KnowgenError):
                return parse(self.class_names)
            raise

    @contextmanager
    def _plain_training_errors(self, n_rows: int) -> Iterator[None]:
        try:
            yield
        except KnowgenError:
            raise
        except MemoryError as error:
            raise KnowgenError(
                f"{self.name} ran out of memory on {n_rows:,} rows, {len(self.columns.seen):,} "
                f"columns and {len(self.class_names):,} classes. Lower n_train. ({error})"
            ) from None
        except (ValueError, TypeError) as error:
            if not self.wrapper.is_from_known_library:
                raise
            message = shortened(str(error), 600)
            raise KnowgenError(f"{self.name} cannot be trained: {message}") from error


@contextmanager
def _without_notices() -> Iterator[None]:
    """Silence the learners, whose notices would describe a check's few rows."""
    learners = logging.getLogger("knowgen.learners")
    level = learners.level
    learners.setLevel(logging.ERROR)
    try:
        yield
    finally:
        learners.setLevel(level)
