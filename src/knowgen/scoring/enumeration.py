"""Scoring by enumeration, for a concept with few enough inputs to list."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import n_words
from knowgen.domains.concept import Concept
from knowgen.domains.dataset import Dataset
from knowgen.domains.planted import PlantedConcept
from knowgen.rules.conditions import Conditions, Positions
from knowgen.rules.schema import Schema


def max_inputs(has_rules: bool) -> int:
    """The largest input space that is scored whole. Rules predict quickly; neighbours may not."""
    return 2**20 if has_rules else 2**16


def is_enumerable(concept: Concept, has_rules: bool) -> bool:
    """Whether a model is asked about every input. The rows of a file always are."""
    return isinstance(concept, PlantedConcept) or concept.has_at_most(max_inputs(has_rules))


def row_bytes(schema: Schema) -> int:
    """The memory that one input takes."""
    return 8 * (n_words(len(schema)) if schema.is_binary else len(schema))


def members(pieces: Conditions, space: Dataset, schema: Schema) -> tuple[Positions, Positions]:
    """Each pair of a piece and a row of the space that lies in it. No piece may reach outside.

    Listing each piece's inputs takes time in proportion to the pairs that exist, and matching
    would take it in proportion to all pairs.
    """
    owners = np.arange(len(pieces))
    codes, known = np.zeros(len(pieces), np.uint64), np.zeros(len(space), np.uint64)
    cells = np.asarray(space.X)
    for feature, weight in enumerate(_weights(schema)):
        allowed = pieces.column(feature, schema[feature])
        rows, values = np.divmod(np.flatnonzero(allowed.take(owners, axis=0)), allowed.shape[1])
        owners, codes = owners[rows], codes[rows] + values.astype(np.uint64) * weight
        known += cells[:, feature].astype(np.uint64) * weight
    order = np.argsort(known)
    return owners, order[np.searchsorted(known[order], codes)]


def _weights(schema: Schema) -> NDArray[np.uint64]:
    """Weights by which an input's values sum to its number or, past 64 bits, to a hash."""
    sizes = schema.n_values.tolist()
    if math.prod(sizes) > 2**64:
        return np.random.default_rng(0).integers(2**64, size=len(sizes), dtype=np.uint64)
    return np.array([math.prod(sizes[at + 1 :]) % 2**64 for at in range(len(sizes))], np.uint64)
