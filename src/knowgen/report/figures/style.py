"""The style that all figures share."""

import math
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

#: The arguments of a `Line2D`.
Style = dict[str, Any]
#: The style of each entry of a legend.
Styles = dict[str, Style]

INK = "#1c1c1c"
MUTED = "#666666"
#: Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
#: For a line of reference, such as a change of concept.
DASHED: Style = {"color": INK, "linestyle": (0, (2, 2)), "linewidth": 0.9}

_IMPORT_PATH = re.compile(r"(?<![^\s(])(?:[^\W\d]\w*\.)+(\w+)(?![^\s,)])")

_SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.color": INK,
    # Names from users are text, whatever dollar signs they hold.
    "text.parse_math": False,
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.7,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.5,
    "savefig.bbox": None,
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def palette(n_colours: int) -> NDArray[np.float64]:
    """A row of red, green and blue for each of `n_colours` things."""
    if n_colours <= len(COLOURS):
        return np.asarray(to_rgba_array(COLOURS[:n_colours])[:, :3], dtype=np.float64)
    return np.asarray(matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, n_colours))[:, :3])


def wrap(text: str, width: int, max_lines: int = 2) -> str:
    return "\n".join(textwrap.wrap(text, width, max_lines=max_lines, placeholder=" …"))


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def without_modules(labels: Sequence[str]) -> list[str]:
    """The labels with each import path cut to its class, unless two classes share that name.

    >>> without_modules(["sklearn.svm.SVC, C=0.5", "a.Tree", "b.Tree, path=rules.txt"])
    ['SVC, C=0.5', 'a.Tree', 'b.Tree, path=rules.txt']
    """
    classes = {path[0]: path[1] for label in labels for path in _IMPORT_PATH.finditer(label)}
    names = list(classes.values())
    short = {path: name for path, name in classes.items() if names.count(name) == 1}
    return [_IMPORT_PATH.sub(lambda path: short.get(path[0], path[0]), label) for label in labels]


def swatch(colour: str) -> Style:
    return {"ls": "", "marker": "s", "ms": 8, "mfc": colour, "mec": MUTED, "mew": 0.5}


def add_legend(figure: Figure, styles: Styles, place: Any) -> int:
    """A legend in as few rows as fit the figure's width. Returns their number."""
    has_lines = any(style.get("ls", style.get("linestyle")) != "" for style in styles.values())
    handle = 2.4 if has_lines else 1.0
    lengths = sorted(map(len, styles), reverse=True)
    widths = np.cumsum([0.2 + 0.12 * handle + 0.064 * length for length in lengths])
    n_rows = math.ceil(len(styles) / max(1, int((widths < figure.get_figwidth()).sum())))
    figure.legend(
        [Line2D([], [], **style) for style in styles.values()],
        list(styles),
        loc=place,
        ncols=math.ceil(len(styles) / n_rows),
        borderaxespad=0.1,
        columnspacing=1.1,
        handlelength=handle,
        handletextpad=0.5,
        labelspacing=0.3,
    )
    return n_rows


def axis_start(steps: NDArray[Any]) -> float:
    """Where an axis of trials starts: a power of ten if the steps call for a log scale, else 0."""
    first = max(float(steps.min()), float(steps.max()) / 500, 1.0)
    return 10.0 ** round(math.log10(first)) if steps.max() >= 100 * first else 0.0


def trial_axis(axes: Axes, start: float, end: float) -> None:
    """A log scale unless it starts at 0, since most is learned in the first few percent."""
    if start:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=9))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        n_ticks = 5 if axes.bbox.width > 1.6 * axes.figure.dpi else 3
        axes.xaxis.set_major_locator(MaxNLocator(n_ticks, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.set_xlim(start, 1.02 * end)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
