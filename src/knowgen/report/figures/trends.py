"""Lines with bands: against trials, against a setting, and against a tuning grid."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from knowgen import metrics as metric_names
from knowgen.errors import first_few
from knowgen.report.analysis.drift import change_points
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import as_number, counted, listed, short_key, sort_key
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.figures import bands, layout
from knowgen.report.figures.layout import Chart, NamedLines, Panel
from knowgen.report.figures.style import DASHED, Style, Styles, axis_start, trial_axis, wrap

_Rows = dict[tuple[Group, str], pd.DataFrame]
_MAX_COLUMNS = 5


def curves(
    comparison: GroupedRuns,
    data: pd.DataFrame,
    panel_keys: Sequence[str] | None,
    named_lines: NamedLines,
) -> list[Chart]:
    """From `Comparison.curves`."""
    has_drift = "n_phases" in comparison.available_metrics
    # A log scale would squeeze the later phases of a drift.
    start, last = 0 if has_drift else axis_start(data["step"].to_numpy()), data["step"].max()
    data, band = bands.with_band(data[data["step"] >= start / 2], comparison.unit)
    rows = bands.by_group_and_metric(comparison, data)
    panels = layout.arrange(comparison, bands.by_group(comparison, data), panel_keys, named_lines)
    caption = f"Mean over {bands.count(data['n'], 'run')} a line, with {band}."
    if (data["n_running"] < data["n"]).any():
        caption += " A run that has ended keeps its last value."
    if has_drift:
        caption += " The concept changes at each dashed line."
    caption += _estimates(comparison, rows)
    if n_without := sum("n_trials" not in group.metric_names for group in comparison.groups):
        caption += (
            f" Learners that are fitted in one go have no curve ({counted(n_without, 'group')})."
        )

    def draw(axes: Axes, metric: str, panel: Panel, styles: Styles) -> None:
        for name, group in panel.each_group():
            if (curve := rows.get((group, metric))) is not None:
                _line_with_band(axes, curve["step"], curve, styles[name])
        runs = (run for _, group in panel.each_group() for run in group.runs)
        for step in {step for run in runs for step in change_points(run.metrics)}:
            axes.axvline(step, **DASHED)
        trial_axis(axes, start, last)

    figures = _figures(comparison, panels, rows, draw, _steps_label(comparison), marker="")
    return [Chart(figure, f"{names} during training. {caption}") for figure, names in figures]


def solved(
    comparison: GroupedRuns, data: pd.DataFrame, panel_keys: Sequence[str] | None
) -> list[Chart]:
    """From `Comparison.share_solved`."""
    rows = bands.by_group_and_metric(comparison, data)
    panels = layout.arrange(comparison, bands.by_group(comparison, data), panel_keys, {})
    first, last = max(data["trials"].min(), 1), data["trials"].max()
    start = 10 ** np.floor(np.log10(max(0.9 * first, 1))) if last > 20 * first else 0

    def draw(axes: Axes, metric: str, panel: Panel, styles: Styles) -> None:
        for name, group in panel.each_group():
            if (curve := rows.get((group, metric))) is not None:
                # A line whose runs are all solved stays at the top; any other ends with them.
                done = curve["share_solved"].iloc[-1] == 1
                trials = [start, *curve["trials"], last if done else curve["trials"].max()]
                share = 100 * np.pad(curve["share_solved"], (0, 1), "edge")
                axes.step(trials, [0, *share], where="post", linewidth=1.3, **styles[name])
        axes.set_ylim(-3, 103)
        trial_axis(axes, start, last)

    caption = "The share of all runs that had reached 100% at some checkpoint (Kaplan–Meier)."
    y_label = f"runs that reached\n{metric_names.goal(data['metric'].iloc[0])} (%)"
    figures = _figures(comparison, panels, rows, draw, _steps_label(comparison), y_label, marker="")
    return [Chart(figure, caption) for figure, _ in figures]


def against(
    comparison: GroupedRuns,
    data: pd.DataFrame,
    setting: str,
    panel_keys: Sequence[str] | None,
    named_lines: NamedLines,
) -> list[Chart]:
    """From `Comparison.summary`."""
    data, band = bands.with_band(data, comparison.unit)
    rows = bands.by_group_and_metric(comparison, data)
    groups = [group for group in bands.by_group(comparison, data) if setting in group.settings]
    panels = layout.arrange(comparison, groups, panel_keys, named_lines, along=setting)
    values = sorted({group.settings[setting] for group in groups}, key=sort_key)
    caption = f"against {setting}. Mean over {bands.count(data['n'], 'run')}, with {band}."
    if data["success_rate"].notna().any():
        caption += " A time is the expected trials, marked with its success rate where below 100%."
    caption += _estimates(comparison, rows)

    def draw(axes: Axes, metric: str, panel: Panel, styles: Styles) -> None:
        places = _setting_axis(axes, values, log=setting == SIZE)
        for name, members in panel.lines.items():
            xs = {g: places[g.settings[setting]] for g in members if (g, metric) in rows}
            if xs:
                line = pd.concat([rows[group, metric] for group in sorted(xs, key=xs.__getitem__)])
                _points_with_bars(axes, sorted(xs.values()), line, styles[name])

    x_label = "training rows" if setting == SIZE else short_key(setting)
    figures = _figures(comparison, panels, rows, draw, x_label)
    return [Chart(figure, f"{names} {caption}") for figure, names in figures]


def recovered_against_rows(
    comparison: GroupedRuns, panel_keys: Sequence[str] | None
) -> list[Chart]:
    """From `Comparison.share_recovered`."""
    data, metric = comparison.share_recovered(), metric_names.RECOVERED.name
    percents = 100 * data[["share", "ci_low", "ci_high"]].set_axis(["mean", "low", "high"], axis=1)
    rows = bands.by_group_and_metric(comparison, percents.assign(metric=metric))
    groups = bands.by_group(comparison, data)
    panels = layout.arrange(comparison, groups, panel_keys, {}, along=SIZE)
    sizes = sorted({group.settings[SIZE] for group in groups}, key=sort_key)

    def draw(axes: Axes, _metric: str, panel: Panel, styles: Styles) -> None:
        places = _setting_axis(axes, sizes, log=True)
        axes.axhline(50, **DASHED)
        for name, members in panel.lines.items():
            xs = [places[group.settings[SIZE]] for group in members]
            line = pd.concat([rows[group, metric] for group in members])
            _line_with_band(axes, xs, line, styles[name])

    caption = (
        f"The share of {bands.count(data['n_data_seeds'], comparison.unit)} for which every rule "
        "was recovered, with Wilson's 95% interval. The rows needed are where a line crosses the "
        f"dashed half.{_estimates(comparison, rows)}"
    )
    y_label = f"{comparison.unit}s at\n100% [R] (%)"
    figures = _figures(comparison, panels, rows, draw, "training rows", y_label)
    return [Chart(figure, caption) for figure, _ in figures]


def validation(comparison: GroupedRuns, data: pd.DataFrame) -> list[Chart]:
    """From `Comparison.validation_curves`: a panel for each grid."""
    data = data.assign(low=data["mean"] - data["std"], high=data["mean"] + data["std"])
    keys = [key for key in comparison.keys if key != "learner"]
    names = {position: comparison.groups[position].label(keys) for position in data.index}
    styles = layout.line_styles(names.values())
    learners = [comparison.groups[position].settings.get("learner", "") for position in data.index]
    grids = list(data.assign(owner=learners).groupby(["owner", "parameter"], sort=False))
    charts = []
    for page in layout.pages(grids, 3):
        figure, all_axes = layout.grid(len(page), len(page), sharey=True)
        for axes, ((learner, parameter), candidates) in zip(all_axes, page, strict=True):
            places = _setting_axis(axes, list(dict.fromkeys(candidates["value"])), evenly=True)
            for position in candidates.index.unique():
                line = candidates.loc[[position]]
                xs = [places[value] for value in line["value"]]
                _points_with_bars(axes, xs, line, styles[names[position]])
            for ceiling in candidates["bayes_accuracy"].dropna().round(6).unique():
                axes.axhline(ceiling, **DASHED)
            axes.set(title=learner, xlabel=parameter)
        all_axes[0].set_ylabel("validation accuracy")
        layout.legend_below(figure, styles | {"Bayes accuracy": DASHED})
        caption = (
            "Cross-validated accuracy of each candidate, on the training set alone. "
            f"Mean ± standard deviation over {bands.count(data['n'], 'run')}."
        )
        charts.append(Chart(figure, caption))
    return charts


def _steps_label(comparison: GroupedRuns) -> str:
    runs = (run for run in comparison.runs if "n_trials" in run.metrics)
    in_rounds = all("n_rounds" in run.metrics for run in runs)
    return "labelled rows" if in_rounds else "training examples presented"


def _line_with_band(axes: Axes, xs: ArrayLike, line: pd.DataFrame, style: Style) -> None:
    axes.plot(xs, line["mean"], linewidth=1.3, **style)
    axes.fill_between(xs, line["low"], line["high"], color=style["color"], alpha=0.15, lw=0)


def _points_with_bars(axes: Axes, xs: list[float], line: pd.DataFrame, style: Style) -> None:
    axes.plot(xs, line["mean"], linewidth=1.2, **style)
    axes.vlines(xs, line["low"], line["high"], color=style["color"], linewidth=1, alpha=0.7)
    for x, y, rate in zip(xs, line["mean"], line.get("success_rate", ()), strict=False):
        if 0 < rate < 1:
            offset: dict[str, Any] = {"xytext": (3, 3), "textcoords": "offset points"}
            axes.annotate(f"{rate:.0%}", (x, y), size=7, color=style["color"], **offset)


def _setting_axis(
    axes: Axes, values: list[str], *, evenly: bool = False, log: bool = False
) -> dict[str, float]:
    """Each value's place: to scale, on a log scale if they span one, or evenly if not numbers."""
    numbers = [number for value in values if (number := as_number(value)) is not None]
    if evenly or len(numbers) < len(values) or not np.isfinite(numbers).all():
        places = np.arange(len(values), dtype=float)
    elif log or 0 < 30 * min(numbers) < max(numbers):
        places = np.log(numbers)
    else:
        places = np.array(numbers)
    labels = [value.removesuffix(".0") for value in values]
    axes.set_xticks(places, labels)
    room = axes.get_position().width * layout.PAGE_WIDTH * 12
    closest = np.diff(places).min(initial=np.inf) / (np.ptp(places) or 1)
    if max(map(len, labels)) > closest * room:
        axes.tick_params(axis="x", labelrotation=45, labelrotation_mode="xtick")
    return dict(zip(values, places.tolist(), strict=True))


