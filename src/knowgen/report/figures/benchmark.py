"""A benchmark's figure: for each learner and concept, the rows needed or else the best %[R]."""

import math
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from knowgen.metrics import ESTIMATE, RECOVERED
from knowgen.records.benchmark import FAILED
from knowgen.report.analysis.benchmark import SuiteScores
from knowgen.report.analysis.param_values import counted, listed
from knowgen.report.analysis.rows_needed import BEST
from knowgen.report.figures.layout import PAGE_WIDTH, Chart
from knowgen.report.figures.style import COLOURS, INK, MUTED, add_legend, clipped, swatch

# Inches.
_LABEL_WIDTH, _RIGHT_MARGIN, _WIDEST_CELL = 1.25, 0.55, 0.8
_ROW_HEIGHT, _HEAD_HEIGHT, _FOOT_HEIGHT = 0.36, 0.95, 0.35


class _Look(NamedTuple):
    fill: Any
    ink: str
    text: str
    #: In small type, under the text.
    detail: str = ""


def overview(suite: SuiteScores) -> Chart:
    n_columns, n_rows = len(suite.learners), len(suite.concepts)
    cell_width = min(_WIDEST_CELL, (PAGE_WIDTH - _LABEL_WIDTH - _RIGHT_MARGIN) / n_columns)
    height = _HEAD_HEIGHT + n_rows * _ROW_HEIGHT + _FOOT_HEIGHT
    figure = Figure(figsize=(PAGE_WIDTH, height))
    left, width = _LABEL_WIDTH / PAGE_WIDTH, n_columns * cell_width / PAGE_WIDTH
    axes = figure.add_axes((left, _FOOT_HEIGHT / height, width, n_rows * _ROW_HEIGHT / height))
    axes.set(xlim=(0, n_columns), ylim=(n_rows, 0))
    axes.set_axis_off()

    for index, cell in enumerate(suite.cells.to_dict("records")):
        y, x = divmod(index, n_columns)
        look = _look(cell, suite.sizes)
        axes.add_patch(Rectangle((x, y), 1, 1, facecolor=look.fill, edgecolor="white", lw=1.5))
        centred: dict[str, Any] = {"color": look.ink, "ha": "center", "va": "center"}
        size = 6.5 if cell["gap"] or len(look.text) > 5 else 8
        weight = "bold" if look.ink == "white" else "normal"
        middle = y + (0.4 if look.detail else 0.52)
        axes.text(x + 0.5, middle, look.text, size=size, weight=weight, **centred)
        axes.text(x + 0.5, y + 0.76, look.detail, size=6, **centred)
    for y, concept in enumerate(suite.definition.concepts):
        axes.text(-0.1, y + 0.45, clipped(concept.name, 18), size=8.5, ha="right")
        axes.text(-0.1, y + 0.8, clipped(concept.difficulty, 22), size=7, ha="right", color=MUTED)
    for x, learner in enumerate(suite.learners):
        is_added = learner in suite.results.added
        slanted: dict[str, Any] = {"rotation": 40, "rotation_mode": "anchor", "size": 8}
        name = suite.label(learner)
        name = name if len(name) <= 19 else f"{name[:12]}…{name[-4:]}"
        axes.text(x + 0.3, -0.12, name, weight="bold" if is_added else "normal", **slanted)
        if is_added:
            axes.add_patch(Rectangle((x, 0), 1, n_rows, fill=False, ec=INK, lw=1.3, clip_on=False))
    key = {
        "rows needed to reach 100% [R] (darker is fewer)": swatch(_solved_fill(0.5)),
        "not reached: the best %[R] (darker is higher)": swatch(_unsolved_fill(70)),
    }
    add_legend(figure, key, "lower center")
    return Chart(figure, _caption(suite))


def _look(cell: dict[Any, Any], sizes: list[int]) -> _Look:
    if cell["gap"] == FAILED:
        tried = cell["n_failed"] + cell["n_finished"]
        return _Look("#f3f3f3", COLOURS[5], FAILED, f"{cell['n_failed']} of {tried}")
    if cell["gap"]:
        return _Look("#f3f3f3", MUTED, "\n".join(cell["gap"].rsplit(" ", 1)))
    mark = "" if cell[RECOVERED.exact_if] else ESTIMATE
    is_split = 0 < cell["n_solved"] < cell["n_data_seeds"]
    seeds = f"{cell['n_solved']:.0f}/{cell['n_data_seeds']:.0f}" if is_split else ""
    if math.isnan(rows := cell["median_rows"]):
        best = cell[BEST]
        # Rounding must not claim the whole concept, or none of it.
        shown = ">99" if best > 99 else "<1" if 0 < best < 1 else f"{best:.0f}"
        return _Look(_unsolved_fill(best), INK, f"{mark}{shown}%", seeds)
    step = math.log(rows / sizes[0]) / (math.log(sizes[-1] / sizes[0]) or 1)
    return _Look(_solved_fill(step), "white", f"{mark}{rows:,.0f}", seeds)


def _solved_fill(step: float) -> Any:
    """A blue that is darker than any unsolved cell, so that the two stay apart in grey."""
    return matplotlib.colormaps["Blues"](1 - 0.38 * step)


def _unsolved_fill(percent: float) -> Any:
    return matplotlib.colormaps["Oranges"](0.02 + 0.0036 * percent)


def _caption(suite: SuiteScores) -> str:
    caption = (
        f"Training sets have {listed([f'{size:,}' for size in suite.sizes])} rows. A dark cell "
        f"gives the smallest by which half of the {counted(suite.n_seeds, 'data seed')} had "
        "reached 100% [R]. A light cell, where fewer ever did, gives the best mean %[R] at any "
        "size. Where the seeds disagree, a fraction says how many reached 100%."
    )
    if suite.common:
        caption += " Learners are in the order of the ranking."
    if (suite.cells[RECOVERED.exact_if] == 0).any():
        caption += f" {ESTIMATE} marks a %[R] that was estimated from random draws."
    return caption + " ★ marks an added learner." * bool(suite.results.added)
