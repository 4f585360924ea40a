"""Each feature's influence on the concept and on the models, as a pair of bars."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.selection import CONCEPT
from knowgen.report.analysis.statistics import Floats
from knowgen.report.figures import bands, layout
from knowgen.report.figures.layout import Chart
from knowgen.report.figures.style import COLOURS, clipped, swatch

AXIS_LABEL = "chance that drawing the feature anew changes the class"
_COLOURS = ("#b5b5b5", COLOURS[0])
BAR_STYLES = {"the concept": swatch(_COLOURS[0]), "the model": swatch(_COLOURS[1])}
_MOST_FEATURES = 20
_CAPTION = "Which features the model's answers depend on, against the concept. Means over the runs."


def influences(comparison: GroupedRuns, data: pd.DataFrame) -> list[Chart]:
    """From `Comparison.influence`: a figure for each concept, and a panel for each group."""
    rows_of = bands.by_group(comparison, data)
    charts = []
    for groups in grouping.split(rows_of, [CONCEPT]):
        rows = pd.concat(rows_of[group] for group in groups)
        peaks = rows.groupby("feature", sort=False)[["in_concept", "in_model"]].max()
        names = list(peaks.index[most_influential(*peaks.to_numpy().T)])
        caption = _CAPTION
        if len(names) < len(peaks):
            caption += f" The {len(names)} most influential of {len(peaks):,} features are shown."
        for page in layout.pages(groups, 12 if len(names) <= 12 else 8):
            n_columns = math.ceil(len(page) / math.ceil(len(page) / 4))  # rows about as long
            height = 0.7 + 0.14 * len(names)
            figure, all_axes = layout.grid(len(page), n_columns, row_height=height, sharey=True)
            for axes, group in zip(all_axes, page, strict=True):
                own = rows_of[group].set_index("feature").reindex(names)
                concept, model = own["in_concept"].to_numpy(), own["in_model"].to_numpy()
                draw_bars(axes, names, concept, model, peaks.to_numpy().max())
                axes.set_title(layout.panel_title(comparison.name(group), n_columns))
            bottom = layout.bottom_row(all_axes)
            bottom[len(bottom) // 2].set_xlabel(AXIS_LABEL)
            layout.legend_below(figure, BAR_STYLES)
            charts.append(Chart(figure, caption))
    return charts


def most_influential(concept: Floats, model: Floats) -> NDArray[np.intp]:
    """The positions of the features worth a bar, in their own order."""
    return np.sort(np.argsort(-np.maximum(concept, model), kind="stable")[:_MOST_FEATURES])


def draw_bars(
    axes: Axes, names: Sequence[str], concept: Floats, model: Floats, most: float
) -> None:
    """Draw the bars, on an axis that reaches `most`."""
    for values, shift, colour in zip((concept, model), (-0.2, 0.2), _COLOURS, strict=True):
        axes.barh(np.arange(len(names)) + shift, values, height=0.4, color=colour)
    axes.set_yticks(range(len(names)), [clipped(name, 24) for name in names])
    axes.set(xlim=(0, 1.05 * most or 1), ylim=(len(names) - 0.4, -0.6))
    axes.tick_params(left=False)
    axes.grid(True, axis="x")
    axes.grid(False, axis="y")