def _figures(
    comparison: GroupedRuns,
    panels: Sequence[Panel],
    rows: _Rows,
    draw: Callable[[Axes, str, Panel, Styles], None],
    x_label: str,
    y_label: str = "",
    **style: str,
) -> Iterator[tuple[Figure, str]]:
    """Each figure, with its metrics in words. Its panels have the same ones, so none is empty."""
    alike = defaultdict(list)
    for panel in panels:
        groups = {group for _, group in panel.each_group()}
        if metrics := metric_names.in_order({metric for group, metric in rows if group in groups}):
            alike[tuple(metrics)].append(panel)
    styles = layout.line_styles((name for panel in panels for name in panel.lines), **style)
    for names, members in alike.items():
        for page in layout.pages(members, _MAX_COLUMNS):
            figure, all_axes = _metric_grid(len(names), page, x_label)
            for axes, (metric, panel) in zip(all_axes, product(names, page), strict=True):
                draw(axes, metric, panel, styles)
                if panel is page[0]:
                    axes.set_ylabel(y_label or wrap(comparison.label(metric), 24))
                if metric_names.limits(metric) == (0, 100):
                    axes.set_ylim(-3, 103)
            drawn = {name: styles[name] for name in styles if any(p.lines.get(name) for p in page)}
            layout.legend_below(figure, drawn)
            words = listed([comparison.label(name) for name in names])
            yield figure, words[0].upper() + words[1:]


