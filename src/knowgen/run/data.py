"""The rows that a run trains and tests on."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import stored
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.dataset import joined
from knowgen.domains.drift import Drift
from knowgen.domains.duplicate_rows import copy_groups
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import KnowgenError
from knowgen.run.memory import check_memory
from knowgen.sampling.corruption import corrupt, sample_imbalanced
from knowgen.sampling.current_model import CurrentModel
from knowgen.sampling.from_file import file_rows
from knowgen.sampling.samplers import USUAL_ROUNDS
from knowgen.settings import USUAL_N_TRAIN, Settings, Stream
from knowgen.validation import Count, checked

_DEFAULTS = Settings()


def training_set(domain: Domain, sampler: Any, settings: Settings = _DEFAULTS) -> Dataset:
    """The rows that `run` trains on, whatever the learner. With drift, those of every phase.

    Parameters
    ----------
    domain, sampler, settings
        As for `run`.

    Returns
    -------
    Dataset
    """
    rows = RunData(domain, sampler, settings)
    if rows.asks_model:
        raise KnowgenError(
            f"{type(sampler).__name__} asks a model which rows to label, so it has no training "
            "set without a run. `knowgen.run.run` returns the rows that it chose as `train`."
        )
    unpacked_bytes = 8 * domain.n_features if settings.missing_rate else None
    check_memory(domain, {"n_train": rows.n_rows}, unpacked_bytes)
    return rows.train


class Batch(NamedTuple):
    """A round, a phase of a drift, or all the rows of an ordinary run."""

    #: Every row so far. The batch's own are those from `start` on.
    rows: Dataset
    start: int
    #: How many rows the later batches hold.
    n_later: int


class RunData:
    """The rows of a file are read at once. Those of a concept are drawn when asked for."""

    def __init__(self, domain: Domain, sampler: Any, settings: Settings) -> None:
        domain = domain.for_seed(settings.seed_of_data)
        self.domain, self._sampler, self._settings = domain, sampler, settings
        self.has_drift = isinstance(domain, Drift)
        self.phases = domain.phases if isinstance(domain, Drift) else (domain,)
        read = file_rows(domain, sampler, settings)
        self._train = read.train if read else None
        self._test = read.test if read else None
        self.is_from_file = read is not None
        #: What is measured of a file, such as `label_agreement`.
        self.metrics = read.metrics if read else {}
        #: The training rows of one phase, and of all.
        self.n_train = len(read.train) if read else settings.n_train or USUAL_N_TRAIN
        self.n_rows = self.n_train * len(self.phases)
        if not self.n_train:
            raise KnowgenError(f"imbalance={settings.imbalance:g} leaves no row to train on.")
        self.n_test = settings.n_test if self._test is None else len(self._test)
        self.shuffle = bool(read) if settings.shuffle is None else settings.shuffle
        self.asks_model = hasattr(sampler, "query")
        self.needs_confidence = getattr(sampler, "needs_confidence", False)
        rounds = checked("sampler.rounds", getattr(sampler, "rounds", None), Count | None)
        #: 0 if the rows do not come in rounds.
        self.n_rounds: int = min(rounds or USUAL_ROUNDS * self.asks_model, self.n_train)

    def batches(self, model_of: Callable[[Dataset], CurrentModel]) -> Iterator[Batch]:
        """Each batch is made once the one before is learned, since a sampler may ask the model."""
        n_batches = self.n_rounds or len(self.phases)
        ends = [self.n_rows * batch // n_batches for batch in range(n_batches + 1)]
        if not self.asks_model:
            for start, stop in pairwise(ends):
                n_later = self.n_rows - stop
                yield Batch(self.train[:stop] if n_later else self.train, start, n_later)
            return
        query_rng, noise_rng = self._settings.rng(Stream.QUERIES).spawn(2)
        rows = self._drawn(ends[1])
        yield Batch(rows, 0, self.n_rows - len(rows))
        for start, stop in pairwise(ends[1:]):
            chosen = self._sampler.query(self.domain, stop - start, query_rng, model_of(rows))
            chosen = self._checked(chosen, stop - start, self.domain, "query")
            rows = joined([rows, self._corrupted(chosen, noise_rng)])
            yield Batch(rows, start, self.n_rows - stop)

    @cached_property
    def train(self) -> Dataset:
        """All the training rows, unless the sampler asks the model."""
        if self._train is not None:
            return self._corrupted(self._train)
        if not self.has_drift:
            return self._drawn(self.n_train)
        return joined([self._rows_of_phase(phase) for phase in range(len(self.phases))])

    @cached_property
    def tests(self) -> list[Dataset]:
        """The test rows of each phase."""
        if self._test is not None:
            return [self._test]
        return [
            domain.sample(self.n_test, self._settings.rng(Stream.TEST, phase))
            for phase, domain in enumerate(self.phases)
        ]

    def copy_groups(self) -> NDArray[Any] | None:
        """For each row of `train`, a number that its copies in a file share. None if drawn."""
        if (
            self._train is None
            or (groups := copy_groups(self._train.X, self.domain.schema)) is None
        ):
            return None
        return self._corrupted(replace(self._train, niche=groups)).niche

    def preview(self, n_rows: int) -> Dataset:
        """A few rows like those of `train`, on which to try the settings."""
        if self._train is not None:
            return self._corrupted(self._train[:n_rows])
        n_rows, rng = min(self.n_train, n_rows), self._settings.rng(Stream.TRAIN)
        tried = [self._sampled(domain, n_rows, rng, imbalance=1) for domain in self.phases]
        return self._corrupted(tried[0])

    def _rows_of_phase(self, phase: int) -> Dataset:
        """Over `drift_width` rows, the chance of a row of the phase before falls from 1 to 0."""
        rows, width = self._drawn(self.n_train, phase), self._settings.drift_width
        if not phase or not width:
            return rows
        choice_rng, rows_rng, noise_rng = self._settings.rng(Stream.MIXING, phase).spawn(3)
        old = self._sampled(self.phases[phase - 1], width, rows_rng, self._settings.imbalance)
        old = self._corrupted(Dataset(old.X, old.y), noise_rng)  # they are in no niche of this one
        places = np.arange(self.n_train)
        is_old = choice_rng.random(self.n_train) * width > places + 0.5
        return joined([rows, old])[places + self.n_train * is_old]

    def _drawn(self, n_rows: int, phase: int = 0) -> Dataset:
        settings, rng = self._settings, self._settings.rng(Stream.TRAIN, phase)
        clean = self._sampled(self.phases[phase], n_rows, rng, settings.imbalance)
        return self._corrupted(clean, settings.rng(Stream.CORRUPTION, phase))

    def _sampled(
        self, domain: Domain, n_rows: int, rng: np.random.Generator, imbalance: float
    ) -> Dataset:
        sampler, rare = self._sampler, self._settings.imbalance_class
        if isinstance(sampler, type) or not hasattr(sampler, "sample"):
            raise KnowgenError(
                f"{sampler!r} is not a sampler, which is an object with a method "
                "sample(domain, n_rows, rng), such as RIS()."
            )
        rows = sample_imbalanced(
            sampler, domain, n_rows, rng, imbalance=imbalance, imbalance_class=rare
        )
        return self._checked(rows, n_rows, domain, "sample")

    def _checked(self, rows: Any, n_rows: int, domain: Domain, method: str) -> Dataset:
        """A sampler's rows in the domain's own form, with niches if the concept can tell them."""
        source = f"{type(self._sampler).__name__}.{method}"
        if not isinstance(rows, Dataset):
            raise KnowgenError(
                f"{source} must return a knowgen.Dataset(X, y), not a {type(rows).__name__}."
            )
        if len(rows) != n_rows and (self.n_rounds or self.has_drift):
            raise KnowgenError(f"{source} was asked for {n_rows:,} rows, and gave {len(rows):,}.")
        X, niche = domain.as_inputs(rows.X), rows.niche
        if isinstance(domain.concept, RuleConcept) and np.all(np.less(niche, 0)):
            niche = domain.concept.niche_of(X)
        return Dataset(X, rows.y, niche)

    def _corrupted(self, clean: Dataset, rng: np.random.Generator | None = None) -> Dataset:
        settings = self._settings
        return corrupt(
            clean,
            self.domain,
            rng or settings.rng(Stream.CORRUPTION),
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
