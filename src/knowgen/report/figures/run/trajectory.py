"""A run's curves against the training examples presented."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from knowgen.metrics import METRICS, label, limits, shown_in
from knowgen.report.analysis.drift import change_points
from knowgen.report.figures.run.frame import RunFigure, shared_figure
from knowgen.report.figures.style import COLOURS, DASHED, axis_start, trial_axis

if TYPE_CHECKING:
    from knowgen.run.result import Result

#: Metrics on one scale share a panel, which has this label.
_PANELS = {"percent": "share of the concept (%)", "share": "accuracy", "number": "training loss"}
_DASHES: tuple[Any, ...] = ("-", "--", ":", "-.")
_FEW_POINTS = 20


def draw_trajectory(result: Result, title: str) -> RunFigure | None:
    """The figure, or None if no curve has two points."""
    curves = {name: np.array(result.curves.get(name, ()), float) for name in shown_in("trajectory")}
    curves = {name: points for name, points in curves.items() if len(points) > 1}
    panels = []
    for scale, axis_label in _PANELS.items():
        if names := tuple(name for name in curves if METRICS[name].scale == scale):
            top = limits(names[0])[1]
            if top == math.inf:
                top = _round_up(max(np.nan_to_num(curves[n][:, 1], posinf=0).max() for n in names))
            panels.append((axis_label, names, top))
    if not panels:
        return None

    steps = max(curves.values(), key=len)[:, 0]
    changes = change_points(result.metrics)
    start = 0 if changes else axis_start(steps)
    x_label = "labelled rows" if "n_rounds" in result.metrics else "training examples presented"
    figure = shared_figure(_empty_figure, tuple(panels), start, _round_up(steps[-1]), x_label)
    for axes, (_, names, _) in zip(figure.axes, panels, strict=True):
        for index, name in enumerate(names):
            marker = "o" if len(curves[name]) <= _FEW_POINTS else ""
            axes.plot(*curves[name].T, marker=marker, markersize=3.5, **_style(index))
        for step in changes:
            axes.axvline(step, **DASHED)
    figure.add_heading(title)
    return figure


def _style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index], "linestyle": _DASHES[index % len(_DASHES)]}


def _round_up(value: float) -> float:
    """A round end for an axis, so that similar runs share their empty figure."""
    return float(MaxNLocator().tick_values(0, value or 1)[-1])


def _empty_figure(
    panels: tuple[tuple[str, tuple[str, ...], float], ...], start: float, end: float, x_label: str
) -> RunFigure:
    """Each panel is the label of its axis, its metrics, and the top of its axis."""
    figure = RunFigure(max(4.1 * len(panels), 5.5), 3.7)
    stride = figure.get_figwidth() / len(panels)
    for column, (axis_label, names, top) in enumerate(panels):
        axes = figure.add_panel(column * stride + 0.7, 0.52, stride - 0.9, 2.4)
        trial_axis(axes, start, end)
        axes.set(ylim=(0, 1.03 * top), xlabel=x_label, ylabel=axis_label)
        axes.grid()
        axes.legend(
            [Line2D([], [], **_style(index)) for index in range(len(names))],
            [label(name) for name in names],
            loc="lower center",
            bbox_to_anchor=(0.5, 0.99),
            ncols=len(names),
            columnspacing=0.8,
            handlelength=1.8,
            handletextpad=0.4,
        )
    return figure
