"""What the figures of a run share: a title, axes placed in inches, and a legend."""

import io
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from knowgen.metrics import ESTIMATE, is_estimate, label, show, shown_in
from knowgen.report.figures.style import MUTED, Styles, add_legend, wrap

DPI = 110
_TITLE_LETTERS_PER_INCH = 12.5


class RunFigure(Figure):
    """A figure with a fixed layout, which is drawn in half the time of a constrained one."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), dpi=DPI)
        self._background: np.ndarray | None = None
        self._fixed: set[Artist] = set()

    def add_heading(self, title: str, subtitle: str = "") -> None:
        width, height = self.get_size_inches()
        title = wrap(title, int(width * _TITLE_LETTERS_PER_INCH))
        self.text(0.5, 1 - 0.08 / height, title, ha="center", va="top", size=10)
        inches_down = 0.4 + 0.16 * title.count("\n")
        self.text(0.5, 1 - inches_down / height, subtitle, ha="center", color=MUTED)

    def add_panel(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """New axes, placed in inches."""
        across, up = self.get_size_inches()
        return self.add_axes((left / across, bottom / up, width / across, height / up))

    def add_legend(self, styles: Styles, note: str = "") -> None:
        """Add a legend along the bottom, under a note on what the figure shows."""
        add_legend(self, styles, "lower center")
        self.text(0.5, 0.47 / self.get_figheight(), note, ha="center", color=MUTED, size=8.5)

    def freeze(self) -> None:
        """Render all that the figure holds as a background, over which `png` blits the rest."""
        FigureCanvasAgg(self).draw()  # type: ignore[no-untyped-call]
        self._background, self._fixed = self._pixels().copy(), set(self._artists())

    def png(self) -> bytes:
        """The figure as a file. Whatever was added since `freeze` is then removed."""
        if self._background is None:
            self.freeze()
        self._pixels()[:] = self._background
        added = [artist for artist in self._artists() if artist not in self._fixed]
        for artist in sorted(added, key=Artist.get_zorder):
            self.draw_artist(artist)
            artist.remove()
        file = io.BytesIO()
        Image.fromarray(self._pixels()).convert("RGB").save(file, "png", compress_level=1)
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        # Jupyter shows a plain figure only once pyplot has been used.
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()

    def _artists(self) -> list[Artist]:
        return [*self.texts, *(child for axes in self.axes for child in axes.get_children())]

    def _pixels(self) -> np.ndarray:
        return np.asarray(self.canvas.buffer_rgba())  # type: ignore[attr-defined]


@lru_cache(maxsize=32)
def shared_figure(make: Callable[..., RunFigure], *arguments: Hashable) -> RunFigure:
    """`make(*arguments)`, frozen. Axes and legends cost most of a figure, so runs share them."""
    figure = make(*arguments)
    figure.freeze()
    return figure


def scores(metrics: Mapping[str, float]) -> str:
    """A run's main scores, such as `%[R] 87.5, test accuracy 0.984`."""
    return ", ".join(
        f"{label(name)} {ESTIMATE * is_estimate(name, metrics)}{show(name, metrics[name])}"
        for name in shown_in("subtitle")
        if name in metrics
    )
