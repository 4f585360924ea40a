"""How a boundary figure colours and names the classes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from knowgen.report.figures.style import INK, Styles, clipped, palette, swatch

OUTSIDE = {"outside the domain": swatch("white")}
_MAX_NAMED = 8


def fills(n_classes: int, strength: float = 0.65) -> NDArray[np.float64]:
    """A tint for each class, then white, which the index -1 (outside the domain) picks."""
    return np.vstack([1 - strength * (1 - palette(n_classes)), np.ones(3)])


def class_label(name: str) -> str:
    return f"class {name}" if name.isdigit() else clipped(name, 18)


def legend(
    names: Sequence[str], colours: NDArray[np.float64], style: Callable[[str], dict[str, Any]]
) -> Styles:
    """An entry for every class, or for an even spread of them along the colour scale."""
    spread = np.linspace(0, len(names) - 1, min(len(names), _MAX_NAMED)).round().astype(int)
    labels = [class_label(names[index]) for index in spread]
    if len(set(labels)) < len(labels):
        labels = [names[index] for index in spread]
    return {label: style(to_hex(colours[i])) for label, i in zip(labels, spread, strict=True)}


def dot(colour: str, size: float = 6) -> dict[str, Any]:
    return {"ls": "", "marker": "o", "ms": size, "mfc": colour, "mec": "white", "mew": 0.3}


def cross(size: float = 6) -> dict[str, Any]:
    return {"ls": "", "marker": "x", "ms": size, "mew": max(size / 7, 0.7), "c": INK}
