"""Choosing a learner's parameters by cross-validation on the training set."""

from __future__ import annotations

import itertools
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.domains.base import Dataset
from knowgen.errors import KnowgenError, shortened
from knowgen.formats.csv_writer import table_csv
from knowgen.learners.adapter import Adapter
from knowgen.scoring.accuracy import accuracy
from knowgen.settings import N_FOLDS

logger = logging.getLogger(__name__)

MAX_CANDIDATES = 100_000


@dataclass(frozen=True)
class Candidate:
    """One choice of parameters, with its accuracy over the folds."""

    params: dict[str, Any]
    mean_accuracy: float
    #: None on a single fold.
    std_accuracy: float | None


def candidates(grid: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    """Every combination of the grid's values."""
    return (dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values()))


def stratified_folds(y: NDArray[Any], rng: np.random.Generator) -> NDArray[np.intp]:
    """Each row's fold. Dealing class after class also spreads one with fewer rows than folds."""
    shuffled = rng.permutation(len(y))
    folds = np.empty(len(y), dtype=np.intp)
    folds[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(len(y)) % N_FOLDS
    return folds


def grouped_folds(
    y: NDArray[Any], groups: NDArray[Any], rng: np.random.Generator
) -> NDArray[np.intp]:
    """Each row's fold, which is that of the first row of its group."""
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    if len(first_rows) < N_FOLDS:
        raise KnowgenError(
            f"tune=true needs a row for each of {N_FOLDS} folds, and the training rows are copies "
            f"of only {len(first_rows)}."
        )
    in_order = np.sort(first_rows)
    folds = np.empty(len(y), dtype=np.intp)
    folds[in_order] = stratified_folds(y[in_order], rng)
    return folds[first_rows[group_of_row]]


def cross_validate(
    learner: Adapter,
    grid: Mapping[str, Sequence[Any]],
    train: Dataset,
    rng: np.random.Generator,
    groups: NDArray[Any] | None = None,
    n_held_out: int = N_FOLDS,
) -> list[Candidate]:
    """Every candidate that can be fitted, in the grid's order, on the first `n_held_out` folds.

    Rows with the same number in `groups`, such as the copies of a row, share a fold.
    """
    folds = (
        stratified_folds(train.y, rng) if groups is None else grouped_folds(train.y, groups, rng)
    )
    scored, failures = [], []
    for params in candidates(grid):
        try:
            scores = [
                _score(learner.with_params(params), train, folds == k) for k in range(n_held_out)
            ]
        except ValueError as error:
            words = " ".join(f"{key}={value}" for key, value in params.items())
            failures.append(f"{shortened(words, 100)}: {shortened(str(error), 300)}")
            continue
        spread = float(np.std(scores, ddof=1)) if n_held_out > 1 else None
        scored.append(Candidate(params, float(np.mean(scores)), spread))
    if not scored:
        raise KnowgenError(f"No candidate in the grid can be fitted. {failures[0]}")
    if failures:
        more = f" It skips {len(failures) - 1:,} more." if len(failures) > 1 else ""
        logger.warning(f"Tuning skips {failures[0]}{more}")
    return scored


def best(scored: Sequence[Candidate]) -> dict[str, Any]:
    """The most accurate candidate's values. Among equals the first wins, whatever the rounding."""
    return max(scored, key=lambda candidate: round(candidate.mean_accuracy, 12)).params


def validation_csv(scored: Sequence[Candidate]) -> str:
    """The text of validation.csv, with a row for each candidate."""
    columns: dict[str, list[Any]] = {
        key: ["None" if each.params[key] is None else each.params[key] for each in scored]
        for key in scored[0].params
    }
    columns["mean_accuracy"] = [each.mean_accuracy for each in scored]
    columns["std_accuracy"] = [each.std_accuracy for each in scored]
    return table_csv(columns)


def _score(learner: Adapter, train: Dataset, held_out: NDArray[np.bool_]) -> float:
    kept, asked = train[~held_out], train[held_out]  # a mask keeps the sampler's order
    learner.fit(kept.X, kept.y)
    return accuracy(learner.predict, asked.X, asked.y)
