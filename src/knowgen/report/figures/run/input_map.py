"""A domain with bits or nominal attributes as a map: the concept beside the prediction.

Each axis runs through the values of several attributes. Bits follow a Gray code, so that a rule is
a few rectangles, and a real attribute is cut into equal steps.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.domains.base import Domain
from knowgen.report.figures.run import classes
from knowgen.report.figures.run.frame import RunFigure, scores, shared_figure
from knowgen.report.figures.style import clipped, swatch, wrap
from knowgen.rules.schema import Attribute, Schema

if TYPE_CHECKING:
    from knowgen.run.result import Result

_MAX_CELLS = 4096
_SLICE_CELLS = 1024
_REAL_STEPS = 20
_MAX_VALUES = 64
_MAX_BLOCKS = 12
_LONGEST_NAME = 15
_SIDE_INCHES = 3.0


@dataclass(frozen=True)
class InputMap:
    """The features along each axis, the slowest first, and an input that holds all the others."""

    schema: Schema
    down: tuple[int, ...]
    across: tuple[int, ...]
    anchor: tuple[float, ...]

    @classmethod
    def of(cls, domain: Domain) -> InputMap:
        """The map of all inputs, or of the slice in which the class changes most often."""
        schema = domain.schema
        free = _free_features(domain)
        reals = [feature for feature in free if schema[feature].is_real]
        rest = [feature for feature in free if feature not in reals]
        # Reals vary fastest, so that each block of the map is a small plot of them.
        splits = [
            ((*rest[:n], *reals[1::2]), (*rest[n:], *reals[::2])) for n in range(len(rest) + 1)
        ]
        down, across = min(splits, key=lambda sides: max(_n_cells(schema, s) for s in sides))
        if len(free) == len(schema):
            return cls(schema, down, across, (0.0,) * len(schema))
        anchors = np.asarray(domain.sample(4, np.random.default_rng(0)).X, dtype=float).tolist()
        maps = [cls(schema, down, across, tuple(anchor)) for anchor in anchors]
        changes = [np.diff(domain.classify(each.inputs(domain, step=3))) for each in maps]
        return maps[int(np.count_nonzero(changes, axis=1).argmax())]

    def inputs(self, domain: Domain, step: int = 1) -> Inputs:
        """The map's cells, row by row."""
        down, across = self._values(self.down)[::step], self._values(self.across)[::step]
        cells = np.tile(self.anchor, (len(down), len(across), 1))
        cells[:, :, list(self.down)] = down[:, None]
        cells[:, :, list(self.across)] = across[None, :]
        return domain.as_inputs(cells.reshape(-1, len(self.schema)))

    def axis(self, features: tuple[int, ...]) -> tuple[int, list[str], str]:
        """An axis's number of cells, the names of its equal blocks, and its label."""
        n_leading = 1
        while n_leading < len(features) and _are_legible(self._names(features[: n_leading + 1])):
            n_leading += 1
        leading, others = features[:n_leading], features[n_leading:]
        blocks = [clipped(name, _LONGEST_NAME) for name in self._names(leading)]
        parts = (", ".join(_title(self.schema[f]) for f in part) for part in (leading, others))
        label = "; within each, ".join(filter(None, parts))
        return _n_cells(self.schema, features), blocks, wrap(label, 48)

    def note(self) -> str:
        if len(free := {*self.down, *self.across}) == len(self.schema):
            return ""
        held = {
            feature: _value_name(self.schema[feature], value)
            for feature, value in enumerate(self.anchor)
            if feature not in free
        }
        if not self.schema.named:
            pattern = "".join(held.get(bit, "#") for bit in range(len(self.schema)))
            return f"A slice, {len(free)} of {len(self.schema)} bits: {clipped(pattern, 70)}"
        values = ", ".join(
            f"{self.schema[feature].name}={value}" for feature, value in held.items()
        )
        return f"A slice, {len(free)} of {len(self.schema)} attributes, at {clipped(values, 80)}"

    def _names(self, features: tuple[int, ...]) -> list[str]:
        rows = [
            [_value_name(self.schema[f], value) for f, value in zip(features, row, strict=True)]
            for row in self._values(features)
        ]
        gap = "" if {name for row in rows for name in row} <= {"0", "1"} else ", "
        return [gap.join(row) for row in rows]

    def _values(self, features: tuple[int, ...]) -> NDArray[np.float64]:
        """A row for each step along an axis, with the value of each of its features."""
        rows = np.array(list(product(*(_levels(self.schema[feature]) for feature in features))))
        # The leading bits of a Gray code are a Gray code too, so they label whole blocks.
        bits = [at for at, feature in enumerate(features) if self.schema[feature].kind == "bit"]
        rows[:, bits] = np.abs(np.diff(rows[:, bits], prepend=0))
        return rows


