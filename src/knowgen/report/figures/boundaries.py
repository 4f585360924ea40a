"""The boundary figures that runs stored, side by side."""

import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from knowgen.errors import KnowgenError
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.figures import layout
from knowgen.report.figures.layout import PAGE_WIDTH, Chart

_CAPTION = "What each setting learned in its run with the lowest seeds."


def boundaries(comparison: GroupedRuns) -> list[Chart]:
    """Each group's run with the lowest seeds, so that no picture is chosen for its looks."""
    pictures = []
    for group in comparison.groups:
        png = comparison.archive.read_artifact(group.runs[0], "boundary.png") or b""
        try:
            pixels = np.asarray(Image.open(io.BytesIO(png), formats=["png"]).convert("RGB"))
        except OSError:
            continue
        pictures.append((comparison.name(group), pixels))
    if not pictures:
        raise KnowgenError("None of these runs has a boundary.png.")
    if n_missing := len(comparison.groups) - len(pictures):
        comparison.notify(
            f"Left out {counted(n_missing, 'group')} whose boundary.png is missing or unreadable."
        )
    # Two wide pictures in a row would be too small to read.
    n_columns = 1 if any(p.shape[1] > 1.2 * p.shape[0] for _, p in pictures) else 2
    return [_side_by_side(page, n_columns) for page in layout.pages(pictures, 2 * n_columns)]


def _side_by_side(pictures: Sequence[tuple[str, np.ndarray]], n_columns: int) -> Chart:
    n_rows = math.ceil(len(pictures) / n_columns)
    width = PAGE_WIDTH / n_columns
    height = 0.3 + width * max(pixels.shape[0] / pixels.shape[1] for _, pixels in pictures)
    figure = Figure(figsize=(PAGE_WIDTH, n_rows * height), layout="constrained")
    for index, (title, pixels) in enumerate(pictures, start=1):
        axes = figure.add_subplot(n_rows, n_columns, index)
        axes.imshow(pixels)
        axes.set_title(layout.panel_title(title, n_columns), weight="bold")
        axes.set_axis_off()
    return Chart(figure, _CAPTION)
