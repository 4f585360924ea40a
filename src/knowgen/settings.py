"""What a run is asked to do, apart from its domain, sampler and learner."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from knowgen.moved import keep_old_names
from knowgen.validation import Chance, Count, Flag, Real, Seed, Whole, annotations_of, checked

keep_old_names(__name__)


class Stream(IntEnum):
    """The independent sources of a run's randomness. Stored runs depend on these numbers."""

    TRAIN = 0
    TEST = 1
    LEARNER = 2
    CORRUPTION = 3
    FOLDS = 4
    COMPLEXITY = 5
    RECOVERY = 6
    INFLUENCE = 7
    QUERIES = 8
    PHASES = 9
    MIXING = 10


#: The rows that a run draws from a concept unless `n_train` is given.
USUAL_N_TRAIN = 1000
#: The parts that tuning cuts the training set into.
N_FOLDS = 5

Threshold = Annotated[Real, Field(gt=0, le=1)]


@dataclass(frozen=True)
class Settings:
    """The top-level keys of the configuration, with the same meanings and defaults.

    Parameters
    ----------
    n_train, n_test
        The numbers of rows. Without `n_train`, a run draws 1,000, or takes all of a file's.
    seed, data_seed, learner_seed
        The last two follow `seed` while they are None.
    shuffle
        Whether the training rows are put in a random order. None shuffles a file's rows, and
        leaves a sampler's in its order.
    label_noise, attribute_noise, missing_rate, imbalance, imbalance_class
        How the training set is corrupted.
    tune, grid
        Whether to search `grid`, which maps the learner's parameters to lists of values.
    tune_folds
        How many of the five folds are held out in turn. With 1, each candidate is trained once.
    stop_at_optimal, n_checkpoints
        Whether training ends at 100% [O], and the number of points on each curve.
    min_overlap, min_agreement
        The thresholds at which a box counts as found, and a rule as obeyed.
    max_predictions
        The budget for an estimate of %[R], and for influence.
    complexity, influence
        Whether to measure the training set's complexity, and which features the model uses.
    drift_width
        With a `Drift`, the first rows of each later phase, which mix it with the one before.
    window
        With a `Drift`, the latest rows on which a learner is refitted if it cannot learn row by
        row. None is all rows so far.

    >>> Settings(n_train=1e4, seed=3).n_train
    10000
    """

    n_train: Count | None = None
    n_test: Count = 2000
    seed: Seed = 0
    data_seed: Seed | None = None
    learner_seed: Seed | None = None
    shuffle: Flag | None = None
    label_noise: Chance = 0.0
    attribute_noise: Annotated[Real, Field(ge=0)] = 0.0
    imbalance: Annotated[Real, Field(ge=1)] = 1.0
    imbalance_class: Any = None
    tune: Flag = False
    stop_at_optimal: Flag = False
    n_checkpoints: Count = 100
    min_overlap: Threshold = 0.8
    complexity: Flag = False
    grid: Mapping[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)
    min_agreement: Threshold = 0.99
    influence: Flag = False
    missing_rate: Chance = 0.0
    max_predictions: Count = 1_000_000
    drift_width: Annotated[Whole, Field(ge=0)] = 0
    window: Count | None = None
    tune_folds: Annotated[Count, Field(le=N_FOLDS)] = N_FOLDS

    def __post_init__(self) -> None:
        values = vars(self)
        values["grid"] = {} if self.grid is None else self.grid
        for name, annotation in annotations_of(Settings).items():
            values[name] = checked(name, values[name], annotation)

    @property
    def seed_of_data(self) -> int:
        """`data_seed`, or `seed` while that is None."""
        return self.seed if self.data_seed is None else self.data_seed

    def seed_sequence(self, stream: Stream) -> np.random.SeedSequence:
        learner_seed = self.seed if self.learner_seed is None else self.learner_seed
        key = (int(stream), learner_seed) if stream is Stream.LEARNER else (int(stream),)
        return np.random.SeedSequence(self.seed_of_data, spawn_key=key)

    def rng(self, stream: Stream, phase: int = 0) -> np.random.Generator:
        """The first phase of a drift has the streams of a run without drift."""
        seeds = self.seed_sequence(stream)
        if phase:
            key = (int(Stream.PHASES), phase, *seeds.spawn_key)
            seeds = np.random.SeedSequence(self.seed_of_data, spawn_key=key)
        return np.random.default_rng(seeds)
