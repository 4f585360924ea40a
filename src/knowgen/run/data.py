"""The rows that a run trains and tests on."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np

from knowgen.domains.base import Dataset, Domain
from knowgen.errors import KnowgenError
from knowgen.run.memory import check_memory
from knowgen.sampling.corruption import corrupt, sample_imbalanced
from knowgen.sampling.from_file import file_rows
from knowgen.scoring.spaces import stored
from knowgen.settings import USUAL_N_TRAIN, Settings, Stream

_DEFAULTS = Settings()


def training_set(domain: Domain, sampler: Any, settings: Settings = _DEFAULTS) -> Dataset:
    """The rows that `run` trains on with these settings, whatever the learner."""
    rows = RunData(domain, sampler, settings)
    check_memory(domain, {"n_train": rows.n_train}, unpacked=settings.missing_rate > 0)
    return rows.train()


class RunData:
    """The rows of a file are read at once. Those of a concept are drawn when asked for."""

    def __init__(self, domain: Domain, sampler: Any, settings: Settings) -> None:
        read = file_rows(domain, sampler, settings)
        self._train = read.train if read else None
        self._test = read.test if read else None
        #: What is measured of a file, such as `label_agreement`.
        self.metrics = read.metrics if read else {}
        self.n_train = len(read.train) if read else settings.n_train or USUAL_N_TRAIN
        self.shuffle = bool(read) if settings.shuffle is None else settings.shuffle
        self._domain, self._sampler, self._settings = domain, sampler, settings
        if not self.n_train:
            raise KnowgenError(f"imbalance={settings.imbalance:g} leaves no row to train on.")
        self.n_test = settings.n_test if self._test is None else len(self._test)

    def train(self) -> Dataset:
        if self._train is not None:
            return self._corrupted(self._train)
        return self._corrupted(self._sampled(self.n_train, self._settings.imbalance))

    def test(self) -> Dataset:
        return self._test or self._domain.sample(self.n_test, self._settings.rng(Stream.TEST))

    def preview(self, n_rows: int) -> Dataset:
        """A few rows like those of `train`, on which to try the settings."""
        if self._train is not None:
            return self._corrupted(self._train[:n_rows])
        return self._corrupted(self._sampled(min(self.n_train, n_rows), imbalance=1))

    def _sampled(self, n_rows: int, imbalance: float) -> Dataset:
        domain, sampler, settings = self._domain, self._sampler, self._settings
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
            self._domain,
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
