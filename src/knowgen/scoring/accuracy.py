"""Accuracy on a sample, and on inputs never seen."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits

#: From rows to the index of each one's class, or -1 for no answer.
Classifier: TypeAlias = Callable[[Inputs], NDArray[np.int64]]

_MAX_TABLE_BITS = 20


class DistinctInputs:
    """Sets of rows to predict. In a small space of bits, an input that recurs is predicted once."""

    def __init__(self, *sets: Inputs) -> None:
        self._sets = sets
        self._distinct: PackedBits | None = None
        packed = [X for X in sets if isinstance(X, PackedBits) and X.n_bits <= _MAX_TABLE_BITS]
        ends = np.cumsum([0, *map(len, sets)])
        if len(packed) == len(sets) and 2 ** packed[0].n_bits <= 8 * ends[-1]:
            rows = PackedBits(np.vstack([X.words for X in packed]), packed[0].n_bits)
            numbers, occurs = _occurrence_table(rows)
            distinct = np.flatnonzero(occurs).astype(np.uint64)
            self._distinct = PackedBits(distinct[:, None], rows.n_bits)
            places = (np.cumsum(occurs) - 1)[numbers]
            self._places = [places[start:stop] for start, stop in pairwise(ends)]

    def __len__(self) -> int:
        return sum(map(len, self._sets)) if self._distinct is None else len(self._distinct)

    def predict(self, classify: Classifier) -> list[NDArray[np.int64]]:
        if self._distinct is None:
            return [classify(X) for X in self._sets]
        answers = classify(self._distinct)
        return [answers[places] for places in self._places]


def accuracy(classify: Classifier, X: Inputs, y: NDArray[Any]) -> float:
    return share(DistinctInputs(X).predict(classify)[0] == y)


def sample_metrics(y: NDArray[Any], answers: NDArray[np.int64]) -> dict[str, float]:
    correct, counts = answers == y, np.bincount(y)
    classes = np.flatnonzero(counts)
    recalls = np.bincount(y, correct)[classes] / counts[classes]
    metrics = {"test_accuracy": share(correct), "balanced_accuracy": float(recalls.mean())}
    return metrics | {f"recall_class_{c}": float(r) for c, r in zip(classes, recalls, strict=True)}


def share(flags: NDArray[np.bool_]) -> float:
    return int(np.count_nonzero(flags)) / len(flags)


def _occurrence_table(X: PackedBits) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    numbers = X.words[:, 0].astype(np.intp)
    occurs = np.zeros(2**X.n_bits, dtype=bool)
    occurs[numbers] = True
    return numbers, occurs


def is_among(X: Inputs, others: Inputs) -> NDArray[np.bool_]:
    if isinstance(X, PackedBits) and isinstance(others, PackedBits) and X.n_bits <= _MAX_TABLE_BITS:
        return _occurrence_table(others)[1][X.words[:, 0]]
    if isinstance(X, PackedBits) != isinstance(others, PackedBits):  # some have missing cells
        X, others = np.asarray(X, dtype=np.float64), np.asarray(others, dtype=np.float64)
    rows, other_rows = _as_words(X), _as_words(others)
    # A cheap sieve leaves few of the others, which may be millions, to compare in full.
    sums = np.sort(_checksums(rows))
    other_sums = _checksums(other_rows)
    suspects = sums[np.searchsorted(sums[:-1], other_sums)] == other_sums
    known = set(_as_bytes(other_rows[suspects]))
    if not known:
        return np.zeros(len(rows), dtype=bool)
    return np.array([row in known for row in _as_bytes(rows)], dtype=bool)


def _as_words(X: Inputs) -> NDArray[np.uint64]:
    if isinstance(X, PackedBits):
        return X.words
    return np.ascontiguousarray(X, dtype=np.float64).view(np.uint64)


def _checksums(rows: NDArray[np.uint64]) -> NDArray[np.uint64]:
    sums: NDArray[np.uint64] = rows @ np.arange(1, 2 * rows.shape[1], 2, dtype=np.uint64)
    return sums


def _as_bytes(rows: NDArray[np.uint64]) -> list[bytes]:
    return list(np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist())
