"""The concept's rules against the runs: which were recovered, and which was learned when."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator

from knowgen.errors import shortened
from knowgen.metrics import ESTIMATE, RECOVERED
from knowgen.records.corrections import VERSION
from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.rule_outcomes import STATUSES
from knowgen.report.analysis.selection import CONCEPT
from knowgen.report.figures import bands, layout
from knowgen.report.figures.layout import Chart
from knowgen.report.figures.style import MUTED, Styles, clipped, swatch, without_modules
from knowgen.report.tables.rules import payoff_note, with_payoffs

_MAX_NAMED_RULES = 56
_MAX_NAME_LENGTH = 76
_SPARE_SPACES = re.compile(r" (?=[!<>=])|(?<=[<>=,]) ")
_STATUS_COLOURS = ("#cfe3f1", "#e69f00", "#9c2a00")
_NEVER = "#bdbdbd"
_TIMES = colormaps["viridis_r"].with_extremes(over=_NEVER, bad="white")
_BARS = "The bars give the share of the training rows that each rule matched"


@dataclass(frozen=True)
class _RuleMap:
    """Some groups of one concept: their rows of data, and the rules from top to bottom."""

    groups: Sequence[Group]
    titles: list[str]
    runs: list[pd.DataFrame]
    rules: list[str]
    #: What all the groups share, which their titles leave out.
    context: str

    def matrix(self, runs: pd.DataFrame, column: str) -> np.ndarray:
        """A row per rule and a column per run; NaN where a run has no such rule."""
        table = runs.pivot(index="rule", columns="run_id", values=column)
        return table.reindex(index=self.rules, columns=runs["run_id"].unique()).to_numpy(float)

    def shares(self, runs: pd.DataFrame) -> pd.Series:
        return 100 * runs.groupby("rule")["train_share"].mean().reindex(self.rules)

    def legend_of_gaps(self) -> Styles:
        has_gaps = any(runs["run_id"].value_counts().min() < len(self.rules) for runs in self.runs)
        return {"does not apply": swatch("white")} if has_gaps else {}


def recovery_maps(comparison: GroupedRuns, statuses: pd.DataFrame) -> list[Chart]:
    """From `Comparison.rule_statuses`: a figure for each concept, with every learner in it."""
    codes = statuses["status"].map({status: code for code, status in enumerate(STATUSES)})
    charts = []
    for page in _maps(comparison, statuses.assign(code=codes), most_groups=12):
        figure, cells = _figure(page, [1] * (len(page.groups) + 1))
        colours = ListedColormap(_STATUS_COLOURS)
        titles = [
            f"{title} {group.mark(RECOVERED.name)}".strip()
            for title, group in zip(page.titles, page.groups, strict=True)
        ]
        for axes, runs in zip(cells, page.runs, strict=False):
            _heat_map(axes, page.matrix(runs, "code"), cmap=colours, vmin=0, vmax=2)
        _add_titles(figure, cells[:-1], titles, page)
        _bars(cells[-1], page.shares(pd.concat(page.runs)))
        styles = dict(zip(STATUSES, map(swatch, _STATUS_COLOURS), strict=True))
        layout.legend_below(figure, styles | page.legend_of_gaps())
        caption = (
            f"Which of the concept's rules each model's answers follow{page.context}. "
            f"Each column is a run. {_BARS}, over all these runs."
        )
        if any(group.mark(RECOVERED.name) for group in page.groups):
            caption += f" {ESTIMATE} marks outcomes that were estimated from random draws."
        charts.append(Chart(figure, caption))
    return charts


def discovery_maps(comparison: GroupedRuns, histories: pd.DataFrame) -> list[Chart]:
    """From `Comparison.rule_histories`: a figure for each concept, and a panel for each group."""
    names = with_payoffs(histories)
    found = histories["first_found"].clip(lower=1)
    last = max(histories["n_trials"].max(), 2)
    scale = LogNorm(min(found.min(), last / 2) if found.notna().any() else 1, last)
    # Past the end of the scale is never. Only a rule that does not apply is then NaN.
    histories = histories.assign(rule=names, first_found=found.fillna(10 * last))
    charts = []
    for page in _maps(comparison, histories, most_groups=4):
        figure, cells = _figure(page, [3, 1] * len(page.groups))
        widest = max(page.shares(runs).max() for runs in page.runs)
        for runs, heat, bars in zip(page.runs, cells[::2], cells[1::2], strict=True):
            _discovery(heat, page, runs, scale)
            _bars(bars, page.shares(runs), widest)
        _add_titles(figure, cells[::2], page.titles, page)
        bar = figure.colorbar(
            ScalarMappable(scale, _TIMES),
            ax=cells,
            location="bottom",
            shrink=0.6,
            aspect=35,
            pad=0.02,
            format=EngFormatter(sep=""),
            ticks=LogLocator(subs=(1, 2, 5) if scale.vmin and last < 100 * scale.vmin else (1,)),
            label="trial at which the rule was first held",
        )
        bar.ax.xaxis.set_minor_locator(NullLocator())
        marks = {"lost and found again": ".", "not held at the end": "x"}
        styles = {"never held": swatch(_NEVER)} | page.legend_of_gaps()
        styles |= {name: {"ls": "", "marker": mark, "c": "black"} for name, mark in marks.items()}
        layout.legend_below(figure, styles)
        caption = (
            f"When each optimal rule was first held{page.context}. Only rule learners that train "
            f"in steps have such a history. Each column is a run. {_BARS}.{payoff_note(histories)}"
        )
        charts.append(Chart(figure, caption))
    return charts


def _maps(comparison: GroupedRuns, data: pd.DataFrame, most_groups: int) -> Iterator[_RuleMap]:
    rows_of = bands.by_group(comparison, data.drop_duplicates(["run_id", "rule"]))
    of_one_concept = [group for group in rows_of if not group.has_several_concepts]
    for groups in grouping.split(of_one_concept, [CONCEPT, VERSION]):
        shares = pd.concat(rows_of[g] for g in groups).groupby("rule", sort=False)["train_share"]
        rules = list(shares.mean().round(2).sort_values(ascending=False, kind="stable").index)
        for page in layout.pages(groups, most_groups):
            keys = comparison.naming_keys
            shared = [key for key in keys if len(grouping.split(page, [key])) == 1]
            own = [key for key in keys if key not in shared]
            runs = [rows_of[group] for group in page]
            context = f" ({label})" if (label := page[0].label(shared)) else ""
            titles = without_modules([group.label(own) for group in page])
            yield _RuleMap(page, titles, runs, rules, context)


def _figure(page: _RuleMap, width_ratios: list[int]) -> tuple[Figure, list[Axes]]:
    height = 1.1 + 0.135 * min(len(page.rules), _MAX_NAMED_RULES)
    figure = Figure(figsize=(layout.PAGE_WIDTH, height), layout="constrained")
    cells = list(figure.subplots(1, len(width_ratios), sharey=True, width_ratios=width_ratios))
    if len(page.rules) <= _MAX_NAMED_RULES:
        names = _short_names(page.rules)
        # Ternary conditions line up bit by bit only in a font of fixed width.
        family = (
            "DejaVu Sans" if any(name.startswith("if ") for name in names) else "DejaVu Sans Mono"
        )
        cells[0].set_yticks(range(len(names)), names, family=family, size=7)
    else:
        cells[0].set(yticks=[], ylabel=f"{len(page.rules):,} rules, the most often matched first")
    return figure, cells


def _short_names(rules: list[str]) -> list[str]:
    """Long rules lose their spaces first, and then their middle, so that the class stays."""
    if max(map(len, rules)) > _MAX_NAME_LENGTH:
        rules = [_SPARE_SPACES.sub("", rule).replace(" and ", " & ") for rule in rules]
    return [shortened(rule, _MAX_NAME_LENGTH) for rule in rules]


def _add_titles(figure: Figure, cells: Sequence[Axes], titles: list[str], page: _RuleMap) -> None:
    """Level where they fit over their panels, and else upright."""
    are_named = len(page.rules) <= _MAX_NAMED_RULES
    names = min(max(map(len, page.rules)), _MAX_NAME_LENGTH) * are_named
    n_letters = (100 - 0.8 * names) / (len(cells) + 1)
    longest = max(len(part) for title in titles for part in title.split(", "))
    for axes, title in zip(cells, titles, strict=True):
        lines = "\n".join(clipped(part, 30) for part in title.split(", "))
        axes.set_title(lines, size=8, rotation=90 * (longest > n_letters))
    figure.set_figheight(figure.get_figheight() + (0.06 * longest if longest > n_letters else 0.2))


def _heat_map(axes: Axes, values: np.ndarray, **colouring: Any) -> None:
    axes.imshow(values, aspect="auto", interpolation="none", **colouring)
    if len(values) <= _MAX_NAMED_RULES:
        axes.hlines(np.arange(len(values)) + 0.5, -0.5, values.shape[1] - 0.5, "white", lw=0.5)
    axes.set(xticks=[], xlim=(-0.5, values.shape[1] - 0.5), ylim=(len(values) - 0.5, -0.5))
    axes.tick_params(left=False)
    axes.spines[:].set_visible(False)


def _bars(axes: Axes, shares: pd.Series, widest: float = 0) -> None:
    axes.barh(np.arange(len(shares)), shares.fillna(0), height=0.7, color=MUTED)
    end = 1.05 * (widest or shares.max()) or 1
    # A second label would run into the first.
    tick = max((tick for tick in (1, 2, 5, 10, 20, 50, 100) if tick < end), default=end / 2)
    axes.set(xlim=(0, end), xticks=[tick], xticklabels=[f"{tick:.3g}%"])
    axes.tick_params(left=False, labelsize=7)


def _discovery(axes: Axes, page: _RuleMap, runs: pd.DataFrame, scale: LogNorm) -> None:
    first_found = page.matrix(runs, "first_found")
    _heat_map(axes, first_found, cmap=_TIMES, norm=scale)
    depth = np.ma.filled(scale(first_found.ravel()), np.inf).reshape(first_found.shape)
    gone = (depth <= 1) & (page.matrix(runs, "held_at_end") == 0)
    regained = (page.matrix(runs, "lost_again") == 1) & ~gone
    size = 3.0 * min(1, 16 / runs["run_id"].nunique(), _MAX_NAMED_RULES / len(depth)) ** 0.5
    for marked, marker in ((regained, "."), (gone, "x")):
        for shade, colour in ((depth > 0.55, "white"), (depth <= 0.55, "black")):
            rows, columns = np.nonzero(marked & shade)
            axes.plot(columns, rows, ls="", marker=marker, ms=size, mew=0.2 * size, c=colour)
