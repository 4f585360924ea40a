"""A run's curves against the training examples presented."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D

from knowgen import metrics as metric_names
from knowgen.report.figures.run.backdrop import Backdrop, Backdrops, Picture, round_up
from knowgen.report.figures.style import COLOURS, axis_start, trial_axis

if TYPE_CHECKING:
    from knowgen.run.result import Result

_PANELS = {
    "share of the concept (%)": (
        "pct_optimal",
        "pct_optimal_strict",
        "pct_best_action",
        "pct_recovered",
    ),
    "accuracy": ("test_accuracy", "train_accuracy"),
    "training loss": ("train_loss",),
}
_DASHES: tuple[Any, ...] = ("-", "--", ":", "-.")
_FEW_POINTS = 20

#: A panel's axis label, its metrics, and the top of its axis.
_Panel = tuple[str, tuple[str, ...], float]


def draw_trajectory(result: Result, backdrops: Backdrops) -> Picture | None:
    """None if no curve has two points."""
    points = {
        name: np.array(curve, float) for name, curve in result.curves.items() if len(curve) > 1
    }
    panels: list[_Panel] = []
    for axis_label, names in _PANELS.items():
        if present := tuple(name for name in names if name in points):
            top = metric_names.limits(present[0])[1]
            if math.isinf(top):
                top = round_up(np.nan_to_num(points[present[0]][:, 1], posinf=0).max())
            panels.append((axis_label, present, top))
    if not panels:
        return None

    steps = max(points.values(), key=len)[:, 0]
    backdrop = backdrops(_backdrop, tuple(panels), axis_start(steps), round_up(steps[-1]))
    lines = [
        axes.add_line(_line(index, points[name]))
        for axes, (_, names, _) in zip(backdrop.axes, panels, strict=True)
        for index, name in enumerate(names)
    ]
    return Picture(backdrop, lines)


def _line(index: int, points: np.ndarray) -> Line2D:
    marker = "o" if 0 < len(points) <= _FEW_POINTS else ""
    return Line2D(
        *points.T, color=COLOURS[index], linestyle=_DASHES[index], marker=marker, markersize=3.5
    )


def _backdrop(panels: tuple[_Panel, ...], start: float, end: float) -> Backdrop:
    backdrop = Backdrop(max(4.1 * len(panels), 5.5), 3.7)
    stride = backdrop.width / len(panels)
    for column, (axis_label, names, top) in enumerate(panels):
        axes = backdrop.add_axes(column * stride + 0.7, 0.52, stride - 0.9, 2.4)
        trial_axis(axes, start, end)
        axes.set_ylim(0, 1.03 * top)
        axes.set(xlabel="training examples presented", ylabel=axis_label)
        axes.grid()
        axes.legend(
            [_line(index, np.empty((0, 2))) for index in range(len(names))],
            [metric_names.label(name) for name in names],
            loc="lower center",
            bbox_to_anchor=(0.5, 0.99),
            ncols=len(names),
            columnspacing=0.8,
            handlelength=1.8,
            handletextpad=0.4,
        )
    return backdrop