def _metric_grid(
    n_metrics: int, panels: Sequence[Panel], x_label: str
) -> tuple[Figure, list[Axes]]:
    """A row per metric and a column per panel; for a single panel, the metrics side by side."""
    if len(panels) == 1:
        figure, all_axes = layout.grid(n_metrics, 2 if n_metrics == 4 else min(n_metrics, 3))
        if panels[0].title:
            figure.suptitle(wrap(panels[0].title, 70), size=9)
    else:
        n_columns = len(panels)
        figure, all_axes = layout.grid(n_metrics * n_columns, n_columns, sharex="col", sharey="row")
        titles = [layout.panel_title(panel.title, n_columns) for panel in panels]
        for axes, title in zip(all_axes, titles, strict=False):
            axes.set_title(title)
        figure.set_figheight(figure.get_figheight() + 0.15 * max(t.count("\n") for t in titles))
    bottom = layout.bottom_row(all_axes)
    # Under narrow panels the labels would run into one another.
    for axes in bottom if len(bottom) <= 3 else [bottom[len(bottom) // 2]]:
        axes.set_xlabel(x_label)
    return figure, all_axes


def _estimates(comparison: GroupedRuns, rows: _Rows) -> str:
    """A sentence for each metric that some groups estimated."""
    keys = [key for key in comparison.keys if key in ("domain", "learner")]
    names = dict.fromkeys(group.label(keys) for group, metric in rows if group.mark(metric))
    whose = f" for {first_few(f'“{name}”' for name in names)}" if keys else ""
    titles = dict.fromkeys(comparison.label(metric) for group, metric in rows if group.mark(metric))
    return "".join(f" {title} is an estimate from random draws{whose}." for title in titles)
