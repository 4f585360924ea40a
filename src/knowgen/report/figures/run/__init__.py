"""The figures of one run: as the PNG files that it stores, or as matplotlib figures."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from knowgen.domains.data import DataDomain
from knowgen.errors import shortened
from knowgen.learners.adapter import wrap
from knowgen.report.figures.run.frame import RunFigure, shared_figure
from knowgen.report.figures.run.held_out import draw_held_out
from knowgen.report.figures.run.influence import draw_influence
from knowgen.report.figures.run.input_map import draw_input_map
from knowgen.report.figures.run.plane import draw_plane
from knowgen.report.figures.run.trajectory import draw_trajectory
from knowgen.report.figures.style import house_style

if TYPE_CHECKING:
    from knowgen.run.result import Result

logger = logging.getLogger(__name__)

# Runs share their empty figures, and Matplotlib's settings are global.
_DRAWING = threading.Lock()


def draw(result: Result, title: str) -> dict[str, bytes]:
    """The run's figures by file name. One that cannot be drawn is left out, with a notice."""
    files = {}
    with _DRAWING, house_style():
        for name, drawer in _DRAWERS.items():
            try:
                if figure := drawer(result, title):
                    files[f"{name}.png"] = figure.png()
            # The user's model and domain answer here, and their errors must not cost the result.
            except Exception as error:
                shared_figure.cache_clear()
                cause = shortened(" ".join(f"{type(error).__name__}: {error}".split()), 200)
                logger.warning(f"This run has no {name}.png, which could not be drawn ({cause}).")
    return files


def draw_figures(result: Result, title: str | None = None) -> dict[str, Figure]:
    """The figures of a run, which a notebook displays and `savefig` stores.

    Parameters
    ----------
    result : Result
        What `knowgen.run.run` returned.
    title : str, optional
        The title of each figure. By default it names the learner and the domain.

    Returns
    -------
    dict of str to matplotlib.figure.Figure
        `boundary`, and `trajectory` and `influence` where the run has those.

    Examples
    --------
    >>> import knowgen.run
    >>> result = knowgen.run.run(knowgen.Multiplexer(6), knowgen.RIS(), knowgen.UCSClassifier())
    >>> list(draw_figures(result))
    ['boundary', 'trajectory']
    """
    if title is None:
        title = f"{type(wrap(result.model).classifier).__name__} on {result.domain.name}"
    with _DRAWING, house_style():
        try:
            figures = {name: drawer(result, title) for name, drawer in _DRAWERS.items()}
        finally:
            shared_figure.cache_clear()  # these are the caller's to keep
    return {name: figure for name, figure in figures.items() if figure}


def _draw_boundary(result: Result, title: str) -> RunFigure:
    if isinstance(result.domain, DataDomain):
        return draw_held_out(result, title)
    return (draw_plane if result.domain.schema.is_real else draw_input_map)(result, title)


_DRAWERS: dict[str, Callable[[Result, str], RunFigure | None]] = {
    "boundary": _draw_boundary,
    "trajectory": draw_trajectory,
    "influence": draw_influence,
}
