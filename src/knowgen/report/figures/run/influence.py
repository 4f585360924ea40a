"""The features that a run's model uses, against those that the concept uses."""

from __future__ import annotations

import csv
import io
from typing import TYPE_CHECKING

import numpy as np

from knowgen.formats.formula_escaping import plain_text
from knowgen.report.figures import influence_bars
from knowgen.report.figures.run.backdrop import Backdrop, Backdrops, Picture, round_up

if TYPE_CHECKING:
    from knowgen.run.result import Result


def draw_influence(result: Result, backdrops: Backdrops) -> Picture | None:
    if "influence.csv" not in result.tables:
        return None
    rows = list(csv.DictReader(io.StringIO(result.tables["influence.csv"])))
    concept, model = (np.array([float(row[key]) for row in rows]) for key in ("concept", "model"))
    shown = influence_bars.most_influential(concept, model)
    names = tuple(plain_text(rows[feature]["feature"]) for feature in shown)
    backdrop = backdrops(_backdrop, names, round_up(max(concept.max(), model.max())))
    bars = influence_bars.bars(backdrop.axes[0], concept[shown], model[shown])

    subtitle = f"irrelevant features sum to {result.metrics['irrelevant_influence']:.3f}"
    if len(shown) < len(rows):
        subtitle += f"; the {len(shown)} most influential of {len(rows):,} are shown"
    return Picture(backdrop, [bars], subtitle)


def _backdrop(names: tuple[str, ...], most: float) -> Backdrop:
    height = 0.4 + 0.19 * len(names)
    backdrop = Backdrop(6.4, height + 1.65)
    axes = backdrop.add_axes(1.7, 0.95, 4.4, height)
    influence_bars.set_up(axes, names, most)
    axes.set_xlabel(influence_bars.AXIS_LABEL)
    backdrop.add_key(influence_bars.LOOKS)
    return backdrop
