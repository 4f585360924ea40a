"""Axes, ticks and legends cost far more to draw than data, so runs that look alike share them."""

import io
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

from knowgen.metrics import ESTIMATE, label, show
from knowgen.report.figures import stored_panels
from knowgen.report.figures.run.png import encode
from knowgen.report.figures.stored_panels import Anatomy
from knowgen.report.figures.style import INK, MUTED, Looks, add_legend, wrap

DPI = 110
_TITLE_LETTERS_PER_INCH = 12.5


class _NotebookFigure(Figure):
    """Jupyter shows a plain figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()


class Backdrop:
    """A figure that is rendered once. Each run then paints only its own artists over it."""

    def __init__(self, width: float, height: float) -> None:
        self.figure = _NotebookFigure(figsize=(width, height), dpi=DPI)
        self.width, self.height = width, height
        self.axes: list[Axes] = []
        #: What a report needs to set this figure's panels beside those of other runs.
        self.anatomy = Anatomy()
        self._canvas = FigureCanvasAgg(self.figure)
        self._pixels: np.ndarray | None = None

    def add_axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """New axes, placed in inches."""
        box = left / self.width, bottom / self.height, width / self.width, height / self.height
        self.axes.append(self.figure.add_axes(box, autoscale_on=False))
        return self.axes[-1]

    def add_key(self, looks: Looks, note: str = "") -> None:
        """A legend along the bottom, under a note on what the figure shows."""
        add_legend(self.figure, looks, "lower center")
        self.figure.text(0.5, 0.47 / self.height, note, ha="center", color=MUTED, size=8.5)
        self.anatomy.legend, self.anatomy.note = looks, note

    def freeze(self) -> None:
        """Render all that has been added so far as the backdrop, unless that has been done."""
        if self._pixels is None:
            self._canvas.draw()  # type: ignore[no-untyped-call]
            self._pixels = self._buffer().copy()

    def painted(self, artists: Sequence[Artist]) -> Image.Image:
        """The artists, in order, over the backdrop. They then leave the figure."""
        self._buffer()[:] = self._pixels
        for artist in artists:
            self.figure.draw_artist(artist)
            artist.remove()
        return Image.fromarray(self._buffer()).convert("RGB")

    def _buffer(self) -> np.ndarray:
        return np.asarray(self._canvas.buffer_rgba())  # type: ignore[no-untyped-call]


#: Called with a function that makes a backdrop, and that function's arguments.
Backdrops = Callable[..., Backdrop]


def fresh(make: Backdrops, *arguments: Any) -> Backdrop:
    backdrop = make(*arguments)
    backdrop.freeze()
    return backdrop


shared = lru_cache(maxsize=32)(fresh)


class _Heading(NamedTuple):
    text: str
    inches_down: float
    points: float
    colour: str


@cache
def _font(points: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(findfont(FontProperties())), points * DPI / 72)


@dataclass(frozen=True)
class Picture:
    """One run's artists, from the back to the front, in the axes of a backdrop."""

    backdrop: Backdrop
    artists: Sequence[Artist] = ()
    subtitle: str = ""

    def png(self, title: str) -> bytes:
        self.backdrop.freeze()
        image = self.backdrop.painted(self.artists)
        # matplotlib would take longer over these lines than over all the rest.
        pen = ImageDraw.Draw(image)
        for text, inches_down, points, colour in self._headings(title):
            pen.text((image.width // 2, inches_down * DPI), text, colour, _font(points), "ms")
        anatomy = self.backdrop.anatomy
        texts = {stored_panels.PNG_KEY: json.dumps(vars(anatomy))} if anatomy.panels else {}
        return encode(image, texts)

    def figure(self, title: str) -> Figure:
        for text, inches_down, points, colour in self._headings(title):
            height = 1 - inches_down / self.backdrop.height
            self.backdrop.figure.text(0.5, height, text, ha="center", size=points, color=colour)
        for depth, artist in enumerate(self.artists):
            artist.set_zorder(2 + depth / (2 * len(self.artists)))
        return self.backdrop.figure

    def _headings(self, title: str) -> list[_Heading]:
        """A line each, placed by its baseline."""
        lines = wrap(title, int(self.backdrop.width * _TITLE_LETTERS_PER_INCH)).split("\n")
        headings = [_Heading(line, 0.19 + 0.16 * row, 10, INK) for row, line in enumerate(lines)]
        for row, line in enumerate(self.subtitle.splitlines(), len(lines)):
            headings.append(_Heading(line, 0.24 + 0.16 * row, 9, MUTED))
        return headings


def round_up(value: float) -> float:
    """A round end for an axis, so that similar runs share a backdrop."""
    if value <= 0:
        return 1.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(m * power for m in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if m * power >= value)


def scores(metrics: Mapping[str, float]) -> str:
    """Such as `%[R] 87.5, test accuracy 0.984`."""
    marks = {"pct_recovered": "" if metrics.get("recovered_exact", 1) else ESTIMATE}
    return ", ".join(
        f"{label(name)} {marks.get(name, '')}{show(name, metrics[name])}"
        for name in ("pct_recovered", "test_accuracy")
        if name in metrics
    )
