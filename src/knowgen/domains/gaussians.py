"""Classes that are overlapping Gaussian clouds, so that even the best rule makes errors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from knowgen.bits import Inputs
from knowgen.domains.base import Domain
from knowgen.errors import KnowgenError
from knowgen.validation import Whole, checked

_Classes = Annotated[Whole, Field(ge=2, le=100)]
_Irrelevant = Annotated[Whole, Field(ge=0, le=100_000)]
_LOG2_INTEGRATION_POINTS = 16


class Gaussians(Domain):
    """One circular Gaussian for each class.

    Parameters
    ----------
    n_classes, centres
        By default class 0 lies at (1.5, 1.5) and class 1 at (-1.5, -1.5). More classes are spaced
        evenly on the same circle.
    spread
        The standard deviation, for all classes or for each.
    priors
        The classes' shares or ratios. By default two classes are 3 to 1, and more are equal.
    n_irrelevant
        Further features of pure noise, centred on 0, with the classes' mean spread.

    >>> round(Gaussians().bayes_accuracy, 5)
    0.92406
    """

    def __init__(
        self,
        n_classes: int | None = None,
        centres: Sequence[Sequence[float]] | None = None,
        spread: float | Sequence[float] = 1.6,
        priors: Sequence[float] | None = None,
        n_irrelevant: int = 0,
    ) -> None:
        given_centres = None if centres is None else _centres(centres)
        if n_classes is None:
            counted = [_numbers("priors", priors)] if priors is not None else []
            counted += [_numbers("spread", spread)]
            sizes = [values.size for values in counted if values.size > 1]
            n_classes = len(given_centres) if given_centres is not None else next(iter(sizes), 2)
        n_classes = checked("domain.n_classes", n_classes, _Classes)
        self.centres = _on_circle(n_classes) if given_centres is None else given_centres
        if len(self.centres) != n_classes:
            raise KnowgenError(
                f"domain.centres has {len(self.centres)} points, but domain.n_classes={n_classes}."
            )
        if priors is None:
            priors = [3, 1] if n_classes == 2 else [1] * n_classes
        self.spreads = _positive_for_each_class("spread", spread, n_classes)
        ratios = _positive_for_each_class("priors", priors, n_classes)
        self.n_irrelevant = checked("domain.n_irrelevant", n_irrelevant, _Irrelevant)
        self._noise_spread = round(float(self.spreads.mean()), 12)

        self.name = "gaussians" + (f"+{self.n_irrelevant}" if self.n_irrelevant else "")
        self.n_features = self.centres.shape[1] + self.n_irrelevant
        self.class_names = tuple(str(index) for index in range(n_classes))
        self.niche_classes = np.arange(n_classes)
        self.niche_weights = ratios / ratios.sum()
        self.niche_names = tuple(
            f"({', '.join(f'{x:g}' for x in centre)}):{index}"
            for index, centre in enumerate(self.centres)
        )
        reach = 3 * self.spreads[:, None]
        extent = [(self.centres - reach).min(axis=0), (self.centres + reach).max(axis=0)]
        noise_extent = np.tile([[-3.0], [3.0]], self.n_irrelevant) * self._noise_spread
        self.bounds = np.hstack([extent, noise_extent])

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        # The noise is drawn last, so that adding it leaves the informative features as they were.
        offsets = rng.standard_normal((len(niches), self.centres.shape[1]))
        informative = self.centres[niches] + self.spreads[niches, None] * offsets
        noise = rng.normal(0.0, self._noise_spread, (len(niches), self.n_irrelevant))
        return np.hstack([informative, noise])

    def posterior(self, X: ArrayLike) -> NDArray[np.float64]:
        """The probability of each class (column) given each input (row)."""
        n_informative = self.centres.shape[1]
        points = np.asarray(X, dtype=np.float64)[:, :n_informative]
        distances = np.stack([((points - c) ** 2).sum(axis=1) for c in self.centres], axis=1)
        log_joint = np.log(self.niche_weights) - n_informative * np.log(self.spreads)
        log_joint = log_joint - distances / (2 * self.spreads**2)
        joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        return np.asarray(self.posterior(X).argmax(axis=1))

    @cached_property
    def bayes_accuracy(self) -> float:  # type: ignore[override]
        """In closed form for two classes of equal spread; otherwise a numerical integral."""
        if len(self.centres) > 2 or self.spreads[0] != self.spreads[1]:
            return self._integrate_bayes_accuracy()
        first, second = self.niche_weights.tolist()
        gap = math.dist(*self.centres) / float(self.spreads[0])
        if gap == 0:
            return float(max(first, second))
        shift = math.log(first / second) / gap
        below = NormalDist().cdf
        return float(first * below(gap / 2 + shift) + second * below(gap / 2 - shift))

    def _integrate_bayes_accuracy(self) -> float:
        """The mean of the largest posterior over a fixed Sobol' sequence in each class."""
        from scipy.stats import norm, qmc

        sobol = qmc.Sobol(self.centres.shape[1], rng=0, bits=52)
        offsets = norm.ppf(sobol.random_base2(_LOG2_INTEGRATION_POINTS))
        accuracies = [
            self.posterior(centre + spread * offsets).max(axis=1).mean()
            for centre, spread in zip(self.centres, self.spreads, strict=True)
        ]
        return float(self.niche_weights @ accuracies)

    def describe(self) -> str:
        classes = zip(self.centres.tolist(), self.spreads.tolist(), self.niche_weights, strict=True)
        lines = [
            f"class {index}: centre {centre}, standard deviation {spread}, prior {prior:.12g}\n"
            for index, (centre, spread, prior) in enumerate(classes)
        ]
        if self.n_irrelevant:
            noise = f"centre 0, standard deviation {self._noise_spread}"
            lines.append(f"{self.n_irrelevant} irrelevant features: {noise}\n")
        return "".join(lines)


def _on_circle(n_classes: int) -> NDArray[np.float64]:
    angles = np.pi / 4 + 2 * np.pi * np.arange(n_classes) / n_classes
    # Rounding makes the centres, and so the fingerprint, the same on every platform.
    centres = 1.5 * math.sqrt(2) * np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.asarray(centres.round(9) + 0.0)


def _numbers(key: str, value: Any) -> NDArray[np.float64]:
    try:
        numbers = np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if not np.isfinite(numbers).all():
        raise KnowgenError(f"domain.{key}={value} must be finite numbers, in lists of one length.")
    return numbers


def _centres(value: Any) -> NDArray[np.float64]:
    centres = _numbers("centres", value)
    if centres.ndim != 2 or len(centres) < 2 or not centres.size:
        raise KnowgenError(
            f"domain.centres={value} must be a point for each of two or more classes, "
            "such as [[1.5,1.5],[-1.5,-1.5]]."
        )
    return centres


def _positive_for_each_class(key: str, value: Any, n_classes: int) -> NDArray[np.float64]:
    numbers = _numbers(key, value)
    if numbers.ndim == 0 and key == "spread":
        numbers = np.full(n_classes, numbers)
    if numbers.shape != (n_classes,) or (numbers <= 0).any():
        raise KnowgenError(
            f"domain.{key}={value} must be a positive number for each of the {n_classes} classes."
        )
    return numbers
