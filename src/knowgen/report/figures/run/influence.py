"""The features that a run's model uses, against those that the concept uses."""

from __future__ import annotations

import csv
import io
from typing import TYPE_CHECKING

import numpy as np

from knowgen.formats.formula_escaping import plain_text
from knowgen.report.figures import influence
from knowgen.report.figures.run.frame import RunFigure

if TYPE_CHECKING:
    from knowgen.run.result import Result


def draw_influence(result: Result, title: str) -> RunFigure | None:
    if "influence.csv" not in result.tables:
        return None
    rows = list(csv.DictReader(io.StringIO(result.tables["influence.csv"])))
    concept, model = (np.array([float(row[key]) for row in rows]) for key in ("concept", "model"))
    shown = influence.most_influential(concept, model)
    names = [plain_text(rows[feature]["feature"]) for feature in shown]

    height = 0.4 + 0.19 * len(names)
    figure = RunFigure(6.4, height + 1.65)
    axes = figure.add_panel(1.7, 0.95, 4.4, height)
    influence.draw_bars(axes, names, concept[shown], model[shown], max(*concept, *model))
    axes.set_xlabel(influence.AXIS_LABEL)
    figure.add_legend(influence.BAR_STYLES)
    subtitle = f"irrelevant features sum to {result.metrics['irrelevant_influence']:.3f}"
    if len(shown) < len(rows):
        subtitle += f"; the {len(shown)} most influential of {len(rows):,} are shown"
    figure.add_heading(title, subtitle)
    return figure
