"""How hard a labelled set is to classify, after Ho and Basu (2002).

Every measure but T2 rises with difficulty. F1, F2 and F3 are means over the pairs of classes.
docs/complexity.md defines each one.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from knowgen.bits import Inputs
from knowgen.learners.adapter import ColumnEncoding
from knowgen.rules.schema import Schema

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

#: The subsample's bound. Time and memory grow with its square.
MAX_ROWS = 1000

_TIE_DECIMALS = 9


def complexity_metrics(
    X: Inputs, y: NDArray[Any], rng: np.random.Generator, schema: Schema | None = None
) -> dict[str, float]:
    """The measures by name. One that the set leaves undefined, as one class does, is absent."""
    # The rows are shuffled even when all are kept, so that a sampler's order cannot break ties.
    rows = rng.choice(len(y), size=min(len(y), MAX_ROWS), replace=False)
    cells = X[rows] if schema is None else ColumnEncoding.plain_numbers(schema, X).encode(X[rows])
    points = _scaled(np.asarray(cells, dtype=np.float64))
    labels = np.unique(y[rows], return_inverse=True)[1]
    measures: dict[str, float | None] = {}
    if labels.max() > 0:
        classes = [points[labels == label] for label in range(labels.max() + 1)]
        distances = squareform(pdist(points).round(_TIE_DECIMALS))
        measures = {
            "f1": _fisher_ratio(classes),
            "f2": _overlap_volume(classes),
            "f3": _least_overlap_share(classes),
            "n1": _boundary_share(distances, labels),
            "n2": _distance_ratio(distances, labels),
            "n3": _neighbour_error(distances, labels),
            "l2": _linear_error(points, labels),
        }
    measures["t2"] = len(y) / X.shape[1]
    return {f"complexity_{name}": value for name, value in measures.items() if value is not None}


def _scaled(points: Floats) -> Floats:
    spans = np.ptp(points, axis=0)
    return np.asarray((points - points.min(axis=0)) / np.where(spans > 0, spans, 1))


def _mean_over_pairs(matrix: Any) -> float:
    return float(np.asarray(matrix)[np.triu_indices(len(matrix), k=1)].mean())


def _divide(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or 1 for 0 / 0: a feature that is constant in two classes separates nothing."""
    return np.divide(numerator, denominator, out=np.ones_like(numerator), where=denominator > 0)


def _fisher_ratio(classes: list[Floats]) -> float:
    """1 / (1 + r), which is finite where the ratio r is not, as when one bit parts two classes."""
    lows = np.array([rows.min(axis=0) for rows in classes])
    # Measured from its lowest value, a constant has a mean and a variance that are exact.
    offsets = [rows - low for rows, low in zip(classes, lows, strict=True)]
    means = lows + np.array([rows.mean(axis=0) for rows in offsets])
    variances = np.array([rows.var(axis=0) for rows in offsets])
    return _mean_over_pairs(
        [
            _divide(variance + variances, variance + variances + (mean - means) ** 2).min(axis=1)
            for mean, variance in zip(means, variances, strict=True)
        ]
    )


def _ranges(classes: list[Floats]) -> tuple[Floats, Floats]:
    return np.array([c.min(axis=0) for c in classes]), np.array([c.max(axis=0) for c in classes])


def _overlap_volume(classes: list[Floats]) -> float:
    lows, highs = _ranges(classes)
    volumes = []
    for low, high in zip(lows, highs, strict=True):
        shared = np.maximum(np.minimum(high, highs) - np.maximum(low, lows), 0)
        joint = np.maximum(high, highs) - np.minimum(low, lows)
        volumes.append(_divide(shared, joint).prod(axis=1))
    return _mean_over_pairs(volumes)


def _least_overlap_share(classes: list[Floats]) -> float:
    lows, highs = _ranges(classes)
    # inside[a, b, f] counts the rows of class a whose feature f is within class b's range.
    inside = np.zeros((len(classes), *lows.shape), dtype=np.int16)
    for label, rows in enumerate(classes):
        for row in rows:
            inside[label] += (lows <= row) & (row <= highs)
    sizes = np.array([len(rows) for rows in classes])
    least = (inside + inside.transpose(1, 0, 2)).min(axis=2)
    return _mean_over_pairs(least / (sizes[:, None] + sizes))


def _boundary_share(distances: Floats, labels: Labels) -> float:
    # scipy takes a distance of 0 for no edge. Ranks avoid that, and settle ties by row order.
    pairs = np.triu_indices(len(labels), k=1)
    ranks = np.empty(len(pairs[0]))
    ranks[np.argsort(distances[pairs], kind="stable")] = np.arange(1, len(ranks) + 1)
    weights = np.zeros_like(distances)
    weights[pairs] = ranks
    first, second = minimum_spanning_tree(weights).nonzero()
    crossing = labels[first] != labels[second]
    return len(np.union1d(first[crossing], second[crossing])) / len(labels)


def _to_others(distances: Floats) -> Floats:
    return np.where(np.eye(len(distances), dtype=bool), np.inf, distances)


def _distance_ratio(distances: Floats, labels: Labels) -> float | None:
    same_class = labels[:, None] == labels
    to_friend = np.where(same_class, _to_others(distances), np.inf).min(axis=1)
    to_enemy = np.where(same_class, np.inf, distances).min(axis=1)
    has_friend = np.isfinite(to_friend)
    between = to_enemy[has_friend].sum()
    return float(to_friend[has_friend].sum() / between) if between > 0 else None


def _neighbour_error(distances: Floats, labels: Labels) -> float:
    to_others = _to_others(distances)
    nearest = to_others == to_others.min(axis=1, keepdims=True)
    wrong = nearest & (labels[:, None] != labels)
    return float(np.mean(wrong.sum(axis=1) / nearest.sum(axis=1)))


def _linear_error(points: Floats, labels: Labels) -> float:
    with warnings.catch_warnings():
        # On a separable set the weights grow on long after the errors have stopped changing.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(C=1e6, tol=1e-6, max_iter=500).fit(points, labels)
    return float(np.mean(model.predict(points) != labels))
