"""The model so far, as a sampler may ask it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier

from knowgen.bits import Inputs
from knowgen.domains.dataset import Dataset
from knowgen.errors import KnowgenError
from knowgen.learners.adapter import Adapter


class CurrentModel:
    """The run's learner, trained on `train`. Classes are indices, and rows are as in `train.X`."""

    def __init__(self, learner: Adapter, model: Adapter, train: Dataset) -> None:
        self._learner, self._model, self.train = learner, model, train

    def predict(self, X: Inputs) -> NDArray[np.int64]:
        """The class index of each row."""
        return self._model.predict(X)

    def predict_proba(self, X: Inputs) -> NDArray[np.float64]:
        """A column for each of the domain's classes."""
        if (probabilities := self._model.predict_proba(X)) is None:
            raise KnowgenError(
                f"The sampler asks for probabilities, and {self._learner.name} gives none."
            )
        return probabilities

    def confidence(self, X: Inputs) -> NDArray[np.float64]:
        """How far each row's best class is ahead of the next, in probability or else in score."""
        check_has_confidence(self._learner)
        return self._model.confidence(X)

    def refitted(self, rows: Dataset) -> CurrentModel:
        """Another copy of the learner, trained on these rows."""
        return CurrentModel(self._learner, fitted(self._learner.with_params({}), rows), rows)


def check_has_confidence(learner: Adapter) -> None:
    if not learner.wrapper.has_confidence:
        name = learner.wrapper.classifier_name
        raise KnowgenError(
            f"The sampler asks how sure the model is, and {name} gives neither "
            "probabilities nor margins. Choose another learner or sampler."
        )


def fitted(learner: Adapter, rows: Dataset) -> Adapter:
    """The learner, trained on some of a run's rows.

    Those may be too few for it, or all of one class, which many learners refuse. A model that
    answers their commonest class then stands in.
    """
    if not _can_learn(learner, rows):
        seeds = np.random.SeedSequence(0)
        learner = Adapter.untrained(
            DummyClassifier(), learner.columns.schema, learner.class_names, seeds
        )
    learner.fit(rows.X, rows.y)
    return learner


def _can_learn(learner: Adapter, rows: Dataset) -> bool:
    try:
        learner.wrapper.check_enough_rows(len(rows))
    except KnowgenError:
        return False
    return len(np.unique(rows.y)) > 1
