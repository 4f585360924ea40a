"""The rows of a file: where the test rows' errors lie, and which classes they confuse."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from knowgen.report.figures.run import classes
from knowgen.report.figures.run.frame import RunFigure, scores
from knowgen.report.figures.style import INK, clipped, palette
from knowgen.rules.schema import Schema

if TYPE_CHECKING:
    from knowgen.run.result import Result

_MAX_POINTS = 1000
_MAX_CLASSES = 10
_MAX_CODES = 16
_SIDE_INCHES = 3.1


def draw_held_out(result: Result, title: str) -> RunFigure:
    names, test = result.domain.class_names, result.test
    # A file may be sorted by class, so its first rows would not stand for it.
    shown = test[np.unique(np.linspace(0, len(test) - 1, _MAX_POINTS).astype(int))]
    predicted = result.predict(test.X)
    figure = RunFigure(8.8, 5.4)

    axes = figure.add_panel(0.6, 1.4, _SIDE_INCHES, _SIDE_INCHES)
    points = principal_components(np.asarray(shown.X, dtype=float), result.domain.schema)
    colours = palette(len(names))
    for label in np.unique(shown.y):
        axes.plot(*points[shown.y == label].T, **classes.dot(to_hex(colours[label]), 4.5))
    axes.plot(*points[result.predict(shown.X) != shown.y].T, **classes.cross(4.5))
    axes.set(xticks=[], yticks=[], xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    axes.set(xlabel="first principal component", ylabel="second principal component")
    axes.spines[:].set_visible(True)
    axes.set_title("Test rows, by their true class")
    _confusion(figure.add_panel(5.4, 1.4, _SIDE_INCHES, _SIDE_INCHES), test.y, predicted, names)

    styles = classes.legend(names, colours, classes.dot) | {"wrong answer": classes.cross()}
    figure.add_legend(styles)
    wrong = f"{np.count_nonzero(predicted != test.y):,} of {len(test):,} test rows wrong"
    figure.add_heading(title, f"{wrong}; {scores(result.metrics)}")
    return figure


def principal_components(X: NDArray[np.float64], schema: Schema) -> NDArray[np.float64]:
    """Each row's first two, from 0 to 1, with nominal columns one-hot and reals standardised."""
    columns = []
    for attribute, cells in zip(schema, X.T, strict=True):
        known = cells[~np.isnan(cells)]
        if attribute.is_real and len(known):
            columns.append(np.nan_to_num((cells - known.mean()) / (known.std() or 1)))
        elif len(known):
            commonest = np.argsort(-np.bincount(known.astype(int)), kind="stable")[:_MAX_CODES]
            columns += [(cells == value) - np.mean(cells == value) for value in commonest]
    centred = np.column_stack([*columns, *np.zeros((2, len(X)))])
    points = centred @ np.linalg.svd(centred, full_matrices=False)[2][[0, min(1, len(X) - 1)]].T
    spans = np.ptp(points, axis=0)
    return np.asarray((points - points.min(axis=0)) / np.where(spans > 1e-9, spans, np.inf))


def _confusion(
    axes: Axes, truth: np.ndarray, predicted: np.ndarray, names: tuple[str, ...]
) -> None:
    """Draw a confusion matrix, in which the rarest classes share a row and a column."""
    sizes = np.bincount(truth, minlength=len(names))
    kept = np.sort(np.argsort(-sizes, kind="stable")[:_MAX_CLASSES])
    labels = [clipped(names[index], 12) for index in kept]
    place = np.full(len(names) + 1, len(kept))
    place[kept] = np.arange(len(kept))
    if len(kept) < len(names) or (predicted < 0).any():
        labels.append("other")
    counts = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(counts, (place[truth], place[predicted]), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else INK
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(labels)), labels)
    axes.set_yticks(range(len(labels)), labels)
    if sum(map(len, labels)) > 36:
        axes.tick_params("x", labelrotation=35, labelrotation_mode="xtick")
    edges = -0.5, len(labels) - 0.5
    axes.set(xlim=edges, ylim=edges[::-1], xlabel="predicted class", ylabel="true class")
    axes.set_title("Confusion matrix of the test rows")
    axes.spines[:].set_visible(True)
