"""One metric against others, a point for each run."""

from collections.abc import Sequence

from matplotlib.ticker import EngFormatter, MaxNLocator

from knowgen import metrics as metric_names
from knowgen.report.analysis import statistics, summaries
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.figures import layout
from knowgen.report.figures.layout import Chart


def scatter(
    comparison: GroupedRuns, metrics: Sequence[str], versus: str, colour: str | None
) -> list[Chart]:
    keys = [colour] if colour else comparison.naming_keys
    names = [group.label(keys) for group in comparison.groups]
    styles = layout.line_styles(names, linestyle="")
    n_columns = min(len(metrics), 4 if len(metrics) in (4, 7, 8) else 3)
    figure, all_axes = layout.grid(len(metrics), n_columns, sharey=True)
    for axes, metric in zip(all_axes, metrics, strict=True):
        points = summaries.scatter_points(comparison.groups, metric, versus)
        owners = points["group"].map(names.__getitem__)
        solved = points["x_solved"] & points["y_solved"]
        for name, style in styles.items():
            for kept, fill in ((solved, style["color"]), (~solved, "none")):
                own = points[(owners == name) & kept]
                axes.plot(own["x"], own["y"], mew=0.6, mfc=fill, alpha=0.7, **style)
        rho = statistics.rank_correlation(points["x"], points["y"])
        axes.set_title(f"ρ = {rho:z.2f}")
        axes.set_xlabel(comparison.label(metric))
        axes.xaxis.set_major_locator(MaxNLocator(3))
        if points["y"].max() >= 1000:
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    for axes in all_axes[::n_columns]:
        axes.set_ylabel(comparison.label(versus))
    layout.legend_below(figure, styles)
    caption = "A point for each run, and Spearman's rank correlation."
    if any(metric_names.is_time(metric) for metric in (versus, *metrics)):
        caption += " Open marks are runs that never reached 100%."
    return [Chart(figure, caption)]
