"""Noise, missing values, imbalance and shuffling of a training set, for any domain and sampler."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits, pack
from knowgen.domains.base import Dataset, Domain
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.formats.labels import position_of
from knowgen.rules.schema import Schema
from knowgen.sampling.samplers import Sampler

_CELLS_AT_ONCE = 2**20
# Thinning a class may sample this many rows for each that it keeps, or this many bytes if more.
_MAX_OVERSAMPLING = 8
_MAX_SPARE_BYTES = 2**29


def corrupt(
    data: Dataset,
    domain: Domain,
    rng: np.random.Generator,
    *,
    label_noise: float = 0.0,
    attribute_noise: float = 0.0,
    missing_rate: float = 0.0,
    shuffle: bool = False,
) -> Dataset:
    """New rows, with noise added, cells made missing and, if asked, shuffled.

    Each of the four has a random stream of its own, so changing one never changes the others.
    """
    if attribute_noise > 1 and not domain.schema.is_real:
        raise KnowgenError(
            f"attribute_noise={attribute_noise} must be from 0 to 1: "
            f"on {domain.name} it is the chance that a bit flips, or that a nominal value changes."
        )
    label_rng, attribute_rng, order_rng, missing_rng = rng.spawn(4)
    if label_noise:
        n_classes = len(domain.class_names)
        is_changed = label_rng.random(len(data)) < label_noise
        shifts = label_rng.integers(1, n_classes, len(data), dtype=np.int32)
        data = replace(data, y=(data.y + is_changed * shifts) % n_classes)
    if attribute_noise:
        data = replace(data, X=_noisy_inputs(data.X, domain.schema, attribute_noise, attribute_rng))
    if missing_rate:
        data = replace(data, X=_with_missing_cells(data.X, missing_rate, missing_rng))
    return data[order_rng.permutation(len(data))] if shuffle else data


def rare_class(domain: Domain, imbalance_class: str | int | None) -> int:
    """The index of the class that `imbalance` makes rarer: the one so named, or else the last."""
    if imbalance_class is None:
        return len(domain.class_names) - 1
    # Letter case is free, since YAML turns `true` into `True`.
    if (position := position_of(str(imbalance_class), domain.class_names)) is not None:
        return position
    raise KnowgenError(
        f"imbalance_class={imbalance_class} is not a class of {domain.name}. "
        f"{did_you_mean(str(imbalance_class), domain.class_names)}"
    )


def sample_imbalanced(
    sampler: Sampler,
    domain: Domain,
    n_rows: int,
    rng: np.random.Generator,
    *,
    imbalance: float = 1.0,
    imbalance_class: str | int | None = None,
) -> Dataset:
    """The sampler's rows in their order, keeping each of one class with chance 1 / `imbalance`.

    Rows are dropped at random. Keeping every nth would fall in step with SRS and SIS, and drop
    some niches altogether.
    """
    rare = rare_class(domain, imbalance_class)
    if imbalance == 1:
        return sampler.sample(domain, n_rows, rng)

    # A sampler cannot be resumed, so a sample that falls short is drawn again, larger. With this
    # margin the second is all but sure to be enough.
    wanted = n_rows + 6 * math.sqrt(n_rows) + 20
    row_bytes = 16 + domain.n_features * (1 / 8 if domain.is_binary else 8)
    limit = max(_MAX_OVERSAMPLING * wanted, _MAX_SPARE_BYTES / row_bytes)
    n_drawn = int(wanted)
    while True:
        data = sampler.sample(domain, n_drawn, rng)
        is_kept = (data.y != rare) | (rng.random(n_drawn) < 1 / imbalance)
        kept = np.flatnonzero(is_kept)
        if len(kept) >= n_rows:
            return data[kept[:n_rows]]
        del data
        if n_drawn >= int(limit):
            raise KnowgenError(
                f"imbalance={imbalance:g} leaves only {len(kept):,} of the first {n_drawn:,} rows "
                f"that this sampler yields, since nearly all are of class "
                f"{domain.class_names[rare]}. Lower it, or change imbalance_class or the sampler."
            )
        growth = min(1.02 * wanted / max(len(kept), 1), _MAX_OVERSAMPLING)
        n_drawn = int(min(n_drawn * growth, limit))


def _noisy_inputs(X: Inputs, schema: Schema, noise: float, rng: np.random.Generator) -> Inputs:
    if not isinstance(X, PackedBits):
        return _noisy_cells(X, schema.n_values, noise, rng)
    words = X.words.copy()
    step = max(1, _CELLS_AT_ONCE // X.n_bits)
    for start in range(0, len(words), step):
        chunk = words[start : start + step]
        chunk ^= pack(rng.random((len(chunk), X.n_bits)) < noise)
    return PackedBits(words, X.n_bits)


def _noisy_cells(
    X: NDArray[np.float64], n_values: NDArray[np.int64], noise: float, rng: np.random.Generator
) -> NDArray[np.float64]:
    """The cells with Gaussian noise on reals, and other values swapped for a random one."""
    if not n_values.any():
        return X + rng.normal(0.0, noise, X.shape)
    noisy = np.array(X, dtype=np.float64)
    for column, count in zip(noisy.T, n_values.tolist(), strict=True):
        if not count:
            column += rng.normal(0.0, noise, len(column))
        elif count > 1:
            column += (rng.random(len(column)) < noise) * rng.integers(1, count, len(column))
            column %= count
    return noisy


def _with_missing_cells(X: Inputs, rate: float, rng: np.random.Generator) -> NDArray[np.float64]:
    cells = np.array(X, dtype=np.float64)
    step = max(1, _CELLS_AT_ONCE // cells.shape[1])
    for start in range(0, len(cells), step):
        chunk = cells[start : start + step]
        chunk[rng.random(chunk.shape) < rate] = np.nan
    return cells
