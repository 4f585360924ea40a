"""A real-valued domain in two dimensions: the model's probability, and its boxes if it has any."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_hex

from knowgen.report.figures.run import classes
from knowgen.report.figures.run.frame import RunFigure, scores, shared_figure
from knowgen.report.figures.run.surface import Floats, Plane
from knowgen.report.figures.style import INK, MUTED, clipped, palette
from knowgen.rules.ruleset import MAX_PAYOFF, Rules
from knowgen.rules.schema import Schema

if TYPE_CHECKING:
    from knowgen.run.result import Result

_MAX_POINTS = 1000
_MAX_BOXES = 64
_SIDE_INCHES = 3.5
_DECISION: dict[str, Any] = {"color": INK, "linewidth": 1.2, "linestyle": "-"}
_BAYES: dict[str, Any] = {"color": "#a50f6b", "linewidth": 1.4, "linestyle": "--"}
# Pale enough for the test points to stand out.
_TINT = 0.45
_SHADES = [to_hex(classes.fills(2, _TINT)[0]), "#fafafa", to_hex(classes.fills(2, _TINT)[1])]
_PROBABILITY = LinearSegmentedColormap.from_list("probability", _SHADES)
_DEPTH = LinearSegmentedColormap.from_list("depth", ["white", MUTED])


def draw_plane(result: Result, title: str) -> RunFigure:
    domain = result.domain
    plane = Plane.through(domain)
    truth = plane.evaluate(lambda X: domain.classify(X)[:, None].astype(float))[..., 0].astype(int)
    answers = plane.evaluate(lambda X: _answers(result, X))
    predicted = answers[..., 0].astype(int)
    probability = answers[..., 1:] if answers.shape[-1] > 1 else None
    true_rules = domain.concept.rules if domain.concept else None
    has_boxes = true_rules is not None and result.rules is not None
    names, outside = domain.class_names, truth < 0

    parts = probability is not None, has_boxes, bool(outside.any())
    figure = shared_figure(_empty_figure, plane, domain.schema, names, *parts)
    axes = figure.axes[0]
    colours = _colours(predicted, probability, len(names))
    colours[outside] = 1.0
    extent = (*plane.x_range, *plane.y_range)
    pixels, aspect = (255 * colours).astype(np.uint8), axes.get_aspect()
    axes.imshow(pixels, origin="lower", extent=extent, aspect=aspect, interpolation="nearest")
    if plane.shows_points:
        _draw_test_points(axes, result)
    _draw_borders(axes, plane, predicted, _DECISION)
    _draw_borders(axes, plane, truth, _BAYES)

    subtitle = scores(result.metrics)
    if domain.bayes_accuracy < 1:
        subtitle += f", Bayes {domain.bayes_accuracy:.3f}"
    if true_rules is not None and result.rules is not None:
        box_axes = figure.axes[1]
        true_boxes = _in_plane(true_rules, plane)
        learned = _strongest_first(_in_plane(result.rules, plane))
        fills = classes.fills(len(names), 0.3)[true_boxes.action]
        edges = palette(len(names))[learned.action[:_MAX_BOXES]]
        _draw_boxes(box_axes, plane, true_boxes, facecolors=fills, edgecolors="white")
        _draw_boxes(box_axes, plane, learned[:_MAX_BOXES], facecolors="none", edgecolors=edges)
        subtitle += f"; {len(learned)} learned boxes"
        if len(edges) < len(learned):
            subtitle += f", {len(edges)} drawn"

    figure.add_heading(title, subtitle)
    return figure


def _answers(result: Result, X: Floats) -> Floats:
    """The predicted class, then each class's probability. A threshold can part the two."""
    predicted, probability = result.predict(X)[:, None].astype(float), result.predict_proba(X)
    return predicted if probability is None else np.hstack([predicted, probability])


def _colours(predicted: np.ndarray, probability: Floats | None, n_classes: int) -> Floats:
    fills = classes.fills(n_classes, _TINT)
    if probability is None or n_classes == 1:
        return np.asarray(fills[predicted])
    if n_classes == 2:
        return np.asarray(_PROBABILITY(probability[..., 1])[..., :3])
    chosen = np.take_along_axis(probability, predicted[..., None], axis=-1)
    return np.asarray(1 - np.nan_to_num(chosen).clip(0, 1) * (1 - fills[predicted]))


