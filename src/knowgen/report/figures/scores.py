"""Every group's final scores on one plot."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knowgen.metrics import NOTHING, in_order, limits
from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.figures import bands, layout
from knowgen.report.figures.layout import Chart
from knowgen.report.figures.style import COLOURS, MUTED, without_modules, wrap

_MOST_ROWS = 44


def scores(comparison: GroupedRuns, metrics: Sequence[str]) -> list[Chart]:
    """A row for each group, under a heading for its concept, and a panel for each metric."""
    data, band = bands.with_band(comparison.summary(metrics), comparison.unit)
    rows = bands.by_group_and_metric(comparison, data)
    outer = grouping.concept_keys(comparison.keys)
    outer = outer if len(outer) < len(comparison.keys) else []
    inner = [key for key in comparison.keys if key not in outer]
    heading_keys = grouping.naming_keys(grouping.split(comparison.groups, outer), outer)
    caption = f"Mean over {bands.count(data['n'], 'run')}, with {band}."
    charts = []
    for page in layout.pages(list(bands.by_group(comparison, data)), _MOST_ROWS):
        lines: list[tuple[str, Group | None]] = []
        for block in grouping.split(page, outer):
            keys = grouping.naming_keys([[group] for group in block], inner)
            lines += [(block[0].label(heading_keys), None)] if outer else []
            lines += [(group.label(keys), group) for group in block]
        names = [wrap(name, 44, 4) for name in without_modules([name for name, _ in lines])]
        row_height = 0.17 + 0.12 * max(name.count("\n") for name in names)
        shown = in_order({metric for group, metric in rows if group in page})
        figure = Figure(
            figsize=(layout.PAGE_WIDTH, 0.8 + row_height * len(lines)), layout="constrained"
        )
        all_axes = figure.subplots(
            1, len(shown), sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}
        )[0]
        for axes, metric in zip(all_axes, shown, strict=True):
            for place, (_, group) in enumerate(lines):
                if group is None:
                    continue
                if (row := rows.get((group, metric))) is None:
                    where = axes.get_yaxis_transform()
                    axes.text(0.5, place, NOTHING, transform=where, va="center", color=MUTED)
                    continue
                fill = "white" if group.mark(metric) else COLOURS[0]
                axes.hlines(place, row["low"], row["high"], color=COLOURS[0], linewidth=1.2)
                axes.plot(row["mean"], place, "o", ms=4.5, color=COLOURS[0], mfc=fill)
            if limits(metric) == (0, 100):
                axes.set(xlim=(-5, 105), xticks=[0, 50, 100])
            else:
                axes.xaxis.set_major_locator(MaxNLocator(3))
            axes.set_title(wrap(comparison.label(metric), 70 // len(shown)))
            axes.tick_params(left=False)
            axes.grid()
        first = all_axes[0]
        first.set_yticks(range(len(lines)), names)
        first.set_ylim(len(lines) - 0.4, -0.6)
        for text, (_, group) in zip(first.get_yticklabels(), lines, strict=True):
            text.set_fontweight("normal" if group else "bold")
        notes = [caption]
        if any((group, metric) not in rows for group in page for metric in shown):
            notes.append("A dash stands where a metric does not apply.")
        if any(group.mark(metric) for group in page for metric in shown):
            notes.append("An open mark is a value that was estimated from random draws.")
        charts.append(Chart(figure, " ".join(notes)))
    return charts
