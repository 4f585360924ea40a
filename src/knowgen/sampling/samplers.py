"""What a sampler is, and the four that choose niches without looking at rules or a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from knowgen.domains.base import Dataset, Domain
from knowgen.validation import Count, annotations_of, checked

#: For a sampler that asks the model, unless it has `rounds`.
USUAL_ROUNDS = 20


class Sampler(Protocol):
    """Any object with this method is a sampler.

    With an attribute `rounds`, its rows are given to the learner in that many parts. If it also
    has a method `query(domain, n_rows, rng, model)`, that gives every part but the first.
    """

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        """Exactly `n_rows` rows, with all randomness taken from `rng`."""


@dataclass(frozen=True)
class InRounds:
    """The setting that the built-in samplers share."""

    rounds: Count | None = None

    def __post_init__(self) -> None:
        kind: type = type(self)
        annotations = annotations_of(kind)
        for name, value in vars(self).items():
            vars(self)[name] = checked(f"sampler.{name}", value, annotations[name])


@dataclass(frozen=True)
class SRS(InRounds):
    """Sequential rule selection: a random input from each niche in turn.

    >>> from knowgen import Position
    >>> SRS().sample(Position(bits=3), 6, np.random.default_rng(0)).y.tolist()
    [0, 1, 2, 3, 0, 1]
    """

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        one_pass = np.arange(len(domain.niche_classes), dtype=np.int32)
        return _draw(domain, np.tile(one_pass, -(-n_rows // len(one_pass)))[:n_rows], rng)


@dataclass(frozen=True)
class SIS(InRounds):
    """Sequential instance selection: every input of each niche in turn, each once a pass.

    >>> from knowgen import Position
    >>> SIS().sample(Position(bits=3), 10, np.random.default_rng(0)).y.tolist()
    [0, 1, 2, 2, 3, 3, 3, 3, 0, 1]
    """

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        return domain.enumerate(n_rows)


@dataclass(frozen=True)
class RRS(InRounds):
    """Random rule selection: a random input from a random niche, all niches being equally likely.

    >>> from knowgen import Position
    >>> data = RRS().sample(Position(bits=3), 100_000, np.random.default_rng(0))
    >>> (np.bincount(data.y) / len(data)).round(2).tolist()
    [0.25, 0.25, 0.25, 0.25]
    """

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        niches = rng.integers(len(domain.niche_classes), size=n_rows, dtype=np.int32)
        return _draw(domain, niches, rng)


@dataclass(frozen=True)
class RIS(InRounds):
    """Random instance selection: niches by their weight, which is the domain's own distribution.

    Parameters
    ----------
    rounds
        If given, the learner is refitted and scored after each of so many equal parts of the
        rows, which gives curves over labels. The rows and the final model stay the same.

    >>> from knowgen import Position
    >>> data = RIS().sample(Position(bits=2), 100_000, np.random.default_rng(0))
    >>> (np.bincount(data.y) / len(data)).round(2).tolist()
    [0.25, 0.25, 0.5]
    """

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        return domain.sample(n_rows, rng)


def _draw(domain: Domain, niches: NDArray[np.int32], rng: np.random.Generator) -> Dataset:
    return Dataset(domain.draw(niches, rng), domain.niche_classes.astype(np.int32)[niches], niches)
