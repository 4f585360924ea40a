"""The features that each group's models use, against those that the concept uses."""

import pandas as pd

from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.selection import CONCEPT
from knowgen.report.figures import influence_bars, layout
from knowgen.report.figures.layout import Chart

_CAPTION = "Which features the model's answers depend on, against the concept. Means over the runs."


def influences(comparison: GroupedRuns, data: pd.DataFrame) -> list[Chart]:
    """From `Comparison.influence`: a figure for each concept, and a panel for each group."""
    position = {comparison.groups[i]: i for i in data.index.unique()}
    charts = []
    for groups in grouping.split(position, [CONCEPT]):
        rows = data.loc[[position[group] for group in groups]]
        peaks = rows.groupby("feature", sort=False)[["in_concept", "in_model"]].max()
        names = list(peaks.index[influence_bars.most_influential(*peaks.to_numpy().T)])
        caption = _CAPTION
        if len(names) < len(peaks):
            caption += f" The {len(names)} most influential of {len(peaks):,} features are shown."
        for page in layout.pages(groups, 12 if len(names) <= 12 else 8):
            n_columns = layout.even_columns(len(page), 4)
            height = 0.7 + 0.14 * len(names)
            figure, all_axes = layout.grid(len(page), n_columns, row_height=height, sharey=True)
            for axes, group in zip(all_axes, page, strict=True):
                own = data.loc[[position[group]]].set_index("feature").reindex(names)
                concept, model = own["in_concept"].to_numpy(), own["in_model"].to_numpy()
                influence_bars.draw(axes, names, concept, model, peaks.to_numpy().max())
                axes.set_title(layout.panel_title(comparison.name(group), n_columns))
            layout.label_x(all_axes, influence_bars.AXIS_LABEL, once=True)
            layout.legend_below(figure, influence_bars.LOOKS)
            charts.append(Chart(figure, caption))
    return charts
