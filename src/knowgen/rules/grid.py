"""The inputs of disjoint conditions in counting order, with a grid along each real attribute."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits, Words, n_words, unpack
from knowgen.rules.conditions import Conditions, Floats, Positions, Ternary
from knowgen.rules.schema import Attribute, Schema


def grid_sizes(pieces: Conditions, schema: Schema, resolution: int = 1) -> list[int]:
    """The number of points in each piece."""
    if schema.is_binary:
        return [1 << int(n_free) for n_free in pieces.log_sizes().tolist()]
    return list(map(math.prod, _shapes(pieces, schema, resolution).tolist()))


def grid_points(
    pieces: Conditions, schema: Schema, n_rows: int, resolution: int = 1
) -> tuple[Inputs, Positions]:
    """The first `n_rows` points, or all if they are fewer, and the piece that each lies in."""
    counts = []
    for size in grid_sizes(pieces, schema, resolution):
        counts.append(min(n_rows, size))
        n_rows -= counts[-1]
    piece, starts = np.repeat(np.arange(len(pieces)), counts), np.cumsum([0, *counts])
    if isinstance(pieces, Ternary):
        words = np.empty((len(piece), n_words(len(schema))), dtype=np.uint64)
        for row in np.flatnonzero(counts).tolist():
            _count_through(pieces, row, words[starts[row] : starts[row + 1]])
        return PackedBits(words, len(schema)), piece
    shapes, rank = _shapes(pieces, schema, resolution), np.arange(len(piece)) - starts[piece]
    X = np.empty((len(piece), len(schema)))
    for feature, attribute in reversed(list(enumerate(schema))):
        rank, step = np.divmod(rank, shapes[piece, feature])
        column = pieces.column(feature, attribute)
        if attribute.is_real:
            ticks = _ticks(attribute, resolution)
            X[:, feature] = ticks[np.searchsorted(ticks, column[:, 0])[piece] + step]
        else:
            X[:, feature] = np.argsort(~column, axis=1, kind="stable")[piece, step]
    return X, piece


def _shapes(pieces: Conditions, schema: Schema, resolution: int) -> NDArray[np.int64]:
    """How many points each piece (row) has along each feature (column)."""
    counts = []
    for feature, attribute in enumerate(schema):
        column = pieces.column(feature, attribute)
        if attribute.is_real:
            column = np.diff(np.searchsorted(_ticks(attribute, resolution), column))
        counts.append(column.sum(axis=1))
    return np.column_stack(counts)


def _ticks(attribute: Attribute, resolution: int) -> Floats:
    low, high = attribute.bounds
    return low + (high - low) * ((np.arange(resolution) + 0.5) / resolution)


def _count_through(conditions: Ternary, row: int, out: Words) -> None:
    """Fill `out` with a condition's first inputs in counting order, doubling them bit by bit."""
    out[0] = conditions.value[row]
    if len(out) == 1:
        return
    free_bits = np.flatnonzero(unpack(conditions.care[row : row + 1], conditions.n_bits)[0] == 0)
    for power, bit in enumerate(free_bits[::-1][: (len(out) - 1).bit_length()].tolist()):
        copy = out[1 << power : 2 << power]
        copy[:] = out[: len(copy)]
        copy[:, bit // 64] |= np.uint64(1 << bit % 64)
