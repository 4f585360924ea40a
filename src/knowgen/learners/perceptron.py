"""A single sigmoid neuron as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from knowgen.compiled import short_chunks
from knowgen.errors import KnowgenError
from knowgen.learners.input_checks import (
    Matrix,
    checked_examples,
    checked_inputs,
    class_indices,
    row_blocks,
)
from knowgen.learners.kernels.perceptron import descend
from knowgen.learners.locking import locked
from knowgen.learners.parameters import (
    POSITIVE,
    PROBABILITY,
    RANDOM_STATE,
    Count,
    generator_from,
    validate_parameters,
)
from knowgen.learners.training import Training


class PerceptronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """σ(w₀ + w·x), trained from zero weights by plain SGD on the cross-entropy.

    With more than two classes, each has a neuron against the rest, and the most active one wins.

    Parameters
    ----------
    learning_rate : float, default=0.01
        η, the size of a step.
    n_epochs : int, default=5
        Passes over the training set.
    threshold : float, default=0.5
        With two classes, the output from which the second is predicted.
    shuffle : bool, default=True
        Whether each epoch draws a new order of the rows, or reads them as given.
    random_state : int, numpy generator or None, default=None
        Seeds the shuffles.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    coef_ : ndarray of shape (n_neurons, n_features)
        The weights w.
    intercept_ : ndarray of shape (n_neurons,)
        The biases w₀.

    Examples
    --------
    >>> neuron = PerceptronClassifier(learning_rate=0.1, random_state=0)
    >>> neuron.fit([[-2.0], [-1.0], [1.0], [2.0]], list("aabb")).predict([[3.0]]).tolist()
    ['b']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "learning_rate": [POSITIVE],
        "n_epochs": [Count(10**9)],
        "threshold": [PROBABILITY],
        "shuffle": ["boolean"],
        "random_state": RANDOM_STATE,
    }
    accepts_packed_bits = True

    def __init__(
        self,
        *,
        learning_rate: float = 0.01,
        n_epochs: int = 5,
        threshold: float = 0.5,
        shuffle: bool = True,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.threshold = threshold
        self.shuffle = shuffle
        self.random_state = random_state

    def unused_parameters(self, *, n_classes: int, has_reals: bool) -> dict[str, str]:
        """Each parameter that has no effect on such data under the others' values, and why."""
        return {} if n_classes == 2 else {"threshold": "there are not exactly two classes"}

    @locked
    def fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Train from zero weights for `n_epochs`.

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
        """Begin `fit`, and leave it to the caller to advance, by whole epochs, and to finish."""
        validate_parameters(self)
        inputs, labels = checked_examples(self, X, y, reset=True)
        self.classes_ = np.unique(labels if classes is None else classes)
        targets = class_indices(labels, self.classes_)
        n_neurons = 1 if len(self.classes_) == 2 else len(self.classes_)
        own_neuron = targets - np.int32(len(self.classes_) == 2)
        self.coef_ = np.zeros((n_neurons, inputs.shape[1]))
        self.intercept_ = np.zeros(n_neurons)
        rng, order = generator_from(self.random_state), np.arange(len(inputs))

        self._descend(inputs[:0], own_neuron[:0])  # Compile before anyone times it.
        self._metrics: dict[str, float] = {}
        self._examples = inputs, targets, own_neuron

        def train_epoch(step: int, _: int) -> int:
            if self.shuffle:
                rng.shuffle(order)
            for chunk in short_chunks(0, len(order)):
                self._descend(inputs[order[chunk]], own_neuron[order[chunk]])
            self._metrics = {}
            return step + len(inputs)

        def finish() -> None:
            self.curve_metrics()  # It needs the rows, which a trained model does not keep.
            del self._examples

        return Training(int(self.n_epochs) * len(inputs), train_epoch, finish)

    @locked
    def curve_metrics(self) -> dict[str, float]:
        """The mean cross-entropy and the accuracy on the training set, after the latest epoch."""
        check_is_fitted(self)
        if not self._metrics:
            inputs, targets, own_neuron = self._examples
            loss = n_right = 0.0
            for rows, activations in self._activations(inputs):
                is_own = own_neuron[rows, None] == np.arange(len(self.coef_))
                loss += np.logaddexp(0, np.where(is_own, -activations, activations)).sum()
                n_right += np.sum(self._decide(activations) == targets[rows])
            self._metrics = {
                "train_loss": float(loss / (len(inputs) * len(self.coef_))),
                "train_accuracy": float(n_right / len(inputs)),
            }
        return dict(self._metrics)

    @locked
    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """The activation w₀ + w·x of each neuron.

        `X` is as for `predict`. The result has one value a row for two classes, and otherwise a
        column for each of `classes_`.
        """
        activations = self._answers(X, np.asarray)
        return activations[:, 0] if len(self.classes_) == 2 else activations

    @locked
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The neuron's output; with more than two classes, the outputs scaled to sum to 1.

        `X` is as for `predict`, and the result has a column for each of `classes_`.
        """
        return self._answers(X, self._probabilities)

    @locked
    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of the most active neuron, or with two classes the side of `threshold`.

        Parameters
        ----------
        X : array-like, DataFrame or PackedBits of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        decisions = self._answers(X, self._decide)
        labels: NDArray[Any] = self.classes_[decisions]
        return labels

    def _descend(self, inputs: Matrix, own_neuron: NDArray[np.int32]) -> None:
        rows = np.array(inputs, np.float64, order="C")
        descend(self.coef_, self.intercept_, rows, own_neuron, float(self.learning_rate))
        if not np.isfinite(self.coef_).all():
            raise KnowgenError("The weights overflowed. Scale X down, or lower learning_rate.")

    def _answers(self, X: ArrayLike, answer: Callable[[Any], NDArray[Any]]) -> NDArray[Any]:
        check_is_fitted(self)
        blocks = self._activations(checked_inputs(self, X, reset=False))
        return np.concatenate([answer(activations) for _, activations in blocks])

    def _activations(self, inputs: Matrix) -> Iterator[tuple[slice, NDArray[np.float64]]]:
        """In blocks, so that neither unpacked bits nor rows × classes are ever held whole."""
        for rows in row_blocks(len(inputs), max(self.coef_.shape)):
            sums = np.asarray(inputs[rows], np.float64) @ self.coef_.T
            yield rows, np.nan_to_num(sums + self.intercept_)

    def _probabilities(self, activations: NDArray[np.float64]) -> NDArray[np.float64]:
        if len(self.classes_) == 2:
            activations = np.hstack([-activations, activations])
        # In logarithms, since every output may be too small for a float.
        log_outputs = -np.logaddexp(0, -activations)
        outputs = np.exp(log_outputs - log_outputs.max(axis=1, keepdims=True))
        shares: NDArray[np.float64] = outputs / outputs.sum(axis=1, keepdims=True)
        return shares

    def _decide(self, activations: NDArray[np.float64]) -> NDArray[np.intp]:
        if len(self.classes_) == 2:
            return (self._probabilities(activations)[:, 1] >= self.threshold).astype(np.intp)
        best: NDArray[np.intp] = activations.argmax(axis=1)
        return best
