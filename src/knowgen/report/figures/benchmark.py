"""A benchmark's figure: for each family and learner, the rows needed or else the %[R] reached."""

import math
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from knowgen.metrics import ESTIMATE
from knowgen.records.benchmark import REFERENCE
from knowgen.report.analysis.benchmark import SuiteScores
from knowgen.report.analysis.param_values import counted
from knowgen.report.figures.layout import PAGE_WIDTH, Chart
from knowgen.report.figures.style import INK, MUTED, add_legend, clipped, swatch
from knowgen.report.tables.benchmark import PUBLISHED_NOTE

# Inches.
_LABEL_WIDTH, _RIGHT_MARGIN, _WIDEST_CELL = 1.25, 0.55, 0.8
_ROW_HEIGHT, _HEAD_HEIGHT, _FOOT_HEIGHT = 0.36, 1.05, 0.35
#: The ratio to the fewest rows at which a solved cell is lightest.
_LIGHTEST_RATIO = 16


def overview(suite: SuiteScores) -> Chart:
    n_columns, n_rows = len(suite.learners), len(suite.families)
    cell_width = min(_WIDEST_CELL, (PAGE_WIDTH - _LABEL_WIDTH - _RIGHT_MARGIN) / n_columns)
    height = _HEAD_HEIGHT + n_rows * _ROW_HEIGHT + _FOOT_HEIGHT
    figure = Figure(figsize=(PAGE_WIDTH, height))
    left, width = _LABEL_WIDTH / PAGE_WIDTH, n_columns * cell_width / PAGE_WIDTH
    axes = figure.add_axes((left, _FOOT_HEIGHT / height, width, n_rows * _ROW_HEIGHT / height))
    axes.set(xlim=(0, n_columns), ylim=(n_rows, 0))
    axes.set_axis_off()

    cells = {(cell["family"], cell["learner"]): cell for cell in suite.cells.to_dict("records")}
    for y, family in enumerate(suite.families):
        ladder = f"{family.rows[0]:,} to {family.rows[-1]:,} rows"
        axes.text(-0.1, y + 0.45, clipped(family.name, 18), size=8.5, ha="right")
        axes.text(-0.1, y + 0.8, ladder, size=7, ha="right", color=MUTED)
        for x, learner in enumerate(suite.learners):
            fill, ink, text, detail = _look(cells.get((family.name, learner)))
            axes.add_patch(Rectangle((x, y), 1, 1, facecolor=fill, edgecolor="white", lw=1.5))
            centred: dict[str, Any] = {"color": ink, "ha": "center", "va": "center"}
            weight, middle = "bold" if ink == "white" else "normal", 0.4 if detail else 0.52
            axes.text(x + 0.5, y + middle, text, size=7.5, weight=weight, **centred)
            axes.text(x + 0.5, y + 0.76, detail, size=6, **centred)
    for x, learner in enumerate(suite.learners):
        is_added = learner in suite.results.added
        slanted: dict[str, Any] = {"rotation": 40, "rotation_mode": "anchor", "size": 8}
        name = suite.label(learner)
        name = name if len(name) <= 19 else f"{name[:12]}…{name[-4:]}"
        name += " (ours)" * (learner == REFERENCE)
        axes.text(x + 0.3, -0.12, name, weight="bold" if is_added else "normal", **slanted)
        if is_added:
            axes.add_patch(Rectangle((x, 0), 1, n_rows, fill=False, ec=INK, lw=1.3, clip_on=False))
    key = {
        "rows needed, and their ratio to the fewest": swatch(_solved_fill(2)),
        "not solved: mean %[R] on the most rows": swatch(_unsolved_fill(70)),
    }
    add_legend(figure, key, "lower center")
    return Chart(figure, _caption(suite))


def _look(cell: dict[Any, Any] | None) -> tuple[Any, str, str, str]:
    """A cell's colour, that of its text, the text, and a detail under it."""
    if cell is None:
        return "#f3f3f3", MUTED, "does not", "apply"
    mark = "†" * bool(cell["n_unfinished"])
    if cell["bound"] == "over":
        top = cell["score_at_top"]
        # Rounding must not claim the whole concept, or none of it.
        shown = ">99" if top > 99 else "<1" if 0 < top < 1 else f"{top:.0f}"
        estimate = ESTIMATE * (not cell["recovered_exact"])
        return _unsolved_fill(top), INK, f"{estimate}{shown}%{mark}", ""
    rows = f"{'≤' * bool(cell['bound'])}{cell['median_rows']:,.0f}{mark}"
    if math.isnan(ratio := cell["ratio"]):
        return _solved_fill(1), "white", rows, ""
    return _solved_fill(ratio), "white", rows, f"{'>' * bool(cell['ratio_bound'])}{ratio:.1f}×"


def _solved_fill(ratio: float) -> Any:
    """A blue that is darker than any unsolved cell, so that the two stay apart in grey."""
    return matplotlib.colormaps["Blues"](1 - 0.38 * min(math.log(ratio, _LIGHTEST_RATIO), 1.0))


def _unsolved_fill(percent: float) -> Any:
    return matplotlib.colormaps["Oranges"](0.02 + 0.0036 * percent)


def _caption(suite: SuiteScores) -> str:
    cells = suite.cells
    sentences = {
        f"A dark cell gives the rows from which a learner reaches 100% [R] on half of a family's "
        f"{counted(len(suite.results.seeds), 'concept')}, interpolated between the rungs of the "
        "ladder. Each family's section has the intervals, and a typical missed rule.": True,
        "Learners are in the order of the ranking.": suite.common,
        f"{ESTIMATE} marks a %[R] that was estimated from random draws.": (
            (cells["recovered_exact"] == 0) & (cells["bound"] == "over")
        ).any(),
        "† marks a cell in which a run failed or timed out.": cells["n_unfinished"].any(),
        "★ marks an added learner.": suite.results.added,
        PUBLISHED_NOTE: suite.marks_published,
    }
    return " ".join(text for text, applies in sentences.items() if applies)
