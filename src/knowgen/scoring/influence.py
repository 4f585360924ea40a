"""Which features a model really uses, beside those that the concept uses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import PackedBits
from knowgen.domains.concept import Concept
from knowgen.domains.judged_rules import judged_rules
from knowgen.domains.planted import PlantedConcept
from knowgen.domains.rule_concept import RuleConcept
from knowgen.formats.csv_writer import table_csv
from knowgen.rules.conditions import Floats, Mask
from knowgen.scoring.accuracy import Classifier

#: The inputs in which each feature is drawn anew, as far as the budget of predictions allows.
MOST_ROWS, LEAST_ROWS = 5000, 100


def influence(
    concept: Concept, classify: Classifier, max_predictions: int, rng: np.random.Generator
) -> tuple[dict[str, float], str]:
    """The metrics and influence.csv. A changed input that is outside the concept is left out."""
    is_exact = concept.has_at_most(max_predictions // max(1, int(concept.schema.n_values.sum())))
    is_exact = is_exact and not isinstance(concept, PlantedConcept)
    n_rows = int(np.clip(max_predictions // len(concept.schema), LEAST_ROWS, MOST_ROWS))
    X = (concept.every_input() if is_exact else concept.sample(n_rows, rng)).X
    donors = None if is_exact else np.asarray(concept.sample(n_rows, rng).X)
    cells, truth, answers = np.asarray(X), concept.classify(X), classify(X)
    changes = np.zeros((2, len(concept.schema)))
    for feature in range(len(concept.schema)):
        inside = 0.0
        for chance, column in _redrawn(cells[:, feature], donors, feature):
            rows = np.flatnonzero(column != cells[:, feature])
            changed = cells[rows]
            changed[:, feature] = column[rows]
            moved = PackedBits.from_array(changed) if isinstance(X, PackedBits) else changed
            classes = concept.classify(moved) if len(rows) else truth[:0]
            kept = np.flatnonzero(classes >= 0)
            inside += chance * (len(cells) - len(rows) + len(kept))
            if len(kept):
                changes[0, feature] += chance * np.sum(classes[kept] != truth[rows[kept]])
                changes[1, feature] += chance * np.sum(classify(moved[kept]) != answers[rows[kept]])
        changes[:, feature] /= inside or 1
    is_relevant = _is_relevant(concept, changes[0])
    columns = {
        "feature": concept.schema.names,
        "relevant": is_relevant.astype(int).tolist(),
        "concept": changes[0].tolist(),
        "model": changes[1].tolist(),
    }
    metrics = {
        "irrelevant_influence": float(changes[1, ~is_relevant].sum()),
        "influence_exact": float(is_exact),
    }
    return metrics, table_csv(columns)


def _redrawn(
    column: NDArray[Any], donors: NDArray[Any] | None, feature: int
) -> Iterator[tuple[float, NDArray[Any]]]:
    """New cells for a column with their chance: each value in turn, or those of other inputs."""
    if donors is not None:
        yield 1.0, donors[:, feature]
        return
    for value, count in zip(*np.unique(column, return_counts=True), strict=True):
        yield count / len(column), np.full_like(column, value)


def _is_relevant(concept: Concept, concept_influence: Floats) -> Mask:
    """Whether each feature has influence or, since draws can miss that, is tested by a rule."""
    if not isinstance(concept, RuleConcept):
        return concept_influence > 0
    rules = concept.rules if (judged := judged_rules(concept)) is None else judged.rules
    is_named = rules.conditions.constrained(concept.schema).any(axis=0)
    return np.asarray(is_named | (concept_influence > 0))