def draw_input_map(result: Result, title: str) -> RunFigure:
    domain = result.domain
    layout = InputMap.of(domain)
    inputs, shape = layout.inputs(domain), (_n_cells(domain.schema, layout.down), -1)
    truth = domain.classify(inputs).reshape(shape)
    predicted = np.where(truth < 0, -1, result.predict(inputs).reshape(shape))
    rows, columns = np.nonzero(predicted != truth)

    figure = shared_figure(_empty_figure, layout, domain.class_names, bool((truth < 0).any()))
    left, right = figure.axes
    fills = classes.fills(len(domain.class_names))
    _draw_cells(left, fills[truth])
    _draw_cells(right, fills[predicted])
    cross = classes.cross(min(0.55 * 72 * _SIDE_INCHES / max(truth.shape), 12))
    right.plot(columns + 0.5, rows + 0.5, **cross)

    wrong = f"wrong on {len(rows):,} of the {(truth >= 0).sum():,} inputs shown"
    figure.add_heading(title, f"{wrong}; {scores(result.metrics)}")
    return figure


def _free_features(domain: Domain) -> list[int]:
    """All the features if the map can hold them, and else those that the rules use most."""
    schema, features = domain.schema, range(domain.n_features)
    if _n_cells(schema, tuple(features)) <= _MAX_CELLS:
        return list(features)
    rules = domain.concept.rules if domain.concept else None
    uses = np.zeros(len(schema)) if rules is None else rules.conditions.constrained(schema).sum(0)
    free: list[int] = []
    for feature in np.argsort(-uses, kind="stable").tolist():
        if _n_cells(schema, (*free, feature)) <= _SLICE_CELLS:
            free.append(feature)
    return sorted(free)


def _are_legible(blocks: list[str]) -> bool:
    return len(blocks) <= _MAX_BLOCKS and max(map(len, blocks)) <= _LONGEST_NAME


def _n_cells(schema: Schema, features: tuple[int, ...]) -> int:
    return math.prod(min(len(schema[f].values), _MAX_VALUES) or _REAL_STEPS for f in features)


def _levels(attribute: Attribute) -> NDArray[Any]:
    if attribute.is_real:
        return np.linspace(*attribute.bounds, 2 * _REAL_STEPS + 1)[1::2]
    return np.arange(min(len(attribute.values), _MAX_VALUES), dtype=float)


def _value_name(attribute: Attribute, value: float) -> str:
    return f"{value:.3g}" if attribute.is_real else attribute.values[int(value)]


def _title(attribute: Attribute) -> str:
    name = clipped(attribute.name, 20)
    if attribute.is_real:
        return "{} from {:.3g} to {:.3g}".format(name, *attribute.bounds)
    return f"{name} (first {_MAX_VALUES} values)" if len(attribute.values) > _MAX_VALUES else name


def _draw_cells(axes: Axes, colours: NDArray[np.float64]) -> None:
    n_rows, n_columns = colours.shape[:2]
    pixels = (255 * colours).round().astype(np.uint8)
    axes.imshow(pixels, extent=(0, n_columns, n_rows, 0), aspect="auto", interpolation="nearest")
    xs, ys = ((ticks[1:] + ticks[:-1]) / 2 for ticks in (axes.get_xticks(), axes.get_yticks()))
    axes.vlines(xs, 0, n_rows, colors="white", linewidths=0.8)
    axes.hlines(ys, 0, n_columns, colors="white", linewidths=0.8)


def _empty_figure(layout: InputMap, class_names: tuple[str, ...], has_outside: bool) -> RunFigure:
    """A figure with labelled axes for the concept and for the prediction."""
    frame: dict[str, Any] = {}
    for side, features in (("x", layout.across), ("y", layout.down)):
        n_cells, blocks, label = layout.axis(features)
        frame |= {
            f"{side}ticks": ((np.arange(len(blocks)) + 0.5) * n_cells / len(blocks)).tolist(),
            f"{side}ticklabels": blocks if len(blocks) <= 2 * _MAX_BLOCKS else [],
            f"{side}lim": (0, n_cells) if side == "x" else (n_cells, 0),
            f"{side}label": label,
        }
    is_crowded = sum(len(name) + 1 for name in frame["xticklabels"]) > 56
    below = 0.7 if is_crowded else 0.15 * frame["xlabel"].count("\n")
    figure = RunFigure(7.8, 4.9 + below)
    for left, title in ((1.25, "Concept"), (4.55, "Prediction")):
        axes = figure.add_panel(left, 1.05 + below, _SIDE_INCHES, _SIDE_INCHES)
        axes.set(**frame, title=title)
        axes.spines[:].set(visible=True, linewidth=1.4)
        axes.tick_params(length=0)
        axes.tick_params("x", labelrotation=90 * is_crowded)
    figure.axes[1].set(ylabel="", yticklabels=[])
    styles = classes.legend(class_names, classes.fills(len(class_names)), swatch)
    styles |= classes.OUTSIDE if has_outside else {}
    figure.add_legend(styles | {"wrong answer": classes.cross()}, layout.note())
    return figure