def _draw_test_points(axes: Axes, result: Result) -> None:
    test = result.test[:_MAX_POINTS]
    X = np.asarray(test.X)
    heights = X[:, 1] if X.shape[1] > 1 else np.linspace(0, 1, len(X))
    colours = 0.85 * palette(len(result.domain.class_names))
    for label in np.unique(test.y):
        rows = test.y == label
        axes.plot(X[rows, 0], heights[rows], **classes.dot(to_hex(colours[label]), 2.8))


def _draw_borders(axes: Axes, plane: Plane, labels: np.ndarray, style: dict[str, Any]) -> None:
    """Draw the lines between regions. The last region's are all drawn by its neighbours."""
    plural = {f"{name}s": value for name, value in style.items()}
    for label in np.unique(labels)[:-1]:
        axes.contour(plane.xs, plane.ys, labels == label, [0.5], zorder=3, **plural)


def _in_plane(rules: Rules, plane: Plane) -> Rules:
    lower, upper = (ends[:, 2:] for ends in rules.conditions.parts()[1:])
    return rules[np.asarray(((lower <= plane.held) & (plane.held <= upper)).all(axis=1))]


def _strongest_first(rules: Rules) -> Rules:
    """The rules that claim their class is right, by falling fitness."""
    if rules.prediction is not None:
        rules = rules[rules.prediction > MAX_PAYOFF / 2]
    return rules if rules.fitness is None else rules[np.argsort(-rules.fitness, kind="stable")]


def _draw_boxes(axes: Axes, plane: Plane, rules: Rules, **style: Any) -> None:
    sides = np.stack(rules.conditions.parts()[1:], axis=1)
    x = sides[..., 0].clip(*plane.x_range)
    y = sides[..., 1].clip(*plane.y_range) if plane.n_features > 1 else 0 * x + plane.y_range
    corners = np.stack([x[:, [0, 1, 1, 0]], y[:, [0, 0, 1, 1]]], axis=-1)
    axes.add_collection(PolyCollection(list(corners), linewidths=1.1, **style), autolim=False)


def _empty_figure(
    plane: Plane,
    schema: Schema,
    class_names: tuple[str, ...],
    has_probability: bool,
    has_boxes: bool,
    has_outside: bool,
) -> RunFigure:
    figure = RunFigure(9.4 if has_boxes else 5.1, 5.5)
    axes = _add_plane(figure, 0.65, plane, schema)
    if has_boxes:
        axes.set_title("Prediction")
        box_axes = _add_plane(figure, 5.7, plane, schema)
        box_axes.set_title("Learned boxes (outlines) over the true ones (filled)")
    if has_probability:
        _add_colour_bar(figure, class_names)
    styles = classes.legend(class_names, 0.85 * palette(len(class_names)), classes.dot)
    styles |= {"decision": _DECISION, "Bayes": _BAYES} | (classes.OUTSIDE if has_outside else {})
    figure.add_legend(styles, _describe_slice(plane, schema.names[2:]))
    return figure


def _add_plane(figure: RunFigure, left: float, plane: Plane, schema: Schema) -> Axes:
    axes = figure.add_panel(left, 1.2, _SIDE_INCHES, _SIDE_INCHES)
    axes.set(xlim=plane.x_range, ylim=plane.y_range, xlabel=clipped(schema.names[0], 40))
    axes.spines[:].set(visible=True, linewidth=1.4)
    if len(schema) == 1:
        axes.set_yticks([])
        return axes
    axes.set_ylabel(clipped(schema.names[1], 40))
    # Ranges further apart than this are in different units, and would leave only a sliver.
    if 0.2 <= np.ptp(plane.x_range) / np.ptp(plane.y_range) <= 5:
        axes.set_aspect("equal")
    return axes


def _add_colour_bar(figure: RunFigure, class_names: Sequence[str]) -> None:
    shades, whose = _DEPTH, "the predicted class (depth of colour)"
    if len(class_names) == 2:
        shades, whose = _PROBABILITY, classes.class_label(class_names[1])
    bar = figure.add_panel(4.27, 1.2, 0.14, _SIDE_INCHES)
    figure.colorbar(ScalarMappable(Normalize(0, 1), shades), bar, label=f"probability of {whose}")


def _describe_slice(plane: Plane, names: Sequence[str]) -> str:
    if not plane.held:
        return ""
    which = "…".join(clipped(name, 12) for name in dict.fromkeys([names[0], names[-1]]))
    values = plane.held[:1] if len(set(plane.held)) == 1 else plane.held
    shown = ", ".join(f"{value:.3g}" for value in values[:4]) + (", …" if len(values) > 4 else "")
    points = "; test points are projected onto it" if plane.shows_points else ""
    return f"A slice at {which} = {shown}{points}"
