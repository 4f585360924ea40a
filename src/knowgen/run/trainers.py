"""The three ways to learn from a batch: as a training set, row by row, or by fitting anew."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from knowgen.domains.dataset import Dataset
from knowgen.learners.adapter import Adapter
from knowgen.learners.training import Training
from knowgen.run.checkpoints import schedule
from knowgen.run.data import Batch, RunData
from knowgen.sampling.current_model import CurrentModel, fitted
from knowgen.settings import Settings


class Trainer:
    """Trains on one batch, for as many steps as the learner takes."""

    def __init__(self, learner: Adapter, data: RunData, settings: Settings) -> None:
        self._learner, self._data, self._settings = learner, data, settings
        #: What has been learned so far.
        self.model = learner

    def start(self, batch: Batch) -> Training:
        return self._learner.start(batch.rows.X, batch.rows.y)

    def checkpoints(self, training: Training) -> list[int]:
        """The steps at which a training that has just started is to be scored."""
        if not training.is_online:
            return []
        count = 1 if self._data.n_rounds else self._settings.n_checkpoints
        return [training.step + step for step in schedule(training.n_steps - training.step, count)]

    def presented(self, batch: Batch, step: int) -> Dataset:
        """The rows of the last concept that the model has learned from."""
        return batch.rows[batch.start if self._data.has_drift else 0 : step]

    def current_model(self, rows: Dataset) -> CurrentModel:
        return CurrentModel(self._learner, self.model, rows)


class SinglePassTrainer(Trainer):
    """Shows each row once, in order. A step is a row."""

    def start(self, batch: Batch) -> Training:
        part = replace(self._whole, step=batch.start, n_steps=len(batch.rows))
        return replace(part, finish=lambda: None) if batch.n_later else part

    @cached_property
    def _whole(self) -> Training:
        rows = self._data.train
        return self._learner.start(rows.X, rows.y, first_phase=len(rows) // len(self._data.phases))


class RefittingTrainer(Trainer):
    """Fits the learner anew at each checkpoint, on the latest `window` rows. A step is a row."""

    def start(self, batch: Batch) -> Training:
        def refit(step: int, target: int) -> int:
            rows = batch.rows[:target][-(self._settings.window or target) :]
            if target < self._data.n_rows:
                self.model = fitted(self._learner, rows)
            else:  # nothing may stand in for the final model
                self.model = self._learner
                self.model.fit(rows.X, rows.y)
            return target

        return Training(len(batch.rows), refit, step=batch.start)

    def presented(self, batch: Batch, step: int) -> Dataset:
        return super().presented(batch, step)[-(self._settings.window or step) :]


def trainer_for(learner: Adapter, data: RunData, settings: Settings) -> Trainer:
    if data.has_drift and learner.wrapper.learns_row_by_row:
        return SinglePassTrainer(learner, data, settings)
    if data.has_drift or data.n_rounds:
        return RefittingTrainer(learner, data, settings)
    return Trainer(learner, data, settings)
