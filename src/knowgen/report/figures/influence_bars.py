"""Each feature's influence on the concept and on a model, as a pair of bars."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from knowgen.report.analysis.statistics import Floats
from knowgen.report.figures.style import COLOURS, clipped, swatch

AXIS_LABEL = "chance that drawing the feature anew changes the class"
LOOKS = {"the concept": swatch("#b5b5b5"), "the model": swatch(COLOURS[0])}
_MOST_FEATURES = 20


def most_influential(concept: Floats, model: Floats) -> NDArray[np.intp]:
    """The positions of the features worth a bar, in their own order."""
    return np.sort(np.argsort(-np.maximum(concept, model), kind="stable")[:_MOST_FEATURES])


def draw(axes: Axes, names: Sequence[str], concept: Floats, model: Floats, most: float) -> None:
    """Draw the bars, on an axis that reaches `most`."""
    for values, shift, look in zip((concept, model), (-0.2, 0.2), LOOKS.values(), strict=True):
        axes.barh(np.arange(len(names)) + shift, values, height=0.4, color=look["mfc"])
    axes.set_yticks(range(len(names)), [clipped(name, 24) for name in names])
    axes.set(xlim=(0, 1.05 * most or 1), ylim=(len(names) - 0.4, -0.6))
    axes.tick_params(left=False)
    axes.grid(True, axis="x")
    axes.grid(False, axis="y")
