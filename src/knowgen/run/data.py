"""The rows that a run trains and tests on."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import stored
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.concept import Concept
from knowgen.domains.copies import copy_groups
from knowgen.errors import KnowgenError
from knowgen.run.memory import check_memory
from knowgen.sampling.corruption import corrupt, sample_imbalanced
from knowgen.sampling.from_file import file_rows
from knowgen.settings import USUAL_N_TRAIN, Settings, Stream

_DEFAULTS = Settings()


def training_set(domain: Domain, sampler: Any, settings: Settings = _DEFAULTS) -> Dataset:
    """The rows that `run` trains on, whatever the learner.

    Parameters
    ----------
    domain, sampler, settings
        As for `run`.

    Returns
    -------
    Dataset
    """
    rows = RunData(domain, sampler, settings)
    unpacked_bytes = 8 * domain.n_features if settings.missing_rate else None
    check_memory(domain, {"n_train": rows.n_train}, unpacked_bytes)
    return rows.train()


class Batch(NamedTuple):
    """Rows to learn from, and what the model is then scored against."""

    train: Dataset
    test: Dataset
    concept: Concept | None


class RunData:
    """The rows of a file are read at once. Those of a concept are drawn when asked for."""

    def __init__(self, domain: Domain, sampler: Any, settings: Settings) -> None:
        domain = domain.for_seed(settings.seed_of_data)
        read = file_rows(domain, sampler, settings)
        self._train = read.train if read else None
        self._test = read.test if read else None
        #: What is measured of a file, such as `label_agreement`.
        self.metrics = read.metrics if read else {}
        self.n_train = len(read.train) if read else settings.n_train or USUAL_N_TRAIN
        self.shuffle = bool(read) if settings.shuffle is None else settings.shuffle
        self.domain, self._sampler, self._settings = domain, sampler, settings
        if not self.n_train:
            raise KnowgenError(f"imbalance={settings.imbalance:g} leaves no row to train on.")
        self.n_test = settings.n_test if self._test is None else len(self._test)

    def batches(self) -> Iterator[Batch]:
        """An ordinary run is one batch."""
        yield Batch(self.train(), self.test(), self.domain.concept)

    def train(self) -> Dataset:
        if self._train is not None:
            return self._corrupted(self._train)
        return self._corrupted(self._sampled(self.n_train, self._settings.imbalance))

    def copy_groups(self) -> NDArray[Any] | None:
        """For each row of `train`, a number that its copies in a file share. None if drawn."""
        if (
            self._train is None
            or (groups := copy_groups(self._train.X, self.domain.schema)) is None
        ):
            return None
        return self._corrupted(replace(self._train, niche=groups)).niche

    def test(self) -> Dataset:
        return self._test or self.domain.sample(self.n_test, self._settings.rng(Stream.TEST))

    def preview(self, n_rows: int) -> Dataset:
        """A few rows like those of `train`, on which to try the settings."""
        if self._train is not None:
            return self._corrupted(self._train[:n_rows])
        return self._corrupted(self._sampled(min(self.n_train, n_rows), imbalance=1))

    def _sampled(self, n_rows: int, imbalance: float) -> Dataset:
        domain, sampler, settings = self.domain, self._sampler, self._settings
        if isinstance(sampler, type) or not hasattr(sampler, "sample"):
            raise KnowgenError(
                f"{sampler!r} is not a sampler, which is an object with a method "
                "sample(domain, n_rows, rng), such as RIS()."
            )
        clean = sample_imbalanced(
            sampler,
            domain,
            n_rows,
            settings.rng(Stream.TRAIN),
            imbalance=imbalance,
            imbalance_class=settings.imbalance_class,
        )
        if not isinstance(clean, Dataset):
            raise KnowgenError(
                f"{type(sampler).__name__}.sample must return a knowgen.Dataset(X, y, niche), not "
                f"a {type(clean).__name__}."
            )
        return replace(clean, X=domain.as_inputs(clean.X))

    def _corrupted(self, clean: Dataset) -> Dataset:
        settings = self._settings
        return corrupt(
            clean,
            self.domain,
            settings.rng(Stream.CORRUPTION),
            label_noise=settings.label_noise,
            attribute_noise=settings.attribute_noise,
            missing_rate=settings.missing_rate,
            shuffle=self.shuffle,
        )


def fingerprint(data: Dataset) -> str:
    digest = hashlib.sha256(repr(data.X.shape).encode())
    digest.update(np.ascontiguousarray(stored(data.X)).data)
    digest.update(np.ascontiguousarray(data.y, dtype="<i4").data)
    return digest.hexdigest()[:16]
