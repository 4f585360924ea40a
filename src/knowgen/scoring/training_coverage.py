"""What a training set shows of its domain: inputs, niches and the balance of the classes."""

from __future__ import annotations

import logging
import sys

import numpy as np

from knowgen.bits import Inputs, PackedBits, stored
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.planted import PlantedConcept
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import first_few
from knowgen.rules.conditions import Mask

logger = logging.getLogger(__name__)

_LONGEST_RULE = 100
_FIRST_ROWS = 2**14


def coverage_metrics(domain: Domain, presented: Dataset) -> dict[str, float]:
    """The inputs and niches that the rows show. A notice names the niches that they do not."""
    if (concept := domain.concept) is None:
        return {}
    metrics, by_label = {}, presented
    is_seen = np.zeros(len(domain.niche_classes), dtype=bool)
    is_drawn = not isinstance(concept, PlantedConcept)
    if is_drawn and isinstance(concept, RuleConcept) and concept.n_inputs is not None:
        if concept.n_inputs <= sys.float_info.max:
            metrics["llil"] = float(concept.n_inputs)
        X, by_label = presented.X, presented[:0]
        # A row with missing cells is no input of the concept, and shows only its own niche.
        if not isinstance(X, PackedBits):
            is_complete = np.asarray(~np.isnan(X).any(axis=1))
            X, by_label = domain.as_inputs(X[is_complete]), presented[~is_complete]
        n_inputs, is_seen = inputs_and_niches(concept, X)
        metrics["inputs_covered"] = float(n_inputs)
    is_seen |= np.isin(np.arange(len(is_seen)), by_label.niche)
    metrics["niches_covered"] = float(np.count_nonzero(is_seen))
    metrics["n_niches"] = float(len(is_seen))

    if len(unseen := np.flatnonzero(~is_seen & (is_drawn or domain.niche_weights > 0))):
        names = first_few((domain.niche_names[niche] for niche in unseen), width=_LONGEST_RULE)
        logger.warning(
            f"Training never showed {len(unseen):,} of the {len(is_seen):,} niches of "
            f"{domain.name}: {names}."
        )
    return metrics


def inputs_and_niches(concept: RuleConcept, X: Inputs) -> tuple[int, Mask]:
    """How many of the concept's inputs are among the rows, and whether each niche has one."""
    X, is_seen = _distinct(X), np.zeros(len(concept.niche_classes), dtype=bool)
    has_gaps = concept.n_inputs != np.prod(concept.schema.n_values, dtype=object)
    n_inputs = len(X)
    if has_gaps or concept.has_else:
        niches = concept.niche_of(X)
        n_inputs, is_seen[niches[niches >= 0]] = int(np.count_nonzero(niches >= 0)), True
    if not concept.rules.ordered:
        # A thin slice through the rows finds most rules, and the other rows need not try those.
        for part in (X[:: 1 + len(X) // _FIRST_ROWS], X):
            unseen = np.flatnonzero(~is_seen[: len(concept.rules)])
            for rules, _, matches in concept.conditions[unseen].match_blocks(part):
                is_seen[unseen[rules]] |= matches.any(axis=1)
    return n_inputs, is_seen


def imbalance_metrics(train: Dataset, n_classes: int, rare_class: int) -> dict[str, float]:
    """Rows of the commonest other class for each row of `rare_class`, if it has any."""
    counts = np.bincount(train.y, minlength=n_classes)
    if len(counts) < 2 or not counts[rare_class]:
        return {}
    return {"realised_imbalance": float(np.delete(counts, rare_class).max() / counts[rare_class])}


def _distinct(X: Inputs) -> Inputs:
    rows = np.ascontiguousarray(stored(X))
    # Sorting one word is far cheaper than sorting rows, and on wide bits shows that all differ.
    first = np.sort(rows[:, 0])
    is_new = np.append(True, first[1:] != first[:-1])[: len(first)]
    if is_new.all():
        return X
    if isinstance(X, PackedBits) and rows.shape[1] == 1:
        return PackedBits(first[is_new, None], X.n_bits)
    return X[np.unique(rows.view(f"V{rows.strides[0]}"), return_index=True)[1]]
