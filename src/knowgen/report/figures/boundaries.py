"""The boundary figures that runs stored, side by side, with one legend and one colour bar."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from knowgen.errors import KnowgenError
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.selection import CONCEPT
from knowgen.report.figures import layout, stored_panels
from knowgen.report.figures.layout import Chart
from knowgen.report.figures.run.backdrop import DPI, scores
from knowgen.report.figures.stored_panels import CONCEPT_PANEL, Anatomy
from knowgen.report.figures.style import MUTED, wrap

_CAPTION = "What each setting learned in its run with the lowest seeds."
_MOST_PANELS = 16


class _Panel(NamedTuple):
    title: str
    scores: str
    image: Image.Image
    anatomy: Anatomy


def boundaries(comparison: GroupedRuns) -> list[Chart]:
    """Each group's run with the lowest seeds, so that no picture is chosen for its looks."""
    alike: dict[str, list[_Panel]] = defaultdict(list)
    whole, n_missing = [], 0
    for group in comparison.groups:
        run, title = group.runs[0], group.label(comparison.keys)
        stored = stored_panels.read(comparison.archive.read_artifact(run, "boundary.png") or b"")
        if stored is None:
            n_missing += 1
            continue
        image, anatomy = stored
        if anatomy is None:
            whole.append(_as_stored(title, image))
            continue
        concept = group.settings.get(CONCEPT) if CONCEPT_PANEL in anatomy.panels else None
        panels = alike[json.dumps([anatomy.frame, anatomy.legend, concept])]
        for name, (left, top, right, bottom) in anatomy.panels.items():
            cut = image.crop((left, top, right, bottom))
            if name != CONCEPT_PANEL:
                heading = ", ".join(filter(None, [title, name]))
                panels.append(_Panel(heading, "" if name else scores(run.metrics), cut, anatomy))
            elif not panels:
                panels.append(_Panel("the concept", "", cut, anatomy))
    if n_missing == len(comparison.groups):
        raise KnowgenError("None of these runs has a boundary.png.")
    if n_missing:
        comparison.notify(
            f"Left out {counted(n_missing, 'group')} whose boundary.png is missing or unreadable."
        )
    pages = (page for panels in alike.values() for page in layout.pages(panels, _MOST_PANELS))
    return [*map(_side_by_side, pages), *whole]


def _side_by_side(panels: Sequence[_Panel]) -> Chart:
    n_columns = 2 if len(panels) == 4 else layout.even_columns(len(panels), 4)
    frame = panels[0].anatomy.frame
    titles = [layout.panel_title(panel.title, n_columns) for panel in panels]
    side = min(2.6, 6.2 / n_columns)
    above = 0.35 + 0.14 * max(title.count("\n") for title in titles)
    figure, all_axes = layout.grid(len(panels), n_columns, row_height=side + above)
    for index, (axes, panel, title) in enumerate(zip(all_axes, panels, titles, strict=True)):
        extent = (*frame["xlim"], *frame["ylim"])
        axes.imshow(panel.image, extent=extent, interpolation="none")
        axes.set(**frame | {"aspect": "auto", "box_aspect": panel.image.height / panel.image.width})
        if "xticks" not in frame:
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.yaxis.set_major_locator(MaxNLocator(4))
        for axis, is_outer in (
            (axes.xaxis, index + n_columns >= len(panels)),
            (axes.yaxis, index % n_columns == 0),
        ):
            axis.set_visible(is_outer)
            axis.set_label_text(wrap(axis.get_label_text(), int(17 * side), 3), size=7.5)
        axes.tick_params(labelsize=7, length=0 if "xticks" in frame else 2)
        if sum(len(name) + 1 for name in frame.get("xticklabels", ())) > 17 * side:
            axes.tick_params("x", labelrotation=90)
        axes.set_title(title, size=8.5, pad=13)
        short = panel.scores.replace("test ", "")
        axes.text(0.5, 1.02, short, transform=axes.transAxes, ha="center", size=7.5, color=MUTED)
        axes.grid(False)
        axes.spines[:].set_visible(True)
    if scaled := [panel.anatomy for panel in panels if panel.anatomy.scale]:
        shrink = max(0.4, n_columns / (len(panels) + n_columns))
        figure.colorbar(**scaled[0].colour_bar(), ax=all_axes, shrink=shrink, aspect=25, pad=0.02)
    layout.legend_below(figure, panels[0].anatomy.legend)

    notes = list(dict.fromkeys(panel.anatomy.note for panel in panels))
    where = " Where there are more features:" if len(notes) > 1 else ""
    return Chart(figure, _CAPTION + where + next((f" {note}." for note in notes if note), ""))


def _as_stored(title: str, image: Image.Image) -> Chart:
    """A figure from release 1 cannot be taken apart, so it is shown whole and as large as fits."""
    scale = min(1 / DPI, layout.PAGE_WIDTH / image.width)
    figure = Figure(figsize=(scale * image.width, scale * image.height))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(image, interpolation="none", aspect="auto")
    axes.set_axis_off()
    return Chart(
        figure, f"What {title or 'this setting'} learned in its run with the lowest seeds."
    )
